//! The `vat` command.

mod bake;
mod completions;
mod files;
mod inspect;
mod man;
#[cfg(feature = "gpu")]
mod paint;
mod pose;
#[cfg(feature = "gpu")]
mod preview;
mod selection;
#[cfg(feature = "gpu")]
mod showcase;
#[cfg(feature = "gpu")]
mod source;
mod terminal;
mod verify;
#[cfg(feature = "gpu")]
mod view;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// Bakes animated glTF models into vertex animation textures, for drawing crowds
#[derive(Parser)]
#[command(name = "vat", version)]
#[command(after_help = "\
Examples:
  vat inspect robot.glb
  vat bake robot.glb
  vat verify baked/robot.vat.json robot.glb
  vat help bake")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Bake(bake::Args),
    Inspect(inspect::Args),
    Pose(pose::Args),
    #[cfg(feature = "gpu")]
    Preview(preview::Args),
    Verify(verify::Args),
    #[cfg(feature = "gpu")]
    View(view::Args),
    Completions(completions::Args),
    Man(man::Args),
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, NonZeroUsize::get));
    let pool = match cli.command {
        // This thread belongs to the window.
        #[cfg(feature = "gpu")]
        Command::View(_) => pool,
        // This thread works too, so it is never put to sleep and woken again between stages.
        _ => pool.use_current_thread(),
    };
    pool.build_global()?;
    match cli.command {
        Command::Bake(args) => return bake::run(args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Pose(args) => pose::run(&args),
        #[cfg(feature = "gpu")]
        Command::Preview(args) => preview::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
        Command::Man(args) => man::run(&args, Cli::command()),
        Command::Verify(args) => verify::run(&args),
        #[cfg(feature = "gpu")]
        Command::View(args) => view::run(&args),
    }?;
    Ok(ExitCode::SUCCESS)
}
