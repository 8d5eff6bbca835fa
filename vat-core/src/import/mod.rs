//! From glTF to a [`Scene`]. The only place that knows the corners of the source format.

mod clips;
mod container;
mod document;
mod images;
mod materials;
pub mod names;
mod nodes;
mod parts;
mod resources;
mod retarget;
pub mod scene;
mod source;
mod surfaces;
mod vertices;

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use self::resources::Resources;
use self::retarget::{Retargeter, Skeleton};
use self::scene::Scene;
use self::source::{Source, try_map};
use crate::error::ensure;
use crate::format::Recipe;
use crate::{Error, Result, Warning, files, limits};

/// Which parts of a model to take. In patterns, `*` matches any text and `?` one character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// Files with more clips for the same skeleton, joined to the model by node name.
    pub clips_from: Vec<PathBuf>,
    /// Names or patterns of the clips to keep. All of them if empty.
    pub clips: Vec<String>,
    /// Names or patterns of nodes to leave out, with everything under them.
    pub exclude: Vec<String>,
    /// The only node to take, with everything under it. It keeps its place in the scene.
    pub root: Option<String>,
}

/// A file of further clips.
struct ClipFile<'a> {
    path: &'a Path,
    source: Source,
    files: Vec<PathBuf>,
}

impl Scene {
    /// Reads a `.glb` or `.gltf` file, and the files that it names.
    pub fn open(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Scene> {
        let path = path.as_ref();
        let file = files::read_regular(path, limits::SOURCE_BYTES);
        file.and_then(|file| import(&file, Some(path), options)).map_err(|error| error.in_file(path))
    }

    /// Reads a model that embeds all its data, such as most `.glb` files.
    pub fn from_bytes(file: impl Into<Bytes>, options: &ImportOptions) -> Result<Scene> {
        let file = file.into();
        limits::SOURCE_BYTES.check(file.len() as u64)?;
        import(&file, None, options)
    }
}

fn import(file: &Bytes, path: Option<&Path>, options: &ImportOptions) -> Result<Scene> {
    let mut resources = Resources::beside(path);
    let source = Source::load(file, &mut resources)?;
    let clip_files = try_map(&options.clips_from, |path| ClipFile::open(path).map_err(|error| error.in_file(path)))?;
    let (nodes, order) = nodes::read(&source.document)?;
    let chosen = nodes::choose(&source.document, &nodes, &order, options)?;
    let mut wanted = wanted_clips((&source, path), &clip_files, &options.clips)?.into_iter();

    let (mut left_out, mut left_out_of_clips) = (BTreeSet::new(), BTreeSet::new());
    let own_clips = wanted.next().unwrap_or_default();
    let (drawn, clips) = rayon::join(
        || parts::read(&source, &chosen, &mut left_out),
        || clips::read(&source, own_clips, &mut left_out_of_clips),
    );
    let (parts::Drawn { parts, mut surfaces, skins }, clips) = (drawn?, clips?);
    let narrowed = options.root.is_some() || !options.exclude.is_empty();
    ensure!(!parts.is_empty() || !narrowed, InvalidOption, "--root and --exclude leave no mesh to bake");
    let mut warnings = Vec::new();
    let appearance = materials::read(&source, &mut resources, &mut surfaces, &mut warnings)?;

    let recipe = Recipe {
        clips_from: options.clips_from.iter().map(|clips| portable_path(clips, path)).collect(),
        exclude: options.exclude.clone(),
        root: options.root.clone(),
    };
    let (files, copyright) = (resources.files, source.document.asset.copyright.as_str().map(String::from));
    let mut scene =
        Scene { nodes, order, parts, surfaces, skins, clips, appearance, copyright, recipe, warnings, files };
    for (file, wanted) in clip_files.iter().zip(wanted) {
        file.lend(&mut scene, &source, wanted, &mut left_out).map_err(|error| error.in_file(file.path))?;
    }

    left_out.append(&mut left_out_of_clips);
    if !left_out.is_empty() {
        scene.warnings.push(Warning::LeftOut(left_out.into_iter().map(String::from).collect()));
    }
    let mut seen = HashSet::new();
    scene.files.retain(|file| seen.insert(file.clone()));
    Ok(scene)
}

/// For the model and then each file of clips, the number and the final name of each clip to read.
fn wanted_clips(
    model: (&Source, Option<&Path>),
    others: &[ClipFile],
    patterns: &[String],
) -> Result<Vec<Vec<(usize, String)>>> {
    fn given(source: &Source) -> impl Iterator<Item = &str> {
        source.document.animations.iter().map(|json| json.name.as_deref().unwrap_or(""))
    }
    // The model's own clip keeps even a stock name, unless it is one of a set that all have that name.
    let in_set = others.iter().any(|file| given(&file.source).eq(given(model.0)));
    let model = (model.0, model.1.filter(|_| in_set));
    let sources = || std::iter::once(model).chain(others.iter().map(|file| (&file.source, Some(file.path))));
    let mut names = Vec::new();
    for (source, path) in sources() {
        let stem = path.and_then(Path::file_stem).filter(|_| given(source).count() == 1);
        names.extend(given(source).map(|name| match stem {
            Some(stem) if names::is_stock(name) => stem.to_string_lossy().into_owned(),
            _ => name.to_owned(),
        }));
    }
    let names = names::make_unique(&names);
    let chosen = names::matching("clip", patterns, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
    let mut names = names.into_iter().zip(chosen).map(|(name, chosen)| (chosen || patterns.is_empty()).then_some(name));
    let of_source = |(source, _): (&Source, _)| {
        let own = names.by_ref().take(source.document.animations.len());
        own.enumerate().filter_map(|(index, name)| Some((index, name?))).collect::<Vec<_>>()
    };
    let wanted: Vec<_> = sources().map(of_source).collect();
    limits::CLIPS.check(wanted.iter().map(|clips| clips.len() as u64).sum())?;
    Ok(wanted)
}

impl ClipFile<'_> {
    fn open(path: &Path) -> Result<ClipFile<'_>> {
        let mut resources = Resources::beside(Some(path));
        let source = Source::load(&files::read_regular(path, limits::SOURCE_BYTES)?, &mut resources)?;
        if source.document.animations.is_empty() {
            return Err(Error::InvalidOption("it has no animation clips to take".into()));
        }
        Ok(ClipFile { path, source, files: resources.files })
    }

