//! One model as a crowd draws it: the crowd's own, or one attached to a socket.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use vat_core::format::{Bounds, Encoding};
use vat_core::glam::{Affine3A, Vec4};

use crate::transform::{is_mirrored, moved, stretch};
use crate::{Error, Model, Part, Result, Transform, gpu};

// What a layer needs of the decoder. `decode.wgsl` has the same numbers.
const VERTICES: u32 = 1;
const BONES: u32 = 2;
const ATTACHED: u32 = 4;
const MORPHS: u32 = 8;
const JUMPS: u32 = 16;

/// `VatModel` in `decode.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    offset: [Vec4; 3],
    still_min: Vec4,
    still_size: Vec4,
    features: u32,
    columns: u32,
    texel_shift: u32,
    constant_shift: u32,
    first_column: u32,
    first_socket_row: u32,
    level: u32,
    padding: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub model: Model,
    /// For each of the crowd's levels of detail, the model's own.
    pub levels: Vec<usize>,
    /// For each of the crowd's levels, once the crowd is prepared.
    pub bind_groups: Vec<wgpu::BindGroup>,
    uniforms: Vec<wgpu::Buffer>,
    features: u32,
    mirrored: bool,
}

impl Layer {
    pub fn own(model: &Model) -> Layer {
        let encoding = if model.animation().encoding == Encoding::Bones { BONES } else { VERTICES };
        let features = encoding | if model.data.has_morphs { MORPHS } else { 0 };
        Layer::new(model, model, 1.0, Uniform { features, ..Uniform::zeroed() })
    }

    /// Widens the box of each of the owner's clips to hold it.
    pub fn attached(
        owner: &Model,
        socket: usize,
        model: &Model,
        offset: Affine3A,
        boxes: &mut [Bounds],
    ) -> Result<Layer> {
        let (rows, still) = (owner.socket_rows(socket)?, model.animation().bounds);
        if !model.is_still() {
            return Err(Error::AttachedAnimation);
        }
        let in_row = |row: u32| moved(still, rows[row as usize] * offset);
        for (bounds, clip) in boxes.iter_mut().zip(owner.clips()) {
            *bounds = clip.rows().map(in_row).fold(*bounds, Bounds::union);
        }
        let uniform = Uniform {
            features: ATTACHED,
            offset: offset.rows(),
            still_min: still.min.extend(0.0),
            still_size: still.size().extend(0.0),
            first_socket_row: owner.data.first_socket + (socket * rows.len() * 3) as u32,
            ..Uniform::zeroed()
        };
        // A socket that is scaled to nothing in some rows says nothing there about its handedness.
        let handedness: f32 = rows.iter().map(|row| row.matrix3.determinant()).sum();
        let mirrored = (handedness < 0.0) != is_mirrored(offset.rows());
        let scale = rows.iter().map(|&row| stretch(row * offset)).fold(0.0, f32::max);
        Ok(Layer { mirrored, ..Layer::new(owner, model, scale, uniform) })
    }

    /// `scale` is the most that the model is enlarged in its owner's space.
    fn new(owner: &Model, model: &Model, scale: f32, uniform: Uniform) -> Layer {
        let jumps = owner.clips().iter().any(|clip| !clip.jumps.is_empty());
        let uniform = Uniform {
            features: uniform.features | if jumps { JUMPS } else { 0 },
            columns: model.animation().columns,
            texel_shift: model.data.texels.shift,
            constant_shift: owner.data.constants.shift,
            first_column: owner.data.first_column,
            ..uniform
        };
        let (device, features) = (&owner.data.stage.device, uniform.features);
        let upload = |level| {
            let uniform = Uniform { level, ..uniform };
            gpu::filled_buffer(device, "vat model", bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM)
        };
        let coarsest = |error: f32| model.data.geometry.levels.iter().rposition(|own| own.error * scale <= error);
        let coarser = owner.data.geometry.levels[1..].iter().map(|level| coarsest(level.error).unwrap_or(0));
        let levels: Vec<_> = [0].into_iter().chain(coarser).collect();
        let uniforms = (0..levels.len() as u32).map(upload).collect();
        Layer { model: model.clone(), levels, bind_groups: Vec::new(), uniforms, features, mirrored: false }
    }

