//! The one skinning kernel: morph, blend and transform a column, with a moment in each SIMD lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec3;

use super::columns::Columns;
use crate::animate::Poses;
use crate::animate::lanes::{Matrix, Vector, splat};
use crate::format::{Influence, MorphOffset};

/// Takes the kernel's results in the order of the columns. Mark both methods `#[inline(always)]`.
pub trait Sink<S: Simd> {
    /// Without normals, `column` is never called.
    const NORMALS: bool;
    /// The position of this column, and of those after it until the next call.
    fn point(&mut self, column: usize, position: Vector<S>);
    /// A column's normal, of any length.
    fn column(&mut self, _column: usize, _normal: Vector<S>) {}
}

#[inline(always)]
pub fn skin<S: Simd, K: Sink<S>>(simd: S, columns: &Columns, range: Range<usize>, poses: &Poses<S>, sink: &mut K) {
    let skinning = &columns.skinning;
    let first_group = columns.groups.partition_point(|group| group.end <= range.start);
    for group in columns.groups[first_group..].iter().take_while(|group| group.start < range.end) {
        let (start, end) = (group.start.max(range.start), group.end.min(range.end));
        let morphed = skinning.morphs.starts[start] != skinning.morphs.starts[end];
        match (skinning.influences.get(start), morphed) {
            ([_], false) => skin_group::<S, K, true, false>(simd, columns, start..end, poses, sink),
            ([_], true) => skin_group::<S, K, true, true>(simd, columns, start..end, poses, sink),
            (_, false) => skin_group::<S, K, false, false>(simd, columns, start..end, poses, sink),
            (_, true) => skin_group::<S, K, false, true>(simd, columns, start..end, poses, sink),
        }
    }
}

#[inline(always)]
fn skin_group<S: Simd, K: Sink<S>, const RIGID: bool, const MORPHED: bool>(
    simd: S,
    columns: &Columns,
    range: Range<usize>,
    poses: &Poses<S>,
    sink: &mut K,
) {
    let skinning = &columns.skinning;
    let mut matrix = poses.bones[skinning.influences.get(range.start)[0].bone as usize];
    let inputs = skinning.positions[range.clone()].iter().zip(&skinning.normals[range.clone()]);
    for (column, ((&position, &normal), &new_point)) in range.clone().zip(inputs.zip(&columns.new_point[range.clone()]))
    {
        if new_point || column == range.start {
            if !RIGID {
                matrix = blend(simd, skinning.influences.get(column), &poses.bones);
            }
            let offsets = if MORPHED { skinning.morphs.get(column) } else { &[] };
            sink.point(column, matrix.point(morph::<S, false>(simd, position, offsets, poses)));
        }
        if K::NORMALS {
            let offsets = if MORPHED { skinning.morphs.get(column) } else { &[] };
            sink.column(column, matrix.normal(morph::<S, true>(simd, normal, offsets, poses)));
        }
    }
}

#[inline(always)]
pub fn blend<S: Simd>(simd: S, influences: &[Influence], bones: &[Matrix<S>]) -> Matrix<S> {
    let mut matrix = bones[influences[0].bone as usize].scaled(splat(simd, influences[0].weight));
    for influence in &influences[1..] {
        matrix = matrix.plus_scaled(&bones[influence.bone as usize], splat(simd, influence.weight));
    }
    matrix
}

/// A position, or with `NORMAL` a normal, with its morph offsets added.
#[inline(always)]
pub fn morph<S: Simd, const NORMAL: bool>(simd: S, base: Vec3, offsets: &[MorphOffset], poses: &Poses<S>) -> Vector<S> {
    let mut sum = Vector::splat(simd, base);
    for offset in offsets {
        if poses.active[offset.weight as usize] {
            let by = Vector::splat(simd, if NORMAL { offset.normal } else { offset.position });
            sum = sum + by.scaled(poses.scalars[offset.weight as usize]);
        }
    }
    sum
}
