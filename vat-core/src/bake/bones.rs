//! The bone encoding: rows of matrices and morph weights, and the ranges that they are packed in.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec4};
use rayon::prelude::*;

use super::deviation::Gauge;
use super::model::{Model, overflow};
use crate::Result;
use crate::animate::Moment;
use crate::format::texel::{FULL, SIGNED_ONE};
use crate::format::{Bone, Bounds, Skinning};

pub struct BoneTable {
    /// Bones and the number of weights. The lists for each column are added by [`BoneTable::skinning`].
    pub header: Skinning,
    /// For each stored weight, the rig's scalar and the largest size that it has.
    weights: Vec<(usize, f32)>,
    /// For each moment, round the places of the bones' pivots.
    bounds: Vec<Bounds>,
    /// The most that packing the 3x3 parts and the weights moves a vertex.
    linear_rounding: f32,
}

impl BoneTable {
    pub fn new(model: &Model, gauge: &Gauge, moments: &[Moment]) -> Result<BoneTable> {
        let pivots: Vec<Vec3> = gauge.boxes.iter().map(|around| around.centre()).collect();
        let nothing = || (vec![f32::MIN_POSITIVE; pivots.len()], vec![0f32; model.rig.scalars.len()]);
        let raise = |largest: &mut [f32], values: &mut dyn Iterator<Item = f32>| {
            largest.iter_mut().zip(values).for_each(|(largest, value)| *largest = largest.max(value));
        };
        let mut bounds = vec![Bounds::EMPTY; moments.len()];
        let rows = model.task_rows(0);
        let tasks = bounds.par_chunks_mut(rows).zip(moments.par_chunks(rows)).map(|(bounds, moments)| {
            let (mut scales, mut sizes) = nothing();
            model.matrices(moments, &model.bones, &mut |row, bones, scalars| {
                bounds[row] =
                    Bounds::around(bones.iter().zip(&pivots).map(|(bone, &pivot)| bone.transform_point3(pivot)));
                raise(&mut scales, &mut bones.iter().map(largest_element));
                raise(&mut sizes, &mut scalars.iter().map(|scalar| scalar.abs()));
            });
            (scales, sizes)
        });
        let (scales, sizes) = tasks.reduce(nothing, |(mut scales, mut sizes), other| {
            raise(&mut scales, &mut other.0.into_iter());
            raise(&mut sizes, &mut other.1.into_iter());
            (scales, sizes)
        });
        if !bounds.iter().all(|bounds| bounds.is_valid()) {
            return Err(overflow());
        }

        let mut used = vec![false; sizes.len()];
        model.columns.skinning.morphs.items.iter().for_each(|offset| used[offset.weight as usize] = true);
        let weights: Vec<_> =
            sizes.iter().copied().enumerate().filter(|&(scalar, size)| used[scalar] && size > 0.0).collect();

        // Each of a matrix's elements, and each weight, is off by at most half a step.
        let rounding = |bone: usize| {
            let morphed: f32 = gauge.morph_reach[bone].iter().map(|&(scalar, reach)| reach * sizes[scalar]).sum();
            let lever = gauge.boxes[bone].size().element_sum() / 2.0 + 3.0 * morphed;
            3f32.sqrt() * lever * scales[bone] / (2.0 * SIGNED_ONE)
        };
        let linear_rounding = (0..pivots.len()).map(rounding).fold(0.0, f32::max);
        let bones = pivots.into_iter().zip(scales).map(|(pivot, scale)| Bone { pivot, scale }).collect();
        let header = Skinning { bones, morph_weights: weights.len() as u32, ..Skinning::default() };
        Ok(BoneTable { header, weights, bounds, linear_rounding })
    }

    /// Round the places of the bones' pivots in some rows.
    pub fn bounds(&self, rows: Range<usize>) -> Bounds {
        self.bounds[rows].iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// The most that packing moves a vertex in a clip with these rows.
    pub fn rounding(&self, rows: Range<usize>) -> f32 {
        self.linear_rounding + self.bounds(rows).diagonal() / (2.0 * FULL)
    }

    /// Calls `visit` with the number of each moment and the numbers in its row.
    pub fn rows(&self, model: &Model, moments: &[Moment], mut visit: impl FnMut(usize, &[Vec4])) {
        let mut numbers = vec![Vec4::ZERO; self.header.texture_columns()];
        model.matrices(moments, &model.bones, &mut |row, matrices, scalars| {
            let (bones, weights) = numbers.split_at_mut(self.header.first_weight_column());
            for ((out, matrix), bone) in bones.as_chunks_mut::<3>().0.iter_mut().zip(matrices).zip(&self.header.bones) {
                let (rows, place) = (matrix.matrix3.transpose(), matrix.transform_point3(bone.pivot));
                *out = [rows.x_axis.extend(place.x), rows.y_axis.extend(place.y), rows.z_axis.extend(place.z)];
            }
            for (out, &(scalar, size)) in bytemuck::cast_slice_mut::<_, f32>(weights).iter_mut().zip(&self.weights) {
                *out = scalars[scalar] / size;
            }
            visit(row, &numbers);
        });
    }

    /// What a player needs beside the texture.
    pub fn skinning(&self, model: &Model) -> Skinning {
        let source = &model.columns.skinning;
        let mut stored = vec![None; model.rig.scalars.len()];
        self.weights.iter().zip(0..).for_each(|(&(scalar, size), weight)| stored[scalar] = Some((weight, size)));
        let (positions, normals, influences) =
            (source.positions.clone(), source.normals.clone(), source.influences.clone());
        let mut skinning = Skinning { positions, normals, influences, ..self.header.clone() };
        for (column, ends) in source.influences.starts.windows(2).enumerate() {
            let influences = &mut skinning.influences.items[ends[0] as usize..ends[1] as usize];
            influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            skinning.morphs.push(source.morphs.get(column).iter().filter_map(|offset| {
                let (weight, size) = stored[offset.weight as usize]?;
                Some(crate::format::MorphOffset {
                    weight,
                    position: offset.position * size,
                    normal: offset.normal * size,
                })
            }));
        }
        skinning
    }
}

fn largest_element(matrix: &Affine3A) -> f32 {
    matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element()
}
