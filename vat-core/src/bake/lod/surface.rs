//! A mesh on its way from one level to the next, with all that has been removed from it.

use super::posed::{Patch, Posed};
use super::topology::{Site, Topology};

/// A chart or a loose part that is under this many tolerances across covers a few pixels, and may vanish.
pub const SPECK: f32 = 2.5;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub points: [u32; 3],
    /// What each corner looks like. After a collapse across a seam it is a site of another point.
    pub sites: [u32; 3],
    pub chart: u32,
}

/// A removed site, and the spot on a triangle that stands in for it.
#[derive(Clone, Copy)]
pub struct Guest {
    pub site: u32,
    pub host: u32,
    /// Of the host's two sides from its first corner.
    pub shares: [f32; 2],
}

#[derive(Clone, Default)]
pub struct Surface {
    /// Neighbours in the list are mostly neighbours in space.
    pub triangles: Vec<Triangle>,
    /// In the order of their hosts.
    pub guests: Vec<Guest>,
}

/// What stays the same while a mesh is simplified.
pub struct Shape<'a> {
    pub topology: &'a Topology,
    /// For each point.
    pub positions: &'a [Posed],
    /// For each site that names a chart, the chart's largest area.
    chart_areas: Vec<f32>,
    /// For each point, from [`gaps`](super::layers::gaps).
    pub gaps: Vec<f32>,
}

impl<'a> Shape<'a> {
    /// Also gives the full mesh, without its triangles of no size.
    #[inline(always)]
    pub fn new(topology: &'a Topology, positions: &'a [Posed]) -> (Shape<'a>, Surface) {
        let mut shape = Shape { topology, positions, chart_areas: vec![0.0; topology.sites.len()], gaps: Vec::new() };
        let mut order = Vec::with_capacity(topology.triangles.len());
        let triangle = |sites: [u32; 3]| {
            let [a, b, c] = sites.map(|site| topology.sites[site as usize]);
            Triangle { points: [a.point, b.point, c.point], sites, chart: a.chart }
        };
        for (number, &sites) in (0u64..).zip(&topology.triangles) {
            let Triangle { points: [a, b, c], chart, .. } = triangle(sites);
            if a != b && b != c && c != a {
                let normal = Patch::new(positions, [a, b, c]).normal();
                shape.chart_areas[chart as usize] += normal.length().max() / 2.0;
                order.push(morton_code(&positions[a as usize]) << 32 | number);
            }
        }
        order.sort_unstable();
        let triangles = order.into_iter().map(|key| triangle(topology.triangles[key as u32 as usize])).collect();
        (shape, Surface { triangles, guests: Vec::new() })
    }

    /// Whether a site's patch of colour is large enough to see there, and so must stay where it is.
    #[inline(always)]
    pub fn is_visible(&self, site: Site, tolerance: f32) -> bool {
        self.chart_areas[site.chart as usize] > (SPECK * tolerance).powi(2) && !self.is_covered(site.point, tolerance)
    }

    #[inline(always)]
    pub fn is_covered(&self, point: u32, tolerance: f32) -> bool {
        self.gaps[point as usize] <= tolerance * tolerance
    }

    pub fn point(&self, guest: &Guest) -> u32 {
        self.topology.sites[guest.site as usize].point
    }

    /// Leaves each point one guest, and those that hold a visible chart in place.
    pub fn thin(&self, guests: &mut Vec<Guest>, tolerance: f32) {
        let mut seen = vec![false; self.positions.len()];
        guests.retain(|guest| {
            let site = self.topology.sites[guest.site as usize];
            !std::mem::replace(&mut seen[site.point as usize], true) || self.is_visible(site, tolerance)
        });
    }
}

/// A place on a curve that fills the unit cube round the origin.
fn morton_code(point: &Posed) -> u64 {
    let spread = |axis: f32| {
        let steps = [(16, 0x30000ff), (8, 0x300f00f), (4, 0x30c30c3), (2, 0x9249249)];
        steps.iter().fold(((axis + 0.5) * 1023.0) as u64 & 1023, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    let [x, y, z] = point.at(0).to_array().map(spread);
    y << 2 | x << 1 | z
}
