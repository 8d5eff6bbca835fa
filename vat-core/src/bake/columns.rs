//! Gives vertices that always move and face alike one column, and orders the columns for the kernel.
//!
//! Columns that follow the same bones are neighbours, so the kernel's branches are predictable. Among them, the
//! columns of one point (the sides of a hard edge) are neighbours, so the point is skinned and compressed once.

use std::hash::Hash;
use std::ops::Range;

use glam::Vec3;

use super::classes::{classify, group_by};
use crate::format::Skinning;

pub struct Columns {
    /// An entry for each column. Its own list of bones is empty, and its morph weights are the rig's scalars.
    pub skinning: Skinning,
    /// Whether each column is somewhere else than the one before it.
    pub new_point: Vec<bool>,
    /// Runs of columns that follow the same bones, in order.
    pub groups: Vec<Range<usize>>,
    /// The column of each vertex.
    pub of_vertex: Vec<u32>,
}

impl Columns {
    pub fn weld(vertices: &Skinning) -> Columns {
        let Skinning { positions, normals, influences, morphs, .. } = vertices;
        let offsets = |vertex: usize| morphs.get(vertex).iter().filter(|offset| offset.position != Vec3::ZERO);
        let offsets = |vertex| offsets(vertex).map(|offset| (offset.weight, bits(offset.position)));
        let points = classify(
            positions.len(),
            |vertex, hasher| {
                bits(positions[vertex]).hash(hasher);
                influences.get(vertex).iter().for_each(|own| (own.bone, own.weight.to_bits()).hash(hasher));
                offsets(vertex).for_each(|offset| offset.hash(hasher));
            },
            |a, b| positions[a] == positions[b] && influences.get(a) == influences.get(b) && offsets(a).eq(offsets(b)),
        );
        let point = |vertex: usize| points.of_item[vertex];
        let columns = classify(
            positions.len(),
            |vertex, hasher| {
                (point(vertex), bits(normals[vertex])).hash(hasher);
                morphs.get(vertex).iter().for_each(|offset| bits(offset.normal).hash(hasher));
            },
            |a, b| point(a) == point(b) && normals[a] == normals[b] && morphs.get(a) == morphs.get(b),
        );
        let bones = |point: usize| influences.get(points.first[point] as usize).iter().map(|own| own.bone);
        let groups = classify(
            points.first.len(),
            |point, hasher| bones(point).for_each(|bone| bone.hash(hasher)),
            |a, b| bones(a).eq(bones(b)),
        );

        let point_of = |column: u32| point(columns.first[column as usize] as usize);
        let group_of = |column: u32| groups.of_item[point_of(column) as usize];
        let by_point = group_by(0..columns.first.len() as u32, points.first.len(), point_of).items;
        let order = group_by(by_point.iter().copied(), groups.first.len(), group_of).items;

        let mut welded = Columns {
            skinning: Skinning::with_capacity(order.len(), influences.items.len(), morphs.items.len()),
            new_point: Vec::with_capacity(order.len()),
            groups: Vec::with_capacity(groups.first.len()),
            of_vertex: Vec::new(),
        };
        let mut place = vec![0; order.len()];
        for group in order.chunk_by(|&a, &b| group_of(a) == group_of(b)) {
            let start = welded.len();
            for (index, &column) in group.iter().enumerate() {
                let vertex = columns.first[column as usize] as usize;
                place[column as usize] = welded.len() as u32;
                welded.new_point.push(index == 0 || point_of(group[index - 1]) != point_of(column));
                welded.skinning.positions.push(positions[vertex]);
                welded.skinning.normals.push(normals[vertex]);
                welded.skinning.influences.push(influences.get(vertex).iter().copied());
                welded.skinning.morphs.push(morphs.get(vertex).iter().copied());
            }
            welded.groups.push(start..welded.len());
        }
        welded.of_vertex = columns.of_item.into_iter().map(|column| place[column as usize]).collect();
        welded
    }

    pub fn len(&self) -> usize {
        self.new_point.len()
    }
}

/// Adding zero turns -0 into 0, so that equal vectors hash alike.
fn bits(vector: Vec3) -> (u32, u32, u32) {
    (vector + 0.0).to_array().map(f32::to_bits).into()
}
