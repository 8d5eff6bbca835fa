//! Opening a bake: every file is checked against the manifest before it is parsed.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use bytes::Bytes;

use super::read_mesh::read_geometry;
use super::read_pages::read_texels;
use super::{Bake, Manifest, StoredFile};
use crate::{Error, Result, files};

impl Bake {
    /// Reads the bake whose `.vat.json` is at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Bake> {
        let path = path.as_ref();
        let read = |stored: &StoredFile| {
            let (file, length) = files::open_regular(&path.with_file_name(&stored.file))?;
            if length != stored.bytes {
                return Err(Error::Mismatched);
            }
            files::read_up_to(file, length).map(Cow::Owned)
        };
        Bake::assemble(Manifest::open(path)?, read).map_err(|error| error.in_file(path))
    }

    /// Reads a bake from memory: the manifest, and each file in [`Manifest::files`] with its name.
    pub fn from_bytes(manifest: &[u8], files: &[(&str, &[u8])]) -> Result<Bake> {
        Bake::assemble(Manifest::parse(manifest)?, |stored| {
            let given = files.iter().find(|(name, _)| *name == stored.file);
            let missing = || Error::Read(io::Error::new(io::ErrorKind::NotFound, "it is not among the given files"));
            given.map(|&(_, bytes)| Cow::Borrowed(bytes)).ok_or_else(missing)
        })
    }

    fn assemble<'a>(manifest: Manifest, read: impl Fn(&StoredFile) -> Result<Cow<'a, [u8]>>) -> Result<Bake> {
        let checked = |stored: &StoredFile| {
            let bytes = read(stored)?;
            if bytes.len() as u64 != stored.bytes || crc32fast::hash(&bytes) != stored.crc32 {
                return Err(Error::Mismatched);
            }
            Ok(bytes)
        };
        let geometry = checked(&manifest.mesh)
            .and_then(|glb| read_geometry(&Bytes::from(glb.into_owned()), &manifest.animation))
            .map_err(|error| match error {
                Error::InvalidGltf(reason) | Error::NotGltf(reason) => Error::InvalidBake(reason),
                other => other,
            })
            .map_err(|error| error.in_file(&manifest.mesh.file))?;
        let texels = read_texels(&manifest, checked)?;
        Ok(Bake::new(manifest.animation, geometry, texels))
    }
}
