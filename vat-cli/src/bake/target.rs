//! The choice of the engine that `vat bake` writes for.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use vat_core::{OpenVatPlayer, Output, Target};

use super::{Args, players};

#[derive(clap::Args)]
pub struct TargetArgs {
    /// What will play the bake
    #[arg(long, value_enum, default_value_t = TargetArg::Native)]
    target: TargetArg,
    /// With --target openvat, whose player: each counts frames in its own way
    #[arg(long, value_enum, required_if_eq("target", "openvat"))]
    player: Option<PlayerArg>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TargetArg {
    /// vat-runtime, or a decoder of your own
    Native,
    /// three.js: adds a player and a page that shows the crowd
    Three,
    /// Godot 4: adds a node, import settings and an example scene
    Godot,
    /// The existing OpenVAT players: adds a folder in their format
    Openvat,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlayerArg {
    Unity,
    Unreal,
    Godot,
    Bevy,
}

impl TargetArgs {
    pub fn get(&self) -> Target {
        match (self.target, self.player) {
            (_, Some(PlayerArg::Unity)) => Target::OpenVat(OpenVatPlayer::Unity),
            (_, Some(PlayerArg::Unreal)) => Target::OpenVat(OpenVatPlayer::Unreal),
            (_, Some(PlayerArg::Godot)) => Target::OpenVat(OpenVatPlayer::Godot),
            (_, Some(PlayerArg::Bevy)) => Target::OpenVat(OpenVatPlayer::Bevy),
            (TargetArg::Three, None) => Target::Three,
            (TargetArg::Godot, None) => Target::Godot,
            // clap has already refused openvat with no player.
            (TargetArg::Native | TargetArg::Openvat, None) => Target::Native,
        }
    }
}

/// Gives each output the target and its player, or refuses the options before any model is read.
pub fn apply(args: &Args, outputs: Vec<Output>) -> Result<Vec<Output>> {
    let paired = args.target.player.is_none() || args.target.target == TargetArg::Openvat;
    ensure!(paired, "--player names one of OpenVAT's players; add --target openvat, or leave it out");
    let target = args.target.get();
    target.check(&args.options())?;
    let player = match target {
        Target::Three => players::three(&args.output, &outputs)?,
        Target::Godot => players::godot(),
        Target::Native | Target::OpenVat(_) => Vec::new(),
    };
    Ok(outputs.into_iter().map(|output| output.for_target(target, player.clone())).collect())
}
