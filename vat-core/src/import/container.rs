//! From a file's bytes to its JSON and binary chunk, or to the name of what it is instead.

use bytes::Bytes;
use serde::Deserialize;

use super::document::{Asset, Document};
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

/// Extensions that a file may require. The prefixes belong to materials, which are copied as they are, and to lights
/// and metadata, which move no vertex.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
];
const EXTENSION_PREFIXES: &[&str] = &[
    "EXT_lights_",
    "EXT_materials_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_xmp",
    "MSFT_texture_",
];

pub fn parse(file: &Bytes) -> Result<(Document, Option<Bytes>)> {
    ensure!(!file.is_empty(), NotGltf, "the file is empty; copy or export it again");
    reject_other_files(file)?;
    let (json, binary) = if file.starts_with(b"glTF") { glb::split(file)? } else { (file.clone(), None) };
    // Some exporters pad a glb's JSON with zeros instead of spaces.
    let text = files::text(&json)?.trim_end_matches('\0');
    let document: Document = serde_json::from_str(text).map_err(|error| explain(text, &error))?;
    check_version(&document.asset)?;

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

fn check_version(asset: &Asset) -> Result<()> {
    ensure!(!asset.version.is_null(), NotGltf, "not a glTF model: its JSON has no asset.version");
    let version = asset.version.to_string();
    let major = version.trim_matches('"').split('.').next();
    ensure!(major == Some("2"), NotGltf, "a glTF of version {version}; vat reads 2.0, so convert it first");
    Ok(())
}

fn explain(text: &str, error: &serde_json::Error) -> Error {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Header {
        asset: Asset,
    }
    if error.is_eof() {
        return Error::NotGltf(format!("truncated: {error}; copy or export it again"));
    }
    if error.is_syntax() {
        return Error::NotGltf(format!("neither a glb nor valid JSON: {error}"));
    }
    // Other versions have other shapes, and then the version is the real cause.
    let version = serde_json::from_str::<Header>(text).ok().and_then(|header| check_version(&header.asset).err());
    version.unwrap_or_else(|| Error::InvalidGltf(error.to_string()))
}
