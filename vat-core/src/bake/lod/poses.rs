//! Picks the few poses that say the most about an animation.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

use super::super::deviation::Gauge;
use super::super::kernel::{self, Sink};
use super::super::model::Model;
use super::posed::{Each, POSES, Posed};
use crate::animate::lanes::{Floats, Matrix, Vector};
use crate::animate::{Moment, Poses, Sampler};
use crate::format::Encoding;

/// Rows that are considered, evenly spread.
const CANDIDATES: usize = 256;
/// Bones that are looked at, evenly spread.
const BONES: usize = 128;

pub struct Picked {
    pub moments: [Moment; POSES],
    /// Morph weights that none of those comes near, by scalar. A face has more shapes than there are poses, so they are
    /// laid over the poses.
    extremes: Vec<(usize, f32)>,
    /// In the same way, for each bone that is hidden in all of them, a pose and the matrix that shows it.
    shown: Vec<(usize, usize, Affine3A)>,
}

/// Each is the pose whose shape is least like any picked before it. Where the model stands does not count.
pub fn pick(model: &Model, moments: &[Moment]) -> Picked {
    let gauge = Gauge::new(model, Encoding::Vertices);
    let candidates: Vec<_> = moments.iter().copied().step_by(moments.len().div_ceil(CANDIDATES)).collect();
    let (mut shapes, mut weights) = (Vec::new(), Vec::new());
    let (volume, mut largest) =
        (|bone: &Affine3A| bone.matrix3.determinant().abs(), vec![(0, Affine3A::ZERO); model.bones.len()]);
    model.matrices(&candidates, &model.bones, &mut |number, matrices, scalars| {
        // By a margin, so that the bones of one part agree on when.
        let grown = largest.iter_mut().zip(matrices).filter(|(known, matrix)| volume(matrix) > 2.0 * volume(&known.1));
        grown.for_each(|(known, &matrix)| *known = (number, matrix));
        let (mut shape, mut previous) = (Vec::new(), None::<[Vec3; 2]>);
        for bone in (0..matrices.len()).step_by(matrices.len().div_ceil(BONES)) {
            let ends =
                [gauge.boxes[bone].min, gauge.boxes[bone].max].map(|corner| matrices[bone].transform_point3(corner));
            let size = ends[0].distance(ends[1]);
            shape.push(size);
            // Neighbours in the list are mostly neighbours in the skeleton.
            shape.extend(
                previous.replace(ends).into_iter().flatten().flat_map(|other| ends.map(|end| end.distance(other))),
            );
            let scale = matrices[bone].x_axis.length();
            shape.extend(gauge.morph_reach[bone].iter().map(|&(scalar, reach)| scalars[scalar] * reach * scale));
        }
        shapes.push(shape);
        weights.push(scalars.to_vec());
    });

    let (mut next, mut novelty) = (0, vec![f32::INFINITY; shapes.len()]);
    let picked: [usize; POSES] = std::array::from_fn(|_| {
        let picked = next;
        for (novelty, shape) in novelty.iter_mut().zip(&shapes) {
            *novelty = novelty.min(shape.iter().zip(&shapes[picked]).map(|(a, b)| (a - b) * (a - b)).sum());
        }
        next = (0..shapes.len()).max_by(|&a, &b| novelty[a].total_cmp(&novelty[b])).unwrap_or(0);
        picked
    });
    let missed = |scalar: usize| {
        let extreme = weights.iter().map(|all| all[scalar]).max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        picked.iter().all(|&pose| 2.0 * weights[pose][scalar].abs() < extreme.abs()).then_some((scalar, extreme))
    };
    let (moments, extremes) =
        (picked.map(|pose| candidates[pose]), (0..model.rig.scalars.len()).filter_map(missed).collect());
    let mut hidden = vec![true; largest.len()];
    model.matrices(&moments, &model.bones, &mut |_, matrices, _| {
        for ((hidden, matrix), (_, largest)) in hidden.iter_mut().zip(matrices).zip(&largest) {
            *hidden &= 8.0 * volume(matrix) < volume(largest);
        }
    });
    let shown = largest.into_iter().enumerate().filter(|&(bone, _)| hidden[bone]);
    Picked {
        moments,
        extremes,
        shown: shown.map(|(bone, (when, matrix))| (bone, 1 + when % (POSES - 1), matrix)).collect(),
    }
}

/// Every point in those poses, near the origin and of unit size, where 32-bit quadrics are exact enough. Also gives the
/// longest side that the model has in any of them. There are none where the squares of its errors would not fit a float.
pub fn points(model: &Model, picked: &Picked, count: usize) -> Option<(Vec<Posed>, f32)> {
    let mut points = vec![Posed::default(); count];
    dispatch!(model.level, simd => skin(simd, model, picked, &mut points));
    let (mut low, mut high) = (*points.first()?, *points.first()?);
    for point in &points {
        (low, high) =
            (low.zip(point, |a, b| if a < b { a } else { b }), high.zip(point, |a, b| if a > b { a } else { b }));
    }
    let (centre, size) = (low.zip(&high, f32::midpoint), (high - low).0.map(Each::max).into_iter().fold(0.0, f32::max));
    points.iter_mut().for_each(|point| *point = point.zip(&centre, |own, centre| (own - centre) / size));
    (size * size * 1e-8).is_normal().then_some((points, size))
}

#[inline(always)]
fn skin<S: Simd>(simd: S, model: &Model, picked: &Picked, points: &mut [Posed]) {
    let (mut sampler, mut poses) = (Sampler::new(simd, &model.rig), Poses::default());
    for (block, moments) in picked.moments.chunks(Floats::<S>::LEN).enumerate() {
        sampler.pose(moments, &model.bones, &mut poses);
        let first_pose = block * Floats::<S>::LEN;
        // The first pose is left as it is, since normals are taken from it.
        for (pose, &(scalar, weight)) in (1..POSES).cycle().zip(&picked.extremes) {
            if (first_pose..first_pose + moments.len()).contains(&pose) {
                (poses.scalars[scalar][pose - first_pose], poses.active[scalar]) = (weight, true);
            }
        }
        for &(bone, pose, matrix) in
            picked.shown.iter().filter(|own| (first_pose..first_pose + moments.len()).contains(&own.1))
        {
            let Matrix { x, y, z, translation } = &mut poses.bones[bone];
            for (lanes, column) in [x, y, z, translation].into_iter().zip(matrix.to_cols_array_2d()) {
                lanes.set_lane(pose - first_pose, column.into());
            }
        }
        let mut sink = Lanes { points: points.iter_mut(), first_pose };
        kernel::skin(simd, &model.columns, 0..model.columns.len(), &poses, &mut sink);
    }
}

struct Lanes<'a> {
    points: std::slice::IterMut<'a, Posed>,
    first_pose: usize,
}

impl<S: Simd> Sink<S> for Lanes<'_> {
    const NORMALS: bool = false;

    #[inline(always)]
    fn point(&mut self, _: usize, Vector { x, y, z }: Vector<S>) {
        let (Some(Posed(axes)), count) = (self.points.next(), POSES.min(Floats::<S>::LEN)) else { return };
        for (Each(poses), lanes) in axes.iter_mut().zip([x, y, z]) {
            poses[self.first_pose..][..count].copy_from_slice(&lanes.as_slice()[..count]);
        }
    }
}
