//! Surfaces that lie just under others, such as a head under a visor or skin under a shirt.
//!
//! Simplifying sinks a round surface, so one that is left under it would show through. A covered point is therefore
//! removed first, whatever that does to its own surface, and the one above it stands in for it.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use glam::Vec3A;
use rayon::prelude::*;

use super::box_tree::BoxTree;
use super::posed::{Each, Patch};
use super::surface::{Guest, Shape, Triangle};
use crate::format::Mesh;

/// As a share of the model's size. Where a wider gap is under a pixel, the model is under 30 pixels high.
const WIDEST_GAP: f32 = 0.035;
const TASK: usize = 1024;

/// For each point, the square of the widest gap between one of its triangles and an opaque one that always covers it.
pub fn gaps(level: Level, shape: &Shape, triangles: &[Triangle], mesh: &Mesh) -> Vec<f32> {
    let is_opaque = |material: &serde_json::Value| {
        material["alphaMode"].as_str().is_none_or(|mode| mode == "OPAQUE")
            && material["extensions"]["KHR_materials_transmission"].is_null()
    };
    let materials = mesh.primitives.iter().map(|own| own.material.and_then(|at| mesh.appearance.materials.get(at)));
    let opaque: Vec<_> = materials.map(|material| material.is_none_or(is_opaque)).collect();
    let corners = |own: &Triangle| own.points.map(|point| Vec3A::from(shape.positions[point as usize].at(0)));
    let first: Vec<_> = triangles.iter().map(corners).collect();
    let scene =
        Layers { shape, triangles, first: &first, opaque: &opaque, tree: BoxTree::new(shape.positions, triangles) };

    // The bits of positive floats are in their order. A point with no triangle is left at zero.
    let gaps: Vec<_> = shape.positions.iter().map(|_| AtomicU32::new(0)).collect();
    triangles
        .par_chunks(TASK)
        .enumerate()
        .for_each(|(task, own)| dispatch!(level, _ => scene.widen(task * TASK, own, &gaps)));
    gaps.into_iter()
        .map(|bits| Some(f32::from_bits(bits.into_inner())).filter(|&gap| gap > 0.0).unwrap_or(f32::INFINITY))
        .collect()
}

struct Layers<'a> {
    shape: &'a Shape<'a>,
    triangles: &'a [Triangle],
    /// Each triangle in the first pose.
    first: &'a [[Vec3A; 3]],
    /// For each primitive.
    opaque: &'a [bool],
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
            gaps.iter().for_each(|widest| _ = widest.fetch_max(gap.to_bits().max(1), Relaxed));
        }
    }

    #[inline(always)]
    fn gap(&self, under: Triangle, over: Triangle) -> f32 {
        let Shape { positions, topology, .. } = self.shape;
        let [a, b, c] = under.points.map(|point| positions[point as usize]);
        let (middle, patch) =
            (a - ((a - b) - (c - a)).scaled(Each::splat(1.0 / 3.0)), Patch::new(positions, over.points));
        let always_under = (middle - positions[over.points[0] as usize]).dot(&patch.normal()).max() <= 0.0;
        let opaque = self.opaque[topology.sites[over.sites[0] as usize].primitive as usize];
        if always_under && opaque { patch.nearest(&middle).1 } else { f32::INFINITY }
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

/// Gives each covered point that has been removed a spot on the surface that is left.
#[inline(always)]
pub fn rehouse(shape: &Shape, triangles: &[Triangle], guests: &mut Vec<Guest>, tolerance: f32) {
    let (tree, mut present) = (BoxTree::new(shape.positions, triangles), vec![false; shape.positions.len()]);
    let points = triangles.iter().flat_map(|triangle| triangle.points).chain(guests.iter().map(|own| shape.point(own)));
    points.for_each(|point| present[point as usize] = true);
    let mut host = 0;
    for (point, position) in (0..).zip(shape.positions) {
        if present[point as usize] || !shape.is_covered(point, tolerance) {
            continue;
        }
        // Neighbouring points are mostly near each other, so the last one's host is tried first.
        let spot = |host: usize| Patch::new(shape.positions, triangles[host].points).nearest(position);
        let (mut best, place, near_enough) = (spot(host), Vec3A::from(position.at(0)), (0.8 * tolerance).powi(2));
        if best.1 > near_enough {
            tree.search([place - tolerance, place + tolerance], |other| {
                (host, best) = Some((other, spot(other))).filter(|found| found.1.1 < best.1).unwrap_or((host, best));
                if best.1 > near_enough { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        }
        guests.push(Guest { site: shape.topology.sites_of(point)[0], host: host as u32, shares: best.0 });
    }
}
