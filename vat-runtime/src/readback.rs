//! Reading small results back from the GPU without waiting for them.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use crate::gpu;

/// More frames than any swap chain lets the GPU fall behind.
const MOST_PENDING: usize = 8;

#[derive(Debug)]
struct Pending<T> {
    buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<bool>>,
    note: T,
}

/// Copies on their way back, each with a note of what it is about.
#[derive(Debug)]
pub struct Readback<T> {
    pending: VecDeque<Pending<T>>,
    spare: Option<wgpu::Buffer>,
}

impl<T> Readback<T> {
    pub fn new() -> Readback<T> {
        Readback { pending: VecDeque::new(), spare: None }
    }

    /// Has `copy` fill a buffer of `bytes`, which is mapped once the encoder has been submitted and run.
    pub fn request(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        bytes: usize,
        note: T,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) {
        if self.pending.len() == MOST_PENDING {
            self.pending.pop_front();
        }
        let spare = self.spare.take().filter(|spare| spare.size() == bytes as u64);
        let buffer = spare.unwrap_or_else(|| gpu::buffer(device, "vat read-back", bytes, wgpu::BufferUsages::MAP_READ));
        copy(encoder, &buffer);
        let mapped = Arc::new(OnceLock::new());
        self.pending.push_back(Pending { buffer: buffer.clone(), mapped: mapped.clone(), note });
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = mapped.set(result.is_ok()));
    }

    /// The newest copy that has arrived since the last call. Older ones are forgotten.
    pub fn newest(&mut self, device: &wgpu::Device) -> Option<(T, Vec<u32>)> {
        if !self.pending.is_empty() {
            // A lost device shows as copies that never arrive.
            _ = device.poll(wgpu::PollType::Poll);
        }
        let newest = self.pending.iter().rposition(|pending| pending.mapped.get() == Some(&true))?;
        let Pending { buffer, note, .. } = self.pending.drain(..=newest).next_back()?;
        let words = bytemuck::pod_collect_to_vec::<u8, u32>(&buffer.get_mapped_range(..).ok()?);
        buffer.unmap();
        self.spare = Some(buffer);
        Some((note, words))
    }
}
