//! A mesh's vertex and index buffers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use vat_core::format::{Mesh, Primitive};

use crate::error::check_limit;
use crate::{Error, Result, Stage, gpu};

/// The vertex buffers that `VatVertex` reads: the mesh, and the numbers of the instances to draw.
pub const VERTEX_LAYOUTS: [Option<wgpu::VertexBufferLayout<'static>>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Uint32, 1 => Float32x4, 2 => Unorm16x4],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<u32>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![3 => Uint32],
    }),
];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    column: u32,
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
}

/// The triangles of a model that share a material: one draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// An index into the mesh's materials, or none for glTF's default.
    pub material: Option<usize>,
    /// Its share of the index buffer.
    pub indices: Range<u32>,
    /// Whether it has no normals, and must be shaded with those of its faces.
    pub flat: bool,
}

#[derive(Debug)]
pub(crate) struct Geometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_format: wgpu::IndexFormat,
    pub parts: Vec<Part>,
}

impl Geometry {
    /// `column` gives a vertex's column from its primitive, its index there and its index in the whole mesh.
    pub fn new(stage: &Stage, mesh: &Mesh, column: impl Fn(&Primitive, usize, usize) -> u32) -> Result<Geometry> {
        let mut vertices = Vec::with_capacity(mesh.vertex_count());
        let (mut indices, mut parts) = (Vec::with_capacity(mesh.triangle_count() * 3), Vec::new());
        for primitive in &mesh.primitives {
            let (first, first_index, count) = (vertices.len(), indices.len() as u32, primitive.positions.len());
            if primitive.indices.iter().any(|&index| index as usize >= count) {
                return Err(Error::InvalidMesh("an index is past the last vertex"));
            }
            // WebGL2 has no base vertex.
            indices.extend(primitive.indices.iter().map(|index| index + first as u32));
            vertices.extend((0..count).map(|at| {
                let uv = |set: usize| primitive.uv_sets.get(set).and_then(|uvs| uvs.get(at)).copied();
                let color = primitive.color_sets.first().and_then(|colors| colors.get(at)).unwrap_or(&[1.0; 4]);
                Vertex {
                    column: column(primitive, at, first + at),
                    uvs: [0, 1].map(|set| uv(set).unwrap_or_default().to_array()),
                    color: color.map(|channel| (channel * 65535.0 + 0.5) as u16),
                }
            }));
            let flat = primitive.normals.is_none();
            parts.push(Part { material: primitive.material, indices: first_index..indices.len() as u32, flat });
        }
        if indices.is_empty() {
            return Err(Error::InvalidMesh("it has no triangles"));
        }

        let upload = |label, bytes: &[u8], usage| -> Result<_> {
            let limit = stage.device.limits().max_buffer_size;
            check_limit("bytes in one mesh buffer", bytes.len() as u64, limit, "simplify the model")?;
            Ok(gpu::filled_buffer(&stage.device, label, bytes, usage))
        };
        let short: Vec<u16>;
        // The highest 16-bit index restarts a primitive in WebGL2.
        let (index_format, index_bytes) = if vertices.len() <= u16::MAX.into() {
            short = indices.iter().map(|&index| index as u16).collect();
            (wgpu::IndexFormat::Uint16, cast_slice(&short))
        } else {
            (wgpu::IndexFormat::Uint32, cast_slice(&indices))
        };
        Ok(Geometry {
            vertices: upload("vat vertices", cast_slice(&vertices), wgpu::BufferUsages::VERTEX)?,
            indices: upload("vat indices", index_bytes, wgpu::BufferUsages::INDEX)?,
            index_format,
            parts,
        })
    }
}