    fn lend(
        &self,
        scene: &mut Scene,
        model: &Source,
        wanted: Vec<(usize, String)>,
        left_out: &mut BTreeSet<&str>,
    ) -> Result<()> {
        let (nodes, order) = nodes::read(&self.source.document)?;
        let joints = scene.joint_flags();
        let model = Skeleton { document: &model.document, nodes: &scene.nodes };
        let other = Skeleton { document: &self.source.document, nodes: &nodes };
        let mut retargeter = Retargeter::new(model, &joints, &scene.parts, other, &order);
        for clip in clips::read(&self.source, wanted, left_out)? {
            scene.clips.push(retargeter.retarget(clip)?);
        }
        let misplaced = retargeter.misplaced();
        scene
            .warnings
            .extend(misplaced.map(|node| Warning::OtherRestPose { file: self.path.display().to_string(), node }));
        if !retargeter.unmatched.is_empty() {
            let (file, nodes) = (self.path.display().to_string(), retargeter.unmatched.into_iter().collect());
            scene.warnings.push(Warning::UnmatchedNodes { file, nodes });
        }
        scene.files.extend(self.files.iter().cloned());
        Ok(())
    }
}

/// The way from a model's folder to a file, so that the manifest is the same wherever the project lies.
fn portable_path(file: &Path, model: Option<&Path>) -> String {
    let steps = |path: &Path| {
        let mut steps = Vec::new();
        for component in std::path::absolute(path).unwrap_or_default().components() {
            match component {
                Component::Normal(name) => steps.push(name.to_string_lossy().into_owned()),
                Component::ParentDir => _ = steps.pop(),
                _ => {}
            }
        }
        steps
    };
    let (to, mut from) = (steps(file), model.map(steps).unwrap_or_default());
    from.pop();
    match from.iter().zip(&to).take_while(|(a, b)| a == b).count() {
        // Not in one project, so the path would describe the machine.
        0 => to.last().cloned().unwrap_or_default(),
        shared => "../".repeat(from.len() - shared) + &to[shared..].join("/"),
    }
}
