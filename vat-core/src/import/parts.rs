//! What the chosen nodes draw: surfaces, instances and skins.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3, Mat4};

use super::document::{Instancing, PrimitiveJson};
use super::nodes::unit_rotation;
use super::scene::{Joint, Part, Surface};
use super::source::{Source, try_map};
use super::{surfaces, vertices};
use crate::error::ensure;
use crate::glb::item;
use crate::glb::schema::Whole;
use crate::{Result, limits};

pub struct Drawn {
    pub parts: Vec<Part>,
    pub surfaces: Vec<Surface>,
    /// Empty for a skin that nothing draws.
    pub skins: Vec<Vec<Joint>>,
}

/// A mesh's primitives that have triangles.
#[derive(Default)]
struct Usable<'a> {
    primitives: Vec<(&'a PrimitiveJson, Whole)>,
    first_surface: usize,
    vertices: u64,
    triangles: u64,
    skinned: bool,
}

pub fn read(source: &Source, chosen: &[bool], left_out: &mut BTreeSet<&'static str>) -> Result<Drawn> {
    let document = &source.document;
    let drawn = document.nodes.iter().enumerate().filter(|&(node, _)| chosen[node]);
    let drawn: Vec<_> = drawn.filter_map(|(node, json)| Some((node, json, json.mesh?.0))).collect();

    let mut meshes: Vec<Option<Usable>> = document.meshes.iter().map(|_| None).collect();
    let (mut vertices, mut triangles) = (0u64, 0u64);
    for &(_, json, mesh) in &drawn {
        let usable = match &mut meshes[mesh] {
            Some(usable) => usable,
            empty => empty.insert(survey(source, &document.meshes[mesh].primitives, left_out)?),
        };
        usable.skinned |= json.skin.is_some();
        let copies = json.extensions.instancing.as_ref().map_or(Ok(1), |json| instance_count(source, json))? as u64;
        vertices = vertices.saturating_add(usable.vertices.saturating_mul(copies));
        triangles = triangles.saturating_add(usable.triangles.saturating_mul(copies));
    }
    limits::VERTICES.check(vertices)?;
    limits::TRIANGLES.check(triangles)?;

    let mut jobs = Vec::new();
    for usable in meshes.iter_mut().flatten() {
        usable.first_surface = jobs.len();
        jobs.extend(usable.primitives.iter().map(|&(json, position)| (json, position, usable.skinned)));
    }
    let surfaces = try_map(jobs, |(json, position, skinned)| surfaces::read(source, json, position, skinned))?;

    let mut result = Drawn { parts: Vec::new(), surfaces, skins: vec![Vec::new(); document.skins.len()] };
    let mut decoded_vertices = 0;
    for (node, json, mesh) in drawn {
        let Some(usable) = meshes[mesh].as_ref().filter(|usable| !usable.primitives.is_empty()) else { continue };
        let instancing = json.extensions.instancing.as_ref();
        let instances = instancing.map_or(Ok(vec![DAffine3::IDENTITY]), |json| read_instances(source, json))?;
        for surface in (usable.first_surface..).take(usable.primitives.len()) {
            let Surface { indices, positions, influences, .. } = &result.surfaces[surface];
            if indices.is_empty() {
                continue;
            }
            // Draco data can hold more than the JSON declares.
            decoded_vertices += positions.len() as u64 * instances.len() as u64;
            limits::VERTICES.check(decoded_vertices)?;
            let skin = json.skin.filter(|_| influences.is_some());
            if let (Some(skin), Some(influences)) = (skin, influences) {
                if item(&result.skins, skin, "skin")?.is_empty() {
                    result.skins[skin.0] = read_skin(source, skin)?;
                }
                check_joints(influences.items.iter().map(|influence| influence.bone), &result.skins[skin.0], skin)?;
            }
            let skin = skin.map(|skin| skin.0);
            result.parts.extend(instances.iter().map(|&instance| Part { node, surface, skin, instance }));
        }
    }
    Ok(result)
}

