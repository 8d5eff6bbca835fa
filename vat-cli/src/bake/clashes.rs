//! Refusing, before anything is written, bakes that would write the same files or over each other's inputs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use vat_core::{Output, Scene, Target, real_path};

use super::Args;

pub fn refuse(args: &Args, outputs: &[Output]) -> Result<()> {
    let mut writers = HashMap::new();
    for (model, output) in args.models.iter().zip(outputs) {
        // Ignoring case everywhere, since a bake is often copied to a system that does.
        let manifest = output.manifest_path();
        if let Some(other) = writers.insert(manifest.to_string_lossy().to_lowercase(), model) {
            let (first, second, manifest) = (other.display(), model.display(), manifest.display());
            bail!("{first} and {second} would both write {manifest}; rename one, or bake it into another folder");
        }
    }
    let may_be_baked = |file: &&PathBuf| {
        file.to_string_lossy().to_lowercase().contains(".vat.")
            || file.is_symlink()
            || args.target.get() != Target::Native
    };
    for file in args.models.iter().chain(&args.depfile).chain(&named_files(args)).filter(may_be_baked) {
        let replaced = outputs.iter().any(|output| output.may_replace(file));
        ensure!(!replaced, "{}: a bake would replace this file; choose another output folder", file.display());
    }
    Ok(())
}

/// The buffers and images of a batch that lie in the output folder. Each bake by itself guards only its own.
///
/// The models are dropped and read again later, since a whole batch may not fit in memory.
fn named_files(args: &Args) -> Vec<PathBuf> {
    let folder = real_path(&args.output);
    if args.models.len() == 1 || !folder.exists() {
        return Vec::new();
    }
    let files = |model: &PathBuf| Some(Scene::open(model, &args.selection.options()).ok()?.files().to_vec());
    let naming = args.models.par_iter().filter(|model| model.is_file() && !is_self_contained(model).unwrap_or(false));
    let is_there = |file: &Path| real_path(file).starts_with(&folder) || file.is_symlink();
    naming.filter_map(files).flatten().filter(|file| file.exists() && is_there(file)).collect()
}

/// Whether a model is a `.glb` that surely names no file, as most are. This spares them the second reading.
fn is_self_contained(model: &Path) -> io::Result<bool> {
    let (mut file, mut header, mut json) = (File::open(model)?, [[0; 4]; 5], String::new());
    file.read_exact(header.as_flattened_mut())?;
    let [magic, _version, _length, json_length, _kind] = header;
    if magic != *b"glTF" {
        return Ok(false);
    }
    file.take(u32::from_le_bytes(json_length).into()).read_to_string(&mut json)?;
    // A key's letters may be written as escapes.
    Ok(!json.contains("\"uri\"") && !json.contains("\\u00"))
}
