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
    // Make has no way to quote these, and would read what follows one as a recipe or an assignment.
    let quotable = |text: &&str| !text.contains(|c: char| c.is_control() || ";=|".contains(c)) && !text.ends_with('\\');
    let text = path.to_str().filter(quotable);
    let text = text.with_context(|| format!("{}: a depfile cannot hold this name; rename the file", path.display()))?;
    let (mut escaped, mut backslashes) = (String::new(), 0);
    for (at, character) in text.char_indices() {
        let is_drive = cfg!(windows) && at == 1;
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
