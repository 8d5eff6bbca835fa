//! Draws egui's meshes. `egui-wgpu` would, but it trails the release of wgpu that the runtime is built on.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{Context, FullOutput, TextureFilter, TextureId};
use vat_runtime::offscreen::Gpu;
use vat_runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use vat_runtime::wgpu::{self, BindingResource, BufferUsages};

const LABEL: Option<&str> = Some("vat interface");

pub struct Painter {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Painter {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("paint.wgsl"));
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: LABEL,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(vertices)],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if format.has_srgb_suffix() { "linear" } else { "as_given" }),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        });
        Painter { gpu: gpu.clone(), pipeline, textures: HashMap::new() }
    }

    /// Lets egui show a texture under this name.
    pub fn register(&mut self, id: TextureId, texture: &wgpu::Texture, filter: TextureFilter) {
        let device = &self.gpu.device;
        let filter = if filter == TextureFilter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let sampler = wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
        let (view, sampler) = (texture.create_view(&Default::default()), device.create_sampler(&sampler));
        let resources = [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
        let group = bind_group(device, &self.pipeline.get_bind_group_layout(0), resources);
        self.textures.insert(id, (texture.clone(), group));
    }

    /// Draws over what `target` holds.
    pub fn paint(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        context: &Context,
        mut output: FullOutput,
    ) {
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.update(id, change));
        }
        let (scale, texture) = (output.pixels_per_point, target.texture());
        let screen =
            egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(texture.width() as _, texture.height() as _));
        let to_fractions =
            |vertex: &Vertex| Vertex { pos: (vertex.pos.to_vec2() * scale / screen.size()).to_pos2(), ..*vertex };
        let (mut vertices, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        for clipped in context.tessellate(output.shapes, scale) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            let (first, clip) = (indices.len() as u32, (clipped.clip_rect * scale).intersect(screen));
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(mesh.vertices.iter().map(to_fractions));
            let [left, top, right, bottom] =
                [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(|at| at.round() as u32);
            if left < right && top < bottom && !mesh.is_empty() {
                draws.push((first..indices.len() as u32, mesh.texture_id, [left, top, right - left, bottom - top]));
            }
        }
        if !draws.is_empty() {
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let color = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
            let pass =
                wgpu::RenderPassDescriptor { label: LABEL, color_attachments: &[Some(color)], ..Default::default() };
            let mut pass = encoder.begin_render_pass(&pass);
            let buffer = |contents, usage| {
                self.gpu.device.create_buffer_init(&BufferInitDescriptor { label: LABEL, contents, usage })
            };
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, buffer(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX).slice(..));
            let indices = buffer(bytemuck::cast_slice(&indices), BufferUsages::INDEX);
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            for (range, texture, [left, top, width, height]) in draws {
                let Some((_, group)) = self.textures.get(&texture) else { continue };
                pass.set_bind_group(0, group, &[]);
                pass.set_scissor_rect(left, top, width, height);
                pass.draw_indexed(range, 0, 0..1);
            }
        }
        output.textures_delta.free.drain().for_each(|id| _ = self.textures.remove(&id));
    }

    fn update(&mut self, id: TextureId, change: &ImageDelta) {
        let egui::ImageData::Color(image) = &change.image;
        let size = image.resolution().map(|side| side as u32);
        if change.is_whole() {
            self.register(id, &texture(&self.gpu, size), change.options.magnification);
        }
        if let Some((texture, _)) = self.textures.get(&id) {
            write(&self.gpu, texture, change.pos.unwrap_or_default().map(|at| at as u32), size, image.pixels());
        }
    }
}

/// A texture for egui's colours.
pub fn texture(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: LABEL,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING,
        dimension: wgpu::TextureDimension::D2,
        mip_level_count: 1,
        sample_count: 1,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// Fills a rectangle of a [`texture`].
pub fn write(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    [x, y]: [u32; 2],
    [width, height]: [u32; 2],
    colors: &[egui::Color32],
) {
    let place = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() };
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    gpu.queue.write_texture(
        place,
        bytemuck::cast_slice(colors),
        layout,
        wgpu::Extent3d { width, height, ..texture.size() },
    );
}

pub fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    [first, second]: [BindingResource; 2],
) -> wgpu::BindGroup {
    let entries = &[(0, first), (1, second)].map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: LABEL, layout, entries })
}
