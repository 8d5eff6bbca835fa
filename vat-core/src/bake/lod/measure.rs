//! The error of levels of detail in every row of a bake, and not just in the poses that they were made from.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::super::classes::group_by;
use super::super::kernel::{self, Sink};
use super::super::model::Model;
use super::mend::Level;
use super::surface::Shape;
use crate::Result;
use crate::animate::lanes::{Floats, MOST_LANES, Matrix, Vector, splat};
use crate::animate::{Moment, Poses, Sampler};
use crate::format::Lists;
use crate::progress::Stage;

/// In rows. Each task has its own buffers, but a long one would not hear that it is cancelled.
const LONGEST_TASK: usize = 256;

/// A removed point and the corners of its host, with the shares of the host's sides that give its spot.
#[derive(Clone, Copy)]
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

    let (corners, guests) = (renumber(shape, &mut bending, 1..4), renumber(shape, &mut bending, 0..1));
    let order = group_by(0..bending.len() as u32, guests.count, |number| bending[number as usize].points[0]);
    let bending =
        Lists { items: order.items.iter().map(|&number| bending[number as usize]).collect(), starts: order.starts };
    let nothing = || vec![0f32; model.bones.len() + order.items.len()];
    let rows = model.task_rows(guests.count).max(moments.len().div_ceil(2 * rayon::current_num_threads()));
    let tasks = moments.par_chunks(rows.min(LONGEST_TASK).next_multiple_of(MOST_LANES)).map(|moments| {
        let mut largest = nothing();
        dispatch!(model.level, simd => raise(simd, model, moments, [&corners, &guests], &bending, &mut largest));
        stage.advance(0).map(|()| largest)
    });
    let mut largest = tasks.try_reduce(nothing, |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()))?;
    for (number, square) in order.items.iter().zip(largest[model.bones.len()..].to_vec()) {
        largest[model.bones.len() + *number as usize] = square;
    }
    wanted.into_iter().for_each(|(distance, square)| *distance *= largest[square].sqrt());
    Ok(())
}

/// Some of the mesh's points, as runs of columns.
struct Points {
    runs: Vec<Range<usize>>,
    count: usize,
}

/// Gives the points that the stand-ins have in some places, and numbers them among themselves.
fn renumber(shape: &Shape, stand_ins: &mut [StandIn], places: Range<usize>) -> Points {
    let (mut numbers, mut all) = (vec![None; shape.positions.len()], Points { runs: Vec::new(), count: 0 });
    stand_ins.iter().flat_map(|own| &own.points[places.clone()]).for_each(|&point| numbers[point as usize] = Some(0));
    for (point, number) in (0..).zip(&mut numbers).filter(|(_, number)| number.is_some()) {
        let columns = shape.topology.columns(point);
        let start = all.runs.pop_if(|run| run.end == columns.start).map_or(columns.start, |run| run.start);
        all.runs.push(start..columns.end);
        (*number, all.count) = (Some(all.count as u32), all.count + 1);
    }
    for point in stand_ins.iter_mut().flat_map(|own| &mut own.points[places.clone()]) {
        *point = numbers[*point as usize].unwrap_or(0);
    }
    all
}

/// Raises the squares of each bone's stretch, and then of each bending distance, to the most that they reach.
#[inline(always)]
fn raise<S: Simd>(
    simd: S,
    model: &Model,
    moments: &[Moment],
    [corners, guests]: [&Points; 2],
    bending: &Lists<StandIn>,
    largest: &mut [f32],
) {
    let (mut sampler, mut poses) = (Sampler::new(simd, &model.rig), Poses::default());
    let mut placed = Corners(Vec::with_capacity(corners.count));
    let (stretches, largest) = largest.split_at_mut(model.bones.len());
    for block in moments.chunks(Floats::<S>::LEN) {
        // Spare lanes repeat a row, since the rest pose may be one that no clip shows.
        let block: Vec<_> = block.iter().copied().cycle().take(Floats::<S>::LEN).collect();
        sampler.pose(&block, &model.bones, &mut poses);
        for (largest, bone) in stretches.iter_mut().zip(&poses.bones) {
            *largest = squared_stretch(bone).max(*largest).reduce_max();
        }
        placed.0.clear();
        for run in &corners.runs {
            kernel::skin(simd, &model.columns, run.clone(), &poses, &mut placed);
        }
        let mut misses = Misses { corners: &placed.0, bending, largest, guest: 0 };
        for run in &guests.runs {
            kernel::skin(simd, &model.columns, run.clone(), &poses, &mut misses);
        }
    }
}

/// Gershgorin's bound on the square of the most that a matrix stretches anything. Exact unless it shears.
#[inline(always)]
fn squared_stretch<S: Simd>(Matrix { x, y, z, .. }: &Matrix<S>) -> Floats<S> {
    let (xy, xz, yz) = (x.dot(*y).abs(), x.dot(*z).abs(), y.dot(*z).abs());
    (x.dot(*x) + xy + xz).max(y.dot(*y) + xy + yz).max(z.dot(*z) + xz + yz)
}

struct Corners<S: Simd>(Vec<Vector<S>>);

impl<S: Simd> Sink<S> for Corners<S> {
    const NORMALS: bool = false;

    #[inline(always)]
    fn point(&mut self, _: usize, position: Vector<S>) {
        self.0.push(position);
    }
}

/// Measures each guest in all levels as it is skinned, so only the few corners have to stay in the cache.
struct Misses<'a, S: Simd> {
    corners: &'a [Vector<S>],
    bending: &'a Lists<StandIn>,
    largest: &'a mut [f32],
    guest: usize,
}

impl<S: Simd> Sink<S> for Misses<'_, S> {
    const NORMALS: bool = false;

    #[inline(always)]
    fn point(&mut self, _: usize, position: Vector<S>) {
        let (simd, largest) = (position.x.token(), &mut self.largest[self.bending.starts[self.guest] as usize..]);
        for (largest, &StandIn { points: [_, a, b, c], shares: [s, t] }) in
            largest.iter_mut().zip(self.bending.get(self.guest))
        {
            let origin = self.corners[a as usize];
            let spot = (self.corners[b as usize] - origin).scaled(splat(simd, s))
                + (self.corners[c as usize] - origin).scaled(splat(simd, t));
            let miss = position - origin - spot;
            *largest = miss.dot(miss).max(*largest).reduce_max();
        }
        self.guest += 1;
    }
}
