//! Baking straight to files. Memory follows the mesh, not the length of the animation.

mod deflate;
pub mod exr;
mod huffman;
pub mod mesh_file;
pub mod ordered;
pub mod pages;
mod png;
pub mod staging;

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use self::staging::Staging;
use crate::bake::Baker;
use crate::error::ensure;
use crate::format::{Animation, Lod, Manifest, StoredFile, VERSION};
use crate::{BakeOptions, PlayerFile, Progress, Result, Scene, Target, Warning, export};

/// Where a bake's files go: `folder/stem.vat.json`, and the files that it names.
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) folder: PathBuf,
    pub(crate) stem: String,
    pub(crate) target: Target,
    pub(crate) player: Vec<PlayerFile>,
}

/// A bake that has been written.
#[derive(Debug)]
#[non_exhaustive]
pub struct Written {
    /// What was written.
    pub manifest: Manifest,
    /// Where the manifest is.
    pub path: PathBuf,
    /// From importing and from baking.
    pub warnings: Vec<Warning>,
    /// The size that the texture has, or would have, in the bone encoding.
    pub bone_texture_bytes: u64,
    /// The time taken to choose frames and to measure bounds and errors.
    pub planning: Duration,
    /// The time taken to skin, compress and write, which go on together.
    pub writing: Duration,
}

impl Output {
    /// The folder is made if it does not exist.
    pub fn new(folder: impl Into<PathBuf>, stem: impl Into<String>) -> Output {
        let folder = folder.into();
        let folder = if folder.as_os_str().is_empty() { ".".into() } else { folder };
        Output { folder, stem: stem.into(), target: Target::Native, player: Vec::new() }
    }

    /// Names the bake after its model: `robot.glb` gives `robot.vat.json`.
    pub fn for_model(folder: impl Into<PathBuf>, model: &Path) -> Output {
        Output::new(folder, model.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// Where the manifest goes.
    pub fn manifest_path(&self) -> PathBuf {
        self.folder.join(self.file_name("json"))
    }

    /// Whether a bake could replace or remove this file, with any options.
    pub fn may_replace(&self, file: &Path) -> bool {
        let folder = real_path(&self.folder);
        // The file may be a link in the folder, or a link from elsewhere to a file in it.
        let is_ours = |file: &Path| {
            file.file_name().is_some_and(|name| self.owns_name(&name.to_string_lossy()))
                && real_path(&file.with_file_name(".")) == folder
        };
        let real = real_path(file);
        let is_it = |path: PathBuf| (path.file_name() == real.file_name() || path.exists()) && real_path(&path) == real;
        is_ours(file) || is_ours(&real) || self.exported_paths().any(is_it)
    }

    pub(crate) fn file_name(&self, ending: &str) -> String {
        format!("{}.vat.{ending}", self.stem)
    }

    fn owns_name(&self, name: &str) -> bool {
        let fold = |name: &str| if cfg!(any(windows, target_os = "macos")) { name.to_lowercase() } else { name.into() };
        let name = fold(name);
        let Some(ending) = name.strip_prefix(&fold(&self.file_name(""))) else { return false };
        let after_page = ending.split_once('.').filter(|(page, _)| page.parse::<u32>().is_ok()).map(|(_, rest)| rest);
        ["json", "glb"].contains(&ending) || ["png", "exr", "normals.exr"].contains(&after_page.unwrap_or(ending))
    }
}

/// Where a path leads through links and `..`, once the folders that it lacks have been made.
pub fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let mut real = fs::canonicalize(".").unwrap_or_default();
        for component in path.components() {
            match component {
                Component::ParentDir => _ = real.pop(),
                other => real.push(other),
            }
            real = fs::canonicalize(&real).unwrap_or(real);
        }
        real
    })
}

impl Scene {
    /// Bakes to files, on rayon's current pool. If it fails, an earlier bake of the same name is left as it was.
    pub fn bake_to_files(&self, options: &BakeOptions, output: &Output, progress: Progress) -> Result<Written> {
        let name = output.file_name("json");
        ensure!(Path::new(&name).file_name() == Some(name.as_ref()), InvalidOption, "{name:?} is not a file name");
        export::check(options, output)?;
        for input in self.files() {
            ensure!(!output.may_replace(input), WouldOverwrite, "the bake would replace its input {}", input.display());
        }

        let start = Instant::now();
        let baker = Baker::new(self, options, progress)?;
        let planning = start.elapsed();
        let staging = Staging::new(output)?;
        let (mesh, texture) = rayon::join(
            || write_mesh(&baker, output, &staging, progress),
            || export::write_texture(&baker, options, output, &staging, progress),
        );
        let ((mesh, lods), texture) = (mesh?, texture?);
        let (export, mut warnings) = export::write(&baker, options, output, &staging, progress)?;
        warnings.splice(..0, baker.warnings.iter().cloned());
        let bone_texture_bytes = baker.bone_texture_bytes();
        let manifest =
            Manifest { version: VERSION, animation: Animation { lods, ..baker.animation }, mesh, texture, export };
        staging.commit(&manifest)?;
        let (path, writing) = (output.manifest_path(), start.elapsed() - planning);
        Ok(Written { manifest, path, warnings, bone_texture_bytes, planning, writing })
    }
}

fn write_mesh(baker: &Baker, output: &Output, staging: &Staging, progress: Progress) -> Result<(StoredFile, Vec<Lod>)> {
    let (geometry, lods) = baker.geometry(progress)?;
    let mut file = staging.create(&output.file_name("glb"))?;
    mesh_file::encode(&geometry, &output.stem)?.iter().try_for_each(|piece| file.write(piece))?;
    Ok((file.finish()?, lods))
}
