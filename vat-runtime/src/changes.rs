//! Which entries of a list the GPU has not seen yet.

use std::ops::Range;

/// A write costs about as much as copying this many bytes, so runs with less between them are written as one.
const WRITE_COST: usize = 8 << 10;

#[derive(Clone, Debug, Default)]
pub struct Changes {
    entries: Vec<u32>,
    all: bool,
}

impl Changes {
    /// Marks one entry of a list of `length`.
    #[inline]
    pub fn mark(&mut self, entry: u32, length: usize) {
        // Past this, sorting the entries costs more than writing them all.
        self.all |= self.entries.len() > length / 8 + 16;
        if !self.all {
            self.entries.push(entry);
        }
    }

    pub fn mark_all(&mut self) {
        self.all = true;
    }

    /// Calls `write` with runs that hold every change to a list of `length` values of `T`, and forgets the changes.
    pub fn drain<T>(&mut self, length: usize, mut write: impl FnMut(Range<usize>)) {
        self.entries.retain(|&entry| !self.all && (entry as usize) < length);
        self.entries.sort_unstable();
        for run in self.entries.chunk_by(|a, b| (b - a) as usize * size_of::<T>() <= WRITE_COST) {
            write(run[0] as usize..run[run.len() - 1] as usize + 1);
        }
        if std::mem::take(&mut self.all) && length > 0 {
            write(0..length);
        }
        self.entries.clear();
    }
}