fn survey<'a>(source: &Source, primitives: &'a [PrimitiveJson], left_out: &mut BTreeSet<&str>) -> Result<Usable<'a>> {
    let mut usable = Usable::default();
    for json in primitives {
        let Some(&position) = json.attributes.get("POSITION") else { continue };
        match vertices::declared_size(source, json, position)? {
            None if json.mode == Some(Whole(0)) => _ = left_out.insert("points"),
            None => _ = left_out.insert("lines"),
            Some((_, 0)) => {}
            Some((vertices, triangles)) => {
                usable.primitives.push((json, position));
                usable.vertices += vertices;
                usable.triangles += triangles;
            }
        }
        if json.extensions.variants.is_some() {
            left_out.insert("material variants");
        }
        if json
            .targets
            .iter()
            .flat_map(|target| target.keys())
            .any(|name| name.starts_with(['C', 'T']) && name != "TANGENT")
        {
            left_out.insert("morphed colours and UVs");
        }
    }
    Ok(usable)
}

fn instance_count(source: &Source, json: &Instancing) -> Result<usize> {
    json.attributes.values().next().map_or(Ok(1), |&accessor| source.count(accessor))
}

fn read_instances(source: &Source, json: &Instancing) -> Result<Vec<DAffine3>> {
    fn read<const N: usize>(source: &Source, json: &Instancing, name: &str, absent: [f64; N]) -> Result<Vec<[f64; N]>> {
        let count = instance_count(source, json)?;
        let Some(&accessor) = json.attributes.get(name) else { return Ok(vec![absent; count]) };
        ensure!(source.count(accessor)? == count, InvalidGltf, "a node's instance accessors differ in length");
        Ok(source.read::<f32>(accessor, N)?.as_chunks::<N>().0.iter().map(|value| value.map(f64::from)).collect())
    }
    let translations = read(source, json, "TRANSLATION", [0.0; 3])?;
    let rotations = read(source, json, "ROTATION", [0.0, 0.0, 0.0, 1.0])?;
    let scales = read(source, json, "SCALE", [1.0; 3])?;
    let transform = |((translation, rotation), scale)| {
        DAffine3::from_scale_rotation_translation(DVec3::from(scale), unit_rotation(rotation), DVec3::from(translation))
    };
    Ok(translations.into_iter().zip(rotations).zip(scales).map(transform).collect())
}

fn read_skin(source: &Source, skin: Whole) -> Result<Vec<Joint>> {
    let json = item(&source.document.skins, skin, "skin")?;
    let matrices = json.inverse_bind_matrices.map(|accessor| source.read_range(accessor, 16, 0..json.joints.len()));
    let matrices: Option<Vec<f32>> = matrices.transpose()?;
    let joint = |(number, &node): (usize, &Whole)| {
        item(&source.document.nodes, node, "node")?;
        let matrix = matrices.as_ref().map_or(Mat4::IDENTITY, |numbers| Mat4::from_cols_slice(&numbers[number * 16..]));
        Ok(Joint { node: node.0, inverse_bind: DAffine3::from_mat4(matrix.as_dmat4()) })
    };
    json.joints.iter().enumerate().map(joint).collect()
}

/// Only joints with weight are checked: exporters write NaN for the inverse of an unused joint of zero scale.
fn check_joints(used: impl Iterator<Item = u32>, joints: &[Joint], skin: Whole) -> Result<()> {
    let finite: Vec<_> = joints.iter().map(|joint| joint.inverse_bind.is_finite()).collect();
    for joint in used {
        let (skin, count) = (skin.0, joints.len());
        ensure!((joint as usize) < count, InvalidGltf, "a vertex follows joint {joint}, but skin {skin} has {count}");
        ensure!(
            finite[joint as usize],
            InvalidGltf,
            "joint {joint} of skin {skin} has a bind matrix that is not finite"
        );
    }
    Ok(())
}
