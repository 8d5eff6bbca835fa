//! Large buffers. Where the system has huge pages, they spare a fault for each 4 KiB, which costs more than filling it.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::{Error, Result};

#[derive(Debug)]
pub enum Buffer<T> {
    Plain(Vec<T>),
    /// With its length in bytes.
    #[cfg(target_os = "linux")]
    Huge(memmap2::MmapMut, usize),
}

impl<T: Pod> Buffer<T> {
    /// Memory that costs nothing until it is written, or an error where there is too little.
    pub fn zeroed(count: u64) -> Result<Buffer<T>> {
        // Below this, glibc hands out what an earlier bake has freed, which is quicker still.
        Buffer::with_huge_pages_from(32 << 20, count)
    }

    pub fn with_huge_pages_from(least_bytes: usize, count: u64) -> Result<Buffer<T>> {
        #[cfg(not(target_os = "linux"))]
        let _ = least_bytes;
        let bytes = count.saturating_mul(size_of::<T>() as u64);
        let allocate = || {
            #[cfg(target_os = "linux")]
            {
                const HUGE_PAGE: usize = 2 << 20;
                let bytes = usize::try_from(bytes).ok()?;
                if bytes >= least_bytes {
                    let map = memmap2::MmapMut::map_anon(bytes.checked_next_multiple_of(HUGE_PAGE)?).ok()?;
                    // Small pages hold the same.
                    _ = map.advise(memmap2::Advice::HugePage);
                    return Some(Buffer::Huge(map, bytes));
                }
            }
            bytemuck::allocation::try_zeroed_vec(count.try_into().ok()?).ok().map(Buffer::Plain)
        };
        allocate().ok_or(Error::OutOfMemory { bytes })
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Buffer::Plain(values) => values,
            #[cfg(target_os = "linux")]
            Buffer::Huge(map, bytes) => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Buffer::Plain(values) => values,
            #[cfg(target_os = "linux")]
            Buffer::Huge(map, bytes) => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}

impl AsRef<[u8]> for Buffer<u8> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
