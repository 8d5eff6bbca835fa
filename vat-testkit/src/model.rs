//! A glTF document being written.

use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::Engine;
use glam::Mat4;
use serde_json::{Value, json};

use crate::{Clip, Shape};

/// A number type that an accessor can hold.
pub trait Component: bytemuck::Pod + Into<f64> {
    /// glTF's `componentType`.
    const CODE: u32;
}

macro_rules! components {
    ($($type:ty = $code:literal),*) => { $(impl Component for $type { const CODE: u32 = $code; })* };
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

/// A model with one buffer. Methods that add something return its index.
#[derive(Clone, Debug)]
pub struct Model {
    /// The document, free to edit. Unless they are set here, the buffer and a scene of every root node are added on
    /// writing.
    pub json: Value,
    /// The buffer's bytes.
    pub bin: Vec<u8>,
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl Model {
    /// An empty model.
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), bin: Vec::new() }
    }

    /// Appends to a top-level array such as `"materials"`.
    pub fn add(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    /// Declares an extension as used.
    pub fn uses(&mut self, extension: &str) {
        self.add("extensionsUsed", json!(extension));
    }

    /// Declares an extension as used and required.
    pub fn requires(&mut self, extension: &str) {
        self.uses(extension);
        self.add("extensionsRequired", json!(extension));
    }

    /// Adds a buffer view.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.bin.len();
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.add("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    /// Adds an accessor of `width` components an element: 1 to 4, or 16.
    pub fn accessor<T: Component>(&mut self, width: usize, values: &[T]) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let extreme = |pick: fn(f64, f64) -> f64| -> Vec<f64> {
            let column = |axis| values.iter().skip(axis).step_by(width).map(|&value| value.into());
            (0..width).map(|axis| column(axis).reduce(pick).unwrap_or(0.0)).collect()
        };
        let accessor = json!({
            "bufferView": self.view(bytemuck::cast_slice(values)),
            "componentType": T::CODE, "type": kind, "count": values.len() / width,
            "min": extreme(f64::min), "max": extreme(f64::max),
        });
        self.add("accessors", accessor)
    }

    /// Adds a float accessor of `f32`s, vectors, quaternions or matrices.
    pub fn floats<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        self.accessor::<f32>(size_of::<T>() / 4, bytemuck::cast_slice(values))
    }

    /// The bytes of an accessor that has a buffer view to itself.
    pub fn data(&self, accessor: usize) -> &[u8] {
        &self.bin[self.data_range(accessor)]
    }

    pub(crate) fn data_range(&self, accessor: usize) -> Range<usize> {
        let number = |json: &Value| json.as_u64().expect("the accessor has data") as usize;
        let view = &self.json["bufferViews"][number(&self.json["accessors"][accessor]["bufferView"])];
        number(&view["byteOffset"])..number(&view["byteOffset"]) + number(&view["byteLength"])
    }

    /// Adds a shape's data, and returns the JSON of its primitive.
    pub fn primitive(&mut self, shape: &Shape) -> Value {
        let mut attributes = json!({"POSITION": self.floats(&shape.positions)});
        if !shape.normals.is_empty() {
            attributes["NORMAL"] = json!(self.floats(&shape.normals));
        }
        for (set, uvs) in shape.uv_sets.iter().enumerate() {
            attributes[format!("TEXCOORD_{set}")] = json!(self.floats(uvs));
        }
        for set in 0..shape.influences.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4) {
            let four = |all: &Vec<(u16, f32)>| [0, 1, 2, 3].map(|i| all.get(set * 4 + i).copied().unwrap_or_default());
            let (joints, weights): (Vec<u16>, Vec<f32>) = shape.influences.iter().flat_map(four).unzip();
            attributes[format!("JOINTS_{set}")] = json!(self.accessor(4, &joints));
            attributes[format!("WEIGHTS_{set}")] = json!(self.accessor(4, &weights));
        }
        let mut primitive = json!({"attributes": attributes, "indices": self.accessor(1, &shape.indices)});
        for (positions, normals) in &shape.morphs {
            let mut target = json!({"POSITION": self.floats(positions)});
            if !normals.is_empty() {
                target["NORMAL"] = json!(self.floats(normals));
            }
            push(&mut primitive["targets"], target);
        }
        primitive
    }

    /// Adds a mesh of one primitive.
    pub fn mesh(&mut self, shape: &Shape) -> usize {
        let primitive = self.primitive(shape);
        self.add("meshes", json!({"primitives": [primitive]}))
    }

    /// Adds an empty node at the root.
    pub fn node(&mut self, name: &str) -> usize {
        self.add("nodes", json!({"name": name}))
    }

    /// Adds an empty node under `parent`, moved by `translation`.
    pub fn joint(&mut self, name: &str, parent: usize, translation: impl Into<[f32; 3]>) -> usize {
        let node = self.add("nodes", json!({"name": name, "translation": translation.into()}));
        self.attach(node, parent);
        node
    }

    /// Adds a node at the root that draws `shape`.
    pub fn part(&mut self, name: &str, shape: &Shape) -> usize {
        let mesh = self.mesh(shape);
        self.add("nodes", json!({"name": name, "mesh": mesh}))
    }

    /// Makes `node` a child of `parent`.
    pub fn attach(&mut self, node: usize, parent: usize) {
        push(&mut self.node_mut(parent)["children"], json!(node));
    }

    /// A node's JSON.
    pub fn node_mut(&mut self, node: usize) -> &mut Value {
        &mut self.json["nodes"][node]
    }

    /// The JSON of the first primitive that `node` draws.
    pub fn primitive_mut(&mut self, node: usize) -> &mut Value {
        let mesh = self.json["nodes"][node]["mesh"].as_u64().expect("the node has a mesh") as usize;
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    /// Skins `node`'s mesh to joints, each given with its inverse bind matrix.
    pub fn skin(&mut self, node: usize, joints: &[(usize, Mat4)]) -> usize {
        let (joints, matrices): (Vec<usize>, Vec<Mat4>) = joints.iter().copied().unzip();
        let matrices = self.floats(&matrices);
        let skin = self.add("skins", json!({"joints": joints, "inverseBindMatrices": matrices}));
        self.node_mut(node)["skin"] = json!(skin);
        skin
    }

    /// Adds a material whose base colour is the image with this JSON.
    pub fn textured_material(&mut self, image: Value) -> usize {
        let image = self.add("images", image);
        let texture = self.add("textures", json!({"source": image}));
        self.add("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}))
    }

    /// Starts an animation.
    pub fn clip(&mut self, name: &str) -> Clip<'_> {
        Clip::new(self, name)
    }

    /// The whole document, with its buffer at `uri`, or with no URI as in a glb.
    pub fn document(&self, uri: Option<&str>) -> Value {
        let mut json = self.json.clone();
        if json["buffers"].is_null() && !self.bin.is_empty() {
            json["buffers"] = json!([{"byteLength": self.bin.len()}]);
        }
        if let Some(uri) = uri {
            json["buffers"][0]["uri"] = json!(uri);
        }
        if json["scenes"].is_null() {
            let nodes = self.json["nodes"].as_array().map_or(&[][..], Vec::as_slice);
            let children: Vec<_> = nodes.iter().filter_map(|node| node["children"].as_array()).flatten().collect();
            let roots: Vec<usize> = (0..nodes.len()).filter(|node| !children.contains(&&json!(node))).collect();
            json["scenes"] = json!([{"nodes": roots}]);
            json["scene"] = json!(0);
        }
        json
    }

    /// The model as a `.gltf` file with its buffer in a data URI.
    pub fn gltf(&self) -> String {
        format!("{:#}\n", self.document(Some(&data_uri("application/octet-stream", &self.bin))))
    }

    /// The model as a `.glb` file.
    pub fn glb(&self) -> Vec<u8> {
        let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
        let text = self.document(None).to_string();
        for (kind, bytes, padding) in [(b"JSON", text.as_bytes(), b' '), (b"BIN\0", &self.bin[..], 0)] {
            let length = bytes.len().next_multiple_of(4);
            if length > 0 {
                file.extend((length as u32).to_le_bytes().iter().chain(kind).chain(bytes));
                file.resize(file.len().next_multiple_of(4), padding);
            }
        }
        let length = file.len() as u32;
        file[8..12].copy_from_slice(&length.to_le_bytes());
        file
    }

    /// Reads a well-formed `.glb` file, to look at or to edit.
    pub fn from_glb(file: &[u8]) -> Self {
        let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
        let json = serde_json::from_slice(&file[20..20 + length]).expect("the glb holds JSON");
        Self { json, bin: file.get(28 + length..).unwrap_or_default().to_vec() }
    }

    /// Writes a `.gltf` or a `.glb`, as the extension says, making its folder. Returns the path.
    pub fn write(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        let text = path.extension().is_some_and(|extension| extension == "gltf");
        std::fs::create_dir_all(path.parent().expect("a file has a folder")).unwrap();
        std::fs::write(path, if text { self.gltf().into_bytes() } else { self.glb() }).unwrap();
        path.to_owned()
    }
}

/// A URI that holds `bytes`.
pub fn data_uri(mime_type: &str, bytes: &[u8]) -> String {
    format!("data:{mime_type};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// Appends to an array that may not exist yet, and returns the item's index.
pub(crate) fn push(array: &mut Value, item: Value) -> usize {
    if array.is_null() {
        *array = json!([]);
    }
    let items = array.as_array_mut().expect("an array");
    items.push(item);
    items.len() - 1
}
