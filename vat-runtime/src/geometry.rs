//! A mesh's vertex and index buffers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use vat_core::format::{Lod, Mesh, Primitive};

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
    /// Its place among the model's parts.
    pub(crate) number: usize,
    /// Its indices at each level of detail, from the full mesh on.
    pub(crate) levels: Vec<Range<u32>>,
}

/// The whole mesh at one level of detail.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "culling"), allow(dead_code))]
pub(crate) struct Level {
    pub error: f32,
    pub vertices: u32,
    pub triangles: u32,
}

/// The levels to upload beside the full mesh. Only culling draws them.
pub(crate) fn drawn_lods(lods: &[Lod]) -> &[Lod] {
    if cfg!(feature = "culling") { lods } else { &[] }
}

fn level_indices(primitive: &Primitive, level: usize) -> &[u32] {
    level.checked_sub(1).and_then(|lod| primitive.lods.get(lod)).unwrap_or(&primitive.indices)
}

/// The highest 16-bit index restarts a primitive in WebGL2.
fn has_short_indices(mesh: &Mesh) -> bool {
    mesh.vertex_count() <= u16::MAX.into()
}

/// What [`Geometry::new`] will allocate.
#[cfg(feature = "budget")]
pub(crate) fn bytes(mesh: &Mesh, lods: &[Lod]) -> usize {
    let in_level = |level| mesh.primitives.iter().map(move |primitive| level_indices(primitive, level).len());
    let indices: usize = (0..=drawn_lods(lods).len()).flat_map(in_level).sum();
    mesh.vertex_count() * size_of::<Vertex>() + 4 * if has_short_indices(mesh) { indices.div_ceil(2) } else { indices }
}

#[derive(Debug)]
pub(crate) struct Geometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_format: wgpu::IndexFormat,
    pub parts: Vec<Part>,
    pub levels: Vec<Level>,
}

impl Geometry {
    /// `column` gives a vertex's column from its primitive, its index there and its index in the whole mesh.
    pub fn new(
        stage: &Stage,
        mesh: &Mesh,
        lods: &[Lod],
        column: impl Fn(&Primitive, usize, usize) -> u32,
    ) -> Result<Geometry> {
        let mut vertices = Vec::with_capacity(mesh.vertex_count());
        let (mut indices, mut parts) = (Vec::with_capacity(mesh.triangle_count() * 3), Vec::new());
        let errors = [0.0].into_iter().chain(drawn_lods(lods).iter().map(|lod| lod.error));
        let mut levels: Vec<_> = errors.map(|error| Level { error, ..Level::default() }).collect();
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let (first, count, mut ranges) = (vertices.len(), primitive.positions.len(), Vec::new());
            for (at, level) in levels.iter_mut().enumerate() {
                let (own, start, mut seen) = (level_indices(primitive, at), indices.len() as u32, vec![false; count]);
                for &index in own {
                    let seen = seen.get_mut(index as usize);
                    let seen = seen.ok_or(Error::InvalidMesh("an index is past the last vertex"))?;
                    level.vertices += u32::from(!std::mem::replace(seen, true));
                }
                level.triangles += own.len() as u32 / 3;
                // WebGL2 has no base vertex.
                indices.extend(own.iter().map(|index| index + first as u32));
                ranges.push(start..indices.len() as u32);
            }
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
            parts.push(Part { material: primitive.material, indices: ranges[0].clone(), flat, number, levels: ranges });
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
        let (index_format, index_bytes) = if has_short_indices(mesh) {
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
            levels,
        })
    }
}
