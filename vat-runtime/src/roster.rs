//! Which instance numbers are in use, and the lists of them that draws read.
//!
//! An instance keeps its number for life. Only the lists are kept dense, so removing one moves four bytes.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::changes::Changes;
use crate::{Error, Result, Stage, gpu};

/// Shared by all crowds, so that one crowd refuses another's handles.
pub(crate) static SPAWNED: AtomicU64 = AtomicU64::new(0);

/// A handle to an instance. It stays valid until that instance is removed, and never stands for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    pub(crate) number: u32,
    serial: NonZeroU64,
}

impl InstanceId {
    /// Its place in [`Crowd::set_transforms`](crate::Crowd::set_transforms), and `VatVertex.instance` in shaders.
    ///
    /// Numbers count up from 0, and a removed instance's is used again.
    pub fn number(self) -> usize {
        self.number as usize
    }
}

#[derive(Debug)]
pub(crate) struct List {
    pub numbers: Vec<u32>,
    pub buffer: wgpu::Buffer,
    /// The length at the last upload, which is all that a draw may read.
    pub uploaded: u32,
    changes: Changes,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    serial: Option<NonZeroU64>,
    place: u32,
}

#[derive(Debug)]
pub(crate) struct Roster {
    /// Tells it from every other.
    #[cfg_attr(not(feature = "picking"), expect(dead_code))]
    pub serial: u64,
    /// The plain instances and the mirrored ones, whose triangles wind the other way.
    pub lists: [List; 2],
    slots: Vec<Slot>,
    /// Apart from the slots, because setting all transforms reads nothing else.
    mirrored: Vec<bool>,
    free: Vec<u32>,
}

/// A buffer of instance numbers, for draws and for culling.
pub(crate) fn allocate(stage: &Stage, numbers: usize) -> wgpu::Buffer {
    let storage = if stage.computes { wgpu::BufferUsages::STORAGE } else { wgpu::BufferUsages::empty() };
    gpu::buffer(&stage.device, "vat instance numbers", numbers * size_of::<u32>(), wgpu::BufferUsages::VERTEX | storage)
}

impl Roster {
    pub fn new(stage: &Stage) -> Roster {
        let list =
            |_| List { numbers: Vec::new(), buffer: allocate(stage, 1), uploaded: 0, changes: Changes::default() };
        let serial = SPAWNED.fetch_add(1, Relaxed);
        Roster { serial, lists: [0, 1].map(list), slots: Vec::new(), mirrored: Vec::new(), free: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = InstanceId> {
        (0..).zip(&self.slots).filter_map(|(number, slot)| Some(InstanceId { number, serial: slot.serial? }))
    }

    /// The instance with this number, if it is among the first `spawned` of all.
    #[cfg(feature = "picking")]
    pub fn id(&self, number: u32, spawned: u64) -> Option<InstanceId> {
        let serial = self.slots.get(number as usize)?.serial?;
        (serial.get() <= spawned).then_some(InstanceId { number, serial })
    }

    pub fn find(&self, id: InstanceId) -> Result<usize> {
        let alive = self.slots.get(id.number()).is_some_and(|slot| slot.serial == Some(id.serial));
        if alive { Ok(id.number()) } else { Err(Error::NoSuchInstance) }
    }

    pub fn add(&mut self, mirrored: bool) -> InstanceId {
        let serial = NonZeroU64::MIN.saturating_add(SPAWNED.fetch_add(1, Relaxed));
        let number = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.mirrored.push(false);
            self.slots.len() as u32 - 1
        });
        self.slots[number as usize].serial = Some(serial);
        self.list(number, mirrored);
        InstanceId { number, serial }
    }

    pub fn remove(&mut self, number: u32) {
        self.unlist(number);
        self.slots[number as usize].serial = None;
        self.free.push(number);
    }

    #[inline]
    pub fn set_mirrored(&mut self, number: u32, mirrored: bool) {
        if self.mirrored[number as usize] != mirrored && self.slots[number as usize].serial.is_some() {
            self.unlist(number);
            self.list(number, mirrored);
        }
    }

    fn list(&mut self, number: u32, mirrored: bool) {
        let list = &mut self.lists[usize::from(mirrored)];
        let place = list.numbers.len() as u32;
        list.numbers.push(number);
        list.changes.mark(place, list.numbers.len());
        (self.slots[number as usize].place, self.mirrored[number as usize]) = (place, mirrored);
    }

    fn unlist(&mut self, number: u32) {
        let list = &mut self.lists[usize::from(self.mirrored[number as usize])];
        let place = self.slots[number as usize].place;
        list.numbers.swap_remove(place as usize);
        if let Some(&moved) = list.numbers.get(place as usize) {
            self.slots[moved as usize].place = place;
            list.changes.mark(place, list.numbers.len());
        }
    }

    /// Uploads what changed, and gives the number of bytes.
    pub fn upload(&mut self, stage: &Stage) -> usize {
        let mut uploaded = 0;
        for list in &mut self.lists {
            if size_of_val(&list.numbers[..]) as u64 > list.buffer.size() {
                list.buffer = allocate(stage, list.numbers.len().next_power_of_two());
                list.changes.mark_all();
            }
            list.changes.drain::<u32>(list.numbers.len(), |run| {
                let (offset, bytes) = (run.start * size_of::<u32>(), bytemuck::cast_slice(&list.numbers[run]));
                stage.queue.write_buffer(&list.buffer, offset as u64, bytes);
                uploaded += bytes.len();
            });
            list.uploaded = list.numbers.len() as u32;
        }
        uploaded
    }
}
