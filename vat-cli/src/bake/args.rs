//! The arguments of `vat bake`.

use std::path::PathBuf;

use clap::ValueEnum;
use vat_core::BakeOptions;
use vat_core::format::{Event, TextureFormat};

use super::Settings;
use super::target::TargetArgs;
use crate::selection::Selection;

/// Bake models into a texture, a clip table and a mesh
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat bake robot.glb
  vat bake robot.glb --max-error 2mm -o assets/baked
  vat bake robot.glb --encoding bones --exclude 'Glove.*' --socket Hand.R
  vat bake hero.glb --clips-from walk.glb --clips-from run.glb --root-motion
  vat bake robot.glb --target godot -o my_game/crowds")]
pub struct Args {
    /// .glb or .gltf files, which are baked in parallel; * and ? match names even where the shell does not
    #[arg(required = true, value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR", default_value = "baked")]
    pub output: PathBuf,
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    settings: Settings,
    /// How the texture is stored [default: png, or exr-half for openvat]
    #[arg(long, value_enum)]
    format: Option<FormatArg>,
    /// The longest side of an image; a larger texture is cut into bands and pages
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().max_texture_size)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(BakeOptions::LARGEST_TEXTURE)))]
    max_texture_size: u32,
    /// Add a named moment to a clip, such as walk=step@0.5; may be repeated
    #[arg(long, value_name = "CLIP=NAME@SECONDS", value_parser = event)]
    event: Vec<(String, Event)>,
    /// Write a Make rule that names every file read
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    /// Print one JSON object for each model instead of the summary
    #[arg(long)]
    pub json: bool,
    /// Print no summary and no progress bar; warnings and errors remain
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatArg {
    /// Packed into a 16-bit PNG
    Png,
    /// Plain 32-bit floats
    Exr,
    /// Plain 16-bit floats
    ExrHalf,
}

impl Args {
    pub fn options(&self) -> BakeOptions {
        let defaults = self.target.get().defaults();
        BakeOptions {
            format: match self.format {
                None => defaults.format,
                Some(FormatArg::Png) => TextureFormat::Png,
                Some(FormatArg::Exr) => TextureFormat::Exr,
                Some(FormatArg::ExrHalf) => TextureFormat::ExrHalf,
            },
            max_texture_size: self.max_texture_size,
            events: self.event.clone(),
            ..self.settings.over(defaults)
        }
    }
}

fn event(text: &str) -> Result<(String, Event), &'static str> {
    let parse = || {
        let (names, time) = text.rsplit_once('@')?;
        let (clip, name) = names.rsplit_once('=').filter(|(_, name)| !name.is_empty())?;
        Some((clip.into(), Event { name: name.into(), time: time.parse().ok()? }))
    };
    parse().ok_or("expected a clip, a name and a time in seconds, such as walk=step@0.5")
}
