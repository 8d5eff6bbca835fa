//! From a file's bytes to its JSON and binary chunk, or to the name of what it is instead.

use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use crate::error::ensure;
use crate::{Error, Result, files, glb, limits};

const EXPORT: &str = "export it as glTF 2.0 (.glb)";

/// What people mistake for a glTF file: how it starts, what it is, and what to do.
const OTHER_FILES: &[(&[u8], &str, &str)] = &[
    (b"version https://git-lfs", "a Git LFS pointer", "run `git lfs pull`"),
    (b"Kaydara FBX", "an FBX file", EXPORT),
    (b"; FBX", "an FBX file", EXPORT),
    (b"BLENDER", "a Blender file", EXPORT),
    (b"PXR-USDC", "a USD file", EXPORT),
    (b"PK\x03\x04", "a zip archive", "unpack it first"),
    (b"\x1f\x8b", "a gzip archive", "unpack it first"),
    (b"<", "a web page or other XML", "download the raw file, or export it as glTF 2.0"),
];

/// Extensions that a file may require: those that vat reads, those of materials, which are copied as they are, and
/// those that change no triangle.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
];
const EXTENSION_PREFIXES: &[&str] = &[
    "ADOBE_materials_",
    "EXT_lights_",
    "EXT_materials_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_xmp",
    "MSFT_packing_",
    "MSFT_texture_",
];

pub fn parse(file: &Bytes) -> Result<(Document, Option<Bytes>)> {
    ensure!(!file.is_empty(), NotGltf, "the file is empty; copy or export it again");
    ensure!(!files::is_texture(file), NotGltf, "this is an image; name a glTF model, or a bake's .vat.json file");
    reject_other_files(file)?;
    let (json, binary) = if file.starts_with(b"glTF") { glb::split(file)? } else { (file.clone(), None) };
    // Some exporters pad a glb's JSON with zeros instead of spaces.
    let text = files::text(&json)?.trim_end_matches('\0');
    let document: Document = serde_json::from_str(text).or_else(|error| parse_loosely(text, &error))?;
    check_version(&document.asset.version)?;
    let least = &document.asset.min_version;
    let readable = least.is_null() || version_numbers(least).is_some_and(|numbers| numbers <= (2, 0));
    ensure!(readable, NotGltf, "it needs a reader of glTF {least}; vat reads 2.0, so export it as that");

    let known = |name: &&String| {
        EXTENSIONS.contains(&name.as_str()) || EXTENSION_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    if let Some(name) = document.extensions_required.iter().find(|name| !known(name)) {
        return Err(Error::UnsupportedExtension(name.clone()));
    }
    limits::NODES.check(document.nodes.len() as u64)?;
    Ok((document, binary))
}

fn reject_other_files(file: &[u8]) -> Result<()> {
    match OTHER_FILES.iter().find(|(start, ..)| file.starts_with(start)) {
        Some((_, what, advice)) => Err(Error::NotGltf(format!("this is {what}, not a glTF model; {advice}"))),
        None => Ok(()),
    }
}

fn check_version(version: &Value) -> Result<()> {
    ensure!(!version.is_null(), NotGltf, "not a glTF model: its JSON has no asset.version");
    let readable = matches!(version_numbers(version), Some((2, _)));
    ensure!(readable, NotGltf, "a glTF of version {version}; vat reads 2.0, so convert it first");
    Ok(())
}

/// The major and the minor version.
fn version_numbers(version: &Value) -> Option<(u32, u32)> {
    let text = version.to_string();
    let mut numbers = text.trim_matches('"').split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}

/// The slow way, for what engines read although the schema forbids it: nulls, and a key given twice.
fn parse_loosely(text: &str, strict_error: &serde_json::Error) -> Result<Document> {
    let mut json: Value = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => Error::NotGltf(format!("truncated: {error}; copy or export it again")),
        false => Error::NotGltf(format!("neither a glb nor valid JSON: {error}; {EXPORT}")),
    })?;
    // Other versions have other shapes, and then the version is the real cause.
    check_version(&json["asset"]["version"])?;
    let had_nulls = remove_nulls(&mut json);
    // Only the first error has a line and a column, but it may have been about a null.
    Document::deserialize(json)
        .map_err(|error| Error::InvalidGltf(if had_nulls { &error } else { strict_error }.to_string()))
}

fn remove_nulls(json: &mut Value) -> bool {
    match json {
        Value::Object(members) => {
            let before = members.len();
            members.retain(|_, member| !member.is_null());
            let removed = members.len() < before;
            members.values_mut().fold(removed, |removed, member| remove_nulls(member) | removed)
        }
        Value::Array(items) => items.iter_mut().fold(false, |removed, item| remove_nulls(item) | removed),
        _ => false,
    }
}
