//! Reading files that someone else named.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, Prefix};

use bytes::Bytes;

use crate::limits::Limit;
use crate::memory::Buffer;
use crate::{Error, Result};

/// Opens a regular file and gives its length. The check comes first because opening a pipe blocks.
pub fn open_regular(path: &Path) -> Result<(fs::File, u64)> {
    if cfg!(windows) && is_device(path) {
        return Err(Error::NotAFile);
    }
    let metadata = fs::metadata(path).map_err(Error::Read)?;
    if !metadata.is_file() {
        return Err(Error::NotAFile);
    }
    Ok((fs::File::open(path).map_err(Error::Read)?, metadata.len()))
}

/// Windows takes a name such as `COM1` in any folder for `\\.\COM1`, and opens the device even to describe it.
fn is_device(path: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(_)) && path.file_name().is_none()
}

/// Reads at most `length` bytes: files under `/proc` look regular and may never end.
pub fn read_up_to(mut file: impl Read, length: u64) -> Result<Bytes> {
    let mut bytes =
        Buffer::<u8>::with_huge_pages_from(1 << 20, length).map_err(|_| Error::Read(ErrorKind::OutOfMemory.into()))?;
    let mut filled = 0;
    while filled < bytes.len() {
        match file.read(&mut bytes[filled..]) {
            Ok(0) => break,
            Ok(more) => filled += more,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::Read(error)),
        }
    }
    Ok(Bytes::from_owner(bytes).slice(..filled))
}

pub fn read_regular(path: &Path, limit: Limit) -> Result<Bytes> {
    let (file, length) = open_regular(path)?;
    limit.check(length)?;
    read_up_to(file, length)
}

/// Whether a file is a PNG or an EXR, which people name in place of the manifest beside it.
pub fn is_texture(bytes: &[u8]) -> bool {
    bytes.starts_with(crate::format::png_layout::SIGNATURE) || bytes.starts_with(b"v/1\x01")
}

/// The text of a JSON file, without the byte order mark that some editors add.
pub fn text(bytes: &[u8]) -> Result<&str> {
    Ok(std::str::from_utf8(bytes).map_err(Error::NotUtf8)?.trim_start_matches('\u{feff}'))
}
