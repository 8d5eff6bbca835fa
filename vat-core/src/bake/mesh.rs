//! Merges the scene's pieces into one primitive for each material, in the order that a GPU likes.

use std::collections::BTreeMap;
use std::hash::Hash;

use glam::{Vec2, Vec3};

use super::classes::classify;
use super::model::Model;
use super::vertices::Piece;
use crate::format::{Mesh, Pose, Primitive};

/// The mesh in the pose `base`.
pub fn merge(model: &Model, base: &Pose) -> Mesh {
    let primitives = concatenate(model).map(|(merged, flat)| weld_and_order(merged, flat, base)).collect();
    Mesh { primitives, appearance: model.scene.appearance.clone() }
}

/// Each material's vertices and triangles in the source's order, and whether they are flat.
pub fn concatenate(model: &Model) -> impl Iterator<Item = (Primitive, bool)> {
    let scene = model.scene;
    let surface = move |piece: &Piece| &scene.surfaces[scene.parts[piece.part].surface];
    let mut by_material: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for piece in &model.pieces {
        by_material.entry((surface(piece).material, surface(piece).normals.is_none())).or_default().push(piece);
    }

    let merge_pieces = move |((material, flat), pieces): ((Option<usize>, bool), Vec<&Piece>)| {
        let surfaces = || pieces.iter().map(|piece| surface(piece));
        let mut merged = Primitive {
            material,
            indices: Vec::with_capacity(surfaces().map(|surface| surface.indices.len()).sum()),
            uv_sets: vec![Vec::new(); surfaces().map(|surface| surface.uv_sets.len()).fold(1, usize::max)],
            color_sets: vec![Vec::new(); surfaces().map(|surface| surface.color_sets.len()).fold(0, usize::max)],
            ..Primitive::default()
        };
        for piece in &pieces {
            let (surface, first) = (surface(piece), merged.columns.len() as u32);
            let corners = if piece.mirrored { [0, 2, 1] } else { [0, 1, 2] };
            let triangles = surface.indices.as_chunks::<3>().0.iter();
            merged.indices.extend(triangles.flat_map(|triangle| corners.map(|corner| first + triangle[corner])));
            merged.columns.extend(&model.columns.of_vertex[piece.first_vertex..][..surface.positions.len()]);
            append_sets(&mut merged.uv_sets, &surface.uv_sets, merged.columns.len(), Vec2::ZERO);
            append_sets(&mut merged.color_sets, &surface.color_sets, merged.columns.len(), [1.0; 4]);
        }
        (merged, flat)
    };
    by_material.into_iter().map(merge_pieces)
}

/// Joins equal vertices, orders the triangles for the vertex cache, and the vertices by their first use.
fn weld_and_order(merged: Primitive, flat: bool, base: &Pose) -> Primitive {
    let same = classify(
        merged.columns.len(),
        |vertex, hasher| (merged.columns[vertex], merged.look_bits(vertex)).hash(hasher),
        |a, b| merged.columns[a] == merged.columns[b] && merged.looks_alike(a, b),
    );
    let welded = merged.indices.iter().map(|&vertex| same.of_item[vertex as usize]).collect();
    let mut indices = cache_order(welded, same.first.len());
    let (mut order, mut place) = (Vec::with_capacity(same.first.len()), vec![u32::MAX; same.first.len()]);
    for index in &mut indices {
        if place[*index as usize] == u32::MAX {
            place[*index as usize] = order.len() as u32;
            order.push(same.first[*index as usize]);
        }
        *index = place[*index as usize];
    }

    let columns = gather(&merged.columns, &order);
    Primitive {
        material: merged.material,
        indices,
        lods: Vec::new(),
        positions: gather(&base.positions, &columns),
        normals: (!flat).then(|| columns.iter().map(|&column| unit_normal(base, column)).collect()),
        columns,
        uv_sets: merged.uv_sets.iter().map(|set| gather(set, &order)).collect(),
        color_sets: merged.color_sets.iter().map(|set| gather(set, &order)).collect(),
    }
}

/// Sander, Nehab and Barczak's Tipsify: several times quicker than the best order, and within a tenth of it.
pub fn cache_order(indices: Vec<u32>, vertices: usize) -> Vec<u32> {
    const CACHE: u32 = 16;
    // It fails only past its own limit on memory, and any order draws the same.
    meshoptimizer_rs::optimize_vertex_cache_fifo(&indices, vertices, CACHE, &mut Default::default()).unwrap_or(indices)
}

/// Adds a vertex that looks like another and follows `column`. Returns its index.
pub fn add_vertex(primitive: &mut Primitive, like: usize, column: u32, base: &Pose) -> u32 {
    primitive.columns.push(column);
    primitive.positions.push(base.positions[column as usize]);
    primitive.normals.iter_mut().for_each(|normals| normals.push(unit_normal(base, column)));
    primitive.uv_sets.iter_mut().for_each(|set| set.push(set[like]));
    primitive.color_sets.iter_mut().for_each(|set| set.push(set[like]));
    primitive.columns.len() as u32 - 1
}

fn unit_normal(base: &Pose, column: u32) -> Vec3 {
    Some(base.normals[column as usize]).filter(|&normal| normal != Vec3::ZERO).unwrap_or(Vec3::Z)
}

pub fn gather<T: Copy>(values: &[T], order: &[u32]) -> Vec<T> {
    order.iter().map(|&index| values[index as usize]).collect()
}

impl Primitive {
    /// Whether two vertices have the same UVs and colours.
    pub(super) fn looks_alike(&self, a: usize, b: usize) -> bool {
        self.uv_sets.iter().all(|set| set[a] == set[b]) && self.color_sets.iter().all(|set| set[a] == set[b])
    }

    /// The same for vertices that look alike, and seldom for others.
    pub(super) fn look_bits(&self, vertex: usize) -> u32 {
        let uvs = self.uv_sets.iter().flat_map(|set| set[vertex].to_array());
        let numbers = uvs.chain(self.color_sets.iter().flat_map(|set| set[vertex]));
        numbers.fold(0, |bits, number| bits.rotate_left(7) ^ (number + 0.0).to_bits())
    }
}

/// A piece that lacks a set which others have gets the value that changes nothing.
fn append_sets<T: Copy>(merged: &mut [Vec<T>], own: &[Vec<T>], vertices: usize, neutral: T) {
    for (set, merged) in merged.iter_mut().enumerate() {
        merged.extend_from_slice(own.get(set).map_or(&[], Vec::as_slice));
        merged.resize(vertices, neutral);
    }
}
