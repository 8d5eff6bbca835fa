//! Drawing with no window: for tests, tools and thumbnails. A game has a device of its own and needs none of this.

pub use image::RgbaImage;

use crate::error::check_limit;
use crate::{Error, Result, Target, gpu};

fn failed(error: impl ToString) -> Error {
    Error::Gpu(error.to_string())
}

/// A device, its adapter and its queue.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "these are wgpu's own")]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// The best adapter among the backends that `WGPU_BACKEND` allows, with all that it can do.
    pub fn new() -> Result<Gpu> {
        Gpu::with(wgpu::Backends::all().with_env(), None)
    }

    /// The best adapter among some backends, with these limits or else the adapter's own.
    pub fn with(backends: wgpu::Backends, limits: Option<wgpu::Limits>) -> Result<Gpu> {
        let from_env = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Gpu::on(&wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..from_env }), None, limits)
    }

    /// The best adapter of an instance, for a tool that may have a window too. It has timestamps where it can.
    pub fn on(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>, limits: Option<wgpu::Limits>) -> Result<Gpu> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
            failed(
                "no graphics adapter was found; install a Vulkan or OpenGL driver (on Debian, mesa-vulkan-drivers \
                    draws without a GPU), and check WGPU_BACKEND if it is set",
            )
        })?;
        let required_limits = limits.unwrap_or_else(|| adapter.limits());
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(failed)?;
        Ok(Gpu { adapter, device, queue })
    }

    /// Records commands and submits them.
    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let recorded = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        recorded
    }

    /// Waits until all that was submitted is done.
    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(failed)
    }

    /// Waits for a texture's texels, tightly packed.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        let texel = texture.format().block_copy_size(None);
        let line = texture.width() * texel.ok_or_else(|| failed(format!("{:?} cannot be read", texture.format())))?;
        let padded = line.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(padded) * u64::from(texture.height());
        check_limit("bytes of picture", bytes, self.device.limits().max_buffer_size, SMALLER)?;
        let buffer = gpu::buffer(&self.device, "vat read-back", bytes as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        self.submit(|encoder| encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size()));
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        let mapped = buffer.get_mapped_range(..).map_err(failed)?;
        Ok(mapped.chunks(padded as usize).map(|padded| &padded[..line as usize]).collect::<Vec<_>>().concat())
    }
}

const SMALLER: &str = "choose a smaller size";

/// The attachments for a [`Target`].
#[derive(Debug)]
pub struct Canvas {
    /// The finished colours, with one sample.
    pub color: Option<wgpu::TextureView>,
    /// The depths.
    pub depth: Option<wgpu::TextureView>,
    /// What a pass clears the colours to.
    pub background: wgpu::Color,
    multisampled: Option<wgpu::TextureView>,
    farthest: f32,
}

impl Canvas {
    /// Attachments of this many pixels.
    pub fn new(device: &wgpu::Device, target: &Target, [width, height]: [u32; 2]) -> Result<Canvas> {
        use wgpu::TextureUsages as Usages;
        let limit = device.limits().max_texture_dimension_2d;
        check_limit("pixels a side", width.max(height).into(), limit.into(), SMALLER)?;
        let attachment = |format, sample_count| {
            let readable = if sample_count == 1 { Usages::TEXTURE_BINDING | Usages::COPY_SRC } else { Usages::empty() };
            let plain = gpu::texture("vat canvas", [width.max(1), height.max(1), 1], format);
            let usage = readable | Usages::RENDER_ATTACHMENT;
            device
                .create_texture(&wgpu::TextureDescriptor { sample_count, usage, ..plain })
                .create_view(&Default::default())
        };
        let samples = target.multisample.count;
        Ok(Canvas {
            color: target.color.map(|format| attachment(format, 1)),
            depth: target.depth.as_ref().map(|depth| attachment(depth.format, samples)),
            background: wgpu::Color::TRANSPARENT,
            multisampled: target.color.filter(|_| samples > 1).map(|format| attachment(format, samples)),
            farthest: if target.has_reversed_depth() { 0.0 } else { 1.0 },
        })
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        let texture = self.color.as_ref().or(self.depth.as_ref()).map(wgpu::TextureView::texture);
        texture.map_or([0; 2], |texture| [texture.width(), texture.height()])
    }

    /// Begins a pass that clears the canvas.
    pub fn pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let store = wgpu::StoreOp::Store;
        let color = self.color.as_ref().map(|color| wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(color),
            depth_slice: None,
            resolve_target: self.multisampled.as_ref().and(Some(color)),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(self.background), store },
        });
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(self.farthest), store });
        let depth = |view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("vat canvas"),
            color_attachments: color.map(Some).as_slice(),
            depth_stencil_attachment: self.depth.as_ref().map(depth),
            ..Default::default()
        })
    }

    /// Waits for the picture on a canvas of 8-bit RGBA.
    pub fn picture(&self, gpu: &Gpu) -> Result<RgbaImage> {
        let is_rgba8 =
            |texture: &&wgpu::Texture| texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Rgba8Unorm;
        let texture = self.color.as_ref().map(wgpu::TextureView::texture).filter(is_rgba8);
        let texture = texture.ok_or_else(|| failed("only a canvas of 8-bit RGBA has a picture"))?;
        let picture = RgbaImage::from_raw(texture.width(), texture.height(), gpu.read(texture)?);
        picture.ok_or_else(|| failed("the picture came back short"))
    }
}
