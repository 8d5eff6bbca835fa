//! The error of levels of detail in every row of a bake, and not just in the poses that they were made from.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::super::kernel::{self, Sink};
use super::super::model::Model;
use super::mend::Level;
use super::surface::Shape;
use crate::Result;
use crate::animate::lanes::{Floats, MOST_LANES, Matrix, Vector, splat};
use crate::animate::{Moment, Poses, Sampler};
use crate::progress::Stage;

/// In rows. Each task has its own buffers, but a long one would not hear that it is cancelled.
const LONGEST_TASK: usize = 256;

/// A removed point and the corners of its host, with the shares of the host's sides that give its spot.
struct StandIn {
    points: [u32; 4],
    shares: [f32; 2],
}

/// Fills in the distances that the levels lack.
pub fn measure(model: &Model, moments: &[Moment], shape: &Shape, levels: &mut [Level], stage: &Stage) -> Result<()> {
    let (skinning, topology) = (&model.columns.skinning, shape.topology);
    let column = |point: u32| topology.columns(point).start;
    let only_bone = |point: u32| match (skinning.influences.get(column(point)), skinning.morphs.get(column(point))) {
        ([only], []) => Some(only.bone as usize),
        _ => None,
    };
    // Each distance that is wanted, as a length times the root of one of the squares that `raise` finds.
    let (mut wanted, mut bending) = (Vec::new(), Vec::new());
    for Level { triangles, guests, distances } in levels {
        for (guest, distance) in guests.iter().zip(distances).filter(|(_, distance)| distance.is_nan()) {
            let ([a, b, c], shares) = (triangles[guest.host as usize].points, guest.shares);
            let points = [shape.point(guest), a, b, c];
            // On one bone, a distance changes only as much as the bone stretches.
            if let Some(bone) = only_bone(points[0]).filter(|&bone| [a, b, c].map(only_bone) == [Some(bone); 3]) {
                let [own, a, b, c] = points.map(|point| skinning.positions[column(point)]);
                *distance = (own - a - (b - a) * shares[0] - (c - a) * shares[1]).length();
                wanted.push((distance, bone));
            } else {
                *distance = 1.0;
                wanted.push((distance, model.bones.len() + bending.len()));
                bending.push(StandIn { points, shares });
            }
        }
    }
    if wanted.is_empty() {
        return Ok(());
    }

    let runs = renumber(shape, &mut bending);
    let nothing = || vec![0f32; model.bones.len() + bending.len()];
    let rows = model.task_rows(bending.len()).max(moments.len().div_ceil(2 * rayon::current_num_threads()));
    let tasks = moments.par_chunks(rows.min(LONGEST_TASK).next_multiple_of(MOST_LANES)).map(|moments| {
        let mut largest = nothing();
        dispatch!(model.level, simd => raise(simd, model, moments, &runs, &bending, &mut largest));
        stage.advance(0).map(|()| largest)
    });
    let largest = tasks.try_reduce(nothing, |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()))?;
    wanted.into_iter().for_each(|(distance, square)| *distance *= largest[square].sqrt());
    Ok(())
}

/// Numbers only the points that are used, and gives the runs of columns that hold those.
fn renumber(shape: &Shape, stand_ins: &mut [StandIn]) -> Vec<Range<usize>> {
    let (mut numbers, mut runs) = (vec![None; shape.positions.len()], Vec::<Range<usize>>::new());
    stand_ins.iter().flat_map(|own| own.points).for_each(|point| numbers[point as usize] = Some(0));
    for (next, (point, number)) in (0..).zip((0..).zip(&mut numbers).filter(|(_, number)| number.is_some())) {
        *number = Some(next);
        let columns = shape.topology.columns(point);
        let start = runs.pop_if(|run| run.end == columns.start).map_or(columns.start, |run| run.start);
        runs.push(start..columns.end);
    }
    stand_ins.iter_mut().for_each(|own| own.points = own.points.map(|point| numbers[point as usize].unwrap_or(0)));
    runs
}

/// Raises the squares of each bone's stretch, and then of each bending distance, to the most that they reach.
#[inline(always)]
fn raise<S: Simd>(
    simd: S,
    model: &Model,
    moments: &[Moment],
    runs: &[Range<usize>],
    bending: &[StandIn],
    largest: &mut [f32],
) {
    let (mut sampler, mut poses) = (Sampler::new(simd, &model.rig), Poses::default());
    let mut positions = Positions(Vec::with_capacity(runs.iter().map(Range::len).sum()));
    let (stretches, distances) = largest.split_at_mut(model.bones.len());
    for block in moments.chunks(Floats::<S>::LEN) {
        // Spare lanes repeat a row, since the rest pose may be one that no clip shows.
        let block: Vec<_> = block.iter().copied().cycle().take(Floats::<S>::LEN).collect();
        sampler.pose(&block, &model.bones, &mut poses);
        positions.0.clear();
        for run in runs {
            kernel::skin(simd, &model.columns, run.clone(), &poses, &mut positions);
        }
        for (largest, bone) in stretches.iter_mut().zip(&poses.bones) {
            *largest = squared_stretch(bone).max(*largest).reduce_max();
        }
        for (largest, StandIn { points: [own, a, b, c], shares: [s, t] }) in distances.iter_mut().zip(bending) {
            let origin = positions.0[*a as usize];
            let spot = (positions.0[*b as usize] - origin).scaled(splat(simd, *s))
                + (positions.0[*c as usize] - origin).scaled(splat(simd, *t));
            let miss = positions.0[*own as usize] - origin - spot;
            *largest = miss.dot(miss).max(*largest).reduce_max();
        }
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
    fn point(&mut self, _: usize, position: Vector<S>) {
        self.0.push(position);
    }
}
