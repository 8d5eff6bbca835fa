//! What vat is timed against: a mesh that stands still, and the usual way to play a vertex animation texture.

use bytemuck::{Pod, cast_slice};
use vat_runtime::glam::{Vec3, Vec4};
use vat_runtime::vat_core::format::Primitive;
use vat_runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use vat_runtime::wgpu::{BufferUsages as Usages, VertexStepMode, vertex_attr_array};
use vat_runtime::{Bake, Transform, wgpu};

use crate::Result;
use crate::field::{Character, Field, LINE, Shaders};

pub struct Peer {
    pipeline: wgpu::RenderPipeline,
    bind_group: Option<wgpu::BindGroup>,
    /// The placements, and the vertices if there are any.
    buffers: Vec<wgpu::Buffer>,
    indices: wgpu::Buffer,
    index_format: wgpu::IndexFormat,
    /// Where each primitive's indices end.
    ends: Vec<u32>,
}

const PLACEMENT: Option<wgpu::VertexBufferLayout> = Some(wgpu::VertexBufferLayout {
    array_stride: 64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4],
});

fn upload<T: Pod>(device: &wgpu::Device, values: &[T], usage: Usages) -> wgpu::Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents: cast_slice(values), usage })
}

/// The intervals between a clip's frames, at 30 a second.
fn intervals(duration: f64) -> usize {
    ((duration * 30.0).round() as usize).max(1)
}

impl Peer {
    fn new(shaders: &Shaders, pipeline: wgpu::RenderPipeline, bake: &Bake, field: &Field, mesh: &[Primitive]) -> Peer {
        let (device, clips) = (&shaders.gpu.device, &bake.animation().clips);
        let placement = |&Character { place, clip, phase }: &Character| {
            let first: usize = clips[..clip].iter().map(|earlier| intervals(earlier.duration) + 1).sum();
            let ([x, y, z], duration) = (place.rows(), clips[clip].duration);
            [
                x,
                y,
                z,
                Vec4::new(first as f32, intervals(duration) as f32, 1.0 / duration.max(1e-3) as f32, phase as f32),
            ]
        };
        let placements = upload(device, &field.characters.iter().map(placement).collect::<Vec<_>>(), Usages::VERTEX);
        let (mut indices, mut ends, mut vertices) = (Vec::new(), Vec::new(), 0);
        for primitive in mesh {
            indices.extend(primitive.indices.iter().map(|index| index + vertices));
            ends.push(indices.len() as u32);
            vertices += primitive.columns.len() as u32;
        }
        let short: Option<Vec<u16>> = indices.iter().map(|&index| index.try_into().ok()).collect();
        let (indices, index_format) = match short {
            Some(short) => (upload(device, &short, Usages::INDEX), wgpu::IndexFormat::Uint16),
            None => (upload(device, &indices, Usages::INDEX), wgpu::IndexFormat::Uint32),
        };
        Peer { pipeline, bind_group: None, buffers: vec![placements], indices, index_format, ends }
    }

    /// The bake's own mesh, with no animation.
    pub fn still(shaders: &Shaders, bake: &Bake, field: &Field) -> Peer {
        let attributes = &vertex_attr_array![0 => Float32x3, 1 => Float32x3];
        let layout = wgpu::VertexBufferLayout { array_stride: 24, step_mode: VertexStepMode::Vertex, attributes };
        let mesh = &bake.mesh().primitives;
        let mut peer =
            Peer::new(shaders, shaders.pipeline("still", None, &[PLACEMENT, Some(layout)], 0), bake, field, mesh);
        let vertices = mesh.iter().flat_map(|primitive| {
            let normals = primitive.normals.iter().flatten().chain(std::iter::repeat(&Vec3::Y));
            primitive.positions.iter().zip(normals).map(|(&position, &normal)| [position, normal])
        });
        peer.buffers.push(upload(&shaders.gpu.device, &vertices.collect::<Vec<_>>(), Usages::VERTEX));
        peer
    }

    /// Every vertex of the source in its own order, in two RGBA32F textures, played at `seconds`.
    pub fn reference(
        shaders: &Shaders,
        bake: &Bake,
        field: &Field,
        source: &[Primitive],
        seconds: f32,
    ) -> Result<Peer> {
        let mut planes = [Vec::<Vec4>::new(), Vec::new()];
        for (number, clip) in bake.animation().clips.iter().enumerate() {
            for frame in 0..=intervals(clip.duration) {
                let pose = bake.pose(number, clip.duration * frame as f64 / intervals(clip.duration) as f64);
                for (plane, values) in planes.iter_mut().zip([pose.positions, pose.normals]) {
                    let columns = source.iter().flat_map(|primitive| &primitive.columns);
                    plane.extend(columns.map(|&column| values[column as usize].extend(0.0)));
                }
            }
        }
        let (gpu, lines) = (shaders.gpu, planes[0].len().div_ceil(LINE));
        if lines > gpu.device.limits().max_texture_dimension_2d as usize {
            return Err("the reference's textures are too large for this adapter".into());
        }
        let textures = planes.map(|mut plane| {
            plane.resize(lines * LINE, Vec4::ZERO);
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: LINE as u32, height: lines as u32, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                format: wgpu::TextureFormat::Rgba32Float,
                texture_binding_view_dimension: None,
                view_formats: &[],
            };
            let texture =
                gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), cast_slice(&plane));
            texture.create_view(&Default::default())
        });
        let peer = Peer::new(shaders, shaders.pipeline("reference", None, &[PLACEMENT], 0), bake, field, source);
        let clock = upload(&gpu.device, &[seconds; 4], Usages::UNIFORM);
        let resources =
            [clock.as_entire_binding()].into_iter().chain(textures.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> =
            (7..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let descriptor = wgpu::BindGroupDescriptor {
            label: None,
            layout: &peer.pipeline.get_bind_group_layout(0),
            entries: &entries,
        };
        Ok(Peer { bind_group: Some(gpu.device.create_bind_group(&descriptor)), ..peer })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, instances: u32) {
        pass.set_pipeline(&self.pipeline);
        self.bind_group.iter().for_each(|group| pass.set_bind_group(0, group, &[]));
        pass.set_index_buffer(self.indices.slice(..), self.index_format);
        (0..).zip(&self.buffers).for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
        for (&start, &end) in [0].iter().chain(&self.ends).zip(&self.ends) {
            pass.draw_indexed(start..end, 0, 0..instances);
        }
    }
}
