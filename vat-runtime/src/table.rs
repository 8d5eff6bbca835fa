//! One value for each instance number, in a texture, since WebGL2 has no storage buffers.

use std::ops::Range;

use bytemuck::Pod;

use crate::changes::Changes;
use crate::{Stage, gpu};

/// Instances in a line of the texture. The largest value is six texels, and WebGL2 promises a width of 2,048.
const LINE: usize = 256;
const TEXEL_BYTES: usize = 16;

#[derive(Debug)]
pub struct Table<T> {
    pub values: Vec<T>,
    pub view: wgpu::TextureView,
    label: &'static str,
    changes: Changes,
    past: Option<Past<T>>,
}

/// The values as the last frame drew them. They go in the lower half of the texture.
#[derive(Debug)]
struct Past<T> {
    values: Vec<T>,
    changes: Changes,
}

/// The most instances that a crowd can have.
pub fn capacity(stage: &Stage) -> usize {
    (stage.device.limits().max_texture_dimension_2d >> u32::from(stage.options.motion_vectors)) as usize * LINE
}

/// How many values a table makes room for when it has this many.
pub fn room(values: u64) -> u64 {
    values.next_power_of_two().max(LINE as u64)
}

impl<T: Pod> Table<T> {
    pub fn new(stage: &Stage, label: &'static str, keep_past: bool) -> Table<T> {
        let past = keep_past.then(|| Past { values: Vec::new(), changes: Changes::default() });
        let view = Self::allocate(stage, label, 1 << u32::from(keep_past));
        Table { values: Vec::new(), view, label, changes: Changes::default(), past }
    }

    fn allocate(stage: &Stage, label: &str, lines: usize) -> wgpu::TextureView {
        let size = [(LINE * size_of::<T>() / TEXEL_BYTES) as u32, lines as u32, 1];
        stage.texture(gpu::texture(label, size, wgpu::TextureFormat::Rgba32Uint)).create_view(&Default::default())
    }

    /// Gives a value to a new instance, whose number is a free one or the next. It is its own past.
    pub fn insert(&mut self, number: u32, value: T) {
        let past = self.past.as_mut().map(|past| (&mut past.values, &mut past.changes));
        for (values, changes) in [(&mut self.values, &mut self.changes)].into_iter().chain(past) {
            values.resize(values.len().max(number as usize + 1), value);
            values[number as usize] = value;
            changes.mark(number, values.len());
        }
    }

    #[inline]
    pub fn get_mut(&mut self, number: u32) -> &mut T {
        self.changes.mark(number, self.values.len());
        &mut self.values[number as usize]
    }

    pub fn all_mut(&mut self) -> &mut [T] {
        self.changes.mark_all();
        &mut self.values
    }

    /// Makes room by doubling. Says whether the texture was replaced.
    pub fn grow(&mut self, stage: &Stage) -> bool {
        let (needed, halves) = (self.values.len().div_ceil(LINE), 1 + usize::from(self.past.is_some()));
        let grows = needed * halves > self.view.texture().height() as usize;
        if grows {
            let lines = (room(self.values.len() as u64) as usize).min(capacity(stage)) / LINE;
            self.view = Self::allocate(stage, self.label, lines * halves);
            self.changes.mark_all();
            self.past.iter_mut().for_each(|past| past.changes.mark_all());
        }
        grows
    }

    /// Uploads what changed, and gives the number of bytes.
    pub fn upload(&mut self, queue: &wgpu::Queue) -> usize {
        let (texture, length, mut bytes) = (self.view.texture(), self.values.len(), 0);
        if let Some(Past { values, changes }) = &mut self.past {
            changes.drain::<T>(length, |run| bytes += write(queue, texture, texture.height() / 2, values, run));
            changes.clone_from(&self.changes);
        }
        self.changes.drain::<T>(length, |run| {
            if let Some(past) = &mut self.past {
                past.values[run.clone()].copy_from_slice(&self.values[run.clone()]);
            }
            bytes += write(queue, texture, 0, &self.values, run);
        });
        bytes
    }
}

/// Writes a run as the end of one line, whole lines, and the start of another.
fn write<T: Pod>(queue: &wgpu::Queue, texture: &wgpu::Texture, top: u32, values: &[T], run: Range<usize>) -> usize {
    let first_whole = run.start.next_multiple_of(LINE).min(run.end);
    let past_whole = (run.end / LINE * LINE).max(first_whole);
    let texels = |values: usize| (values * size_of::<T>() / TEXEL_BYTES) as u32;
    for piece in [run.start..first_whole, first_whole..past_whole, past_whole..run.end] {
        if !piece.is_empty() {
            let at = [texels(piece.start % LINE), top + (piece.start / LINE) as u32, 0];
            let size = [texels(piece.len().min(LINE)), piece.len().div_ceil(LINE) as u32, 1];
            gpu::write(queue, texture, 0, at, size, bytemuck::cast_slice(&values[piece]));
        }
    }
    run.len() * size_of::<T>()
}
