//! The engines that a bake can be written for, and which options each can play.

use crate::error::ensure;
use crate::format::{Encoding, TextureFormat};
use crate::{BakeOptions, Rate, Result};

/// What will play a bake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// `vat-runtime`, or a decoder of your own.
    #[default]
    Native,
    /// Our player for three.js.
    Three,
    /// Our player for Godot 4.
    Godot,
    /// One of the existing players of OpenVAT's files.
    OpenVat(OpenVatPlayer),
}

/// OpenVAT's players differ in how they count a clip's frames, and in the axes that they expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenVatPlayer {
    /// OpenVAT's Unity package.
    Unity,
    /// The material `OpenVAT_Basic`, which has no clip table.
    Unreal,
    /// The plugin OpenVAT-for-Godot.
    Godot,
    /// The crate `bevy_open_vat`.
    Bevy,
}

/// What OpenVAT's players assume where a rate is typed in. Some do not blend, so a slow clip needs it too.
pub(super) const OPENVAT_FPS: f32 = 30.0;

impl Target {
    /// Its name, as `--target` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Target::Native => "native",
            Target::Three => "three",
            Target::Godot => "godot",
            Target::OpenVat(_) => "openvat",
        }
    }

    /// The options that suit it.
    pub fn defaults(self) -> BakeOptions {
        let usual = BakeOptions { lods: 0, ..BakeOptions::default() };
        match self {
            Target::OpenVat(_) => BakeOptions { rate: Rate::Fps(OPENVAT_FPS), format: TextureFormat::ExrHalf, ..usual },
            Target::Three | Target::Godot => usual,
            Target::Native => BakeOptions::default(),
        }
    }

    /// Refuses options that it cannot play.
    pub fn check(self, options: &BakeOptions) -> Result<()> {
        ensure!(options.format != TextureFormat::PngBytes, InvalidOption, "only the godot target picks a PNG of bytes");
        let name = self.name();
        let refuse = |wanted: bool, option: &str, reason: &str| {
            ensure!(!wanted, InvalidOption, "--target {name} cannot play {option}: {reason}");
            Ok(())
        };
        let is_png = options.format == TextureFormat::Png;
        match self {
            Target::Native => return Ok(()),
            Target::Three | Target::Godot => {
                refuse(!is_png, "EXR", "its player reads packed texels; leave --format out")?;
            }
            Target::OpenVat(_) => {
                refuse(is_png, "--format png", "engines round a 16-bit PNG to 8 bits; use exr-half or exr")?;
                let reason = "its players blend across jumps and round a clip's rate; choose a rate with --fps";
                refuse(matches!(options.rate, Rate::MaxError(_)), "--max-error", reason)?;
                refuse(!options.events.is_empty(), "--event", "its files have no place for events")?;
            }
        }
        refuse(options.lods > 0, "--lods", "its player draws every instance in full; leave --lods out")?;
        let reason = "its shaders do no skinning; use --encoding vertices";
        refuse(options.encoding == Encoding::Bones, "--encoding bones", reason)?;
        refuse(!options.sockets.is_empty(), "--socket", "its player attaches nothing; put the prop in the model")
    }
}
