//! A source file's JSON. Only what the baker reads is declared; materials stay JSON so that nothing in them is lost.

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::scene::Interpolation;
use crate::glb::schema::{Accessor, Attributes, BufferView, Whole};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub extensions_required: Vec<String>,
    pub asset: Asset,
    pub scene: Option<Whole>,
    pub scenes: Vec<SceneJson>,
    pub nodes: Vec<NodeJson>,
    pub meshes: Vec<MeshJson>,
    pub skins: Vec<SkinJson>,
    pub animations: Vec<AnimationJson>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView<Box<ViewExtensions>>>,
    pub buffers: Vec<BufferJson>,
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    pub images: Vec<ImageJson>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Asset {
    /// A string by the specification, and a number in some glTF 1.0 files.
    pub version: Value,
    pub min_version: Value,
    pub copyright: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SceneJson {
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeJson {
    pub name: Option<String>,
    pub children: Vec<Whole>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Vec<f32>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MeshJson {
    pub name: Option<String>,
    pub primitives: Vec<PrimitiveJson>,
    pub weights: Vec<f32>,
    pub extras: Value,
}

impl MeshJson {
    pub fn target_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }

    /// Not in the specification, but its notes suggest it and every exporter follows them.
    pub fn target_names(&self) -> &[Value] {
        self.extras["targetNames"].as_array().map_or(&[], Vec::as_slice)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PrimitiveJson {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub material: Option<Whole>,
    pub mode: Option<Whole>,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<DracoJson>,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DracoJson {
    pub buffer_view: Whole,
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkinJson {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AnimationJson {
    pub name: Option<String>,
    pub channels: Vec<ChannelJson>,
    pub samplers: Vec<SamplerJson>,
    pub extras: Value,
}

#[derive(Deserialize)]
pub struct ChannelJson {
    pub sampler: Whole,
    pub target: TargetJson,
}

#[derive(Deserialize)]
pub struct TargetJson {
    pub node: Option<Whole>,
    pub path: TargetPath,
    pub extensions: Option<Box<TargetExtensions>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetPath {
    Translation,
    Rotation,
    Scale,
    Weights,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub pointer: Option<Pointer>,
}

#[derive(Deserialize)]
pub struct Pointer {
    pub pointer: String,
}

#[derive(Deserialize)]
pub struct SamplerJson {
    pub input: Whole,
    pub output: Whole,
    #[serde(default, deserialize_with = "interpolation")]
    pub interpolation: Interpolation,
}

fn interpolation<'de, D: Deserializer<'de>>(json: D) -> Result<Interpolation, D::Error> {
    let json = Value::deserialize(json)?;
    match json.as_str() {
        Some("STEP") => Ok(Interpolation::Step),
        Some("LINEAR") => Ok(Interpolation::Linear),
        Some("CUBICSPLINE") => Ok(Interpolation::CubicSpline),
        // An exporter for Maya writes the number of its default instead of the name.
        _ if json == 0 => Ok(Interpolation::Linear),
        _ => Err(D::Error::custom(format_args!("the interpolation {json} is not STEP, LINEAR or CUBICSPLINE"))),
    }
}

#[derive(Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<MeshoptJson>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MeshoptJson {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: MeshoptMode,
    #[serde(default)]
    pub filter: MeshoptFilter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum MeshoptMode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum MeshoptFilter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferJson {
    pub uri: Option<String>,
    pub byte_length: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImageJson {
    pub name: Option<String>,
    pub uri: Option<String>,
    pub buffer_view: Option<Whole>,
}
