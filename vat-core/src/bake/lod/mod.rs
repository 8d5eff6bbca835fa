//! Levels of detail: shorter index lists over the same columns, each with its error over all clips.

mod box_tree;
mod chains;
mod collapse;
mod indexer;
mod layers;
mod measure;
mod mend;
mod pieces;
mod posed;
mod poses;
mod surface;
mod topology;

use fearless_simd::dispatch;

use self::indexer::Indexer;
use self::mend::Level;
use self::surface::Shape;
use self::topology::Topology;
use super::model::Model;
use crate::Result;
use crate::animate::Moment;
use crate::format::{Lod, Mesh, Pose};
use crate::progress::Stage;

/// The tolerances of the first and last levels, as shares of the model's longest side. The first is a pixel when
/// the model is 125 pixels high, and the last when it is 12. Past that, limbs shrink to slivers and a crowd thins out.
const FINEST: f32 = 0.008;
const COARSEST: f32 = 0.08;
/// A mesh or a level with no more triangles than this is not worth simplifying.
const FEWEST_TRIANGLES: usize = 32;
/// A level must have at most this share of the triangles of the one before.
const WORTHWHILE: f32 = 0.8;
/// A point that strays this many tolerances in some row is put back. Of thousands, a few dozen do.
const STRAYED: f32 = 1.05;
/// Putting a point back moves the spots round it, which may stray in turn. Characters need up to six rounds.
const MENDINGS: usize = 16;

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
    let (topology, picked) = (Topology::new(mesh, &model.columns.new_point), poses::pick(model, moments));
    let Some((positions, size)) = poses::points(model, &picked, topology.points()) else { return Ok(Vec::new()) };
    let tolerance = |level: u32| match count {
        1 => (FINEST * COARSEST).sqrt(),
        _ => FINEST * libm::powf(COARSEST / FINEST, level as f32 / (count - 1) as f32),
    };

    let (mut shape, mut surface) = dispatch!(model.level, _ => Shape::new(&topology, &positions));
    shape.gaps = layers::gaps(model.level, &shape, &surface.triangles, mesh, stage)?;
    let (mut levels, mut limits, mut previous) = (Vec::new(), Vec::new(), mesh.triangle_count());
    for tolerance in (0..count).map(tolerance) {
        if previous <= FEWEST_TRIANGLES {
            break;
        }
        surface = dispatch!(model.level, _ => layers::bury(&shape, surface, tolerance));
        surface = pieces::simplify(model.level, &shape, surface, tolerance, stage)?;
        if surface.triangles.len() as f32 <= WORTHWHILE * previous as f32 {
            previous = surface.triangles.len();
            let (triangles, mut guests) = (surface.triangles.clone(), surface.guests.clone());
            shape.thin(&mut guests, f32::INFINITY);
            levels.push(Level { triangles, distances: vec![f32::NAN; guests.len()], guests });
            limits.push(STRAYED * tolerance * size);
        }
    }
    measure::measure(model, moments, &shape, &mut levels, stage)?;
    for _ in 0..MENDINGS {
        levels.iter_mut().zip(&limits).for_each(|(level, &limit)| level.mend(&shape, limit));
        measure::measure(model, moments, &shape, &mut levels, stage)?;
    }

    let first = model.pose(picked.moments[0])?;
    let (mut indexer, mut lods) = (Indexer::new(&shape, &first, base, mesh), Vec::<Lod>::new());
    for Level { triangles, distances, .. } in levels {
        let finer = lods.last().copied().unwrap_or(Lod { error: 0.0, triangles: mesh.triangle_count() as u32 });
        if triangles.len() < finer.triangles as usize {
            // Both the point and the triangle that stands in for it are rounded.
            let error = (distances.into_iter().fold(0.0, f32::max) + 2.0 * rounding).max(finer.error);
            lods.push(Lod { error, triangles: indexer.add(mesh, &triangles) as u32 });
        }
    }
    Ok(lods)
}
