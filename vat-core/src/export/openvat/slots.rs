//! What each of OpenVAT's columns holds. Its players take every normal from the texture, so flat faces need their own.

use std::ops::Range;

use glam::Vec3;

use crate::Bake;
use crate::bake::gather;
use crate::format::{Mesh, Pose, Primitive};

pub struct Slot {
    column: u32,
    rest: Vec3,
    /// The columns at the corners of its face, if that is flat.
    face: Option<[u32; 3]>,
}

impl Slot {
    pub fn offset(&self, pose: &Pose) -> Vec3 {
        pose.positions[self.column as usize] - self.rest
    }

    pub fn normal(&self, pose: &Pose) -> Vec3 {
        match self.face {
            Some(face) => face_normal(face.map(|column| pose.positions[column as usize])),
            None => pose.normals[self.column as usize],
        }
    }
}

/// A range that holds all the columns that some slots need.
pub fn columns(slots: &[Slot]) -> Range<usize> {
    let all = slots.iter().flat_map(|slot| slot.face.unwrap_or([slot.column; 3]));
    let (first, last) = all.fold((u32::MAX, 0), |(first, last), column| (column.min(first), column.max(last)));
    first.min(last) as usize..last as usize + 1
}

fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Z)
}

/// The bake's mesh with a slot in place of each column, and those slots.
pub fn assign(bake: &Bake) -> (Mesh, Vec<Slot>) {
    let (mut slots, mut slot_of_column) = (Vec::new(), vec![None; bake.animation().columns as usize]);
    let mut add = |slot: Slot| {
        slots.push(slot);
        slots.len() as u32 - 1
    };
    let mut mesh = bake.mesh().clone();
    for primitive in &mut mesh.primitives {
        if primitive.normals.is_some() {
            for (column, &rest) in primitive.columns.iter_mut().zip(&primitive.positions) {
                let slot = Slot { column: *column, rest, face: None };
                *column = *slot_of_column[*column as usize].get_or_insert_with(|| add(slot));
            }
            continue;
        }
        *primitive = unweld(primitive);
        for (columns, corners) in primitive.columns.as_chunks_mut().0.iter_mut().zip(primitive.positions.chunks(3)) {
            let face: [u32; 3] = *columns;
            *columns = [0, 1, 2].map(|at| add(Slot { column: face[at], rest: corners[at], face: Some(face) }));
        }
    }
    // In the order of the columns, so that a band of the image needs only a stretch of each row.
    let mut sorted: Vec<_> = slots.into_iter().enumerate().collect();
    sorted.sort_by_key(|(_, slot)| slot.column);
    let mut places = vec![0; sorted.len()];
    (0..).zip(&sorted).for_each(|(place, (number, _))| places[*number] = place);
    mesh.primitives.iter_mut().flat_map(|own| &mut own.columns).for_each(|slot| *slot = places[*slot as usize]);
    (mesh, sorted.into_iter().map(|(_, slot)| slot).collect())
}

/// Gives each corner a vertex, with its face's normal.
fn unweld(flat: &Primitive) -> Primitive {
    let positions = gather(&flat.positions, &flat.indices);
    Primitive {
        material: flat.material,
        indices: (0..flat.indices.len() as u32).collect(),
        lods: Vec::new(),
        columns: gather(&flat.columns, &flat.indices),
        normals: Some(positions.as_chunks().0.iter().flat_map(|&face| [face_normal(face); 3]).collect()),
        positions,
        uv_sets: flat.uv_sets.iter().map(|set| gather(set, &flat.indices)).collect(),
        color_sets: flat.color_sets.iter().map(|set| gather(set, &flat.indices)).collect(),
    }
}
