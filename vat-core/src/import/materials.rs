//! Copies the materials in use, with their textures, samplers and images, whatever extensions they have.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value, json};

use super::images;
use super::resources::{Resources, is_embedded};
use super::scene::Surface;
use super::source::Source;
use super::surfaces::MOST_UV_SETS;
use crate::error::ensure;
use crate::format::{Appearance, Image};
use crate::glb::item;
use crate::glb::schema::Whole;
use crate::{Error, Result, Warning};

/// These point into parts of the source that a bake does not have.
const ROOTED_EXTENSIONS: &[&str] =
    &["KHR_techniques_webgl", "KHR_xmp", "KHR_xmp_json_ld", "MPEG_texture_video", "MSFT_lod", "NV_materials_mdl"];

/// Renumbers the surfaces' materials, and gives each surface the UV sets that its material reads.
pub fn read(
    source: &Source,
    resources: &mut Resources,
    surfaces: &mut [Surface],
    warnings: &mut Vec<Warning>,
) -> Result<Appearance> {
    let mut copier = Copier {
        source,
        resources,
        warnings,
        appearance: Appearance::default(),
        textures: HashMap::new(),
        samplers: HashMap::new(),
        images: HashMap::new(),
        flat_texture: None,
    };
    let used: BTreeSet<_> = surfaces.iter().filter_map(|surface| surface.material).collect();
    let mut copies = HashMap::new();
    for index in used {
        let (mut material, mut uv_sets) = (object(&source.document.materials, index, "material")?, 0);
        copier.copy_textures_in(&mut material, &mut uv_sets)?;
        copier.keep_tangent_space(&mut material, &mut uv_sets);
        copies.insert(index, (push(&mut copier.appearance.materials, material.into()), uv_sets));
    }
    for surface in surfaces {
        let Some(&(material, uv_sets)) = surface.material.and_then(|index| copies.get(&index)) else { continue };
        surface.material = Some(material);
        let count = surface.positions.len();
        surface.uv_sets.resize_with(uv_sets.max(surface.uv_sets.len()), || vec![glam::Vec2::ZERO; count]);
    }
    Ok(copier.appearance)
}

struct Copier<'a> {
    source: &'a Source,
    resources: &'a mut Resources,
    warnings: &'a mut Vec<Warning>,
    appearance: Appearance,
    /// From the source's numbers to the bake's; to nothing for what could not be used.
    textures: HashMap<usize, Option<usize>>,
    samplers: HashMap<usize, usize>,
    images: HashMap<usize, Option<usize>>,
    flat_texture: Option<usize>,
}

