//! Copies the materials in use, with their textures, samplers and images, whatever extensions they have.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::resources::{Resources, is_embedded};
use super::scene::Surface;
use super::source::Source;
use crate::error::ensure;
use crate::format::{Appearance, Image};
use crate::glb::item;
use crate::glb::schema::Whole;
use crate::{Error, Result, Warning};

/// More UV sets than any engine has.
const MOST_UV_SETS: usize = 32;

/// These point into parts of the source that a bake does not have.
const ROOTED_EXTENSIONS: [&str; 2] = ["KHR_techniques_webgl", "KHR_xmp_json_ld"];

/// Where a signature lies, and the type that it proves. Nothing else is copied, whatever the model calls it.
const IMAGE_TYPES: &[(usize, &[u8], &str)] = &[
    (0, b"\x89PNG\r\n\x1a\n", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (8, b"WEBP", "image/webp"),
    (0, b"\xabKTX 20\xbb", "image/ktx2"),
    (4, b"ftypavi", "image/avif"),
    (0, b"DDS |", "image/vnd-ms.dds"),
];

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
    };
    let used: BTreeSet<_> = surfaces.iter().filter_map(|surface| surface.material).collect();
    let mut copies = HashMap::new();
    for index in used {
        let (mut material, mut uv_sets) = (object(&source.document.materials, index, "material")?, 0);
        copier.copy_textures_in(&mut material, &mut uv_sets)?;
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
}

impl Copier<'_> {
    /// Finds texture references by their `index`, so that those of unknown extensions are found too.
    fn copy_textures_in(&mut self, json: &mut Map<String, Value>, uv_sets: &mut usize) -> Result<()> {
        json.retain(|key, _| !ROOTED_EXTENSIONS.contains(&key.as_str()));
        let mut unusable = Vec::new();
        for (key, child) in json.iter_mut().filter(|(key, _)| *key != "extras") {
            let Some(child) = child.as_object_mut() else { continue };
            if let Some(index) = child.get("index").and_then(whole) {
                match self.texture(index)? {
                    Some(copy) => child["index"] = copy.into(),
                    None => unusable.push(key.clone()),
                }
                *uv_sets = (*uv_sets).max(1);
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

    fn texture(&mut self, index: usize) -> Result<Option<usize>> {
        if let Some(&copy) = self.textures.get(&index) {
            return Ok(copy);
        }
        let mut json = object(&self.source.document.textures, index, "texture")?;
        let mut usable = self.copy_image_of(&mut json)?;
        if let Some(Value::Object(extensions)) = json.remove("extensions") {
            let mut kept = Map::new();
            for (name, mut extension) in extensions {
                if let Some(inner) = extension.as_object_mut().filter(|inner| inner.contains_key("source")) {
                    if !self.copy_image_of(inner)? {
                        continue;
                    }
                    usable = true;
                }
                kept.insert(name, extension);
            }
            if !kept.is_empty() {
                json.insert("extensions".into(), kept.into());
            }
        }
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

    /// Renumbers an object's `source`, or removes it. Says whether it is left with an image.
    fn copy_image_of(&mut self, json: &mut Map<String, Value>) -> Result<bool> {
        let Some(index) = json.remove("source").as_ref().and_then(whole) else { return Ok(false) };
        if !self.images.contains_key(&index) {
            let copy = self.image(index)?.map(|image| push(&mut self.appearance.images, image));
            self.images.insert(index, copy);
        }
        json.extend(self.images[&index].map(|copy| ("source".into(), copy.into())));
        Ok(json.contains_key("source"))
    }

    fn image(&mut self, index: usize) -> Result<Option<Image>> {
        let json = item(&self.source.document.images, Whole(index), "image")?;
        let bytes = match (json.buffer_view, &json.uri) {
            (Some(view), _) => Ok(item(&self.source.views, view, "buffer view")?.bytes.clone()),
            (None, Some(uri)) => self.resources.image(uri).map_err(|error| error.cause().to_string()),
            (None, None) => Err("it has no data".into()),
        };
        let image = bytes.and_then(|bytes| {
            let known =
                IMAGE_TYPES.iter().find(|(at, start, _)| bytes.get(*at..).is_some_and(|b| b.starts_with(start)));
            let (.., mime_type) = known.ok_or("it is not a PNG, JPEG, WebP, KTX2, AVIF or DDS image")?;
            self.source.reserve(bytes.len() as u64 / 4).map_err(|error| error.to_string())?;
            Ok(Image { name: json.name.clone(), mime_type: mime_type.to_string(), bytes })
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
    json.ok_or_else(|| Error::InvalidGltf(format!("{kind} {index} is not a JSON object")))
}

fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}
