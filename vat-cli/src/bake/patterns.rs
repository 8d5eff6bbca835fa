//! `*` and `?` in the names of models, which the shells of Windows pass on as they are.

use std::path::{Path, PathBuf};

use glob::MatchOptions;

/// The files that match. A name that is a file's, or that matches none, stands for itself.
pub fn expand(name: &Path) -> Vec<PathBuf> {
    let pattern = name.to_str().filter(|text| text.contains(['*', '?']) && !name.exists());
    // Brackets are common in the names of folders, so they mean nothing here.
    let pattern = pattern.map(|text| text.replace('[', "[[]"));
    let options =
        MatchOptions { case_sensitive: !cfg!(windows), require_literal_leading_dot: true, ..MatchOptions::new() };
    let matches = pattern.and_then(|pattern| glob::glob_with(&pattern, options).ok());
    let files: Vec<_> = matches.into_iter().flatten().flatten().collect();
    if files.is_empty() { vec![name.into()] } else { files }
}
