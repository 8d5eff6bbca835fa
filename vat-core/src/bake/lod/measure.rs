//! The error of levels of detail in every row of a bake, and not just in the poses that they were made from.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use super::super::kernel::{self, Sink};
use super::super::model::Model;
use crate::Result;
use crate::animate::lanes::{Floats, Matrix, Vector, splat};
use crate::animate::{Moment, Poses, Sampler};
use crate::progress::Stage;

/// A removed point, and the spot on a level's triangle that stands in for it. Points are given as columns.
#[derive(Clone, Copy)]
pub struct StandIn {
    pub column: u32,
    pub corners: [u32; 3],
    pub shares: [f32; 2],
}

/// The farthest that each point gets from its stand-in.
pub fn distances(model: &Model, moments: &[Moment], stand_ins: &[StandIn], stage: &Stage) -> Result<Vec<f32>> {
    let skinning = &model.columns.skinning;
    let only_bone = |column: u32| match (skinning.influences.get(column as usize), skinning.morphs.get(column as usize))
    {
        ([only], []) => Some(only.bone as usize),
        _ => None,
    };
    // On one bone, a distance changes only as much as the bone stretches.
    let rigid = |own: &StandIn| only_bone(own.column).filter(|&bone| own.corners.map(only_bone) == [Some(bone); 3]);
    let bones: Vec<_> = stand_ins.iter().map(rigid).collect();
    let bending: Vec<_> =
        stand_ins.iter().zip(&bones).filter(|(_, bone)| bone.is_none()).map(|(own, _)| *own).collect();

    // The squares of each bone's stretch, and then of each bending distance.
    let nothing = || vec![0f32; model.bones.len() + bending.len()];
    let tasks =
        moments.par_chunks(4 * model.task_rows(model.columns.len())).try_fold(nothing, |mut largest, moments| {
            dispatch!(model.level, simd => raise(simd, model, moments, &bending, &mut largest));
            stage.advance(0).map(|()| largest)
        });
    let largest = tasks.try_reduce(nothing, |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()))?;

    let (stretches, mut bent) = (&largest[..model.bones.len()], largest[model.bones.len()..].iter());
    let distance = |(own, bone): (&StandIn, Option<usize>)| match bone {
        Some(bone) => {
            let [a, b, c] = own.corners.map(|column| skinning.positions[column as usize]);
            let miss = skinning.positions[own.column as usize] - a - (b - a) * own.shares[0] - (c - a) * own.shares[1];
            miss.length() * stretches[bone].sqrt()
        }
        None => bent.next().map_or(0.0, |squared| squared.sqrt()),
    };
    Ok(stand_ins.iter().zip(bones).map(distance).collect())
}

#[inline(always)]
fn raise<S: Simd>(simd: S, model: &Model, moments: &[Moment], bending: &[StandIn], largest: &mut [f32]) {
    let (mut sampler, mut poses) = (Sampler::new(simd, &model.rig), Poses::default());
    let columns = if bending.is_empty() { 0 } else { model.columns.len() };
    let mut positions = Positions(vec![Vector::splat(simd, Vec3::ZERO); columns]);
    let mut lanes = vec![splat(simd, 0.0); largest.len()];
    for block in moments.chunks(Floats::<S>::LEN) {
        // Spare lanes repeat a row, since the rest pose may be one that no clip shows.
        let block: Vec<_> = block.iter().copied().cycle().take(Floats::<S>::LEN).collect();
        sampler.pose(&block, &model.bones, &mut poses);
        kernel::skin(simd, &model.columns, 0..columns, &poses, &mut positions);
        let (stretches, distances) = lanes.split_at_mut(model.bones.len());
        for (largest, bone) in stretches.iter_mut().zip(&poses.bones) {
            *largest = largest.max(squared_stretch(bone));
        }
        for (largest, StandIn { column, corners: [a, b, c], shares: [s, t] }) in distances.iter_mut().zip(bending) {
            let origin = positions.0[*a as usize];
            let spot = (positions.0[*b as usize] - origin).scaled(splat(simd, *s))
                + (positions.0[*c as usize] - origin).scaled(splat(simd, *t));
            let miss = positions.0[*column as usize] - origin - spot;
            *largest = largest.max(miss.dot(miss));
        }
    }
    for (largest, lanes) in largest.iter_mut().zip(lanes) {
        *largest = largest.max(lanes.reduce_max());
    }
}

/// Gershgorin's bound on the square of the most that a matrix stretches anything. Exact unless it shears.
#[inline(always)]
fn squared_stretch<S: Simd>(Matrix { x, y, z, .. }: &Matrix<S>) -> Floats<S> {
    let (xy, xz, yz) = (x.dot(*y).abs(), x.dot(*z).abs(), y.dot(*z).abs());
    (x.dot(*x) + xy + xz).max(y.dot(*y) + xy + yz).max(z.dot(*z) + xz + yz)
}

struct Positions<S: Simd>(Vec<Vector<S>>);

impl<S: Simd> Sink<S> for Positions<S> {
    const NORMALS: bool = false;

    #[inline(always)]
    fn point(&mut self, column: usize, position: Vector<S>) {
        self.0[column] = position;
    }
}
