//! A model as validated plain data. Every index in it is in range and every number is finite.

use std::path::PathBuf;

use glam::{DAffine3, Quat, Vec2, Vec3};

use crate::Warning;
use crate::format::{Appearance, Event, Influence, Lists, MorphOffset, Recipe};

/// A model with its clips, ready to bake.
#[derive(Debug)]
pub struct Scene {
    pub(crate) nodes: Vec<Node>,
    /// Every node, each after its parent.
    pub(crate) order: Vec<usize>,
    pub(crate) parts: Vec<Part>,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) skins: Vec<Vec<Joint>>,
    pub(crate) clips: Vec<SourceClip>,
    pub(crate) appearance: Appearance,
    pub(crate) copyright: Option<String>,
    pub(crate) recipe: Recipe,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Node {
    /// Empty if it has none.
    pub name: String,
    pub parent: Option<usize>,
    /// At rest, relative to the parent.
    pub matrix: DAffine3,
    /// The same as `matrix`, in the parts that clips replace.
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub visible: bool,
    /// One for each morph target of its mesh, at rest.
    pub weights: Vec<f32>,
}

impl Node {
    pub fn name_or_number(&self, number: usize) -> String {
        if self.name.is_empty() { format!("#{number}") } else { self.name.clone() }
    }
}

/// A surface drawn once.
#[derive(Debug)]
pub struct Part {
    pub node: usize,
    pub surface: usize,
    /// Only for a surface with influences.
    pub skin: Option<usize>,
    /// Applied before the node's transform.
    pub instance: DAffine3,
}

/// One glTF primitive. Every vertex is in a triangle.
#[derive(Debug, Default)]
pub struct Surface {
    pub material: Option<usize>,
    /// Vertices in the source, unused ones too.
    pub source_vertices: usize,
    pub indices: Vec<u32>,
    pub positions: Vec<Vec3>,
    pub normals: Option<Vec<Vec3>>,
    pub uv_sets: Vec<Vec<Vec2>>,
    pub color_sets: Vec<Vec<[f32; 4]>>,
    /// For each vertex, joints of the skin in ascending order, with weights that sum to one.
    pub influences: Option<Lists<Influence>>,
    /// For each vertex, the morph targets that move it.
    pub morphs: Option<Lists<MorphOffset>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub node: usize,
    pub inverse_bind: DAffine3,
}

#[derive(Debug)]
pub struct SourceClip {
    pub name: String,
    pub duration: f64,
    pub tracks: Vec<Track>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub node: usize,
    pub property: Property,
    pub keys: Keys,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    /// The node's morph weights, from this one on.
    Weights(usize),
    Visible,
}

/// At least one key. Times never decrease; two equal ones are a jump.
#[derive(Clone, Debug)]
pub struct Keys {
    pub interpolation: Interpolation,
    /// Numbers in one value.
    pub width: usize,
    pub times: Vec<f32>,
    /// A value for each key, or for a cubic spline its in-tangent, value and out-tangent.
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
}

/// The size of a model, as `vat inspect` prints it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct SceneSummary {
    /// As drawn: a mesh that is used twice counts twice.
    pub vertices: usize,
    /// As drawn.
    pub triangles: usize,
    /// Nodes that a drawn skin uses.
    pub joints: usize,
    /// Morph targets of drawn nodes.
    pub morph_targets: usize,
    /// The names of the materials in use.
    pub materials: Vec<String>,
    /// The names of the nodes that draw something.
    pub parts: Vec<String>,
    /// The names of all nodes that have one.
    pub nodes: Vec<String>,
    /// In the source's order.
    pub clips: Vec<ClipSummary>,
}

/// A clip of a model.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ClipSummary {
    /// The name that it has in a bake.
    pub name: String,
    /// The time of its last key.
    pub duration: f64,
    /// The properties that it animates.
    pub channels: usize,
    /// Keys in all of them.
    pub keys: usize,
}

impl Scene {
    /// Every file that was read, the model first, and any image that was missing.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the importer could not use. A bake repeats these.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Vertices as drawn in the source: a mesh that is used twice counts twice.
    pub fn vertex_count(&self) -> usize {
        self.parts.iter().map(|part| self.surfaces[part.surface].source_vertices).sum()
    }

    /// Counts what the model holds.
    pub fn summary(&self) -> SceneSummary {
        let mut drawn: Vec<_> = self.parts.iter().map(|part| part.node).collect();
        drawn.dedup();
        let named = |node: &Node| (!node.name.is_empty()).then(|| node.name.clone());
        let clip = |clip: &SourceClip| ClipSummary {
            name: clip.name.clone(),
            duration: clip.duration,
            channels: clip.tracks.len(),
            keys: clip.tracks.iter().map(|track| track.keys.times.len()).sum(),
        };
        SceneSummary {
            vertices: self.vertex_count(),
            triangles: self.parts.iter().map(|part| self.surfaces[part.surface].indices.len() / 3).sum(),
            joints: self.joint_flags().iter().filter(|&&joint| joint).count(),
            morph_targets: drawn.iter().map(|&node| self.nodes[node].weights.len()).sum(),
            materials: self
                .appearance
                .materials
                .iter()
                .map(|json| json["name"].as_str().unwrap_or("").into())
                .collect(),
            parts: drawn.iter().filter_map(|&node| named(&self.nodes[node])).collect(),
            nodes: self.nodes.iter().filter_map(named).collect(),
            clips: self.clips.iter().map(clip).collect(),
        }
    }

    pub(crate) fn node_name(&self, node: usize) -> String {
        self.nodes[node].name_or_number(node)
    }

    /// For each node, whether a drawn skin uses it.
    pub(crate) fn joint_flags(&self) -> Vec<bool> {
        let mut flags = vec![false; self.nodes.len()];
        self.skins.iter().flatten().for_each(|joint| flags[joint.node] = true);
        flags
    }
}
