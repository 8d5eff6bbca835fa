//! Levels of detail: shorter index lists over the same columns, each with its error over all clips.

mod collapse;
mod measure;
mod posed;
mod poses;
mod topology;

use fearless_simd::dispatch;
use foldhash::{HashMap, HashSet};
use glam::Vec3;

use self::collapse::{Simplifier, Triangle};
use self::measure::StandIn;
use self::posed::{Patch, Posed};
use self::topology::Topology;
use super::mesh::cache_order;
use super::model::Model;
use crate::animate::Moment;
use crate::format::{Bounds, Lod, Mesh, Pose};
use crate::progress::Stage;
use crate::{Error, Result};

/// The tolerances of the first and last levels, as shares of the model's longest side. The first is a pixel when
/// the model is 125 pixels high, and the last when it is 12. Past that, limbs shrink to slivers and a crowd thins out.
const FINEST: f32 = 0.008;
const COARSEST: f32 = 0.08;
/// A mesh or a level with no more triangles than this is not worth simplifying.
const FEWEST_TRIANGLES: usize = 32;
/// A level must have at most this share of the triangles of the one before.
const WORTHWHILE: f32 = 0.8;
/// Points that stray this many tolerances in some row were misjudged by the chosen poses.
const MISJUDGED: f32 = 1.5;
/// Then the levels are made again, keeping every point that strayed this many.
const STRAYED: f32 = 1.1;

/// One level, before it is turned into indices.
struct Level {
    triangles: Vec<Triangle>,
    stand_ins: Vec<StandIn>,
    error: f32,
}

/// Adds up to `count` levels to the mesh. `rounding` is the most that storing moves a vertex.
pub fn add_levels(
    model: &Model,
    moments: &[Moment],
    base: &Pose,
    mesh: &mut Mesh,
    count: u32,
    rounding: f32,
    stage: &Stage,
) -> Result<Vec<Lod>> {
    if count == 0 || mesh.triangle_count() <= FEWEST_TRIANGLES {
        return Ok(Vec::new());
    }
    let (topology, mut poses) = (Topology::new(mesh, &model.columns.new_point), Vec::new());
    model.poses(&poses::pick(model, moments), 0..model.columns.len(), &mut poses);
    let bounds: Vec<_> = poses.iter().map(|pose| Bounds::around(pose.positions.iter().copied())).collect();
    let size = bounds.iter().map(|bounds| bounds.size().max_element()).fold(0.0, f32::max);
    if !size.is_normal() {
        return Ok(Vec::new());
    }
    // Near the origin and of unit size, where 32-bit quadrics are exact enough.
    let place =
        |&column: &u32| Posed::new(|pose| (poses[pose].positions[column as usize] - bounds[pose].centre()) / size);
    let positions: Vec<_> = topology.point_columns[..topology.points()].iter().map(place).collect();
    let tolerance = |level: u32| match count {
        1 => (FINEST * COARSEST).sqrt(),
        _ => FINEST * libm::powf(COARSEST / FINEST, level as f32 / (count - 1) as f32),
    };
    let tolerances: Vec<_> = (0..count).map(tolerance).collect();

    // For each column, the number of levels that must keep it.
    let mut pinned = vec![0; model.columns.len()];
    let attempt = |pinned: &mut [usize]| -> Result<(Vec<Level>, bool)> {
        let mut levels = dispatch!(model.level, _ => simplify(&topology, &positions, &tolerances, pinned, stage))?;
        let stand_ins: Vec<_> = levels.iter().flat_map(|level| &level.stand_ins).copied().collect();
        let (mut distances, mut misjudged) =
            (measure::distances(model, moments, &stand_ins, stage)?.into_iter(), false);
        for (number, (level, tolerance)) in levels.iter_mut().zip(&tolerances).enumerate() {
            for (stand_in, distance) in level.stand_ins.iter().zip(distances.by_ref()) {
                level.error = level.error.max(distance);
                misjudged |= distance > MISJUDGED * tolerance * size;
                if distance > STRAYED * tolerance * size {
                    pinned[stand_in.column as usize] = pinned[stand_in.column as usize].max(number + 1);
                }
            }
        }
        Ok((levels, misjudged))
    };
    // A third attempt would draw up to a sixth fewer triangles, for half as much time again.
    let (mut levels, misjudged) = attempt(&mut pinned)?;
    if misjudged {
        let pairs = levels.iter_mut().zip(attempt(&mut pinned)?.0);
        pairs.filter(|(first, second)| second.error < first.error).for_each(|(first, second)| *first = second);
    }

    let mut indexer = Indexer::new(&topology, &positions, &poses[0].normals, base, mesh);
    let (mut lods, mut previous) = (Vec::<Lod>::new(), mesh.triangle_count());
    for level in levels {
        if previous > FEWEST_TRIANGLES && level.triangles.len() as f32 <= WORTHWHILE * previous as f32 {
            previous = indexer.add(mesh, &level.triangles);
            // Both the point and the triangle that stands in for it are rounded.
            let error = (level.error + 2.0 * rounding).max(lods.last().map_or(0.0, |finer| finer.error));
            lods.push(Lod { error, triangles: previous as u32 });
        }
    }
    Ok(lods)
}

