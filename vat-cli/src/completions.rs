//! `vat completions`.

use anyhow::Result;
use clap_complete::Shell;

use crate::terminal;

/// Print a script that makes a shell complete vat's commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(vat completions bash)
  vat completions zsh > _vat
  vat completions fish > vat.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> Result<()> {
    // Into memory first, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "vat", &mut script);
    Ok(terminal::print(str::from_utf8(&script)?.trim_end())?)
}
