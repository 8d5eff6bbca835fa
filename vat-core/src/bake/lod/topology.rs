//! The merged mesh as simplification sees it: joined across seams, but remembering them.

use std::hash::Hash;
use std::ops::Range;

use super::super::classes::{classify, group_by};
use crate::format::{Lists, Mesh};

/// A point as one side of a seam sees it: the vertices there that have the same material, UVs and colours.
#[derive(Clone, Copy)]
pub struct Site {
    pub point: u32,
    /// The stretch of surface without seams that it belongs to.
    pub chart: u32,
    /// One of its vertices.
    pub primitive: u32,
    pub vertex: u32,
}

#[derive(Default)]
pub struct Topology {
    /// The first column of each point, and then the number of columns.
    point_columns: Vec<u32>,
    point_sites: Lists<u32>,
    pub sites: Vec<Site>,
    /// For each primitive, each vertex's site.
    pub site_of_vertex: Vec<Vec<u32>>,
    /// As sites, a primitive after a primitive.
    pub triangles: Vec<[u32; 3]>,
}

impl Topology {
    pub fn new(mesh: &Mesh, new_point: &[bool]) -> Topology {
        let (mut point_columns, mut point_of_column) = (Vec::new(), Vec::with_capacity(new_point.len()));
        for (column, &is_new) in (0..).zip(new_point) {
            point_columns.extend(is_new.then_some(column));
            point_of_column.push(point_columns.len() as u32 - 1);
        }
        point_columns.push(new_point.len() as u32);

        let mut all = Topology { point_columns, ..Topology::default() };
        for (number, primitive) in (0..).zip(&mesh.primitives) {
            let point = |vertex: usize| point_of_column[primitive.columns[vertex] as usize];
            let sites = classify(
                primitive.columns.len(),
                |vertex, hasher| (point(vertex), primitive.look_bits(vertex)).hash(hasher),
                |a, b| point(a) == point(b) && primitive.looks_alike(a, b),
            );
            let first = all.sites.len() as u32;
            all.sites.extend((first..).zip(&sites.first).map(|(chart, &vertex)| Site {
                point: point(vertex as usize),
                chart,
                primitive: number,
                vertex,
            }));
            let site_of_vertex: Vec<_> = sites.of_item.iter().map(|site| first + site).collect();
            let triangles = primitive.indices.as_chunks::<3>().0.iter();
            all.triangles.extend(triangles.map(|corners| corners.map(|vertex| site_of_vertex[vertex as usize])));
            all.site_of_vertex.push(site_of_vertex);
        }

        for triangle in &all.triangles {
            let charts = triangle.map(|site| find_chart(&mut all.sites, site));
            let lowest = charts[0].min(charts[1]).min(charts[2]);
            charts.into_iter().for_each(|chart| all.sites[chart as usize].chart = lowest);
        }
        for site in 0..all.sites.len() {
            all.sites[site].chart = find_chart(&mut all.sites, site as u32);
        }
        all.point_sites = group_by(0..all.sites.len() as u32, all.points(), |site| all.sites[site as usize].point);
        all
    }

    pub fn columns(&self, point: u32) -> Range<usize> {
        self.point_columns[point as usize] as usize..self.point_columns[point as usize + 1] as usize
    }

    #[inline(always)]
    pub fn sites_of(&self, point: u32) -> &[u32] {
        self.point_sites.get(point as usize)
    }

    pub fn points(&self) -> usize {
        self.point_columns.len() - 1
    }
}

/// Union-find with path halving.
fn find_chart(sites: &mut [Site], mut site: u32) -> u32 {
    while sites[site as usize].chart != site {
        let above = sites[sites[site as usize].chart as usize].chart;
        (sites[site as usize].chart, site) = (above, above);
    }
    site
}
