//! The arguments of `vat bake`.

use std::path::PathBuf;

use clap::ValueEnum;
use vat_core::format::{Encoding, Event, Lod, TextureFormat};
use vat_core::{BakeOptions, Rate, RootMotion, Tolerance};

use super::target::TargetArgs;
use crate::selection::Selection;

/// Bake models into a texture, a clip table and a mesh
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat bake robot.glb
  vat bake robot.glb --max-error 2mm -o assets/baked
  vat bake knight.glb --encoding bones --exclude '*Shield*' --socket handslot.r
  vat bake hero.glb --clips-from walk.glb --clips-from run.glb --root-motion
  vat bake robot.glb --target godot -o my_game/crowds")]
pub struct Args {
    /// .glb or .gltf files, which are baked in parallel
    #[arg(required = true, value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR", default_value = "baked")]
    pub output: PathBuf,
    #[command(flatten)]
    pub target: TargetArgs,
    /// At least this many frames a second [default: for each clip, a multiple of its keys' rate, up to 60]
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<f32>,
    /// The fewest frames that keep every vertex this close to the source: 0.002, 2mm, or 0.1% of the model's diagonal
    #[arg(long, value_name = "LENGTH")]
    max_error: Option<Tolerance>,
    /// Frames a second for one clip, such as run=60; may be repeated
    #[arg(long, value_name = "CLIP=N", value_parser = clip_rate)]
    clip_fps: Vec<(String, f32)>,
    /// What the texture holds
    #[arg(long, value_enum, default_value_t = EncodingArg::Vertices)]
    encoding: EncodingArg,
    /// How the texture is stored [default: png, or exr-half for openvat]
    #[arg(long, value_enum)]
    format: Option<FormatArg>,
    /// The longest side of an image; a larger texture is cut into bands and pages
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().max_texture_size)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(BakeOptions::LARGEST_TEXTURE)))]
    max_texture_size: u32,
    /// The most levels of detail to make; 0 makes none, which is quicker [default: 5, or 0 for another engine]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(Lod::MOST)))]
    lods: Option<u32>,
    /// Take travel and turning out of the clips, into a track that the game applies
    #[arg(long)]
    root_motion: bool,
    /// The same, taken from this node
    #[arg(long, value_name = "NODE")]
    root_motion_node: Option<String>,
    /// Keep this node's transform, to attach things to; may be repeated
    #[arg(long, value_name = "NODE")]
    socket: Vec<String>,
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
enum EncodingArg {
    /// A texel for each vertex in each frame: the fastest to draw
    Vertices,
    /// Joint transforms: far smaller, skinned in the vertex shader
    Bones,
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
            rate: self.max_error.map(Rate::MaxError).or(self.fps.map(Rate::Fps)).unwrap_or(defaults.rate),
            least_fps: self.fps.unwrap_or(0.0),
            clip_rates: self.clip_fps.clone(),
            encoding: match self.encoding {
                EncodingArg::Vertices => Encoding::Vertices,
                EncodingArg::Bones => Encoding::Bones,
            },
            format: match self.format {
                None => defaults.format,
                Some(FormatArg::Png) => TextureFormat::Png,
                Some(FormatArg::Exr) => TextureFormat::Exr,
                Some(FormatArg::ExrHalf) => TextureFormat::ExrHalf,
            },
            max_texture_size: self.max_texture_size,
            lods: self.lods.unwrap_or(defaults.lods),
            root_motion: match &self.root_motion_node {
                Some(node) => RootMotion::Node(node.clone()),
                None if self.root_motion => RootMotion::Auto,
                None => RootMotion::Keep,
            },
            sockets: self.socket.clone(),
            events: self.event.clone(),
            ..defaults
        }
    }
}

fn rate(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|fps: &f32| *fps > 0.0 && fps.is_finite()).ok_or("expected a number above 0")
}

fn clip_rate(text: &str) -> Result<(String, f32), &'static str> {
    let (clip, fps) = text.rsplit_once('=').ok_or("expected a clip and a rate, such as run=60")?;
    Ok((clip.into(), rate(fps)?))
}

fn event(text: &str) -> Result<(String, Event), &'static str> {
    let parse = || {
        let (names, time) = text.rsplit_once('@')?;
        let (clip, name) = names.rsplit_once('=').filter(|(_, name)| !name.is_empty())?;
        Some((clip.into(), Event { name: name.into(), time: time.parse().ok()? }))
    };
    parse().ok_or("expected a clip, a name and a time in seconds, such as walk=step@0.5")
}
