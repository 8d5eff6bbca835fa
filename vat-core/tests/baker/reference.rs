//! A plain scalar baker in double precision, straight from the glTF specification. It reads what the test kit writes.

use vat_core::glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

use crate::support::*;

pub struct Reference {
    /// The model to bake. Each vertex has its number as its U, which is how it is found again in a bake.
    pub model: Model,
    accessors: Vec<Vec<f64>>,
}

/// How far a bake is from the reference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Miss {
    pub length: f32,
    pub degrees: f32,
}

fn index(json: &Value) -> Option<usize> {
    json.as_u64().map(|number| number as usize)
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

impl Reference {
    /// No two nodes may share a mesh.
    pub fn new(mut model: Model) -> Reference {
        let mut first = 0;
        for node in 0..list(&model.json["nodes"]).len() {
            if model.json["nodes"][node]["mesh"].is_number() {
                let positions = index(&model.primitive_mut(node)["attributes"]["POSITION"]).unwrap();
                let end = first + model.data(positions).len() / size_of::<Vec3>();
                let numbers: Vec<_> = (first..end).map(|number| Vec2::new(number as f32, 0.0)).collect();
                model.primitive_mut(node)["attributes"]["TEXCOORD_0"] = json!(model.floats(&numbers));
                first = end;
            }
        }
        let read = |(number, json): (usize, &Value)| match (model.data(number), index(&json["componentType"])) {
            (bytes, Some(5123)) => bytes.as_chunks().0.iter().map(|&raw| u16::from_le_bytes(raw).into()).collect(),
            (bytes, Some(5125)) => bytes.as_chunks().0.iter().map(|&raw| u32::from_le_bytes(raw).into()).collect(),
            (bytes, _) => bytes.as_chunks().0.iter().map(|&raw| f32::from_le_bytes(raw).into()).collect(),
        };
        let accessors = list(&model.json["accessors"]).iter().enumerate().map(read).collect();
        Reference { model, accessors }
    }

    fn numbers(&self, accessor: &Value) -> &[f64] {
        index(accessor).map_or(&[], |accessor| &self.accessors[accessor])
    }

    /// A node's animated or resting `path`.
    fn property(&self, clip: usize, time: f64, node: usize, path: &str) -> Option<Vec<f64>> {
        let animation = &self.model.json["animations"][clip];
        let aimed = |channel: &&Value| channel["target"]["node"] == node && channel["target"]["path"] == path;
        match list(&animation["channels"]).iter().find(aimed) {
            Some(channel) => Some(self.sample(&animation["samplers"][index(&channel["sampler"])?], time, path)),
            None => self.model.json["nodes"][node][path].as_array()?.iter().map(Value::as_f64).collect(),
        }
    }

    fn sample(&self, sampler: &Value, time: f64, path: &str) -> Vec<f64> {
        let (times, values) = (self.numbers(&sampler["input"]), self.numbers(&sampler["output"]));
        let cubic = sampler["interpolation"] == "CUBICSPLINE";
        let elements: Vec<_> = values.chunks(values.len() / times.len() / if cubic { 3 } else { 1 }).collect();
        let value = |key: usize| elements[if cubic { 3 * key + 1 } else { key }];
        // A key is not late just because its time was rounded to 32 bits.
        let next = times.partition_point(|&key| key <= time * (1.0 + 2e-7));
        if next == 0 || next == times.len() || sampler["interpolation"] == "STEP" {
            return value(next.saturating_sub(1)).to_vec();
        }
        let (from, to, seconds) = (value(next - 1), value(next), times[next] - times[next - 1]);
        let t = (time - times[next - 1]) / seconds;
        if path == "rotation" && !cubic {
            let (from, to) = (DVec4::from_slice(from).normalize(), DVec4::from_slice(to).normalize());
            let (to, angle) = (to * from.dot(to).signum(), from.dot(to).abs().min(1.0).acos().max(1e-9));
            return ((from * ((1.0 - t) * angle).sin() + to * (t * angle).sin()) / angle.sin()).to_array().into();
        }
        let mix = |i: usize| match cubic {
            false => (1.0 - t) * from[i] + t * to[i],
            true => {
                (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * from[i]
                    + seconds * (t.powi(3) - 2.0 * t * t + t) * elements[3 * next - 1][i]
                    + (-2.0 * t.powi(3) + 3.0 * t * t) * to[i]
                    + seconds * (t.powi(3) - t * t) * elements[3 * next][i]
            }
        };
        (0..from.len()).map(mix).collect()
    }

    /// Every node's transform. Parents come before their children.
    pub fn transforms(&self, clip: usize, time: f64) -> Vec<DMat4> {
        let nodes = list(&self.model.json["nodes"]);
        let mut transforms = vec![DMat4::IDENTITY; nodes.len()];
        for (node, json) in nodes.iter().enumerate() {
            let property = |path| self.property(clip, time, node, path);
            transforms[node] *= DMat4::from_scale_rotation_translation(
                property("scale").map_or(DVec3::ONE, |numbers| DVec3::from_slice(&numbers)),
                property("rotation").map_or(DQuat::IDENTITY, |numbers| DQuat::from_slice(&numbers).normalize()),
                property("translation").map_or(DVec3::ZERO, |numbers| DVec3::from_slice(&numbers)),
            );
            for child in list(&json["children"]).iter().filter_map(index) {
                assert!(child > node);
                transforms[child] = transforms[node];
            }
        }
        transforms
    }

    /// Every vertex's position and normal, by its number. A missing normal is zero.
    fn vertices(&self, clip: usize, time: f64) -> Vec<(DVec3, DVec3)> {
        let (json, transforms, mut vertices) = (&self.model.json, self.transforms(clip, time), Vec::new());
        for (node, node_json) in list(&json["nodes"]).iter().enumerate() {
            let Some(mesh) = index(&node_json["mesh"]) else { continue };
            let primitive = &json["meshes"][mesh]["primitives"][0];
            let morph_weights = self.property(clip, time, node, "weights").unwrap_or_default();
            let morphed = |name: &str| {
                let mut values = self.numbers(&primitive["attributes"][name]).to_vec();
                for (target, weight) in list(&primitive["targets"]).iter().zip(&morph_weights) {
                    values.iter_mut().zip(self.numbers(&target[name])).for_each(|(sum, by)| *sum += by * weight);
                }
                values.chunks(3).map(DVec3::from_slice).collect::<Vec<_>>()
            };
            let (positions, normals) = (morphed("POSITION"), morphed("NORMAL"));
            let matrices = match index(&node_json["skin"]) {
                Some(skin) => self.skin(&json["skins"][skin], &primitive["attributes"], &transforms, positions.len()),
                None => vec![transforms[node]; positions.len()],
            };
            for (vertex, (position, matrix)) in positions.into_iter().zip(matrices).enumerate() {
                let normal =
                    DMat3::from_mat4(matrix).inverse().transpose() * *normals.get(vertex).unwrap_or(&DVec3::ZERO);
                vertices.push(((matrix * position.extend(1.0)).truncate(), normal.normalize_or_zero()));
            }
        }
        vertices
    }

    /// Each vertex's blended matrix.
    fn skin(&self, skin: &Value, attributes: &Value, transforms: &[DMat4], vertices: usize) -> Vec<DMat4> {
        let binds = self.numbers(&skin["inverseBindMatrices"]).chunks(16).map(DMat4::from_cols_slice);
        let joints = list(&skin["joints"]).iter().filter_map(index);
        let joints: Vec<_> = joints.zip(binds).map(|(node, bind)| transforms[node] * bind).collect();
        let mut matrices = vec![DMat4::ZERO; vertices];
        for set in 0..3 {
            let [bones, weights] = ["JOINTS", "WEIGHTS"].map(|name| self.numbers(&attributes[format!("{name}_{set}")]));
            for (slot, (&bone, &weight)) in bones.iter().zip(weights).enumerate() {
                matrices[slot / 4] += joints[bone as usize] * weight;
            }
        }
        matrices
    }

    /// The worst vertex at any of the times, with the bake's root motion put back.
    pub fn miss(&self, bake: &Bake, clip: usize, times: impl IntoIterator<Item = f64>) -> Miss {
        let mut miss = Miss::default();
        for time in times {
            let (wanted, pose) = (self.vertices(clip, time), bake.pose(clip, time));
            let root = bake.tracks().root(bake.animation().clips[clip].blend(time)).transform();
            let mut seen = vec![false; wanted.len()];
            for primitive in &bake.mesh().primitives {
                for &vertex in &primitive.indices {
                    let (uv, column) = (primitive.uv_sets[0][vertex as usize], primitive.columns[vertex as usize]);
                    let (position, normal) = wanted[uv.x as usize];
                    let length = root.transform_point3(pose.positions[column as usize]).as_dvec3().distance(position);
                    let played = root.transform_vector3(pose.normals[column as usize]).as_dvec3();
                    let angle = if normal == DVec3::ZERO { 0.0 } else { played.angle_between(normal) };
                    assert!(length.is_finite() && angle.is_finite());
                    miss.length = miss.length.max(length as f32);
                    miss.degrees = miss.degrees.max(angle.to_degrees() as f32);
                    seen[uv.x as usize] = true;
                }
            }
            assert!(!seen.contains(&false), "the bake lacks a vertex");
        }
        miss
    }

    /// The worst in a whole clip: a dense sweep, and both sides of every key.
    pub fn sweep(&self, bake: &Bake, clip: usize) -> Miss {
        let Clip { duration, frames, .. } = bake.animation().clips[clip];
        let steps = ((frames - 1) * 8).max(100);
        let samplers = list(&self.model.json["animations"][clip]["samplers"]);
        let keys = samplers.iter().flat_map(|sampler| self.numbers(&sampler["input"]));
        let keys = keys.flat_map(|&key| [(key - 1e-5).max(0.0), key]);
        self.miss(bake, clip, (0..=steps).map(|step| duration * f64::from(step) / f64::from(steps)).chain(keys))
    }

    /// Asserts that every stored frame is within `share` of the model's diagonal, and within [`DEGREES`].
    #[track_caller]
    pub fn assert_frames(&self, bake: &Bake, share: f32, context: impl std::fmt::Debug) {
        for (index, clip) in bake.animation().clips.iter().enumerate() {
            let miss = self.miss(bake, index, frame_times(clip));
            let limit = share * bake.animation().bounds.diagonal();
            assert!(
                miss.length <= limit && miss.degrees <= DEGREES,
                "{context:?}, {}: {miss:?}, not {limit}",
                clip.name
            );
        }
    }
}

pub fn frame_times(clip: &Clip) -> impl Iterator<Item = f64> {
    (0..clip.frames).map(|frame| clip.duration * f64::from(frame) / f64::from((clip.frames - 1).max(1)))
}
