//! Dependency files, in the part of Make's syntax that Ninja reads too.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A rule for one bake. Each input also gets an empty rule, so Make bakes again, and does not stop, when one is gone.
pub fn rule(manifest: &Path, inputs: &[PathBuf]) -> Result<String> {
    let inputs = inputs.iter().map(|input| escape(input)).collect::<Result<Vec<_>>>()?;
    // In a target, and only there, a bare % would make a pattern rule.
    let target = |name: &str| name.replace('%', "\\%");
    let empty_rules: String =
        inputs.iter().skip(1).filter(|name| !name.contains('%')).map(|name| format!("{name}:\n")).collect();
    Ok(format!("{}: {}\n{empty_rules}", target(&escape(manifest)?), inputs.join(" \\\n  ")))
}

fn escape(path: &Path) -> Result<String> {
    escape_for(path, cfg!(windows))
}

fn escape_for(path: &Path, windows: bool) -> Result<String> {
    // Make has no way to quote these, and would read what follows one as a recipe or an assignment.
    let quotable = |text: &&str| !text.contains(|c: char| c.is_control() || ";=|".contains(c)) && !text.ends_with('\\');
    let text = path.to_str().filter(quotable);
    let text = text.with_context(|| format!("{}: a depfile cannot hold this name; rename the file", path.display()))?;
    let text = if windows { with_slashes(text) } else { text.into() };
    let (mut escaped, mut backslashes) = (String::new(), 0);
    for (at, character) in text.char_indices() {
        let is_drive = windows && at == 1 && character == ':';
        match character {
            '$' => escaped.push('$'),
            ' ' | '#' | ':' if !is_drive => escaped.extend(std::iter::repeat_n('\\', backslashes + 1)),
            _ => {}
        }
        escaped.push(character);
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    Ok(escaped)
}

/// A Windows path as makefiles spell it. Make compares names as text, and takes the `?` in `\\?\` for a pattern.
fn with_slashes(path: &str) -> String {
    path.replacen(r"\\?\UNC\", r"\\", 1).replacen(r"\\?\", "", 1).replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_are_spelt_as_in_a_makefile() {
        for (path, expected) in [
            (r"baked\a.vat.json", "baked/a.vat.json"),
            (r"a b\#1.glb", r"a\ b/\#1.glb"),
            (r"C:\My Game\a.glb", r"C:/My\ Game/a.glb"),
            (r"\\?\C:\models\a.glb", "C:/models/a.glb"),
            (r"\\?\UNC\server\share\a.glb", "//server/share/a.glb"),
        ] {
            assert_eq!(escape_for(Path::new(path), true).unwrap(), expected);
        }
        assert_eq!(escape_for(Path::new(r"C:\a.glb"), false).unwrap(), r"C\:\a.glb");
    }
}
