//! What a user can choose about a bake.

use std::str::FromStr;

use fearless_simd::Level;

use crate::error::ensure;
use crate::format::{Encoding, Event, Lod, TextureFormat};
use crate::{Error, Result};

/// How to bake. The default suits most characters.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeOptions {
    /// How many frames each clip gets.
    pub rate: Rate,
    /// With [`Rate::MaxError`], the fewest frames a second that any clip gets.
    pub least_fps: f32,
    /// Names or patterns of clips, with the frames a second that they get instead. The last match counts.
    pub clip_rates: Vec<(String, f32)>,
    /// What the texture holds.
    pub encoding: Encoding,
    /// How files store it. A bake in memory is always packed.
    pub format: TextureFormat,
    /// The longest side of an image file. The runtime fits any bake to its device, whatever this is.
    pub max_texture_size: u32,
    /// The most levels of detail to make beside the full mesh. One that would save little is left out.
    pub lods: u32,
    /// Whether travel over the ground and turning are moved into a track of their own.
    pub root_motion: RootMotion,
    /// Names of nodes whose transforms are kept, to attach things to.
    pub sockets: Vec<String>,
    /// Names or patterns of clips, with an event to add to those in the source.
    pub events: Vec<(String, Event)>,
    /// For benchmarks and tests. Every choice gives the same bytes.
    pub instructions: Instructions,
}

impl Default for BakeOptions {
    fn default() -> Self {
        BakeOptions {
            rate: Rate::Auto,
            least_fps: 0.0,
            clip_rates: Vec::new(),
            encoding: Encoding::Vertices,
            format: TextureFormat::Png,
            max_texture_size: 8192,
            lods: 5,
            root_motion: RootMotion::Keep,
            sockets: Vec::new(),
            events: Vec::new(),
            instructions: Instructions::Best,
        }
    }
}

/// How many frames a clip gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rate {
    /// A multiple of the rate that the clip was keyed at, enough for its motion, up to 60 a second.
    #[default]
    Auto,
    /// At least this many a second.
    Fps(f32),
    /// The fewest that keep every vertex this close to the source's, between frames too.
    MaxError(Tolerance),
}

/// A distance that an error must stay under. Parses from `0.002`, `2mm`, `0.2cm`, `0.002m` or `0.1%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// In the model's units, which glTF says are metres.
    Length(f32),
    /// A share of the diagonal of the model's bounds over all clips: 0.001 is 0.1%.
    Share(f32),
}

/// What becomes of a character's travel.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum RootMotion {
    /// It stays in the clips.
    #[default]
    Keep,
    /// It is taken from the node that carries the character.
    Auto,
    /// It is taken from the node with this name.
    Node(String),
}

/// The widest SIMD instructions to use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Instructions {
    /// The best that the CPU has.
    #[default]
    Best,
    /// AVX2 on a CPU that has it, even beside AVX-512.
    Avx2,
    /// Those that every CPU of the target has.
    Baseline,
}

impl BakeOptions {
    /// The most that [`BakeOptions::max_texture_size`] can be: 32 times what any GPU takes.
    pub const LARGEST_TEXTURE: u32 = 1 << 20;

    pub(super) fn validate(&self) -> Result<()> {
        let positive = |number: f32| number > 0.0 && number.is_finite();
        let least = Some(self.least_fps).filter(|&fps| fps != 0.0);
        let overall = if let Rate::Fps(fps) = self.rate { Some(fps) } else { None };
        for fps in self.clip_rates.iter().map(|&(_, fps)| fps).chain(overall).chain(least) {
            ensure!(positive(fps), InvalidOption, "the frame rate must be above 0, not {fps}");
        }
        if let Rate::MaxError(tolerance) = self.rate {
            ensure!(positive(tolerance.length(1.0)), InvalidOption, "the largest error must be above 0");
        }
        let (size, largest) = (self.max_texture_size, BakeOptions::LARGEST_TEXTURE);
        ensure!((1..=largest).contains(&size), InvalidOption, "a texture size must be from 1 to {largest}, not {size}");
        ensure!(
            self.lods <= Lod::MOST,
            InvalidOption,
            "there can be {} levels of detail, not {}",
            Lod::MOST,
            self.lods
        );
        let coarse = self.encoding == Encoding::Bones && self.format == TextureFormat::ExrHalf;
        ensure!(!coarse, InvalidOption, "half floats are too coarse for bones; use --format png or exr");
        Ok(())
    }
}

impl Tolerance {
    /// The distance for a model whose bounds have this diagonal.
    pub fn length(self, diagonal: f32) -> f32 {
        match self {
            Tolerance::Length(length) => length,
            Tolerance::Share(share) => share * diagonal,
        }
    }
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Tolerance> {
        let number = text.trim_end_matches(['m', 'c', '%']);
        let value = number.trim().parse::<f32>().ok().filter(|value| *value > 0.0 && value.is_finite());
        match (value, &text[number.len()..]) {
            (Some(value), "" | "m") => Ok(Tolerance::Length(value)),
            (Some(value), "cm") => Ok(Tolerance::Length(value / 100.0)),
            (Some(value), "mm") => Ok(Tolerance::Length(value / 1000.0)),
            (Some(value), "%") => Ok(Tolerance::Share(value / 100.0)),
            _ => Err(Error::InvalidOption(format!("{text:?} is not a length above 0, such as 0.002, 2mm or 0.1%"))),
        }
    }
}

impl Instructions {
    pub(crate) fn level(self) -> Level {
        let best = Level::new();
        match self {
            Instructions::Baseline => Level::baseline(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Instructions::Avx2 => best.as_avx2().map_or(best, fearless_simd::Simd::level),
            _ => best,
        }
    }
}
