//! An animation being written.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::model::push;
use crate::{Component, Model};

/// Adds channels to one animation. Keys are `(seconds, value)`.
#[derive(Debug)]
pub struct Clip<'a> {
    model: &'a mut Model,
    index: usize,
    interpolation: &'static str,
}

impl<'a> Clip<'a> {
    pub(crate) fn new(model: &'a mut Model, name: &str) -> Self {
        let index = model.add("animations", json!({"name": name, "channels": [], "samplers": []}));
        Self { model, index, interpolation: "LINEAR" }
    }

    /// Sets `"STEP"`, `"LINEAR"` or `"CUBICSPLINE"` for the channels that follow.
    pub fn interpolation(&mut self, interpolation: &'static str) -> &mut Self {
        self.interpolation = interpolation;
        self
    }

    /// The animation's JSON.
    pub fn json(&mut self) -> &mut Value {
        &mut self.model.json["animations"][self.index]
    }

    /// Adds a channel with any `target`, whose values are the accessor `output`.
    pub fn channel(&mut self, target: Value, times: &[f32], output: usize) -> &mut Self {
        let sampler = json!({"input": self.model.floats(times), "output": output, "interpolation": self.interpolation});
        let sampler = push(&mut self.json()["samplers"], sampler);
        push(&mut self.json()["channels"], json!({"sampler": sampler, "target": target}));
        self
    }

    /// Adds a `KHR_animation_pointer` channel. A value has `width` components, or 1 for morph weights.
    pub fn pointer<T: Component>(&mut self, pointer: &str, times: &[f32], width: usize, values: &[T]) -> &mut Self {
        let output = self.model.accessor(width, values);
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        self.channel(target, times, output)
    }

    /// Shows and hides a node.
    pub fn show(&mut self, node: usize, keys: &[(f32, bool)]) -> &mut Self {
        let (times, values): (Vec<f32>, Vec<u8>) = keys.iter().map(|&(time, shown)| (time, u8::from(shown))).unzip();
        let pointer = format!("/nodes/{node}/extensions/KHR_node_visibility/visible");
        let others = std::mem::replace(&mut self.interpolation, "STEP");
        self.pointer(&pointer, &times, 1, &values).interpolation(others)
    }

    /// Adds a channel on a node's `path`. A cubic spline has three values a key: in-tangent, value, out-tangent.
    pub fn values<T: bytemuck::Pod>(&mut self, node: usize, path: &str, times: &[f32], values: &[T]) -> &mut Self {
        let output = self.model.floats(values);
        self.channel(json!({"node": node, "path": path}), times, output)
    }

    fn keys<T: bytemuck::Pod>(&mut self, node: usize, path: &str, keys: &[(f32, T)]) -> &mut Self {
        let (times, values): (Vec<f32>, Vec<T>) = keys.iter().copied().unzip();
        self.values(node, path, &times, &values)
    }

    /// Animates a node's translation.
    pub fn translate(&mut self, node: usize, keys: &[(f32, Vec3)]) -> &mut Self {
        self.keys(node, "translation", keys)
    }

    /// Animates a node's rotation.
    pub fn rotate(&mut self, node: usize, keys: &[(f32, Quat)]) -> &mut Self {
        self.keys(node, "rotation", keys)
    }

    /// Animates a node's scale.
    pub fn scale(&mut self, node: usize, keys: &[(f32, Vec3)]) -> &mut Self {
        self.keys(node, "scale", keys)
    }

    /// Animates the weights of a node's `N` morph targets.
    pub fn morph<const N: usize>(&mut self, node: usize, keys: &[(f32, [f32; N])]) -> &mut Self {
        let (times, weights): (Vec<f32>, Vec<[f32; N]>) = keys.iter().copied().unzip();
        self.values(node, "weights", &times, weights.as_flattened())
    }

    /// Turns a node about `axis` at a steady speed, by any angle.
    pub fn turn(&mut self, node: usize, axis: Vec3, degrees: f32, seconds: f32) -> &mut Self {
        // A key every quarter turn or less, as interpolation takes the short way.
        let steps = (degrees.abs() / 90.0).ceil().max(1.0);
        let key = |share: f32| (seconds * share, Quat::from_axis_angle(axis, degrees.to_radians() * share));
        let keys: Vec<_> = (0..=steps as u32).map(|step| key(step as f32 / steps)).collect();
        self.rotate(node, &keys)
    }
}
