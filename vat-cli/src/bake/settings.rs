//! The arguments that decide how a bake plays, which the drawing commands take too.

use clap::ValueEnum;
use vat_core::format::{Encoding, Lod};
use vat_core::{BakeOptions, Rate, RootMotion, Tolerance};

#[derive(clap::Args)]
pub struct Settings {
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
}

#[derive(Clone, Copy, ValueEnum)]
enum EncodingArg {
    /// A texel for each vertex in each frame: the fastest to draw
    Vertices,
    /// Joint transforms: far smaller, skinned in the vertex shader
    Bones,
}

impl Settings {
    pub fn over(&self, defaults: BakeOptions) -> BakeOptions {
        BakeOptions {
            rate: self.max_error.map(Rate::MaxError).or(self.fps.map(Rate::Fps)).unwrap_or(defaults.rate),
            least_fps: self.fps.unwrap_or(0.0),
            clip_rates: self.clip_fps.clone(),
            encoding: match self.encoding {
                EncodingArg::Vertices => Encoding::Vertices,
                EncodingArg::Bones => Encoding::Bones,
            },
            lods: self.lods.unwrap_or(defaults.lods),
            root_motion: match &self.root_motion_node {
                Some(node) => RootMotion::Node(node.clone()),
                None if self.root_motion => RootMotion::Auto,
                None => RootMotion::Keep,
            },
            sockets: self.socket.clone(),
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
