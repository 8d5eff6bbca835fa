//! Merges the scene's pieces into one primitive for each material.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::model::Model;
use super::vertices::Piece;
use crate::format::{Mesh, Pose, Primitive};

/// The mesh in the pose `base`.
pub fn merge(model: &Model, base: &Pose) -> Mesh {
    let scene = model.scene;
    let surface = |piece: &Piece| &scene.surfaces[scene.parts[piece.part].surface];
    let mut by_material: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for piece in &model.pieces {
        by_material.entry((surface(piece).material, surface(piece).normals.is_none())).or_default().push(piece);
    }

    let merge_pieces = |((material, flat), pieces): ((Option<usize>, bool), Vec<&Piece>)| {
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
        let columns = || merged.columns.iter().map(|&column| column as usize);
        let normal = |column: usize| if base.normals[column] == Vec3::ZERO { Vec3::Z } else { base.normals[column] };
        let (positions, normals) =
            (columns().map(|c| base.positions[c]).collect(), (!flat).then(|| columns().map(normal).collect()));
        Primitive { positions, normals, ..merged }
    };
    Mesh { primitives: by_material.into_iter().map(merge_pieces).collect(), appearance: scene.appearance.clone() }
}

/// A piece that lacks a set which others have gets the value that changes nothing.
fn append_sets<T: Copy>(merged: &mut [Vec<T>], own: &[Vec<T>], vertices: usize, neutral: T) {
    for (set, merged) in merged.iter_mut().enumerate() {
        merged.extend_from_slice(own.get(set).map_or(&[], Vec::as_slice));
        merged.resize(vertices, neutral);
    }
}