#[inline(always)]
fn simplify(
    topology: &Topology,
    positions: &[Posed],
    tolerances: &[f32],
    pinned: &[usize],
    stage: &Stage,
) -> Result<Vec<Level>> {
    let column = |point: u32| topology.point_columns[point as usize];
    let mut simplifier = Simplifier::new(topology, positions);
    let mut levels = Vec::new();
    for (number, &tolerance) in tolerances.iter().enumerate() {
        let is_pinned = |point: u32| pinned[column(point) as usize] > number;
        if simplifier.simplify(tolerance, is_pinned, || stage.advance(0).is_err()).is_break() {
            return Err(Error::Cancelled);
        }
        let mut level = Level { triangles: Vec::new(), stand_ins: Vec::new(), error: 0.0 };
        // One stand-in for a point is enough to bound its distance.
        let mut seen = vec![false; topology.points()];
        for (triangle, guests) in simplifier.level() {
            level.triangles.push(triangle);
            for guest in guests {
                let point = topology.sites[guest.site as usize].point;
                if !std::mem::replace(&mut seen[point as usize], true) {
                    let (column, corners) = (column(point), triangle.points.map(column));
                    level.stand_ins.push(StandIn { column, corners, shares: guest.shares });
                }
            }
        }
        levels.push(level);
    }
    Ok(levels)
}

/// Turns triangles of points and sites into indices, adding a vertex where none has that column and look.
struct Indexer<'a> {
    topology: &'a Topology,
    positions: &'a [Posed],
    /// For each column, in the first of the poses.
    normals: &'a [Vec3],
    base: &'a Pose,
    /// By column and site.
    vertices: HashMap<(u32, u32), u32>,
}

impl<'a> Indexer<'a> {
    fn new(topology: &'a Topology, positions: &'a [Posed], normals: &'a [Vec3], base: &'a Pose, mesh: &Mesh) -> Self {
        let primitives = mesh.primitives.iter().zip(&topology.site_of_vertex);
        let mut vertices = HashMap::with_capacity_and_hasher(mesh.vertex_count(), Default::default());
        vertices.extend(
            primitives.flat_map(|(own, sites)| own.columns.iter().copied().zip(sites.iter().copied()).zip(0..)),
        );
        Indexer { topology, positions, normals, base, vertices }
    }

    /// Returns the number of triangles.
    fn add(&mut self, mesh: &mut Mesh, triangles: &[Triangle]) -> usize {
        /// More than any point has, short of the tip of a cone.
        const NORMALS: usize = 32;
        let (mut lists, mut seen) = (vec![Vec::new(); mesh.primitives.len()], HashSet::default());
        for &Triangle { points, sites, .. } in triangles {
            let number = self.topology.sites[sites[0] as usize].primitive as usize;
            // Collapsing a thin part folds triangles onto each other.
            let first = (0..3).min_by_key(|&corner| points[corner]).unwrap_or(0);
            if !seen.insert((number, [0, 1, 2].map(|corner| points[(first + corner) % 3]))) {
                continue;
            }
            let facing = Patch::new(points.map(|point| &self.positions[point as usize])).normal().at(0);
            for (point, site) in points.into_iter().zip(sites) {
                let columns =
                    self.topology.point_columns[point as usize]..self.topology.point_columns[point as usize + 1];
                let fit = |&column: &u32| match self.normals[column as usize] {
                    Vec3::ZERO => f32::MIN,
                    normal => normal.dot(facing),
                };
                let column = columns.take(NORMALS).max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(0);
                let like = self.topology.sites[site as usize].vertex as usize;
                let add = || super::mesh::add_vertex(&mut mesh.primitives[number], like, column, self.base);
                lists[number].push(*self.vertices.entry((column, site)).or_insert_with(add));
            }
        }
        for (primitive, list) in mesh.primitives.iter_mut().zip(lists) {
            primitive.lods.push(cache_order(list, primitive.columns.len()));
        }
        seen.len()
    }
}
