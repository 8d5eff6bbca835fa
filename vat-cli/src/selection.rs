//! The arguments that choose parts of a model.

use std::path::PathBuf;

use vat_core::ImportOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "What to take (in names, * matches any text and ? one character)")]
pub struct Selection {
    /// Only this clip; may be repeated
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// Add the clips of another file, joined by node name; may be repeated
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Leave out this node and everything under it; may be repeated
    #[arg(long, value_name = "NODE")]
    exclude: Vec<String>,
    /// Only this node and everything under it
    #[arg(long, value_name = "NODE")]
    root: Option<String>,
}

impl Selection {
    pub fn options(&self) -> ImportOptions {
        ImportOptions {
            clips_from: self.clips_from.clone(),
            clips: self.clip.clone(),
            exclude: self.exclude.clone(),
            root: self.root.clone(),
        }
    }
}
