//! The further files that another engine needs to play a bake. `docs/engines.md` describes them.

mod godot;
mod openvat;
mod target;

use std::borrow::Cow;
use std::path::PathBuf;

pub use self::target::{OpenVatPlayer, Target};
use crate::bake::Baker;
use crate::error::ensure;
use crate::format::{Export, Manifest, Texture, TextureFormat, clip_table, is_inside};
use crate::output::staging::Staging;
use crate::output::{Output, pages};
use crate::{BakeOptions, Progress, Result, Warning};

/// A file of an engine's player, which all the bakes in a folder share. It is replaced, but never removed.
#[derive(Clone, Debug)]
pub struct PlayerFile {
    /// Its path from the bake's folder, with `/` between names.
    pub path: String,
    /// What it holds.
    pub text: Cow<'static, str>,
}

impl Output {
    /// Also writes what `target` needs, and the files of its player.
    #[must_use]
    pub fn for_target(self, target: Target, player: Vec<PlayerFile>) -> Output {
        Output { target, player, ..self }
    }

    /// Whether some target writes this file for a bake of this name alone.
    pub(crate) fn owns_export(&self, path: &str) -> bool {
        godot::paths(self).iter().chain(&openvat::paths(self)).any(|own| own == path)
    }

    /// Whether a file of the old bake is one that the user has since worked on.
    pub(crate) fn is_edited(&self, old: Option<&Manifest>, path: &str) -> bool {
        godot::edited_scene(self, old, path).is_some()
    }

    /// Whether a file that no bake wrote has a name that an export needs. OpenVAT's names have no `.vat.` in them.
    pub(crate) fn is_foreign(&self, old: Option<&Manifest>, path: &str) -> bool {
        let replaced = openvat::paths(self).iter().any(|own| own == path) && !path.ends_with(".import");
        replaced
            && self.folder.join(path).exists()
            && !old.is_some_and(|old| old.exported().iter().any(|own| own == path))
    }

    /// The files that only a bake of this name writes with some target, and those of this target's player.
    pub(crate) fn exported_paths(&self) -> impl Iterator<Item = PathBuf> {
        let own = godot::paths(self).into_iter().chain(openvat::paths(self));
        own.chain(self.player.iter().map(|file| file.path.clone())).map(|path| self.folder.join(path))
    }
}

pub fn check(options: &BakeOptions, output: &Output) -> Result<()> {
    for PlayerFile { path, .. } in &output.player {
        ensure!(is_inside(path), InvalidOption, "{path:?} is not a path inside the bake's folder");
    }
    if matches!(output.target, Target::Godot | Target::OpenVat(OpenVatPlayer::Godot)) {
        godot::check_name(&output.stem)?;
    }
    output.target.check(options)
}

/// Writes the bake's own texture, in the form that the target's importer leaves alone.
pub fn write_texture(
    baker: &Baker,
    options: &BakeOptions,
    output: &Output,
    staging: &Staging,
    progress: Progress,
) -> Result<Texture> {
    match output.target {
        Target::Native | Target::Three => pages::write(baker, options, output, staging, progress),
        Target::Godot => godot::write_texture(baker, options, output, staging, progress),
        Target::OpenVat(_) => {
            // Its own image has at least these columns and frames, so most that are too large fail before any work.
            let frames = baker.animation.clips.iter().map(|clip| clip.frames).sum();
            openvat::layout(baker.animation.columns, frames, options)?;
            pages::write(
                baker,
                &BakeOptions { format: TextureFormat::Png, ..options.clone() },
                output,
                staging,
                progress,
            )
        }
    }
}

/// Refuses a texture that would need several pages. `reader` is such as "Godot's player reads".
fn check_one_image(reader: &str, side: u64, options: &BakeOptions) -> Result<()> {
    let most = options.max_texture_size;
    ensure!(
        side <= most.into(),
        InvalidOption,
        "{reader} one image, and this one would be {side} pixels long, over the limit of {most}; \
         raise --max-texture-size, lower --fps, or choose fewer clips with --clip"
    );
    Ok(())
}

/// Writes the rest, and gives the manifest's entry for it.
pub fn write(
    baker: &Baker,
    options: &BakeOptions,
    output: &Output,
    staging: &Staging,
    progress: Progress,
) -> Result<(Option<Export>, Vec<Warning>)> {
    let (mut files, warnings) = match output.target {
        Target::Native => return Ok((None, Vec::new())),
        Target::Three => (Vec::new(), Vec::new()),
        Target::Godot => (godot::write_scenes(baker, output, staging)?, Vec::new()),
        Target::OpenVat(player) => openvat::write(&baker.bake(progress)?, player, options, output, staging)?,
    };
    for PlayerFile { path, text } in &output.player {
        files.push(staging.write(path, text.as_bytes())?.file);
    }
    // Our players get the table ready-made, so that the rule for jumps is written only once.
    let clips = if matches!(output.target, Target::OpenVat(_)) { &[] } else { &baker.animation.clips[..] };
    let bytes = clip_table(clips).into_iter().flatten().flat_map(u32::to_le_bytes);
    let clip_table = bytes.map(|byte| format!("{byte:02x}")).collect();
    Ok((Some(Export { target: output.target.name().into(), files, clip_table }), warnings))
}
