//! Telling files apart, and writing the small ones that commands make.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vat_core::format::Manifest;
use vat_core::real_path;

/// Whether a file is taken for a bake's manifest, and not for a model.
pub fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// A manifest's path and those of the files that it names.
pub fn of_bake(path: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let names = manifest.files().map(|stored| &stored.file).chain(manifest.exported());
    std::iter::once(path.to_owned()).chain(names.map(|name| path.with_file_name(name))).collect()
}

/// Refuses to write over any of `inputs`, under whatever name.
pub fn protect<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let real = real_path(path);
    let is_input = inputs.into_iter().any(|input| real_path(input) == real);
    ensure!(!is_input, "{}: this is one of the inputs; choose another name for the output", path.display());
    Ok(())
}

/// Writes a whole file or leaves the old one, and makes its folder.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        // Such as /dev/stdout, which must be written to and not replaced.
        if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
            return Ok(fs::write(path, contents)?);
        }
        let folder = std::path::absolute(path)?.with_file_name("");
        fs::create_dir_all(&folder)?;
        // Made with the usual permissions, where a temporary file would be private.
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(contents)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("{}: cannot write it", path.display()))
}
