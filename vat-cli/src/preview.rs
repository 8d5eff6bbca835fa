//! `vat preview`.

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result};
use vat_core::format::Manifest;
use vat_core::{Bake, BakeOptions, ImportOptions, Progress, Scene};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::{Stage, Target, wgpu};

use crate::showcase::{Cast, Showcase};
use crate::terminal::{self, Bar, count, printable};
use crate::{files, pose};

/// Draw a crowd of a model or a bake into a PNG, with no window
#[derive(clap::Args)]
pub struct Args {
    /// A .glb or .gltf file, or a bake's .vat.json
    file: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "FILE", default_value = "crowd.png", value_parser = png_path)]
    output: PathBuf,
    /// The clip that everyone plays [default: each plays another]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    clip: Option<String>,
    /// Seconds into the clip for everyone, clamped to its ends [default: out of step]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = pose::seconds)]
    time: Option<f64>,
    /// How many characters
    #[arg(long, value_name = "N", default_value_t = 35, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Add the clips of another file to a model, joined by node name; may be repeated
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Leave this node out of a model, with everything under it; may be repeated
    #[arg(long, value_name = "NODE")]
    exclude: Vec<String>,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, such as 1280x720")
}

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("png")) {
        Ok(path)
    } else {
        Err("expected a .png")
    }
}

pub fn run(args: &Args) -> Result<()> {
    let bake = load(args)?;
    let in_file = || args.file.display().to_string();
    let clip = args.clip.as_ref().map(|name| bake.animation().clip_index(name)).transpose().with_context(in_file)?;

    let gpu = Gpu::new()?;
    let target = Target::color(wgpu::TextureFormat::Rgba8UnormSrgb).samples(4).reversed_depth();
    let mut canvas = Canvas::new(&gpu.device, &target, args.size)?;
    canvas.background = Showcase::BACKGROUND;
    let cast = Cast { count: args.count as usize, clip, time: args.time };
    let stage = Stage::new(&gpu.device, &gpu.queue);
    let mut showcase = Showcase::new(&gpu.device, &stage, target, &bake, cast).with_context(in_file)?;
    showcase.crowd.model().warnings().iter().for_each(terminal::warning);
    showcase.frame_all(args.size[0] as f32 / args.size[1] as f32);
    gpu.submit(|encoder| showcase.draw(encoder, &canvas));

    let mut png = Cursor::new(Vec::new());
    canvas.picture(&gpu)?.write_to(&mut png, image::ImageFormat::Png)?;
    files::replace(&args.output, png.get_ref())?;
    let (path, adapter) = (args.output.display(), gpu.adapter.get_info().name);
    Ok(terminal::print(&printable(format_args!("{path}: {}, drawn on {adapter}", count(cast.count, "character"))))?)
}

fn load(args: &Args) -> Result<Bake> {
    if files::is_manifest(&args.file) {
        let whole = args.clips_from.is_empty() && args.exclude.is_empty();
        anyhow::ensure!(whole, "{}: --clips-from and --exclude are for models, not bakes", args.file.display());
        files::protect(&args.output, &files::of_bake(&args.file, &Manifest::open(&args.file)?))?;
        return Ok(Bake::open(&args.file)?);
    }
    let import =
        ImportOptions { clips_from: args.clips_from.clone(), exclude: args.exclude.clone(), ..Default::default() };
    let (scene, bar) = (Scene::open(&args.file, &import)?, Bar::new(1, false));
    files::protect(&args.output, scene.files())?;
    let baked = scene.bake(&BakeOptions { lods: 0, ..Default::default() }, Progress::new(&|done| bar.report(0, done)));
    drop(bar);
    let baked = baked.with_context(|| args.file.display().to_string())?;
    baked.warnings.iter().for_each(terminal::warning);
    Ok(baked.bake)
}
