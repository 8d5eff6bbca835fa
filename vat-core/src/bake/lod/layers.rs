//! Surfaces that lie just under others, such as a head under a visor or skin under a shirt.
//!
//! Simplifying sinks a round surface, so one that is left under it would show through. Covered triangles are therefore
//! removed first, and their points become guests of the surface above.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use glam::Vec3A;
use rayon::prelude::*;

use super::box_tree::BoxTree;
use super::posed::{Each, Patch};
use super::surface::{Guest, Shape, Surface, Triangle};
use crate::Result;
use crate::format::Mesh;
use crate::progress::Stage;

/// As a share of the model's size. Where a wider gap is under a pixel, the model is under 30 pixels high.
const WIDEST_GAP: f32 = 0.035;
const TASK: usize = 1024;

/// For each point, the square of the widest gap between one of its triangles and an opaque one that always covers it.
pub fn gaps(level: Level, shape: &Shape, triangles: &[Triangle], mesh: &Mesh, stage: &Stage) -> Result<Vec<f32>> {
    let finish = |material: Option<usize>| {
        let json = material.and_then(|at| mesh.appearance.materials.get(at)).unwrap_or(&serde_json::Value::Null);
        let opaque = json["alphaMode"].as_str().is_none_or(|mode| mode == "OPAQUE")
            && json["extensions"]["KHR_materials_transmission"].is_null();
        Finish { opaque, double_sided: json["doubleSided"] == true }
    };
    let finishes: Vec<_> = mesh.primitives.iter().map(|own| finish(own.material)).collect();
    let corners = |own: &Triangle| own.points.map(|point| Vec3A::from(shape.positions[point as usize].at(0)));
    let first: Vec<_> = triangles.iter().map(corners).collect();
    let scene =
        Layers { shape, triangles, first: &first, finishes: &finishes, tree: BoxTree::new(shape.positions, triangles) };

    // The bits of positive floats are in their order. A point with no triangle is left at zero.
    let gaps: Vec<_> = shape.positions.iter().map(|_| AtomicU32::new(0)).collect();
    triangles.par_chunks(TASK).enumerate().try_for_each(|(task, own)| {
        dispatch!(level, _ => scene.widen(task * TASK, own, &gaps));
        stage.advance(0)
    })?;
    let gaps = gaps.into_iter().map(|bits| f32::from_bits(bits.into_inner()));
    Ok(gaps.map(|gap| if gap > 0.0 { gap } else { f32::INFINITY }).collect())
}

#[derive(Clone, Copy)]
struct Finish {
    opaque: bool,
    double_sided: bool,
}

struct Layers<'a> {
    shape: &'a Shape<'a>,
    triangles: &'a [Triangle],
    /// Each triangle in the first pose.
    first: &'a [[Vec3A; 3]],
    /// For each primitive.
    finishes: &'a [Finish],
    tree: BoxTree,
}

impl Layers<'_> {
    #[inline(always)]
    fn widen(&self, first: usize, triangles: &[Triangle], gaps: &[AtomicU32]) {
        for (&triangle, &[a, b, c]) in triangles.iter().zip(&self.first[first..]) {
            let gaps = triangle.points.map(|point| &gaps[point as usize]);
            // One bare triangle settles its points, which spares most searches.
            if gaps.iter().all(|gap| gap.load(Relaxed) == f32::INFINITY.to_bits()) {
                continue;
            }
            let (from, ray) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero() * WIDEST_GAP);
            let mut gap = f32::INFINITY;
            self.tree.search([from + ray * 1e-3, from + ray], |other| {
                if leaves_through(from, ray, self.first[other]) {
                    gap = gap.min(self.gap(triangle, self.triangles[other]));
                }
                ControlFlow::Continue(())
            });
            if gap.is_finite() && self.finish(triangle).double_sided && !self.is_closed_behind(from, ray) {
                gap = f32::INFINITY;
            }
            gaps.iter().for_each(|widest| _ = widest.fetch_max(gap.to_bits().max(1), Relaxed));
        }
    }

    fn finish(&self, triangle: Triangle) -> Finish {
        self.finishes[self.shape.topology.sites[triangle.sites[0] as usize].primitive as usize]
    }

    /// Whether a spot's back is inside a solid: a ray from there leaves more surfaces than it enters.
    #[inline(always)]
    fn is_closed_behind(&self, from: Vec3A, facing: Vec3A) -> bool {
        // Along an axis, so that its box is thin.
        let axis = facing.abs().max_position();
        let (ray, mut depth) = (Vec3A::AXES[axis] * -facing[axis].signum(), 0);
        let complete = self.tree.search([from, from + ray], |other| {
            let [a, b, c] = self.first[other];
            depth += i32::from(leaves_through(from, ray, [a, b, c])) - i32::from(leaves_through(from, ray, [a, c, b]));
            ControlFlow::Continue(())
        });
        complete && depth > 0
    }

    #[inline(always)]
    fn gap(&self, under: Triangle, over: Triangle) -> f32 {
        let positions = self.shape.positions;
        let [a, b, c] = under.points.map(|point| positions[point as usize]);
        let (middle, patch) =
            (a - ((a - b) - (c - a)).scaled(Each::splat(1.0 / 3.0)), Patch::new(positions, over.points));
        let always_under = (middle - positions[over.points[0] as usize]).dot(&patch.normal()).max() <= 0.0;
        if always_under && self.finish(over).opaque { patch.nearest(&middle).1 } else { f32::INFINITY }
    }
}

