//! Reading files that someone else named.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, Prefix};

use crate::limits::Limit;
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
pub fn read_up_to(file: impl Read, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(|error| Error::Read(error.into()))?;
    file.take(length).read_to_end(&mut bytes).map_err(Error::Read)?;
    Ok(bytes)
}

pub fn read_regular(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    let (file, length) = open_regular(path)?;
    limit.check(length)?;
    read_up_to(file, length)
}

/// The text of a JSON file, without the byte order mark that some editors add.
pub fn text(bytes: &[u8]) -> Result<&str> {
    Ok(std::str::from_utf8(bytes).map_err(Error::NotUtf8)?.trim_start_matches('\u{feff}'))
}
