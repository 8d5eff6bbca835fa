//! The GPU's time for a frame, read back without waiting for it.

use std::sync::mpsc;
use std::time::Duration;

use vat_runtime::offscreen::Gpu;
use vat_runtime::wgpu::{self, BufferUsages};

const LABEL: Option<&str> = Some("vat stopwatch");

pub struct Stopwatch {
    /// The latest measurement.
    pub time: Option<Duration>,
    stamps: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    nanoseconds_per_tick: f64,
    /// Says whether the measurement under way could be mapped.
    pending: Option<mpsc::Receiver<bool>>,
}

impl Stopwatch {
    /// None on a device with no timestamps.
    pub fn new(Gpu { adapter, device, queue }: &Gpu) -> Option<Stopwatch> {
        let computes = adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS);
        let size = size_of::<[u64; 2]>() as u64;
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: LABEL, size, usage, mapped_at_creation: false })
        };
        (computes && device.features().contains(wgpu::Features::TIMESTAMP_QUERY)).then(|| Stopwatch {
            time: None,
            stamps: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: LABEL,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            nanoseconds_per_tick: queue.get_timestamp_period().into(),
            pending: None,
        })
    }

    /// Takes in the last measurement if it has arrived, and then begins another.
    pub fn start(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(mapped) = self.pending.as_ref().and_then(|pending| pending.try_recv().ok()) {
            if let Ok(bytes) = self.readable.get_mapped_range(..) {
                let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
                self.time =
                    Some(Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanoseconds_per_tick) as u64));
            }
            if mapped {
                self.readable.unmap();
            }
            self.pending = None;
        }
        self.stamp(encoder, 0);
    }

    pub fn stop(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.stamp(encoder, 1);
        if self.pending.is_none() {
            encoder.resolve_query_set(&self.stamps, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
            let (sender, receiver) = mpsc::channel();
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |result| {
                _ = sender.send(result.is_ok())
            });
            self.pending = Some(receiver);
        }
    }

    /// Apple's GPUs take timestamps only at the ends of passes, so each gets an empty one.
    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &self.stamps,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: LABEL, timestamp_writes: Some(writes) });
    }
}