/// Whether a ray meets the back of a triangle. Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection", 1997.
#[inline(always)]
fn leaves_through(from: Vec3A, ray: Vec3A, [a, b, c]: [Vec3A; 3]) -> bool {
    let (normal, across) = ((b - a).cross(c - a), (from - a).cross(ray));
    let (whole, along) = (ray.dot(normal), (a - from).dot(normal));
    let (s, t) = (-(c - a).dot(across), (b - a).dot(across));
    (along > whole * 1e-3) & (along <= whole) & (s >= 0.0) & (t >= 0.0) & (s + t <= whole)
}

/// Removes each covered triangle whose points and guests all find a host on the others.
#[inline(always)]
pub fn bury(shape: &Shape, mut surface: Surface, tolerance: f32) -> Surface {
    let is_covered = |point: u32| shape.is_covered(point, tolerance);
    let mut covered: Vec<_> = surface.triangles.iter().map(|own| own.points.into_iter().all(is_covered)).collect();
    surface.guests.iter().for_each(|guest| covered[guest.host as usize] &= is_covered(shape.point(guest)));
    let (numbers, bare): (Vec<u32>, Vec<Triangle>) =
        (0..).zip(surface.triangles.iter().copied()).filter(|(at, _)| !covered[*at as usize]).unzip();
    if bare.is_empty() || bare.len() == covered.len() {
        return surface;
    }

    let (tree, mut spots, mut last) = (BoxTree::new(shape.positions, &bare), HashMap::default(), 0);
    let corners = (0..).zip(&surface.triangles).flat_map(|(number, own)| own.points.map(|point| (number, point)));
    for (number, point) in corners.chain(surface.guests.iter().map(|guest| (guest.host, shape.point(guest)))) {
        if covered[number as usize] {
            let spot = spots
                .get(&point)
                .copied()
                .unwrap_or_else(|| find_spot(shape, &bare, &tree, point, tolerance, &mut last));
            spots.insert(point, spot);
            covered[number as usize] = spot.is_some();
        }
    }

    let (mut left, mut new_numbers, mut placed) = (Vec::new(), Vec::new(), vec![false; shape.positions.len()]);
    for (&triangle, &covered) in surface.triangles.iter().zip(&covered) {
        new_numbers.push(left.len() as u32);
        left.extend((!covered).then_some(triangle));
    }
    left.iter().flat_map(|own| own.points).for_each(|point| placed[point as usize] = true);
    for (host, point) in (0..).zip(&surface.triangles).flat_map(|(host, own)| own.points.map(|point| (host, point))) {
        if !std::mem::replace(&mut placed[point as usize], true) {
            surface.guests.push(Guest { site: shape.topology.sites_of(point)[0], host, shares: [0.0; 2] });
        }
    }
    for guest in &mut surface.guests {
        if covered[guest.host as usize]
            && let Some(&Some((host, shares))) = spots.get(&shape.point(guest))
        {
            (guest.host, guest.shares) = (numbers[host], shares);
        }
        guest.host = new_numbers[guest.host as usize];
    }
    surface.guests.sort_by_key(|guest| guest.host);
    Surface { triangles: left, guests: surface.guests }
}

/// A triangle and a spot on it within `tolerance` of a point. The `last` one found is tried first.
#[inline(always)]
fn find_spot(
    shape: &Shape,
    triangles: &[Triangle],
    tree: &BoxTree,
    point: u32,
    tolerance: f32,
    last: &mut usize,
) -> Option<(usize, [f32; 2])> {
    let (position, mut found) = (&shape.positions[point as usize], None);
    let mut try_host = |host: usize| {
        let (shares, squared) = Patch::new(shape.positions, triangles[host].points).nearest(position);
        found = (squared <= tolerance * tolerance).then_some((host, shares));
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    if try_host(*last).is_continue() {
        let place = Vec3A::from(position.at(0));
        tree.search([place - tolerance, place + tolerance], try_host);
    }
    found.inspect(|&(host, _)| *last = host)
}
