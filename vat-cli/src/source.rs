//! What the drawing commands show: a bake from its files, or a model baked in memory.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use vat_core::format::Manifest;
use vat_core::{Bake, BakeOptions, ImportOptions, Progress, Scene};

use crate::files;

#[derive(Default)]
pub struct Source {
    pub file: PathBuf,
    pub import: ImportOptions,
    pub options: BakeOptions,
}

pub struct Loaded {
    pub bake: Bake,
    /// What it was baked from, unless it was read from a bake's files.
    pub scene: Option<Scene>,
    /// All that were read.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Source {
    pub fn load(&self, progress: Progress) -> Result<Loaded> {
        if files::is_manifest(&self.file) {
            let plain = self.import == ImportOptions::default() && self.options == BakeOptions::default();
            ensure!(plain, "{}: this is baked already; leave out the options that are for models", self.name());
            let files = files::of_bake(&self.file, &Manifest::open(&self.file)?);
            return Ok(Loaded { bake: Bake::open(&self.file)?, scene: None, files, warnings: Vec::new() });
        }
        let scene = Scene::open(&self.file, &self.import)?;
        let baked = scene.bake(&self.options, progress).with_context(|| self.name())?;
        let warnings = baked.warnings.iter().map(ToString::to_string).collect();
        Ok(Loaded { bake: baked.bake, files: scene.files().to_vec(), scene: Some(scene), warnings })
    }

    pub fn name(&self) -> String {
        self.file.display().to_string()
    }
}
