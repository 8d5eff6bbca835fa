//! The parts of glTF that a source model and a bake's mesh file have in common.
//!
//! The `gltf` crate is not used: it refuses legal files (a channel with no node, a scene with no nodes, an unknown
//! chunk) and its readers ignore component types.

pub mod accessor;
#[cfg(feature = "bake")]
pub mod builder;
pub mod schema;

use bytes::Bytes;

use crate::error::ensure;
use crate::{Error, Result};

/// Splits a `.glb` into its JSON and its binary chunk. Chunks of other types belong to extensions, and are ignored.
pub fn split(file: &Bytes) -> Result<(Bytes, Option<Bytes>)> {
    const FILE_HEADER: usize = 12;
    const CHUNK_HEADER: usize = 8;
    const HEADERS: usize = FILE_HEADER + CHUNK_HEADER;
    let word = |at: usize| u32::from_le_bytes([file[at], file[at + 1], file[at + 2], file[at + 3]]) as usize;
    ensure!(file.len() >= HEADERS, NotGltf, "truncated after {} bytes; copy or export it again", file.len());
    ensure!(file.starts_with(b"glTF"), NotGltf, "not a glb");
    let (version, length) = (word(4), word(8));
    ensure!(version == 2, NotGltf, "a glb of version {version}; vat reads glTF 2.0, so convert it first");
    ensure!(length <= file.len(), NotGltf, "truncated: {} of {length} bytes; copy or export it again", file.len());

    let chunk = |at: usize, kind: &[u8; 4]| {
        let start = at + CHUNK_HEADER;
        if start > length || file[at + 4..start] != *kind {
            return Ok(None);
        }
        let (size, room) = (word(at), length - start);
        ensure!(size <= room, InvalidGltf, "a chunk of the glb needs {size} bytes, and its header leaves {room}");
        Ok(Some(file.slice(start..start + size)))
    };
    let json = chunk(FILE_HEADER, b"JSON")?;
    let json = json.ok_or_else(|| Error::InvalidGltf("the glb does not start with a JSON chunk".into()))?;
    let binary = chunk(HEADERS + json.len(), b"BIN\0")?;
    Ok((json, binary))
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