    pub fn bind(&mut self, owner: &Model, tables: [&wgpu::TextureView; 3]) {
        let stage = &owner.data.stage;
        let bind = |uniform| {
            let buffers = [&stage.clock, uniform].map(wgpu::Buffer::as_entire_binding);
            let textures = [&self.model.data.texels.view, &owner.data.constants.view].into_iter().chain(tables);
            let resources = buffers.into_iter().chain(textures.map(wgpu::BindingResource::TextureView));
            gpu::bind_group(&stage.device, "vat crowd", stage.layout(), resources)
        };
        self.bind_groups = self.uniforms.iter().map(bind).collect();
    }

    pub fn batch<'a>(
        &'a self,
        numbers: wgpu::BufferSlice<'a>,
        count: u32,
        mirrored: bool,
        level: usize,
    ) -> Option<Batch<'a>> {
        let bind_group = self.bind_groups.get(level).filter(|_| count > 0)?;
        let front_face = if mirrored == self.mirrored { wgpu::FrontFace::Ccw } else { wgpu::FrontFace::Cw };
        let (features, own_level) = (self.features, self.levels[level]);
        Some(Batch {
            model: &self.model,
            front_face,
            bind_group,
            numbers,
            count,
            features,
            level,
            own_level,
            indirect: None,
        })
    }
}

/// Instances of one model that wind the same way and have the same level of detail: a draw for each of the model's parts.
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    /// The crowd's model, or one that is attached to it.
    pub model: &'a Model,
    /// What the pipeline must have. Mirrored instances wind clockwise.
    pub front_face: wgpu::FrontFace,
    /// The decoder's resources.
    pub bind_group: &'a wgpu::BindGroup,
    /// The numbers of the instances, as `u32`: vertex buffer 1.
    pub numbers: wgpu::BufferSlice<'a>,
    /// How many instances there are; at most, where the GPU culled them.
    pub count: u32,
    /// A value for the decoder's `VAT_FEATURES` constant, which compiles away all that this batch does not need.
    pub features: u32,
    /// The level of detail, from 0 for the full mesh: `vat_level()` in shaders. An attachment has its owner's.
    pub level: usize,
    own_level: usize,
    /// Where the GPU has written the arguments of the first part's draw.
    pub(crate) indirect: Option<(&'a wgpu::Buffer, u64)>,
}

impl Batch<'_> {
    /// Sets the decoder's bind group, the index buffer and vertex buffers 0 and 1.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.bind_at(pass, self.model.data.stage.options.group);
    }

    pub(crate) fn bind_at(&self, pass: &mut wgpu::RenderPass<'_>, group: u32) {
        let geometry = &self.model.data.geometry;
        pass.set_bind_group(group, self.bind_group, &[]);
        pass.set_index_buffer(geometry.indices.slice(..), geometry.index_format);
        pass.set_vertex_buffer(0, geometry.vertices.slice(..));
        pass.set_vertex_buffer(1, self.numbers);
    }

    /// Draws one of the model's parts for every instance, after [`Batch::bind`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, part: &Part) {
        let (indices, arguments) = (self.indices(part), size_of::<wgpu::util::DrawIndexedIndirectArgs>());
        match self.indirect {
            _ if indices.is_empty() => {}
            Some((buffer, first)) => pass.draw_indexed_indirect(buffer, first + (part.number * arguments) as u64),
            None => pass.draw_indexed(indices, 0, 0..self.count),
        }
    }

    /// A part's share of the index buffer at this level. It is empty where the whole part is too small to see.
    pub fn indices(&self, part: &Part) -> Range<u32> {
        part.levels.get(self.own_level).cloned().unwrap_or_default()
    }
}
