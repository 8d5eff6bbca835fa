//! glTF animations as `SourceClip`s, aimed at the nodes of their own file.

use std::collections::BTreeSet;

use glam::Vec4;
use serde::Deserialize;
use serde_json::Value;

use super::document::{AnimationJson, Document, SamplerJson, TargetJson, TargetPath};
use super::scene::{Interpolation, Keys, Property, SourceClip, Track};
use super::source::{Source, try_map};
use crate::Result;
use crate::error::ensure;
use crate::format::Event;
use crate::glb::item;
use crate::glb::schema::Whole;

/// What a channel animates.
enum Target {
    Node(Whole, Property),
    /// One of a node's morph weights.
    Weight(Whole, usize),
    /// The weights of every node that draws this mesh and has none of its own.
    MeshWeights(Whole),
    Unbakeable(&'static str),
}

/// Reads the animations with the given numbers, under the given names.
pub fn read(source: &Source, wanted: Vec<(usize, String)>, left_out: &mut BTreeSet<&str>) -> Result<Vec<SourceClip>> {
    let clips = try_map(wanted, |(index, name)| {
        let mut left_out = BTreeSet::new();
        Ok((read_clip(source, &source.document.animations[index], name, &mut left_out)?, left_out))
    })?;
    left_out.extend(clips.iter().flat_map(|(_, kinds)| kinds));
    Ok(clips.into_iter().map(|(clip, _)| clip).collect())
}

fn read_clip(source: &Source, json: &AnimationJson, name: String, left_out: &mut BTreeSet<&str>) -> Result<SourceClip> {
    let document = &source.document;
    let (mut tracks, mut last_key) = (Vec::with_capacity(json.channels.len()), 0f32);
    for channel in &json.channels {
        let Some(target) = target(&channel.target) else { continue };
        let sampler = item(&json.samplers, channel.sampler, "sampler")?;
        let times: Vec<f32> = source.read(sampler.input, 1)?;
        ensure!(times.is_sorted(), InvalidGltf, "clip {name:?} has key times that are not in increasing order");
        let Some(&last) = times.last() else { continue };
        last_key = last_key.max(last);

        let mut add = |node: Whole, property: Property, width: Option<usize>, times: Vec<f32>| -> Result<()> {
            item(&document.nodes, node, "node")?;
            tracks.push(Track {
                node: node.0,
                property,
                keys: read_keys(source, sampler, times, property, width, &name)?,
            });
            Ok(())
        };
        match target {
            Target::Node(node, property) => add(node, property, width(document, node, property), times)?,
            Target::Weight(node, target) => add(node, Property::Weights(target), Some(1), times)?,
            Target::MeshWeights(mesh) => {
                let users = document.nodes.iter().enumerate();
                for (node, _) in users.filter(|(_, json)| json.mesh == Some(mesh) && json.weights.is_empty()) {
                    let (node, property) = (Whole(node), Property::Weights(0));
                    add(node, property, width(document, node, property), times.clone())?;
                }
            }
            Target::Unbakeable(kind) => _ = left_out.insert(kind),
        }
    }
    // Through its shortest decimal, so that a clip of 0.8 s does not last 0.800000011920929 in the manifest.
    let duration = last_key.abs().to_string().parse().unwrap_or(f64::from(last_key));
    let events = read_events(&json.extras["events"], duration).unwrap_or_else(|| {
        left_out.insert("events that are not a list of names with times inside their clip");
        Vec::new()
    });
    Ok(SourceClip { name, duration, tracks, events })
}

/// The specification says to ignore a channel with no node.
fn target(json: &TargetJson) -> Option<Target> {
    if let Some(pointer) = json.extensions.as_ref().and_then(|extensions| extensions.pointer.as_ref()) {
        return Some(pointed_at(&pointer.pointer));
    }
    json.node.map(|node| match json.path {
        TargetPath::Translation => Target::Node(node, Property::Translation),
        TargetPath::Rotation => Target::Node(node, Property::Rotation),
        TargetPath::Scale => Target::Node(node, Property::Scale),
        TargetPath::Weights => Target::Node(node, Property::Weights(0)),
        TargetPath::Other => Target::Unbakeable("other animated properties"),
    })
}

fn pointed_at(pointer: &str) -> Target {
    let steps: Vec<_> = pointer.split('/').collect();
    let number = |step: usize| steps.get(step).and_then(|text| text.parse::<u32>().ok()).map(|number| number as usize);
    match (&steps[..], number(2).map(Whole), number(4)) {
        (["", "nodes", _, "translation"], Some(node), _) => Target::Node(node, Property::Translation),
        (["", "nodes", _, "rotation"], Some(node), _) => Target::Node(node, Property::Rotation),
        (["", "nodes", _, "scale"], Some(node), _) => Target::Node(node, Property::Scale),
        (["", "nodes", _, "weights"], Some(node), _) => Target::Node(node, Property::Weights(0)),
        (["", "nodes", _, "weights", _], Some(node), Some(target)) => Target::Weight(node, target),
        (["", "nodes", _, "extensions", "KHR_node_visibility", "visible"], Some(node), _) => {
            Target::Node(node, Property::Visible)
        }
        (["", "meshes", _, "weights"], Some(mesh), _) => Target::MeshWeights(mesh),
        (["", "materials", ..], ..) => Target::Unbakeable("animated materials"),
        (["", "cameras", ..], ..) => Target::Unbakeable("animated cameras"),
        (["", "extensions", "KHR_lights_punctual", ..], ..) => Target::Unbakeable("animated lights"),
        _ => Target::Unbakeable("other animated properties"),
    }
}

/// The numbers in one value. A file of clips alone has no mesh to say how many morph weights there are.
fn width(document: &Document, node: Whole, property: Property) -> Option<usize> {
    match property {
        Property::Translation | Property::Scale => Some(3),
        Property::Rotation => Some(4),
        Property::Visible => Some(1),
        Property::Weights(_) => {
            let mesh = document.meshes.get(document.nodes.get(node.0)?.mesh?.0)?;
            Some(mesh.target_count()).filter(|&targets| targets > 0)
        }
    }
}

fn read_keys(
    source: &Source,
    sampler: &SamplerJson,
    times: Vec<f32>,
    property: Property,
    width: Option<usize>,
    clip: &str,
) -> Result<Keys> {
    let scalar = matches!(property, Property::Weights(_) | Property::Visible);
    let mut values: Vec<f32> = source.read(sampler.output, width.filter(|_| !scalar).unwrap_or(1))?;
    let cubic = sampler.interpolation == Interpolation::CubicSpline;
    let elements = times.len() * if cubic { 3 } else { 1 };
    let width = width.unwrap_or(values.len() / elements).max(1);
    let (found, needed) = (values.len(), elements as u64 * width as u64);
    ensure!(found as u64 == needed, InvalidGltf, "a sampler of clip {clip:?} has {found} output numbers, not {needed}");

    let mut interpolation = sampler.interpolation;
    if property == Property::Rotation && !cubic {
        for key in values.as_chunks_mut::<4>().0 {
            *key = Vec4::from(*key).normalize_or(Vec4::W).into();
        }
    } else if property == Property::Visible {
        values = values.chunks(elements / times.len()).map(|key| f32::from(key[key.len() / 2] != 0.0)).collect();
        interpolation = Interpolation::Step;
    }
    Ok(Keys { interpolation, width, times, values })
}

fn read_events(json: &Value, duration: f64) -> Option<Vec<Event>> {
    let events = Option::<Vec<Event>>::deserialize(json).ok()?.unwrap_or_default();
    events.into_iter().map(|event| event.inside(duration)).collect()
}
