//! Turns triangles of points and sites into indices, adding a vertex where none has that column and look.

use foldhash::{HashMap, HashSet};

use super::super::mesh::{add_vertex, cache_order};
use super::posed::Patch;
use super::surface::{Shape, Triangle};
use crate::format::{Mesh, Pose};

pub struct Indexer<'a> {
    shape: &'a Shape<'a>,
    /// The first of the shape's poses.
    first: &'a Pose,
    base: &'a Pose,
    /// By column and site, where a site's first vertex has another column.
    vertices: HashMap<(u32, u32), u32>,
}

impl<'a> Indexer<'a> {
    pub fn new(shape: &'a Shape, first: &'a Pose, base: &'a Pose, mesh: &Mesh) -> Self {
        let primitives = mesh.primitives.iter().zip(&shape.topology.site_of_vertex);
        let all = primitives.flat_map(|(own, sites)| own.columns.iter().copied().zip(sites.iter().copied()).zip(0..));
        let later = all.filter(|&((_, site), vertex)| shape.topology.sites[site as usize].vertex != vertex);
        Indexer { shape, first, base, vertices: later.collect() }
    }

    /// Adds a level to each primitive. Returns the number of triangles.
    pub fn add(&mut self, mesh: &mut Mesh, triangles: &[Triangle]) -> usize {
        /// More than any point has, short of the tip of a cone.
        const NORMALS: usize = 32;
        let topology = self.shape.topology;
        let mut seen = HashSet::with_capacity_and_hasher(triangles.len(), Default::default());
        let mut lists = vec![Vec::new(); mesh.primitives.len()];
        for &Triangle { points, sites, .. } in triangles {
            let number = topology.sites[sites[0] as usize].primitive as usize;
            // Collapsing a thin part folds triangles onto each other.
            let first = (0..3).min_by_key(|&corner| points[corner]).unwrap_or(0);
            if !seen.insert((number, [0, 1, 2].map(|corner| points[(first + corner) % 3]))) {
                continue;
            }
            let (primitive, facing) =
                (&mut mesh.primitives[number], Patch::new(self.shape.positions, points).normal().at(0));
            for (point, site) in points.into_iter().zip(sites) {
                let fit = |&column: &usize| match self.first.normals[column] {
                    glam::Vec3::ZERO => f32::MIN,
                    normal => normal.dot(facing),
                };
                let column =
                    topology.columns(point).take(NORMALS).max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(0) as u32;
                let like = topology.sites[site as usize].vertex;
                let is_itself = primitive.columns[like as usize] == column;
                let add = || add_vertex(primitive, like as usize, column, self.base);
                lists[number].push(if is_itself {
                    like
                } else {
                    *self.vertices.entry((column, site)).or_insert_with(add)
                });
            }
        }
        for (primitive, list) in mesh.primitives.iter_mut().zip(lists) {
            primitive.lods.push(cache_order(list, primitive.columns.len()));
        }
        seen.len()
    }
}
