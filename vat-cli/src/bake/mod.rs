//! `vat bake`.

mod args;
mod clashes;
mod depfile;
mod patterns;
mod players;
mod settings;
mod summary;
mod target;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::prelude::*;
use vat_core::{Output, Progress, Scene, Written};

pub use self::args::Args;
pub use self::settings::Settings;
use crate::files;
use crate::terminal::{self, Bar};

/// One model, baked.
struct Done<'a> {
    model: &'a Path,
    vertices: usize,
    loading: Duration,
    written: Written,
    /// Its part of the depfile, if one is wanted.
    rule: String,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    args.models = args.models.iter().flat_map(|model| patterns::expand(model)).collect();
    let args = &args;
    let outputs: Vec<_> = args.models.iter().map(|model| Output::for_model(&args.output, model)).collect();
    let outputs = target::apply(args, outputs)?;
    clashes::refuse(args, &outputs)?;

    let bar = Bar::new(args.models.len(), args.quiet);
    let bake_one = |(job, (model, output)): (usize, (_, _))| {
        let done = bake(args, model, output, Progress::new(&|share| bar.report(job, share)));
        _ = bar.report(job, 1.0);
        done
    };
    let results: Vec<_> = args.models.par_iter().zip(&outputs).enumerate().map(bake_one).collect();
    drop(bar);

    for (index, result) in results.iter().enumerate() {
        let done = match result {
            Ok(done) => done,
            Err(error) => {
                terminal::error(error);
                continue;
            }
        };
        if args.json {
            terminal::print(&summary::json(done))?;
        } else if !args.quiet {
            terminal::print(&(if index > 0 { "\n" } else { "" }.to_owned() + &summary::text(done)))?;
        }
        for warning in &done.written.warnings {
            terminal::warning(format_args!("{}: {warning}", done.model.display()));
        }
    }
    // A failed model's inputs are not known, so the depfile could be one of them.
    if results.iter().any(Result::is_err) {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(path) = &args.depfile {
        files::replace(path, results.iter().flatten().map(|done| done.rule.as_str()).collect::<String>().as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn bake<'a>(args: &Args, model: &'a PathBuf, output: &Output, progress: Progress) -> Result<Done<'a>> {
    let start = Instant::now();
    let scene = Scene::open(model, &args.selection.options())?;
    let loading = start.elapsed();
    let mut rule = String::new();
    if let Some(path) = &args.depfile {
        files::protect(path, scene.files())?;
        rule = depfile::rule(&output.manifest_path(), scene.files())?;
    }
    let written =
        scene.bake_to_files(&args.options(), output, progress).with_context(|| model.display().to_string())?;
    let vertices = scene.vertex_count();
    if args.models.len() == 1 {
        // The process is about to end, which frees it all at once.
        std::mem::forget(scene);
    }
    Ok(Done { model, vertices, loading, written, rule })
}
