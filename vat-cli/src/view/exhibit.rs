//! A loaded file, with all that the viewer keeps about it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use vat_core::{Bake, Scene};
use vat_runtime::InstanceId;

use super::checks::ErrorColors;
use super::strip::Strip;
use super::watch::Watch;
use crate::files;
use crate::showcase::{Cast, Orbit, Showcase, Studio, Timing};
use crate::source::Source;

/// How many characters round the middle of the picture show their bounds and sockets.
const NEARBY: usize = 24;

/// Set once the window has a device. It is never dropped, so no loading thread tears the driver down during the exit.
pub static STUDIO: OnceLock<Studio> = OnceLock::new();

pub struct Exhibit {
    pub file: PathBuf,
    pub bake: Arc<Bake>,
    pub showcase: Showcase,
    pub strip: Strip,
    pub errors: ErrorColors,
    pub warnings: Vec<String>,
    /// An index into the troupe's members.
    pub selected: Option<usize>,
    /// Indices of members, the nearest to the camera's target first.
    pub nearby: Vec<usize>,
    /// The camera and the count that `nearby` was found for.
    surveyed: Option<(Orbit, usize)>,
}

impl Exhibit {
    /// Bakes and uploads off the window's thread. `model` is the source of a file that is baked already.
    pub fn watch(source: Source, model: Option<PathBuf>, count: usize) -> Watch<Exhibit> {
        let named = [&source.file].into_iter().chain(&model).chain(&source.import.clips_from).cloned().collect();
        Watch::start(named, move |watched, progress| {
            let is_bake = files::is_manifest(&source.file);
            ensure!(is_bake || model.is_none(), "{}: --source is for bakes; a model is its own source", source.name());
            let loaded = source.load(progress)?;
            let open = |model: &PathBuf| Scene::open(model, &loaded.bake.import_options(model));
            let scene = loaded.scene.or(model.as_ref().map(open).transpose()?);
            for file in loaded.files.iter().chain(scene.iter().flat_map(Scene::files)) {
                if !watched.contains(file) {
                    watched.push(file.clone());
                }
            }
            let (bake, cast) = (Arc::new(loaded.bake), Cast { count, clip: None, timing: Timing::Free });
            let showcase = Showcase::new(STUDIO.wait(), &bake, cast).with_context(|| source.name())?;
            let of_maps = showcase.troupe.crowd.model().warnings().iter().map(ToString::to_string);
            Ok(Exhibit {
                file: source.file.clone(),
                warnings: loaded.warnings.into_iter().chain(of_maps).collect(),
                strip: Strip::new(&bake),
                errors: ErrorColors::new(scene),
                bake,
                showcase,
                selected: None,
                nearby: Vec::new(),
                surveyed: None,
            })
        })
    }

    /// Takes over what the user has set up. Clips go by name, since a save may add or remove some.
    pub fn succeed(&mut self, old: &Exhibit) -> Result<()> {
        let (troupe, same_file) = (&old.showcase.troupe, self.file == old.file);
        let same_clip = |clip: usize| self.bake.animation().clip_index(&troupe.clips()[clip].name).ok();
        let clip = troupe.cast().clip.filter(|_| same_file).and_then(same_clip);
        self.showcase.recast(Cast { clip, ..troupe.cast() })?;
        self.showcase.troupe.set_tinted(troupe.is_tinted())?;
        if same_file {
            (self.showcase.orbit, self.selected) = (old.showcase.orbit, old.selected);
            if let Some(index) = old.selected {
                let clip = same_clip(troupe.crowd.current(old.id(index))?.clip);
                self.showcase.troupe.direct(Some(index), clip, std::time::Duration::ZERO)?;
            }
        }
        Ok(())
    }

    pub fn set_count(&mut self, count: usize) -> Result<()> {
        self.selected = self.selected.filter(|&index| index < count);
        Ok(self.showcase.recast(Cast { count, ..self.showcase.troupe.cast() })?)
    }

    /// Brings `nearby` up to date.
    pub fn survey(&mut self) {
        let (members, orbit) = (&self.showcase.troupe.members, self.showcase.orbit);
        if self.surveyed.replace((orbit, members.len())) != Some((orbit, members.len())) {
            let distance = |&index: &usize| members[index].place.distance_squared(orbit.target).to_bits();
            self.nearby = (0..members.len()).collect();
            self.nearby.select_nth_unstable_by_key(NEARBY.min(members.len() - 1), distance);
            self.nearby.truncate(NEARBY);
            self.nearby.sort_by_key(distance);
        }
    }

    /// The selected character, and then the nearby ones.
    pub fn featured(&self) -> impl Iterator<Item = usize> {
        let count = self.showcase.troupe.members.len();
        let others = self.nearby.iter().copied().filter(move |&index| Some(index) != self.selected && index < count);
        self.selected.into_iter().chain(others)
    }

    /// The character that stepping and scrubbing go by.
    pub fn lead(&self) -> usize {
        self.featured().next().unwrap_or(0)
    }

    pub fn id(&self, index: usize) -> InstanceId {
        self.showcase.troupe.members[index].id
    }
}

/// A path's last part, safe to show.
pub fn short_name(file: &Path) -> String {
    crate::terminal::printable(file.file_name().unwrap_or(file.as_os_str()).display())
}
