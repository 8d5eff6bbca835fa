//! The parts of glTF that a source model and a bake's mesh file have in common.
//!
//! The `gltf` crate gives the container and the enumerations. Its document types refuse legal files (a channel with
//! no node, a scene with no nodes) and its readers ignore component types, so the schema and the reader are ours.

pub mod accessor;
#[cfg(feature = "bake")]
pub mod builder;
pub mod schema;

use bytes::Bytes;

use crate::error::ensure;
use crate::{Error, Result};

/// Splits a `.glb` into its JSON and its binary chunk.
pub fn split(file: &Bytes) -> Result<(Bytes, Option<Bytes>)> {
    const HEADERS: usize = 20;
    let word = |at: usize| u32::from_le_bytes([file[at], file[at + 1], file[at + 2], file[at + 3]]) as usize;
    ensure!(file.len() >= HEADERS, NotGltf, "truncated after {} bytes; copy or export it again", file.len());
    let (version, length) = (word(4), word(8));
    ensure!(version == 2, NotGltf, "a glb of version {version}; vat reads glTF 2.0, so convert it first");
    ensure!(length <= file.len(), NotGltf, "truncated: {} of {length} bytes; copy or export it again", file.len());
    ensure!(length >= HEADERS, InvalidGltf, "the glb header gives a length of {length} bytes");
    let glb = gltf::Glb::from_slice(&file[..length]).map_err(|error| Error::InvalidGltf(error.to_string()))?;
    Ok((file.slice_ref(&glb.json), glb.bin.map(|bin| file.slice_ref(&bin))))
}

/// Looks up something that the file refers to by number.
pub fn item<'a, T>(items: &'a [T], index: schema::Whole, kind: &str) -> Result<&'a T> {
    items.get(index.0).ok_or_else(|| Error::InvalidGltf(format!("{kind} {} is used but does not exist", index.0)))
}

/// The `length` bytes at `offset`, if they are all there.
pub fn slice(bytes: &Bytes, offset: schema::Whole, length: schema::Whole) -> Option<Bytes> {
    let end = offset.0.checked_add(length.0).filter(|&end| end <= bytes.len())?;
    Some(bytes.slice(offset.0..end))
}
