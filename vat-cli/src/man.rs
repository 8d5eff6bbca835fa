//! `vat man`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// Write a man page for vat and for each of its commands
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write to
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args, command: clap::Command) -> Result<()> {
    let written = fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.with_context(|| format!("{}: cannot write it", folder.display()))
}
