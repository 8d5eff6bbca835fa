//! Baking from a Cargo build script.
//!
//! ```no_run
//! // In build.rs:
//! vat_core::build::embed("assets/robot.glb");
//! ```
//!
//! The game includes `robot.rs` from `OUT_DIR` in a module of its own, which then has:
//!
//! - `MANIFEST` and `FILES`, for [`Bake::from_bytes`](crate::Bake::from_bytes);
//! - `clips` and `sockets`, with a constant for each index, such as `clips::WALK`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use crate::format::Manifest;
use crate::{BakeOptions, Error, ImportOptions, Output, Progress, Result, Scene};

/// Bakes a model with the default options. See [`Embed::run`].
pub fn embed(model: impl Into<PathBuf>) {
    Embed::new(model).run();
}

/// A model to bake into a program.
#[derive(Clone, Debug)]
pub struct Embed {
    /// The `.glb` or `.gltf`, relative to the package's folder.
    pub model: PathBuf,
    /// The generated file is `name.rs`. It is the model's own name unless changed.
    pub name: String,
    /// Which parts of the model to take.
    pub import: ImportOptions,
    /// How to bake them.
    pub options: BakeOptions,
}

impl Embed {
    /// The default options for a model.
    pub fn new(model: impl Into<PathBuf>) -> Embed {
        let model = model.into();
        let name = model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Embed { model, name, import: ImportOptions::default(), options: BakeOptions::default() }
    }

    /// Bakes into `OUT_DIR`, and tells Cargo which files to watch and what to warn of. An error fails the build.
    pub fn run(&self) {
        let outside = || Error::InvalidOption("OUT_DIR is not set; call this from a build script".into());
        let start = Instant::now();
        match env::var_os("OUT_DIR").ok_or_else(outside).and_then(|folder| self.generate(folder.as_ref())) {
            Ok(directives) => print!("{directives}"),
            Err(error) => print!("{}", message("error", &error.to_string())),
        }
        // Code cannot tell how it was optimised, but an optimised bake of a character never takes this long.
        if start.elapsed() > Duration::from_secs(3) {
            let advice = "it is far faster with `opt-level = 3` under [profile.dev.build-override] and \
                          [profile.release.build-override] in the workspace's Cargo.toml";
            let (model, took) = (self.model.display(), start.elapsed());
            print!("{}", message("warning", &format!("baking {model} took {took:.0?}; {advice}")));
        }
    }

    /// Writes the bake and its module into `folder`, and gives the lines for Cargo without printing them.
    pub fn generate(&self, folder: &Path) -> Result<String> {
        let scene = Scene::open(&self.model, &self.import)?;
        let written = scene.bake_to_files(&self.options, &Output::new(folder, &self.name), Progress::NONE)?;
        let manifest_name = written.path.file_name().unwrap_or_default().to_string_lossy();
        let path = folder.join(format!("{}.rs", self.name));
        fs::write(&path, module(&written.manifest, &manifest_name))
            .map_err(|error| Error::Write(error).in_file(path))?;

        let watched = scene.files().iter().map(|file| format!("cargo::rerun-if-changed={}\n", watchable(file)));
        let warning = |warning| message("warning", &format!("{}: {warning}", self.model.display()));
        Ok(watched.chain(written.warnings.iter().map(warning)).collect())
    }
}

/// A line break in a name would begin another directive.
fn message(kind: &str, text: &str) -> String {
    format!("cargo::{kind}={}\n", text.replace(char::is_control, " "))
}

/// The file, or the nearest folder above it whose name a directive can hold. Cargo watches all that is in a folder.
fn watchable(file: &Path) -> &str {
    let fits =
        |path: &&str| !path.is_empty() && !path.contains(char::is_control) && !path.ends_with(char::is_whitespace);
    file.ancestors().filter_map(Path::to_str).find(fits).unwrap_or(".")
}

/// Users' names appear only as escaped string literals, and as identifiers that are made here.
fn module(manifest: &Manifest, manifest_name: &str) -> String {
    let file = |name: &String| format!("    ({name:?}, include_bytes!({name:?})),\n");
    let files: String = manifest.files().map(|stored| file(&stored.file)).collect();
    let clips: Vec<_> = manifest.animation.clips.iter().map(|clip| clip.name.as_str()).collect();
    let sockets: Vec<_> = manifest.animation.sockets.iter().map(String::as_str).collect();
    format!(
        "/// The bake's manifest.\npub static MANIFEST: &[u8] = include_bytes!({manifest_name:?});\n\
         /// The bake's other files, with their names.\npub static FILES: &[(&str, &[u8])] = &[\n{files}];\n{}{}",
        indices("clips", "CLIP", &clips),
        indices("sockets", "SOCKET", &sockets),
    )
}

fn indices(module: &str, prefix: &str, names: &[&str]) -> String {
    let constant = |(index, (identifier, name))| format!("    pub const {identifier}: usize = {index}; // {name:?}\n");
    let constants: String = identifiers(prefix, names).into_iter().zip(names).enumerate().map(constant).collect();
    format!("/// The indices of the {module}.\n#[allow(dead_code, missing_docs)]\npub mod {module} {{\n{constants}}}\n")
}

/// A different constant's name for each name: `Hand.R` gives `HAND_R`, and `1H_MeleeChop` gives `CLIP_1H_MELEE_CHOP`.
fn identifiers(prefix: &str, names: &[&str]) -> Vec<String> {
    let shout = |name: &&str| {
        let mut spaced = String::new();
        for (before, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
            spaced.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
            spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() } else { ' ' });
        }
        let mut words: Vec<_> = spaced.split_whitespace().collect();
        if !words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
            words.insert(0, prefix);
        }
        words.join("_")
    };
    let plain: Vec<String> = names.iter().map(shout).collect();
    // A repeat is numbered by its index, and never takes a name that another has in its own right.
    let (mut taken, mut seen): (HashSet<String>, _) = (plain.iter().cloned().collect(), HashSet::new());
    let unique = |(index, name): (usize, &String)| {
        let mut identifier = name.clone();
        if !seen.insert(name.clone()) {
            while !taken.insert(identifier.clone()) {
                identifier += &format!("_{index}");
            }
        }
        identifier
    };
    plain.iter().enumerate().map(unique).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_names_give_valid_and_different_identifiers() {
        let names = ["walk", "Walk", "walk_1", "Hand.R", "1H_MeleeChop", "歩く", "走る", "_", "self", "a\n*/ \"b\""];
        let expected =
            ["WALK", "WALK_1_1", "WALK_1", "HAND_R", "CLIP_1H_MELEE_CHOP", "CLIP", "CLIP_6", "CLIP_7", "SELF", "A_B"];
        assert_eq!(identifiers("CLIP", &names), expected);
        assert_eq!(indices("clips", "CLIP", &names).lines().count(), names.len() + 4);
    }

    #[test]
    fn a_name_cannot_begin_another_directive() {
        assert_eq!(message("warning", "a\ncargo::rustc-cfg=b"), "cargo::warning=a cargo::rustc-cfg=b\n");
        assert_eq!(watchable(Path::new("assets/a\ncargo::rustc-cfg=b/c.bin")), "assets");
        assert_eq!(watchable(Path::new("a\nb.glb")), ".");
        assert_eq!(watchable(Path::new("assets/my robot.glb")), "assets/my robot.glb");
    }
}
