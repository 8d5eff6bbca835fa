//! One glTF primitive as a `Surface`, with what exporters get wrong put right.

use bytemuck::cast_vec;
use glam::{Vec2, Vec3};

use super::document::PrimitiveJson;
use super::scene::Surface;
use super::source::{Source, try_map};
use super::vertices::Vertices;
use crate::Result;
use crate::error::ensure;
use crate::format::{Influence, Lists, MorphOffset};
use crate::glb::accessor::check_finite;
use crate::glb::schema::{Attributes, Whole, numbered};

/// More UV sets than any engine has.
pub const MOST_UV_SETS: usize = 32;

/// `skinned` says whether any node draws it with a skin. If none does, its joints mean nothing and are not read.
pub fn read(source: &Source, json: &PrimitiveJson, position: Whole, skinned: bool) -> Result<Surface> {
    let (vertices, indices) = Vertices::open(source, json, position)?;
    let positions = vertices.attribute("POSITION", 3)?.unwrap_or_default();
    check_finite(&positions, position)?;
    let positions: Vec<Vec3> = cast_vec(positions);
    let normals =
        vertices.attribute("NORMAL", 3)?.map(|normals| repair_normals(cast_vec(normals), &positions, &indices));

    let shading = |name: &str, set: usize, components: usize| -> Result<Vec<f32>> {
        let mut values = vertices.attribute(&format!("{name}_{set}"), components)?.unwrap_or_default();
        // Unwrapping a degenerate face gives NaN in several tools, and engines draw such files.
        values.iter_mut().for_each(|value| *value = if value.is_finite() { *value } else { 0.0 });
        Ok(values)
    };
    // Engines read a set by its number even where an earlier one is missing.
    let uv_numbers = json.attributes.keys().filter_map(|name| name.strip_prefix("TEXCOORD_")?.parse::<usize>().ok());
    let uv_sets = uv_numbers.filter(|&set| set < MOST_UV_SETS).max().map_or(0, |last| last + 1);
    let uv_set = |set| {
        let uvs: Vec<Vec2> = cast_vec(shading("TEXCOORD", set, 2)?);
        Ok(if uvs.is_empty() { vec![Vec2::ZERO; positions.len()] } else { uvs })
    };
    let color_set = |(set, accessor)| {
        let components = source.accessors().get(accessor)?.shape.components().clamp(3, 4);
        // Only the first set is limited; the others often hold data for a game's own shader.
        let limit = |value: &f32| if set == 0 { value.clamp(0.0, 1.0) } else { *value };
        let rgba = |color: &[f32]| std::array::from_fn(|channel| color.get(channel).map_or(1.0, limit));
        Ok(shading("COLOR", set, components)?.chunks_exact(components).map(rgba).collect())
    };
    Ok(Surface {
        material: json.material.map(|material| material.0),
        source_vertices: vertices.total,
        uv_sets: (0..uv_sets).map(uv_set).collect::<Result<_>>()?,
        color_sets: numbered(&json.attributes, "COLOR").enumerate().map(color_set).collect::<Result<_>>()?,
        influences: if skinned { read_influences(&vertices, &json.attributes)? } else { None },
        morphs: read_morphs(&vertices, &json.targets, normals.is_some())?,
        indices,
        positions,
        normals,
    })
}

/// Gives a vertex whose normal is zero or NaN that of the faces around it.
fn repair_normals(mut normals: Vec<Vec3>, positions: &[Vec3], indices: &[u32]) -> Vec<Vec3> {
    let broken = |normal: &Vec3| !normal.length_squared().is_normal();
    if normals.iter().any(broken) {
        let mut sums = vec![Vec3::ZERO; normals.len()];
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            triangle.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
        }
        for (normal, sum) in normals.iter_mut().zip(sums).filter(|(normal, _)| broken(normal)) {
            *normal = sum.normalize_or(Vec3::Z);
        }
    }
    normals
}

fn read_influences(vertices: &Vertices, attributes: &Attributes) -> Result<Option<Lists<Influence>>> {
    let mut sets = Vec::new();
    // Not `numbered`: a set is still a set when the ones before it are missing.
    for (name, &accessor) in attributes {
        let Some(set) = name.strip_prefix("WEIGHTS_") else { continue };
        let joints = vertices.attribute(&format!("JOINTS_{set}"), 4)?;
        ensure!(joints.is_some(), InvalidGltf, "a primitive has {name:?} but no joints to go with it");
        let weights = vertices.attribute(name, 4)?.unwrap_or_default();
        check_finite(&weights, accessor)?;
        sets.push((cast_vec::<_, [f32; 4]>(joints.unwrap_or_default()), cast_vec::<_, [f32; 4]>(weights)));
    }
    let Some((first_joints, _)) = sets.first() else { return Ok(None) };

    let (mut lists, mut list) = (Lists::default(), Vec::<Influence>::new());
    lists.starts.reserve(vertices.count());
    lists.items.reserve(vertices.count() * 4);
    for (vertex, first_joints) in first_joints.iter().enumerate() {
        for (joints, weights) in &sets {
            for (&joint, &weight) in joints[vertex].iter().zip(&weights[vertex]).filter(|(_, weight)| **weight != 0.0) {
                list.push(Influence { bone: joint as u32, weight });
            }
        }
        list.sort_by_key(|influence| influence.bone);
        let total: f32 = list.iter().map(|influence| influence.weight).sum();
        if total.is_normal() {
            lists.push(list.iter().map(|influence| Influence { weight: influence.weight / total, ..*influence }));
        } else {
            lists.push([Influence { bone: first_joints[0] as u32, weight: 1.0 }]);
        }
        list.clear();
    }
    Ok(Some(lists))
}

fn read_morphs(vertices: &Vertices, targets: &[Attributes], with_normals: bool) -> Result<Option<Lists<MorphOffset>>> {
    let count = vertices.count();
    let moved = try_map(targets, |target| {
        let offsets = |name: &str| -> Result<Vec<Vec3>> {
            let Some(&accessor) = target.get(name) else { return Ok(Vec::new()) };
            let values = vertices.accessor(accessor, 3)?;
            check_finite(&values, accessor)?;
            Ok(cast_vec(values))
        };
        let (positions, normals) = (offsets("POSITION")?, if with_normals { offsets("NORMAL")? } else { Vec::new() });
        let at = |offsets: &[Vec3], vertex: usize| offsets.get(vertex).copied().unwrap_or_default();
        let all = (0..positions.len().max(normals.len())).map(|v| (v as u32, at(&positions, v), at(&normals, v)));
        Ok(all.filter(|&(_, position, normal)| position != Vec3::ZERO || normal != Vec3::ZERO).collect::<Vec<_>>())
    })?;
    if moved.iter().all(Vec::is_empty) {
        return Ok(None);
    }

    // A counting sort, from a list for each target to a list for each vertex.
    let mut starts = vec![0u32; count + 1];
    moved.iter().flatten().for_each(|&(vertex, ..)| starts[vertex as usize + 1] += 1);
    (0..count).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
    let mut items = vec![MorphOffset { weight: 0, position: Vec3::ZERO, normal: Vec3::ZERO }; starts[count] as usize];
    let mut next = starts.clone();
    for (weight, offsets) in (0..).zip(moved) {
        for (vertex, position, normal) in offsets {
            items[next[vertex as usize] as usize] = MorphOffset { weight, position, normal };
            next[vertex as usize] += 1;
        }
    }
    Ok(Some(Lists { starts, items }))
}
