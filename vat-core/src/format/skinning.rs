//! How the bone encoding moves a mesh.
//!
//! A row holds three texels for each bone, the rows of its 3x4 matrix, and then the morph weights, four to a texel.
//! A mesh vertex's column indexes the lists here instead of the texture.

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use super::texel::{pack_position, pack_signed, unpack_position, unpack_signed};
use super::{Bounds, Texel};

/// Texels in one bone's matrix.
const BONE_TEXELS: usize = 3;

/// What the bone encoding needs beside its texture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skinning {
    /// In the texture's order.
    pub bones: Vec<Bone>,
    /// The number of morph weights in a row. Each is from -1 to 1.
    pub morph_weights: u32,
    /// Each column's position before morphing and skinning.
    pub positions: Vec<Vec3>,
    /// Each column's normal before morphing and skinning; zero in a flat primitive.
    pub normals: Vec<Vec3>,
    /// Each column's bones, the heaviest first. There is at least one, and the weights sum to one.
    pub influences: Lists<Influence>,
    /// Each column's morph offsets.
    pub morphs: Lists<MorphOffset>,
}

/// What keeps a bone's 16 bits exact enough wherever it is and however it is scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bone {
    /// Subtracted from a position before the stored matrix is applied.
    pub pivot: Vec3,
    /// The 3x3 part of the packed matrix is in units of this.
    pub scale: f32,
}

/// A bone's share in a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// Which bone.
    pub bone: u32,
    /// Its share.
    pub weight: f32,
}

/// What a morph weight of 1 adds to a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphOffset {
    /// Which weight.
    pub weight: u32,
    /// Added to the position.
    pub position: Vec3,
    /// Added to the normal.
    pub normal: Vec3,
}

/// Many short lists in one allocation.
#[derive(Clone, Debug, PartialEq)]
pub struct Lists<T> {
    /// Where each list starts in `items`, and then where the last one ends.
    pub starts: Vec<u32>,
    /// All the lists, end to end.
    pub items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Lists { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// One list.
    ///
    /// # Panics
    /// If there is no such list.
    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }

    /// Adds a list.
    #[cfg(feature = "bake")]
    pub(crate) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub(super) fn holds(&self, lists: usize) -> bool {
        self.starts.len() == lists + 1 && self.starts.is_sorted() && self.starts[lists] as usize == self.items.len()
    }
}

impl Skinning {
    #[cfg(feature = "bake")]
    pub(crate) fn with_capacity(columns: usize, influences: usize, morphs: usize) -> Skinning {
        let mut skinning = Skinning::default();
        skinning.positions.reserve(columns);
        skinning.normals.reserve(columns);
        skinning.influences.starts.reserve(columns);
        skinning.influences.items.reserve(influences);
        skinning.morphs.starts.reserve(columns);
        skinning.morphs.items.reserve(morphs);
        skinning
    }

    /// The column of a row's first four morph weights.
    pub fn first_weight_column(&self) -> usize {
        self.bones.len() * BONE_TEXELS
    }

    /// Texels in one row.
    pub fn texture_columns(&self) -> usize {
        self.first_weight_column() + self.morph_weights.div_ceil(4) as usize
    }

    /// Packs the four numbers in one column of a row.
    pub(crate) fn pack(&self, column: usize, values: Vec4, bone_bounds: Bounds) -> Texel {
        let Some(bone) = self.bones.get(column / BONE_TEXELS) else { return values.to_array().map(pack_signed) };
        let [x, y, z] = (values.truncate() / bone.scale).to_array().map(pack_signed);
        [x, y, z, pack_position(Vec3::splat(values.w), bone_bounds)[column % BONE_TEXELS]]
    }

    pub(super) fn unpack(&self, column: usize, texel: Texel, bone_bounds: Bounds) -> Vec4 {
        let signed = Vec4::from(texel.map(unpack_signed));
        let Some(bone) = self.bones.get(column / BONE_TEXELS) else { return signed };
        (signed.truncate() * bone.scale).extend(unpack_position([texel[3]; 3], bone_bounds)[column % BONE_TEXELS])
    }

    /// The position and normal of each column, given the numbers in a row.
    pub(super) fn skin(&self, row: &[Vec4]) -> impl Iterator<Item = (Vec3, Vec3)> {
        let (matrices, weights) = row.split_at(self.first_weight_column());
        let weights: &[f32] = bytemuck::cast_slice(weights);
        let matrices: Vec<(Mat3A, Vec3A)> = (matrices.as_chunks::<BONE_TEXELS>().0.iter())
            .map(|rows| {
                let [x, y, z] = rows.map(Vec3A::from_vec4);
                (Mat3A::from_cols(x, y, z).transpose(), Vec3A::from(rows.map(|row| row.w)))
            })
            .collect();
        (0..self.positions.len()).map(move |column| {
            let (mut position, mut normal) = (self.positions[column], self.normals[column]);
            for offset in self.morphs.get(column) {
                position += offset.position * weights[offset.weight as usize];
                normal += offset.normal * weights[offset.weight as usize];
            }
            let (mut moved, mut linear) = (Vec3A::ZERO, Mat3A::ZERO);
            for &Influence { bone, weight } in self.influences.get(column) {
                let (matrix, translation) = matrices[bone as usize];
                moved += (matrix * Vec3A::from(position - self.bones[bone as usize].pivot) + translation) * weight;
                linear += matrix * weight;
            }
            (moved.into(), normal_matrix(linear) * normal)
        })
    }
}

/// The inverse transpose, up to a positive factor. Unlike the inverse, it exists for a flattened mesh.
pub(crate) fn normal_matrix(linear: Mat3A) -> Mat3A {
    let (x, y, z) = (linear.x_axis, linear.y_axis, linear.z_axis);
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    if linear.determinant() < 0.0 { -cofactors } else { cofactors }
}

pub(super) fn mix(from: Affine3A, to: Affine3A, weight: f32) -> Affine3A {
    Affine3A {
        matrix3: from.matrix3 + (to.matrix3 - from.matrix3) * weight,
        translation: from.translation.lerp(to.translation, weight),
    }
}
