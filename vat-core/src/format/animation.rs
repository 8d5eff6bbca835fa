//! The description of a bake's animation, however its texels are stored.

use std::collections::HashSet;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Blend, Bounds, Clip, Texel};
use crate::error::ensure;
use crate::{Error, Result, limits};

/// What a texture column stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// A vertex: the fastest to draw.
    #[default]
    Vertices,
    /// A third of a bone's matrix, or four morph weights: far smaller, and skinned in the vertex shader.
    Bones,
}

/// The clip table and the size of the texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// What a column stands for.
    pub encoding: Encoding,
    /// Texels in one row.
    pub columns: u32,
    /// Poses in all clips together.
    pub rows: u32,
    /// Holds every vertex in every row.
    pub bounds: Bounds,
    /// In the source's order. Their rows follow one another from row 0.
    pub clips: Vec<Clip>,
    /// The levels in [`Primitive::lods`](super::Primitive::lods), from fine to coarse. The full mesh is not among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lods: Vec<Lod>,
    /// The nodes whose transforms are in [`Tracks::sockets`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sockets: Vec<String>,
    /// The node whose travel was moved into [`Tracks::root`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root_motion: Option<String>,
    /// Which parts of the source were baked.
    #[serde(default, skip_serializing_if = "Recipe::is_plain")]
    pub source: Recipe,
}

/// A level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lod {
    /// No vertex of the full mesh is ever farther than this from the level's surface. Never less than a finer level's.
    pub error: f32,
    /// In all primitives.
    pub triangles: u32,
}

impl Lod {
    /// The most levels that a bake has beside its full mesh.
    pub const MOST: u32 = 7;
}

/// The choices that made a scene out of a model, kept so that a bake can be measured against that scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    /// Files of further clips, relative to the model's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clips_from: Vec<String>,
    /// Patterns of nodes that were left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
    /// The only subtree that was baked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
}

impl Recipe {
    fn is_plain(&self) -> bool {
        *self == Recipe::default()
    }
}

impl Animation {
    /// One pose that never moves: a single row, in a clip named `still`.
    pub fn still(columns: u32, bounds: Bounds) -> Animation {
        let clip = Clip {
            name: "still".into(),
            first_frame: 0,
            frames: 1,
            jump_rows: 0,
            fps: 0.0,
            duration: 0.0,
            bounds,
            max_displacement: 0.0,
            error: 0.0,
            bone_bounds: None,
            jumps: Vec::new(),
            events: Vec::new(),
        };
        let (encoding, clips, lods, source) = (Encoding::Vertices, vec![clip], Vec::new(), Recipe::default());
        Animation { encoding, columns, rows: 1, bounds, clips, lods, sockets: Vec::new(), root_motion: None, source }
    }

    /// The index of the clip with exactly this name.
    pub fn clip_index(&self, name: &str) -> Result<usize> {
        find_name("clip", name, self.clips.iter().map(|clip| clip.name.as_str()))
    }

    /// The index of the socket with exactly this name.
    pub fn socket_index(&self, name: &str) -> Result<usize> {
        find_name("socket", name, self.sockets.iter().map(String::as_str))
    }

    /// The size of the packed texels, as `vat-runtime` holds them on the GPU.
    pub fn texture_bytes(&self) -> u64 {
        self.texel_count() * size_of::<Texel>() as u64
    }

    pub(crate) fn texel_count(&self) -> u64 {
        u64::from(self.columns) * u64::from(self.rows)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        limits::CLIPS.check(self.clips.len() as u64)?;
        limits::FRAMES.check(self.rows.into())?;
        limits::VERTICES.check(self.columns.into())?;
        limits::TEXELS.check(self.texel_count())?;
        ensure!(self.columns > 0 && !self.clips.is_empty(), InvalidBake, "it has no columns or no clips");
        ensure!(self.bounds.is_valid(), InvalidBake, "its bounds are impossible");
        let errors = std::iter::once(0.0).chain(self.lods.iter().map(|lod| lod.error)).chain([f32::MAX]);
        let graded = errors.is_sorted() && self.lods.len() <= Lod::MOST as usize;
        ensure!(graded, InvalidBake, "its levels of detail are too many or out of order");
        let (mut names, mut row) = (HashSet::new(), 0);
        for clip in &self.clips {
            let name = &clip.name;
            ensure!(!name.is_empty() && names.insert(name), InvalidBake, "the clip name {name:?} is empty or repeated");
            clip.validate(row.into(), self.rows)?;
            let bones = self.encoding == Encoding::Bones;
            ensure!(clip.bone_bounds.is_some() == bones, InvalidBake, "clip {name:?} is of another encoding");
            row = clip.rows().end;
        }
        ensure!(row == self.rows, InvalidBake, "its clips have {row} rows and its texture {}", self.rows);
        Ok(())
    }
}

fn find_name<'a>(kind: &'static str, name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
    names.clone().position(|other| other == name).ok_or_else(|| Error::unknown_name(kind, name, names))
}

/// Where root motion has taken a character, relative to where its clip began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RootPose {
    /// Travel over the ground. Its Y is always 0.
    pub translation: Vec3,
    /// The turn about Y in radians. It does not wrap: two full turns are 4π.
    pub yaw: f32,
}

impl RootPose {
    /// The pose that is `weight` of the way to `to`.
    #[must_use]
    pub fn lerp(self, to: RootPose, weight: f32) -> RootPose {
        RootPose {
            translation: self.translation.lerp(to.translation, weight),
            yaw: self.yaw + (to.yaw - self.yaw) * weight,
        }
    }

    /// Takes the baked pose to the source's.
    pub fn transform(self) -> Affine3A {
        // The platform's own sine could make two machines bake different bytes.
        let (sin, cos) = libm::sincosf(self.yaw / 2.0);
        Affine3A::from_rotation_translation(Quat::from_xyzw(0.0, sin, 0.0, cos), self.translation)
    }
}

/// What a game reads on the CPU, for each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    /// For each socket, its node's transform in each row.
    pub sockets: Vec<Vec<Affine3A>>,
    /// Root motion in each row, or nothing if it was left in the clips.
    pub root: Vec<RootPose>,
}

impl Tracks {
    /// A socket's transform. Matrices mix linearly, as vertices do, so a sword stays in the drawn hand.
    ///
    /// # Panics
    /// If the socket or the rows are not this bake's.
    pub fn socket(&self, socket: usize, blend: Blend) -> Affine3A {
        let rows = &self.sockets[socket];
        super::skinning::mix(rows[blend.from as usize], rows[blend.to as usize], blend.weight)
    }

    /// Root motion so far, or none if the bake has no root track.
    pub fn root(&self, blend: Blend) -> RootPose {
        let [from, to] = [blend.from, blend.to].map(|row| self.root.get(row as usize).copied().unwrap_or_default());
        from.lerp(to, blend.weight)
    }
}
