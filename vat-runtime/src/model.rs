//! A bake on the GPU.

use std::sync::Arc;

use vat_core::Bake;
use vat_core::format::texel::{pack_normal, pack_position};
use vat_core::format::{Animation, Bounds, Clip, Encoding, Mesh, Skinning, Texel, Tracks};

use crate::constants::Constants;
use crate::geometry::Geometry;
use crate::paged::Paged;
use crate::{Error, Part, Result, Stage};

/// A bake or a still mesh on the GPU. A clone is another handle to it, and any number of crowds can share it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) data: Arc<ModelData>,
    #[cfg(feature = "renderer")]
    pub(crate) materials: Option<Arc<crate::renderer::Materials>>,
}

#[derive(Debug)]
pub(crate) struct ModelData {
    pub stage: Stage,
    pub animation: Animation,
    pub tracks: Tracks,
    pub geometry: Geometry,
    pub texels: Paged,
    pub constants: Paged,
    pub first_socket: u32,
    pub first_column: u32,
    pub has_morphs: bool,
}

impl Model {
    /// Uploads a bake for a game's own shaders. The bake can be dropped afterwards.
    pub fn new(stage: &Stage, bake: &Bake) -> Result<Model> {
        let geometry =
            Geometry::new(stage, bake.mesh(), &bake.animation().lods, |primitive, at, _| primitive.columns[at])?;
        let (animation, tracks) = (bake.animation().clone(), bake.tracks().clone());
        Model::upload(stage, geometry, animation, tracks, bake.skinning(), &bake.texels())
    }

    /// Uploads a mesh that does not move by itself, such as a sword to attach. It has one clip, of no length.
    pub fn still(stage: &Stage, mesh: &Mesh) -> Result<Model> {
        let geometry = Geometry::new(stage, mesh, &[], |_, _, in_mesh| in_mesh as u32)?;
        let positions = mesh.primitives.iter().flat_map(|primitive| primitive.positions.iter().copied());
        if !positions.clone().all(|position| position.is_finite()) {
            return Err(Error::InvalidMesh("a position is not finite"));
        }
        let bounds = Bounds::around(positions);
        let mut texels = Vec::new();
        for primitive in &mesh.primitives {
            texels.extend(primitive.positions.iter().enumerate().map(|(at, &position)| {
                let normal = primitive.normals.as_ref().and_then(|normals| normals.get(at));
                let [x, y, z] = pack_position(position, bounds);
                [x, y, z, pack_normal(normal.copied().unwrap_or_default())]
            }));
        }
        let animation = Animation::still(texels.len() as u32, bounds);
        Model::upload(stage, geometry, animation, Tracks::default(), None, &texels)
    }

    fn upload(
        stage: &Stage,
        geometry: Geometry,
        animation: Animation,
        tracks: Tracks,
        skinning: Option<&Skinning>,
        texels: &[Texel],
    ) -> Result<Model> {
        let constants = Constants::new(&animation.clips, &tracks, skinning);
        let data = ModelData {
            stage: stage.clone(),
            texels: Paged::new(stage, "vat animation", wgpu::TextureFormat::Rgba16Uint, texels)?,
            constants: Paged::new(stage, "vat constants", wgpu::TextureFormat::Rgba32Uint, &constants.words)?,
            first_socket: constants.sockets,
            first_column: constants.columns,
            has_morphs: skinning.is_some_and(|skinning| skinning.morph_weights > 0),
            animation,
            tracks,
            geometry,
        };
        Ok(Model {
            data: Arc::new(data),
            #[cfg(feature = "renderer")]
            materials: None,
        })
    }

    /// The clip table, the sockets' names and the bounds.
    pub fn animation(&self) -> &Animation {
        &self.data.animation
    }

    /// The index of the clip with this name.
    pub fn clip(&self, name: &str) -> Result<usize> {
        Ok(self.animation().clip_index(name)?)
    }

    /// The index of the socket with this name.
    pub fn socket(&self, name: &str) -> Result<usize> {
        Ok(self.animation().socket_index(name)?)
    }

    /// One for each draw.
    pub fn parts(&self) -> &[Part] {
        &self.data.geometry.parts
    }

    /// The GPU memory of the animation and the mesh, without the materials' images.
    pub fn gpu_bytes(&self) -> u64 {
        let ModelData { texels, constants, geometry, .. } = &*self.data;
        texels.bytes() + constants.bytes() + geometry.vertices.size() + geometry.indices.size()
    }

    pub(crate) fn clips(&self) -> &[Clip] {
        &self.data.animation.clips
    }

    pub(crate) fn is_still(&self) -> bool {
        self.animation().rows == 1 && self.animation().encoding == Encoding::Vertices
    }

    pub(crate) fn socket_rows(&self, socket: usize) -> Result<&[vat_core::glam::Affine3A]> {
        let sockets = &self.data.tracks.sockets;
        sockets.get(socket).map(Vec::as_slice).ok_or(Error::NoSuchSocket { socket, count: sockets.len() })
    }
}