impl Copier<'_> {
    /// Finds texture references by their `index`, so that those of unknown extensions are found too.
    fn copy_textures_in(&mut self, json: &mut Map<String, Value>, uv_sets: &mut usize) -> Result<()> {
        let mut unusable = Vec::new();
        for (key, child) in json.iter_mut().filter(|(key, _)| *key != "extras") {
            let Some(child) = child.as_object_mut() else { continue };
            if let Some(index) = child.get("index").and_then(whole) {
                match self.texture(index)? {
                    Some(copy) => child["index"] = copy.into(),
                    None => unusable.push(key.clone()),
                }
                *uv_sets = (*uv_sets).max(1);
            } else if key.ends_with("Texture") {
                // With an index of -1, or none, it names no texture.
                unusable.push(key.clone());
            }
            // Set 1 is taken by the lookup.
            if let Some(set) = child.get("texCoord").and_then(whole).filter(|&set| set > 0) {
                ensure!(set < MOST_UV_SETS, InvalidGltf, "a material reads UV set {set}");
                child["texCoord"] = (set + 1).into();
                *uv_sets = (*uv_sets).max(set + 1);
            }
            self.copy_textures_in(child, uv_sets)?;
        }
        json.retain(|key, _| !unusable.contains(key));
        Ok(())
    }

    /// Anisotropy and a coat's normal map need tangents, or else a normal map to derive them from. A bake has no
    /// tangents, so such a material gets a normal map that bends nothing.
    fn keep_tangent_space(&mut self, material: &mut Map<String, Value>, uv_sets: &mut usize) {
        let Some(extensions) = material.get("extensions").filter(|_| !material.contains_key("normalTexture")) else {
            return;
        };
        let coat = extensions["KHR_materials_clearcoat"].get("clearcoatNormalTexture");
        let grain = extensions.get("KHR_materials_anisotropy").map(|json| &json["anisotropyTexture"]);
        let Some(like) = coat.or(grain) else { return };
        let index = *self.flat_texture.get_or_insert_with(|| {
            let source = push(&mut self.appearance.images, images::flat_normal_map());
            push(&mut self.appearance.textures, json!({"source": source}))
        });
        let mut map = like.as_object().cloned().unwrap_or_default();
        map.extend([("index".into(), index.into()), ("scale".into(), 0.into())]);
        material.insert("normalTexture".into(), map.into());
        *uv_sets = (*uv_sets).max(1);
    }

    fn texture(&mut self, index: usize) -> Result<Option<usize>> {
        if let Some(&copy) = self.textures.get(&index) {
            return Ok(copy);
        }
        let mut json = object(&self.source.document.textures, index, "texture")?;
        let usable = self.copy_images_of(&mut json)?;
        if let Some(sampler) = json.remove("sampler").as_ref().and_then(whole).filter(|_| usable) {
            let original = object(&self.source.document.samplers, sampler, "sampler")?;
            let copy =
                self.samplers.entry(sampler).or_insert_with(|| push(&mut self.appearance.samplers, original.into()));
            json.insert("sampler".into(), (*copy).into());
        }
        let copy = usable.then(|| push(&mut self.appearance.textures, json.into()));
        self.textures.insert(index, copy);
        Ok(copy)
    }

    /// Renumbers a texture's images, and names each where its real kind belongs. Says whether any is left.
    fn copy_images_of(&mut self, texture: &mut Map<String, Value>) -> Result<bool> {
        let (mut found, mut extensions) = (vec![(None, self.take_image(texture)?)], Map::new());
        if let Some(Value::Object(given)) = texture.remove("extensions") {
            for (name, mut json) in given {
                match json.as_object_mut().filter(|json| json.contains_key("source")) {
                    Some(json) => found.push((Some(name), self.take_image(json)?)),
                    None => _ = extensions.insert(name, json),
                }
            }
        }
        for (given, image) in &found {
            let Some(image) = *image else { continue };
            match images::kind(&self.appearance.images[image].bytes).ok().and_then(|kind| kind.extension) {
                None => _ = texture.entry("source").or_insert(image.into()),
                Some(usual) => {
                    // KTX2 is a container, and which extension names it says what is inside.
                    let own = given.as_deref().filter(|&name| name == "EXT_texture_astc");
                    extensions.insert(own.unwrap_or(usual).into(), json!({"source": image}));
                }
            }
        }
        texture.extend((!extensions.is_empty()).then(|| ("extensions".into(), extensions.into())));
        Ok(found.iter().any(|(_, image)| image.is_some()))
    }

    /// Removes an object's `source`, and gives that image's number in the bake if it can be used.
    fn take_image(&mut self, json: &mut Map<String, Value>) -> Result<Option<usize>> {
        let Some(index) = json.remove("source").as_ref().and_then(whole) else { return Ok(None) };
        if !self.images.contains_key(&index) {
            let copy = self.image(index)?.map(|image| push(&mut self.appearance.images, image));
            self.images.insert(index, copy);
        }
        Ok(self.images[&index])
    }

    fn image(&mut self, index: usize) -> Result<Option<Image>> {
        let json = item(&self.source.document.images, Whole(index), "image")?;
        let bytes = match (json.buffer_view, &json.uri) {
            (Some(view), _) => Ok(item(&self.source.views, view, "buffer view")?.bytes.clone()),
            (None, Some(uri)) => self.resources.image(uri).map_err(|error| error.cause().to_string()),
            (None, None) => Err("it has no data".into()),
        };
        let image = bytes.and_then(|bytes| {
            let mime_type = images::kind(&bytes)?.mime_type.into();
            self.source.reserve(bytes.len() as u64 / 4).map_err(|error| error.to_string())?;
            Ok(Image { name: json.name.clone(), mime_type, bytes })
        });
        let warn = |reason| {
            let uri = json.uri.as_ref().filter(|uri| !is_embedded(uri)).or(json.name.as_ref());
            let image = uri.map_or(index.to_string(), |uri| format!("{uri:?}"));
            self.warnings.push(Warning::UnusableImage { image, reason });
        };
        Ok(image.map_err(warn).ok())
    }
}

fn whole(json: &Value) -> Option<usize> {
    serde::Deserialize::deserialize(json).ok().map(|Whole(number)| number)
}

fn object(items: &[Value], index: usize, kind: &str) -> Result<Map<String, Value>> {
    let json = item(items, Whole(index), kind)?.as_object().cloned();
    let mut json = json.ok_or_else(|| Error::InvalidGltf(format!("{kind} {index} is not a JSON object")))?;
    remove_invalid(&mut json);
    Ok(json)
}

/// Removes what would make the mesh file invalid. Extras may hold anything.
fn remove_invalid(json: &mut Map<String, Value>) {
    json.retain(|key, member| !member.is_null() && !ROOTED_EXTENSIONS.contains(&key.as_str()));
    let members = json.iter_mut().filter(|(key, _)| *key != "extras");
    members.filter_map(|(_, member)| member.as_object_mut()).for_each(remove_invalid);
}

fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}
