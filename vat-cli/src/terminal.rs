//! Printing. Names come from other people's files, so nothing reaches the terminal with control characters in it.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

fn steers(character: char) -> bool {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || reorders
}

/// JSON on one line. It may hold some control characters as they are, so those are escaped too.
pub fn json(value: &serde_json::Value) -> String {
    let mut safe = String::new();
    for character in value.to_string().chars() {
        if steers(character) { safe += &format!("\\u{:04x}", u32::from(character)) } else { safe.push(character) }
    }
    safe
}

/// Text with its control characters spelt out.
pub fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        if steers(character) { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe
}

/// Prints a result. A reader that has gone away, as `head` does, is no failure.
pub fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn warning(message: impl Display) {
    _ = writeln!(io::stderr().lock(), "warning: {}", printable(message));
}

pub fn error(error: &anyhow::Error) {
    _ = writeln!(io::stderr().lock(), "error: {}", printable(format_args!("{error:#}")));
}

/// Indented lines with their cells lined up: the first to the left and the rest to the right.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows.into_iter().map(|row| row.map(printable));
    let rows: Vec<_> = std::iter::once(heading.map(String::from)).chain(rows).collect();
    // One long name does not push every line aside.
    const WIDEST: usize = 48;
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count().min(WIDEST)).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(widest);
    let line = |row: &[String; N]| {
        let rest = row.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("  {:<width$}{}", row[0], rest.collect::<String>(), width = widths[0]).trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

/// A distance to three digits, taking a unit to be a metre as glTF does.
pub fn length(units: f32) -> String {
    let (number, unit) = if units < 1.0 { (units * 1000.0, "mm") } else { (units, "m") };
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|&&least| number < least).count();
    format!("{number:.decimals$} {unit}")
}

/// "1 clip" or "2 clips".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One bar for several jobs. It shows on a terminal only, and only once the work has proved long.
pub struct Bar {
    bar: ProgressBar,
    quiet: bool,
    /// Each job's steps so far.
    done: Mutex<Vec<u64>>,
}

impl Bar {
    const STEPS: f32 = 1000.0;
    const PATIENCE: Duration = Duration::from_millis(200);

    pub fn new(jobs: usize, quiet: bool) -> Bar {
        let bar = ProgressBar::with_draw_target(Some(jobs as u64 * Bar::STEPS as u64), ProgressDrawTarget::hidden());
        bar.set_style(ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left").expect("a valid template"));
        Bar { bar, quiet, done: Mutex::new(vec![0; jobs]) }
    }

    pub fn report(&self, job: usize, share: f32) -> ControlFlow<()> {
        if let Ok(mut done) = self.done.lock() {
            if !self.quiet && self.bar.is_hidden() && self.bar.elapsed() > Bar::PATIENCE {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            let more = ((share * Bar::STEPS) as u64).saturating_sub(done[job]);
            done[job] += more;
            self.bar.inc(more);
        }
        ControlFlow::Continue(())
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
