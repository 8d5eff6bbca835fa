//! Opening a bake: every file is checked against the manifest.

use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;

use super::read_mesh::read_geometry;
use super::read_pages::read_texels;
use super::{Bake, Manifest, StoredFile};
use crate::{Error, Result, files};

/// Where a bake's files are.
#[derive(Clone, Copy)]
pub(super) enum Files<'a> {
    Beside(&'a Path),
    Given(&'a [(&'a str, &'a [u8])]),
}

impl<'a> Files<'a> {
    /// A file of the right length, whose checksum is yet to be taken.
    pub fn open(self, stored: &StoredFile) -> Result<Box<dyn Read + Send + 'a>> {
        let (file, length): (Box<dyn Read + Send>, _) = match self {
            Files::Beside(manifest) => {
                let (file, length) = files::open_regular(&manifest.with_file_name(&stored.file))?;
                (Box::new(file), length)
            }
            Files::Given(files) => {
                let given = files.iter().find(|(name, _)| *name == stored.file);
                let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not among the given files");
                let (_, bytes) = *given.ok_or_else(missing).map_err(Error::Read)?;
                (Box::new(bytes), bytes.len() as u64)
            }
        };
        if length == stored.bytes { Ok(file) } else { Err(Error::Mismatched) }
    }

    pub fn read(self, stored: &StoredFile) -> Result<Bytes> {
        let bytes = files::read_up_to(self.open(stored)?, stored.bytes)?;
        if crc32fast::hash(&bytes) == stored.crc32 { Ok(bytes) } else { Err(Error::Mismatched) }
    }
}

impl Bake {
    /// Reads the bake whose `.vat.json` is at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Bake> {
        Bake::open_rows(path.as_ref(), Manifest::open(&path)?, &|_| true)
    }

    /// For the command, which may need one pose or none: checks every file, but leaves other rows as zeros.
    #[doc(hidden)]
    pub fn open_rows(path: &Path, manifest: Manifest, is_wanted: &dyn Fn(u32) -> bool) -> Result<Bake> {
        Bake::assemble(manifest, Files::Beside(path), is_wanted).map_err(|error| error.in_file(path))
    }

    /// Reads a bake from memory: the manifest, and each file in [`Manifest::files`] with its name.
    pub fn from_bytes(manifest: &[u8], files: &[(&str, &[u8])]) -> Result<Bake> {
        Bake::assemble(Manifest::parse(manifest)?, Files::Given(files), &|_| true)
    }

    fn assemble(manifest: Manifest, files: Files, is_wanted: &dyn Fn(u32) -> bool) -> Result<Bake> {
        let geometry = (files.read(&manifest.mesh))
            .and_then(|glb| read_geometry(&glb, &manifest.animation))
            .map_err(|error| match error {
                Error::InvalidGltf(reason) | Error::NotGltf(reason) => Error::InvalidBake(reason),
                other => other,
            })
            .map_err(|error| error.in_file(&manifest.mesh.file))?;
        let texels = read_texels(&manifest, files, is_wanted)?;
        Ok(Bake::new(manifest.animation, geometry, texels))
    }
}
