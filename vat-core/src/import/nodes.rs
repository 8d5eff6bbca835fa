//! The node hierarchy, and which nodes are drawn.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::ImportOptions;
use super::document::{Document, NodeJson};
use super::names;
use super::scene::Node;
use crate::error::ensure;
use crate::glb::item;
use crate::{Error, Result, limits};

/// The nodes, and an order that has each after its parent.
pub fn read(document: &Document) -> Result<(Vec<Node>, Vec<usize>)> {
    let targets: Vec<_> = document.meshes.iter().map(|mesh| mesh.target_count()).collect();
    let weights = document.nodes.iter().filter_map(|node| targets.get(node.mesh?.0)).map(|&count| count as u64);
    limits::DECODED_BYTES.check(weights.sum::<u64>() * 4)?;

    let nodes = document.nodes.iter().enumerate().map(|(index, json)| read_node(document, index, json, &targets));
    let mut nodes = nodes.collect::<Result<Vec<_>>>()?;
    let mut second_parent = None;
    for (parent, json) in document.nodes.iter().enumerate() {
        for &child in &json.children {
            item(&nodes, child, "node")?;
            if nodes[child.0].parent.replace(parent).is_some_and(|other| other != parent) {
                second_parent = Some(child.0);
            }
        }
    }
    if let Some(node) = second_parent {
        let node = nodes[node].name_or_number(node);
        return Err(Error::InvalidGltf(format!("node {node:?} has two parents, or is its own ancestor in a cycle")));
    }

    let mut order: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).collect();
    let mut placed: Vec<_> = nodes.iter().map(|node| node.parent.is_none()).collect();
    let mut next = 0;
    while let Some(&parent) = order.get(next) {
        let children = document.nodes[parent].children.iter().map(|child| child.0);
        order.extend(children.filter(|&child| !std::mem::replace(&mut placed[child], true)));
        next += 1;
    }
    match placed.iter().position(|&placed| !placed) {
        Some(node) => {
            Err(Error::InvalidGltf(format!("the parents of node {:?} form a cycle", nodes[node].name_or_number(node))))
        }
        None => Ok((nodes, order)),
    }
}

fn read_node(document: &Document, index: usize, json: &NodeJson, targets: &[usize]) -> Result<Node> {
    let (matrix, (scale, rotation, translation)) = match &json.matrix {
        // Some exporters write an identity matrix beside the real translation, rotation and scale.
        Some(numbers) if **numbers != DMat4::IDENTITY.to_cols_array() => {
            let matrix = DAffine3::from_mat4(DMat4::from_cols_array(numbers));
            (matrix, decompose(matrix))
        }
        _ => {
            let scale = json.scale.map_or(DVec3::ONE, DVec3::from);
            let rotation = unit_rotation(json.rotation.unwrap_or_default());
            let translation = json.translation.map_or(DVec3::ZERO, DVec3::from);
            (DAffine3::from_scale_rotation_translation(scale, rotation, translation), (scale, rotation, translation))
        }
    };

    let mesh = json.mesh.map(|mesh| item(&document.meshes, mesh, "mesh")).transpose()?;
    let given = if json.weights.is_empty() { mesh.map_or(&[][..], |mesh| &mesh.weights) } else { &json.weights };
    let count = json.mesh.map_or(0, |mesh| targets[mesh.0]);
    let weights: Vec<_> = (0..count).map(|target| given.get(target).copied().unwrap_or(0.0)).collect();
    let finite = matrix.as_affine3a().is_finite() && weights.iter().all(|weight| weight.is_finite());
    ensure!(finite, InvalidGltf, "node {index} has a transform or weight that is not finite as a 32-bit float");

    Ok(Node {
        // Optimisers drop the names of nodes and keep those of meshes.
        name: json.name.as_ref().or(mesh.and_then(|mesh| mesh.name.as_ref())).cloned().unwrap_or_default(),
        parent: None,
        matrix,
        translation: translation.as_vec3(),
        rotation: rotation.as_quat(),
        scale: scale.as_vec3(),
        visible: json.extensions.visibility.as_ref().and_then(|visibility| visibility.visible).unwrap_or(true),
        weights,
    })
}

/// A loose quaternion would scale the mesh, and one of all zeros would collapse it.
pub fn unit_rotation(numbers: [f64; 4]) -> DQuat {
    glam::DVec4::from(numbers).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// Scale, rotation and translation, for a clip that animates a node with a matrix.
fn decompose(matrix: DAffine3) -> (DVec3, DQuat, DVec3) {
    let linear = matrix.matrix3;
    if linear.determinant().is_normal() {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        return (scale, unit_rotation(rotation.to_array()), translation);
    }
    let lengths = [linear.x_axis, linear.y_axis, linear.z_axis].map(DVec3::length);
    (lengths.into(), DQuat::IDENTITY, matrix.translation)
}

/// For each node, whether it is in the chosen scene or subtree and not excluded.
pub fn choose(document: &Document, nodes: &[Node], order: &[usize], options: &ImportOptions) -> Result<Vec<bool>> {
    let mut included = vec![false; nodes.len()];
    if let Some(root) = &options.root {
        included[names::find_preferring(nodes, root, &[])?] = true;
    } else if document.scenes.is_empty() {
        included.fill(true);
    } else {
        for &root in &item(&document.scenes, document.scene.unwrap_or_default(), "scene")?.nodes {
            item(nodes, root, "node")?;
            included[root.0] = true;
        }
    }
    let names: Vec<_> = nodes.iter().map(|node| node.name.as_str()).collect();
    let mut excluded = names::matching("node", &options.exclude, &names)?;
    for &node in order {
        if let Some(parent) = nodes[node].parent {
            included[node] |= included[parent];
            excluded[node] |= excluded[parent];
        }
    }
    Ok(included.iter().zip(excluded).map(|(&included, excluded)| included && !excluded).collect())
}
