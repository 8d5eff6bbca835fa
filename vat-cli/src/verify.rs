//! `vat verify`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::json;
use vat_core::{Bake, ClipAccuracy, Error, Progress, Scene, Tolerance};

use crate::terminal::{self, Bar, count, length, table};

/// Measure how far a bake plays from its source, between frames too
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat verify baked/robot.vat.json robot.glb
  vat verify baked/robot.vat.json robot.glb --max-error 5mm")]
pub struct Args {
    /// The bake's .vat.json, which says what was taken from the model
    bake: PathBuf,
    /// The model that it was baked from
    model: PathBuf,
    /// Fail if any vertex is ever farther off than this: 0.002, 2mm, or 0.1% of the model's diagonal
    #[arg(long, value_name = "LENGTH")]
    max_error: Option<Tolerance>,
    /// Where the files of clips are, if they have moved since the bake; may be repeated
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let bake = Bake::open(&args.bake)?;
    let mut options = bake.import_options(&args.model);
    if !args.clips_from.is_empty() {
        options.clips_from.clone_from(&args.clips_from);
    }
    let scene = Scene::open(&args.model, &options).map_err(|error| {
        let (bake, is_name) = (args.bake.display(), matches!(error.cause(), Error::UnknownName { .. }));
        let hint =
            if is_name { format!("{bake} was not made from this model") } else { format!("the source of {bake}") };
        anyhow::Error::from(error).context(hint)
    })?;
    let bar = Bar::new(1, false);
    let clips = bake.verify(&scene, Progress::new(&|share| bar.report(0, share)));
    let clips = clips.with_context(|| args.bake.display().to_string())?;
    drop(bar);
    terminal::print(&if args.json { to_json(&clips) } else { to_table(&clips) })?;

    let mut pairs = clips.iter().zip(&bake.animation().clips);
    if let Some((_, clip)) = pairs.find(|(measured, clip)| measured.position.max > 1.5 * clip.error) {
        let (name, bound) = (&clip.name, length(clip.error));
        terminal::warning(format_args!(
            "{name:?} is off by more than its bake's bound of {bound}: has the model changed?"
        ));
    }

    let limit = args.max_error.map_or(f32::INFINITY, |limit| limit.length(bake.animation().bounds.diagonal()));
    let over: Vec<_> = clips.iter().filter(|clip| clip.position.max > limit).collect();
    if let Some(ClipAccuracy { name, position, .. }) =
        over.iter().max_by(|a, b| a.position.max.total_cmp(&b.position.max))
    {
        bail!(
            "{}: {} over {}; the worst is {name:?}, {} off at {:.3} s at {:?}; bake again with --max-error",
            args.bake.display(),
            count(over.len(), "clip"),
            length(limit),
            length(position.max),
            position.time,
            position.node
        );
    }
    Ok(())
}

fn to_table(clips: &[ClipAccuracy]) -> String {
    let rows = clips.iter().map(|ClipAccuracy { name, position, normal }| {
        let [place, normal_place] = [position, normal].map(|worst| format!("{} at {:.3} s", worst.node, worst.time));
        let [angle, usual_angle] = [normal.max, normal.p99].map(|degrees| format!("{degrees:.1}°"));
        [name.clone(), length(position.max), length(position.p99), place, angle, usual_angle, normal_place]
    });
    table(["clip", "position", "99%", "worst", "normal", "99%", "worst"], rows)
}

fn to_json(clips: &[ClipAccuracy]) -> String {
    let clips = clips.iter().map(|ClipAccuracy { name, position, normal }| {
        json!({
            "name": name,
            "max_position_error": position.max,
            "p99_position_error": position.p99,
            "worst_position": {"time": position.time, "node": position.node},
            "max_normal_error": normal.max,
            "p99_normal_error": normal.p99,
            "worst_normal": {"time": normal.time, "node": normal.node},
        })
    });
    terminal::json(&json!({"clips": clips.collect::<Vec<_>>()}))
}
