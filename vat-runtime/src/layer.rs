//! One model as a crowd draws it: the crowd's own, or one attached to a socket.

use bytemuck::{Pod, Zeroable};
use vat_core::format::{Bounds, Encoding};
use vat_core::glam::{Affine3A, Vec4};

use crate::roster::List;
use crate::transform::{is_mirrored, moved};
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
    padding: [u32; 2],
}

#[derive(Debug)]
pub(crate) struct Layer {
    pub model: Model,
    /// Holds the layer's vertices in each of the crowd's clips.
    pub clip_bounds: Vec<Bounds>,
    features: u32,
    mirrored: bool,
    uniform: wgpu::Buffer,
    bind_group: Option<wgpu::BindGroup>,
}

impl Layer {
    pub fn own(model: &Model) -> Layer {
        let encoding = if model.animation().encoding == Encoding::Bones { BONES } else { VERTICES };
        let features = encoding | if model.data.has_morphs { MORPHS } else { 0 };
        let clip_bounds = model.clips().iter().map(|clip| clip.bounds).collect();
        Layer::new(model, model, clip_bounds, Uniform { features, ..Uniform::zeroed() })
    }

    pub fn attached(owner: &Model, socket: usize, model: &Model, offset: Affine3A) -> Result<Layer> {
        let (rows, still) = (owner.socket_rows(socket)?, model.animation().bounds);
        if !model.is_still() {
            return Err(Error::AttachedAnimation);
        }
        let in_row = |row: u32| moved(still, rows[row as usize] * offset);
        let clip_bounds = owner.clips().iter().map(|clip| clip.rows().map(in_row).fold(Bounds::EMPTY, Bounds::union));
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
        Ok(Layer { mirrored, ..Layer::new(owner, model, clip_bounds.collect(), uniform) })
    }

    fn new(owner: &Model, model: &Model, clip_bounds: Vec<Bounds>, uniform: Uniform) -> Layer {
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
        let uniform =
            gpu::filled_buffer(device, "vat model", bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM);
        Layer { model: model.clone(), clip_bounds, features, mirrored: false, uniform, bind_group: None }
    }

    pub fn bind(&mut self, owner: &Model, tables: [&wgpu::TextureView; 3], tables_replaced: bool) {
        if tables_replaced || self.bind_group.is_none() {
            let stage = &owner.data.stage;
            let buffers = [&stage.clock, &self.uniform].map(wgpu::Buffer::as_entire_binding);
            let textures = [&self.model.data.texels.view, &owner.data.constants.view].into_iter().chain(tables);
            let resources = buffers.into_iter().chain(textures.map(wgpu::BindingResource::TextureView));
            self.bind_group = Some(gpu::bind_group(&stage.device, "vat crowd", stage.layout(), resources));
        }
    }

    pub fn batch<'a>(&'a self, list: &'a List, mirrored: bool) -> Option<Batch<'a>> {
        let bind_group = self.bind_group.as_ref().filter(|_| list.uploaded > 0)?;
        let front_face = if mirrored == self.mirrored { wgpu::FrontFace::Ccw } else { wgpu::FrontFace::Cw };
        let (numbers, count, features) = (list.buffer.slice(..), list.uploaded, self.features);
        Some(Batch { model: &self.model, front_face, bind_group, numbers, count, features })
    }
}

/// Instances of one model that wind the same way: a draw for each of the model's parts.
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
    /// How many instances there are.
    pub count: u32,
    /// A value for the decoder's `VAT_FEATURES` constant, which compiles away all that this batch does not need.
    pub features: u32,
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
        pass.draw_indexed(part.indices.clone(), 0, 0..self.count);
    }
}
