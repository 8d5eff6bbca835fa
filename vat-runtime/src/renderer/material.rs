//! glTF materials as the shader reads them. A value that is missing or of the wrong type takes glTF's default.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use serde_json::Value;
use vat_core::format::Appearance;

use super::maps::{Maps, MaterialWarning, whole};
use super::pipeline::shading;
use crate::{Error, Model, Result, Stage, gpu};

/// Base colour, metal and roughness, normal, emissive and occlusion.
pub const MAPS: usize = 5;
/// The bit of `SHADING` for a material whose first two maps are diffuse colour, and specular colour with glossiness.
const GLOSSY: u32 = 1 << 15;

/// `Material` in `lit.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    base_color: [f32; 4],
    emissive: [f32; 3],
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    specular_and_gloss: [f32; 4],
    uv_transforms: [[[f32; 4]; 2]; MAPS],
    tinted: f32,
    padding: [f32; 3],
}

#[derive(Debug)]
pub struct Material {
    pub bind_group: wgpu::BindGroup,
    pub shading: u32,
    name: String,
    uniform: wgpu::Buffer,
}

#[derive(Debug)]
pub struct Materials {
    pub list: Vec<Material>,
    warnings: Vec<MaterialWarning>,
}

impl Materials {
    pub fn new(stage: &Stage, layout: &wgpu::BindGroupLayout, appearance: &Appearance) -> Materials {
        let mut maps = Maps::new(stage, appearance);
        let list = appearance.materials.iter().map(|json| Material::new(stage, layout, json, &mut maps)).collect();
        Materials { list, warnings: maps.warnings }
    }
}

impl Model {
    /// Limits instances' tints to the materials with these names, for team colours. It holds for every handle.
    pub fn tint_only(&self, names: &[&str]) -> Result<()> {
        let materials = self.materials.as_ref().map_or(&[][..], |materials| &materials.list);
        if let Some(&wanted) = names.iter().find(|&&name| materials.iter().all(|material| material.name != name)) {
            let available = materials.iter().map(|material| material.name.clone()).collect();
            return Err(Error::UnknownMaterial { wanted: wanted.into(), available });
        }
        for material in materials {
            let (offset, tinted) = (offset_of!(Uniform, tinted), f32::from(names.contains(&material.name.as_str())));
            self.data.stage.queue.write_buffer(&material.uniform, offset as u64, bytemuck::bytes_of(&tinted));
        }
        Ok(())
    }

    /// The maps that [`Renderer::load`](super::Renderer::load) could not use.
    pub fn warnings(&self) -> &[MaterialWarning] {
        self.materials.as_ref().map_or(&[], |materials| &materials.warnings)
    }
}

fn number(json: &Value, default: f32) -> f32 {
    json.as_f64().map_or(default, |number| number as f32)
}

fn numbers<const N: usize>(json: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|index| number(&json[index], default))
}

/// The older model of materials, which takes the place of metal and roughness where it is given.
fn glossy(material: &Value) -> &Value {
    &material["extensions"]["KHR_materials_pbrSpecularGlossiness"]
}

/// For each map, the JSON that holds it, its key there, and whether it is sRGB.
pub fn slots(material: &Value) -> [(&Value, &'static str, bool); MAPS] {
    let (pbr, glossy) = (&material["pbrMetallicRoughness"], glossy(material));
    let [color, finish] = match glossy.is_object() {
        true => [(glossy, "diffuseTexture", true), (glossy, "specularGlossinessTexture", true)],
        false => [(pbr, "baseColorTexture", true), (pbr, "metallicRoughnessTexture", false)],
    };
    [
        color,
        finish,
        (material, "normalTexture", false),
        (material, "emissiveTexture", true),
        (material, "occlusionTexture", false),
    ]
}

/// Two rows that take a UV to a map's, with the vertex's UV set in the first one's last place.
fn uv_transform(map: &Value) -> Result<[[f32; 4]; 2], &'static str> {
    let transform = &map["extensions"]["KHR_texture_transform"];
    // A bake keeps its columns in set 1, so the source's second set is set 2.
    let set = match whole(&transform["texCoord"]).or(whole(&map["texCoord"])) {
        None | Some(0) => 0.0,
        Some(2) => 1.0,
        Some(_) => return Err("it uses a UV set after the second"),
    };
    let ([x, y], [width, height]) = (numbers(&transform["offset"], 0.0), numbers(&transform["scale"], 1.0));
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    Ok([[cos * width, sin * height, x, set], [-sin * width, cos * height, y, 0.0]])
}

