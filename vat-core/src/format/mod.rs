//! What a bake is, and how to read and decode one. `docs/format.md` describes the files.

mod animation;
mod bounds;
mod clip;
mod clip_table;
mod decode;
mod layout;
mod manifest;
mod mesh;
mod passage;
mod play;
mod playback;
#[cfg(test)]
mod playback_tests;
mod playhead;
pub(crate) mod png_layout;
mod read;
mod read_mesh;
mod read_pages;
pub(crate) mod read_strips;
mod skinning;
pub mod texel;

use std::sync::OnceLock;

use crate::memory::Buffer;
pub use animation::{Animation, Encoding, Lod, Recipe, RootPose, Tracks};
pub use bounds::Bounds;
pub use clip::{Blend, Clip, Event, Jump};
pub use clip_table::clip_table;
pub use decode::Pose;
pub(crate) use layout::Layout;
pub use manifest::{Export, Manifest, Page, StoredFile, Texture, TextureFormat, VERSION};
pub(crate) use mesh::LOOKUP_WIDTH;
pub use mesh::{Appearance, Image, Mesh, Primitive};
pub use play::{Mode, Play};
pub use playback::{Playback, Playheads, Shown};
pub use playhead::{Playhead, TICKS_PER_SECOND, ticks};
pub use skinning::{Bone, Influence, Lists, MorphOffset, Skinning};
pub use texel::Texel;
#[cfg(feature = "bake")]
pub(crate) use {manifest::is_inside, skinning::normal_matrix};

/// A baked model in memory, checked and ready to play.
#[derive(Debug)]
pub struct Bake {
    pub(crate) animation: Animation,
    pub(crate) geometry: Geometry,
    pub(crate) texels: Texels,
    /// Each column's place in the mesh, which float offsets start from.
    rest: OnceLock<Vec<glam::Vec3>>,
}

/// What a bake's mesh file holds.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Geometry {
    pub mesh: Mesh,
    pub tracks: Tracks,
    pub skinning: Option<Skinning>,
    /// The source's, which its licence may require. It is written, but not read back.
    pub copyright: Option<String>,
}

/// The animation, a row after a row.
#[derive(Debug)]
pub(crate) enum Texels {
    Packed(Buffer<Texel>),
    /// A vertex's offset and normal, or four numbers of a bone.
    #[cfg_attr(not(feature = "exr"), expect(dead_code, reason = "only EXR files hold floats"))]
    Float(Buffer<f32>),
}

impl Bake {
    pub(crate) fn new(animation: Animation, geometry: Geometry, texels: Texels) -> Bake {
        Bake { animation, geometry, texels, rest: OnceLock::new() }
    }

    /// The clip table and the size of the texture.
    pub fn animation(&self) -> &Animation {
        &self.animation
    }

    /// The mesh at rest, with its materials.
    pub fn mesh(&self) -> &Mesh {
        &self.geometry.mesh
    }

    /// Sockets and root motion, for each row.
    pub fn tracks(&self) -> &Tracks {
        &self.geometry.tracks
    }

    /// How columns follow bones. Present exactly when the encoding is [`Encoding::Bones`].
    pub fn skinning(&self) -> Option<&Skinning> {
        self.geometry.skinning.as_ref()
    }
}
