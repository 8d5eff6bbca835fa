//! Decoding on the CPU: the reference for every shader.

use std::borrow::Cow;

use glam::{Vec3, Vec4};

use super::texel::{pack_normal, pack_position, unpack_normal, unpack_position};
use super::{Bake, Clip, Skinning, Texel, Texels};

/// The mesh at one moment. Both lists are indexed by [`Primitive::columns`](super::Primitive::columns).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// In scene space.
    pub positions: Vec<Vec3>,
    /// Of unit length. They mean nothing for a flat primitive.
    pub normals: Vec<Vec3>,
}

impl Bake {
    /// The pose that playback shows at `time`, which is clamped to the clip.
    ///
    /// # Panics
    /// If there is no clip with that index.
    pub fn pose(&self, clip: usize, time: f64) -> Pose {
        self.decode(clip, time, Vec3::Z)
    }

    /// `no_normal` stands in where a part has shrunk to nothing, and so faces nowhere.
    pub(crate) fn decode(&self, clip: usize, time: f64, no_normal: Vec3) -> Pose {
        let clip = &self.animation.clips[clip];
        let blend = clip.blend(time);
        let columns = 0..self.animation.columns as usize;
        let unit = |(position, normal): (Vec3, Vec3)| (position, normal.normalize_or(no_normal));
        let (positions, normals) = match self.skinning() {
            Some(skinning) => {
                let numbers = |row, column| self.bone_numbers(skinning, clip, row, column);
                let mixed = |column| numbers(blend.from, column).lerp(numbers(blend.to, column), blend.weight);
                skinning.skin(&columns.map(mixed).collect::<Vec<_>>()).map(unit).unzip()
            }
            None => columns
                .map(|column| {
                    let (from, to) = (self.vertex(clip, blend.from, column), self.vertex(clip, blend.to, column));
                    unit((from.0.lerp(to.0, blend.weight), from.1.lerp(to.1, blend.weight)))
                })
                .unzip(),
        };
        Pose { positions, normals }
    }

    /// Some columns of one of a clip's rows, in the vertex encoding. The pose's others are left as they are.
    #[cfg(feature = "bake")]
    pub(crate) fn decode_row(&self, clip: usize, row: u32, columns: std::ops::Range<usize>, pose: &mut Pose) {
        let (clip, width, Pose { positions, normals }) =
            (&self.animation.clips[clip], self.animation.columns as usize, pose);
        positions.resize(width, Vec3::ZERO);
        normals.resize(width, Vec3::ZERO);
        let Texels::Packed(texels) = &self.texels else {
            return columns.for_each(|at| (positions[at], normals[at]) = self.vertex(clip, row, at));
        };
        let outs = positions[columns.clone()].iter_mut().zip(&mut normals[columns.clone()]);
        for ((position, normal), &[x, y, z, packed]) in outs.zip(&texels[row as usize * width..][columns]) {
            (*position, *normal) = (unpack_position([x, y, z], clip.bounds), unpack_normal(packed));
        }
    }

    /// The packed texels, a row after a row. A bake that was stored as floats is packed by this call.
    pub fn texels(&self) -> Cow<'_, [Texel]> {
        if let Texels::Packed(texels) = &self.texels {
            return Cow::Borrowed(texels);
        }
        let mut texels = Vec::with_capacity(self.animation.texel_count() as usize);
        for (clip, row) in self.animation.clips.iter().flat_map(|clip| clip.rows().map(move |row| (clip, row))) {
            texels.extend((0..self.animation.columns as usize).map(|column| match self.skinning() {
                Some(skinning) => {
                    let numbers = self.bone_numbers(skinning, clip, row, column);
                    skinning.pack(column, numbers, clip.bone_bounds.unwrap_or(clip.bounds))
                }
                None => {
                    let (position, normal) = self.vertex(clip, row, column);
                    let [x, y, z] = pack_position(position, clip.bounds);
                    [x, y, z, pack_normal(normal)]
                }
            }));
        }
        Cow::Owned(texels)
    }

    pub(crate) fn vertex(&self, clip: &Clip, row: u32, column: usize) -> (Vec3, Vec3) {
        let at = row as usize * self.animation.columns as usize + column;
        match &self.texels {
            Texels::Packed(texels) => {
                let [x, y, z, normal] = texels[at];
                (unpack_position([x, y, z], clip.bounds), unpack_normal(normal))
            }
            Texels::Float(values) => {
                let [offset, normal]: [Vec3; 2] = bytemuck::cast_slice(values)[at];
                (self.rest_positions()[column] + offset, normal)
            }
        }
    }

    fn bone_numbers(&self, skinning: &Skinning, clip: &Clip, row: u32, column: usize) -> Vec4 {
        let at = row as usize * self.animation.columns as usize + column;
        match &self.texels {
            Texels::Packed(texels) => skinning.unpack(column, texels[at], clip.bone_bounds.unwrap_or(clip.bounds)),
            Texels::Float(values) => Vec4::from_slice(&values[at * 4..]),
        }
    }

    fn rest_positions(&self) -> &[Vec3] {
        self.rest.get_or_init(|| {
            let mut rest = vec![Vec3::ZERO; self.animation.columns as usize];
            for primitive in &self.mesh().primitives {
                for (&column, &position) in primitive.columns.iter().zip(&primitive.positions) {
                    rest[column as usize] = position;
                }
            }
            rest
        })
    }
}