impl Material {
    /// Matte white, which shows a shape better than glTF's default of rough metal.
    pub fn plain(stage: &Stage, layout: &wgpu::BindGroupLayout) -> Material {
        let json = serde_json::json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
        Material::new(stage, layout, &json, &mut Maps::new(stage, &Appearance::default()))
    }

    fn new(stage: &Stage, layout: &wgpu::BindGroupLayout, json: &Value, maps: &mut Maps) -> Material {
        let (pbr, glossy, extensions) = (&json["pbrMetallicRoughness"], glossy(json), &json["extensions"]);
        let ([red, green, blue], masked) = (numbers(&glossy["specularFactor"], 1.0), json["alphaMode"] == "MASK");
        let strength = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
        let mut uniform = Uniform {
            base_color: numbers(
                if glossy.is_object() { &glossy["diffuseFactor"] } else { &pbr["baseColorFactor"] },
                1.0,
            ),
            emissive: numbers(&json["emissiveFactor"], 0.0).map(|channel| channel * strength),
            // A blended material's shadow is cut off too, but glTF says that its `alphaCutoff` means nothing.
            cutoff: if masked { number(&json["alphaCutoff"], 0.5) } else { 0.5 },
            metallic: number(&pbr["metallicFactor"], 1.0),
            roughness: number(&pbr["roughnessFactor"], 1.0),
            normal_scale: number(&json["normalTexture"]["scale"], 1.0),
            occlusion_strength: number(&json["occlusionTexture"]["strength"], 1.0),
            specular_and_gloss: [red, green, blue, number(&glossy["glossinessFactor"], 1.0)],
            tinted: 1.0,
            ..Uniform::zeroed()
        };
        let switches = [
            (masked, shading::MASK),
            (glossy.is_object(), GLOSSY),
            (json["alphaMode"] == "BLEND", shading::BLEND),
            (json["doubleSided"] == true, shading::DOUBLE_SIDED),
            (extensions["KHR_materials_unlit"].is_object(), shading::UNLIT),
        ];
        let mut shading = switches.iter().filter(|(on, _)| *on).map(|(_, bit)| bit).sum();

        let name = json["name"].as_str().unwrap_or_default().to_owned();
        let mut bound = vec![maps.blank.clone(); MAPS];
        for (slot, (owner, key, srgb)) in slots(json).into_iter().enumerate() {
            let Some(map) = owner.get(key).filter(|map| !map.is_null()) else { continue };
            match uv_transform(map).map_err(String::from).and_then(|uv| Ok((uv, maps.get(&map["index"], srgb)?))) {
                Ok(found) => {
                    (uniform.uv_transforms[slot], bound[slot]) = found;
                    shading |= 1 << slot;
                }
                Err(reason) => maps.warnings.push(MaterialWarning { material: name.clone(), map: key, reason }),
            }
        }

        let device = &stage.device;
        let uniform =
            gpu::filled_buffer(device, "vat material", bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM);
        let bound = bound.iter().flat_map(|(view, sampler)| {
            [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
        });
        let bind_group =
            gpu::bind_group(device, "vat material", layout, [uniform.as_entire_binding()].into_iter().chain(bound));
        Material { bind_group, shading, name, uniform }
    }

    pub fn is_blended(&self) -> bool {
        self.shading & shading::BLEND != 0
    }
}
