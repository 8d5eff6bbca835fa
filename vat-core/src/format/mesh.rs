//! The mesh that a bake moves.

use bytes::Bytes;
use glam::{Vec2, Vec3};
use serde_json::Value;

/// A mesh file keeps a column as `(column % LOOKUP_WIDTH, column / LOOKUP_WIDTH)`, which half floats hold exactly.
pub const LOOKUP_WIDTH: u32 = 1024;

/// The whole scene as one mesh, at rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each material; two where a material has both flat and smooth faces.
    pub primitives: Vec<Primitive>,
    /// The materials that the primitives use.
    pub appearance: Appearance,
}

/// Triangles with one material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    /// An index into [`Appearance::materials`]; glTF's default material if absent.
    pub material: Option<usize>,
    /// Three to a triangle, counter-clockwise.
    pub indices: Vec<u32>,
    /// The indices of each level of detail. A list is empty where the whole primitive is too small to see.
    pub lods: Vec<Vec<u32>>,
    /// Each vertex's column.
    pub columns: Vec<u32>,
    /// Each vertex's place at rest.
    pub positions: Vec<Vec3>,
    /// Each vertex's normal at rest. Without them the primitive is flat: shade it with its faces' normals.
    pub normals: Option<Vec<Vec3>>,
    /// The source's UV sets, in its order. There is always a first one. See [`Primitive::uv_set`].
    pub uv_sets: Vec<Vec<Vec2>>,
    /// The source's vertex colours, as linear RGBA.
    pub color_sets: Vec<Vec<[f32; 4]>>,
}

impl Primitive {
    /// The UV set that a material's `texCoord` names. Set 1 holds the columns, so the later ones are one higher.
    pub fn uv_set(&self, tex_coord: u32) -> Option<&[Vec2]> {
        let set = match tex_coord {
            0 => 0,
            1 => return None,
            later => later - 1,
        };
        self.uv_sets.get(set as usize).map(Vec::as_slice)
    }
}

/// Materials and all that they refer to, as glTF JSON, so that every extension survives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    /// glTF materials.
    pub materials: Vec<Value>,
    /// glTF textures.
    pub textures: Vec<Value>,
    /// glTF samplers.
    pub samplers: Vec<Value>,
    /// The images, as the source had them.
    pub images: Vec<Image>,
}

/// An image file's bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Its name in the source, if it had one.
    pub name: Option<String>,
    /// Such as `image/png` or `image/ktx2`.
    pub mime_type: String,
    /// The encoded image.
    pub bytes: Bytes,
}

impl Mesh {
    /// Vertices in all primitives.
    pub fn vertex_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.columns.len()).sum()
    }

    /// Triangles in all primitives.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.indices.len() / 3).sum()
    }
}
