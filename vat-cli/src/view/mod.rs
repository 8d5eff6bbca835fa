//! `vat view`.

mod checks;
mod exhibit;
mod figures;
mod overlay;
mod panel;
mod picture;
mod steering;
mod stopwatch;
mod strip;
mod transport;
mod viewer;
mod watch;
mod window;

use std::path::PathBuf;

use anyhow::Result;

use crate::bake::Settings;
use crate::selection::Selection;
use crate::showcase::{MOST_CHARACTERS, picture_size};
use crate::source::Source;

/// Open a window with a crowd of a model or a bake, and bake it again whenever it is saved
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat view robot.glb
  vat view robot.glb --count 1 --socket Hand.R --max-error 2mm
  vat view baked/robot.vat.json --source robot.glb")]
pub struct Args {
    /// A .glb or .gltf file, or a bake's .vat.json
    file: PathBuf,
    /// The model that a bake was made from, for the view of its error
    #[arg(long, value_name = "MODEL")]
    source: Option<PathBuf>,
    /// How many characters to begin with
    #[arg(long, value_name = "N", default_value_t = 340)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_CHARACTERS)))]
    count: u32,
    /// The window's width and height
    #[arg(long, value_name = "WxH", default_value = "1280x760", value_parser = picture_size)]
    size: [u32; 2],
    /// Print the state and the figures of each frame, as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args) -> Result<()> {
    let source = Source {
        file: args.file.clone(),
        import: args.selection.options(),
        options: args.settings.over(Default::default()),
    };
    // The model bakes while the window opens.
    window::run(args, viewer::Launch::new(source, args))
}
