//! What crowds share: the device, the clock and the decoder.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use vat_core::format::ticks;

use crate::gpu;

/// How the decoder fits into a game's own shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageOptions {
    /// The index of the decoder's bind group in [`Stage::wgsl`] and [`Batch::bind`](crate::Batch::bind).
    pub group: u32,
    /// Keeps the last frame's instances on the GPU, which doubles their memory, and adds `vat_previous_position`.
    pub motion_vectors: bool,
}

/// The clock and the decoder that crowds share. A clone is another handle to the same stage.
#[derive(Clone, Debug)]
pub struct Stage {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) options: StageOptions,
    pub(crate) clock: wgpu::Buffer,
    /// Whether culling is done by compute shaders.
    pub(crate) computes: bool,
    /// Whether the decoder reads storage textures, which take a quarter off a software adapter's time.
    stores: bool,
    #[cfg(feature = "culling")]
    pub(crate) kernels: Arc<std::sync::OnceLock<crate::culling::Kernels>>,
    layout: wgpu::BindGroupLayout,
    nanoseconds: Arc<AtomicU64>,
    /// Counts the crowds, so that each is out of step with the others.
    pub(crate) crowds: Arc<AtomicU64>,
}

impl Stage {
    /// A stage whose clock stands at zero.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Stage {
        Stage::with_options(device, queue, StageOptions::default())
    }

    /// A stage for a game with its own shaders.
    pub fn with_options(device: &wgpu::Device, queue: &wgpu::Queue, options: StageOptions) -> Stage {
        use wgpu::TextureFormat::{Rgba16Uint, Rgba32Uint};
        use wgpu::TextureViewDimension::{D2, D2Array};
        let (limits, adapter) = (device.limits(), device.adapter_info());
        let stores = (adapter.device_type, adapter.backend) == (wgpu::DeviceType::Cpu, wgpu::Backend::Vulkan)
            && limits.max_storage_textures_in_vertex_stage >= 4;
        let sampled = |dimension| gpu::texture_binding(wgpu::TextureSampleType::Uint, dimension);
        let access = wgpu::StorageTextureAccess::ReadOnly;
        let words = |(format, view_dimension)| match stores {
            true => wgpu::BindingType::StorageTexture { access, format, view_dimension },
            false => sampled(view_dimension),
        };
        let textures = [(Rgba16Uint, D2Array), (Rgba32Uint, D2Array), (Rgba32Uint, D2), (Rgba32Uint, D2)].map(words);
        let bindings = [gpu::UNIFORM; 2].into_iter().chain(textures).chain([sampled(D2)]);
        let computes = cfg!(feature = "culling")
            && limits.max_compute_invocations_per_workgroup >= 64
            && limits.max_storage_buffers_per_shader_stage >= 4;
        let compute = if computes { wgpu::ShaderStages::COMPUTE } else { wgpu::ShaderStages::NONE };
        Stage {
            computes,
            stores,
            #[cfg(feature = "culling")]
            kernels: Arc::default(),
            device: device.clone(),
            queue: queue.clone(),
            options,
            clock: gpu::buffer(device, "vat clock", size_of::<[u64; 2]>(), wgpu::BufferUsages::UNIFORM),
            layout: gpu::layout(device, "vat decoder", wgpu::ShaderStages::VERTEX | compute, bindings),
            nanoseconds: Arc::default(),
            crowds: Arc::default(),
        }
    }

    /// The clock.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Relaxed))
    }

    /// Begins a frame at this clock value, which may be earlier than the last. Call it or `advance` once a frame.
    pub fn set_time(&self, now: Duration) {
        let previous = self.now();
        self.nanoseconds.store(now.as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
        self.queue.write_buffer(&self.clock, 0, bytemuck::bytes_of(&[self.now(), previous].map(ticks)));
    }

    /// Begins a frame this much later than the last.
    pub fn advance(&self, by: Duration) {
        self.set_time(self.now().saturating_add(by));
    }

    /// The decoder, to put before a shader's own text. All its names begin with `vat_`, `Vat` or `VAT_`.
    pub fn wgsl(&self) -> String {
        self.wgsl_at(self.options.group)
    }

    pub(crate) fn wgsl_at(&self, group: u32) -> String {
        let previous = if self.options.motion_vectors { include_str!("shaders/previous.wgsl") } else { "" };
        let textures =
            if self.stores { include_str!("shaders/stored.wgsl") } else { include_str!("shaders/sampled.wgsl") };
        let parts = [include_str!("shaders/playback.wgsl"), textures, include_str!("shaders/decode.wgsl"), previous];
        format!("const VAT_GROUP = {group};\n{}", parts.join("\n"))
    }

    /// A texture that the decoder reads.
    pub(crate) fn texture(&self, mut descriptor: wgpu::TextureDescriptor) -> wgpu::Texture {
        descriptor.usage.set(wgpu::TextureUsages::STORAGE_BINDING, self.stores);
        self.device.create_texture(&descriptor)
    }

    /// The layout of the decoder's bind group. It is the same for every model.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }
}
