//! `vat preview`.

mod animation;
mod phrases;
mod sheet;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use vat_core::{ImportOptions, Progress};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::wgpu;

use crate::bake::Settings;
use crate::showcase::{Cast, MOST_CHARACTERS, Showcase, Studio, Timing};
use crate::source::Source;
use crate::terminal::{self, Bar, count, printable};
use crate::{files, pose};

/// Draw a model or a bake with no window: a crowd, a looping GIF, or a sheet of poses
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat preview robot.glb -o crowd.png
  vat preview robot.glb -o crowd.gif --count 4 --clip run --size 320x180
  vat preview baked/robot.vat.json --sheet -o poses.png")]
pub struct Args {
    /// A .glb or .gltf file, or a bake's .vat.json
    file: PathBuf,
    /// The picture to write: a .png, or a .gif that loops
    #[arg(short, long, value_name = "FILE", default_value = "crowd.png", value_parser = picture_path)]
    output: PathBuf,
    /// Draw a row of poses for each clip instead of a crowd
    #[arg(long, conflicts_with_all = ["time", "count", "seconds"])]
    sheet: bool,
    /// The clip that everyone plays [default: all clips]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    clip: Option<String>,
    /// Seconds into the clip for everyone, clamped to its ends [default: out of step]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = pose::seconds)]
    time: Option<f64>,
    /// The length of a GIF, which speeds are fitted to [default: the longest clip's, up to 10]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| between(text, 0.1, 60.0))]
    seconds: Option<f64>,
    /// How many characters
    #[arg(long, value_name = "N", default_value_t = 35)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_CHARACTERS)))]
    count: u32,
    /// The picture's width and height, or each pose's in a sheet [default: 1280x720; a GIF 640x360; a pose 240x240]
    #[arg(long, value_name = "WxH", value_parser = crate::showcase::picture_size)]
    size: Option<[u32; 2]>,
    /// Come this many times nearer than the view that holds everyone
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = |text: &str| between(text, 0.1, 100.0))]
    zoom: f64,
    /// Add the clips of another file to a model, joined by node name; may be repeated
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Leave this node out of a model, with everything under it; may be repeated
    #[arg(long, value_name = "NODE")]
    exclude: Vec<String>,
    /// Only this node of a model, with everything under it
    #[arg(long, value_name = "NODE")]
    root: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

const LONGEST_DEFAULT_LOOP: f64 = 10.0;

fn between(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from {least} to {most}"))
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let known = path.extension().is_none() || ends_in(&path, "png") || ends_in(&path, "gif");
    known.then_some(path).ok_or("expected a .png or a .gif")
}

pub fn run(args: &Args) -> Result<()> {
    let (path, moving) = (args.output.display(), ends_in(&args.output, "gif"));
    ensure!(
        !moving || !args.sheet && args.time.is_none(),
        "{path}: --sheet and --time make still pictures; name a .png"
    );
    ensure!(moving || args.seconds.is_none(), "{path}: --seconds is the length of an animation; name a .gif");
    let import = ImportOptions {
        clips_from: args.clips_from.clone(),
        exclude: args.exclude.clone(),
        root: args.root.clone(),
        ..Default::default()
    };
    let source = Source { file: args.file.clone(), import, options: args.settings.over(Default::default()) };
    let bar = Bar::new(2, false);
    let loaded = source.load(Progress::new(&|done| bar.report(0, done)))?;
    files::protect(&args.output, &loaded.files)?;
    let animation = loaded.bake.animation();
    let clip = args.clip.as_ref().map(|name| animation.clip_index(name)).transpose().with_context(|| source.name())?;
    let clips: Vec<_> = clip.map_or(0..animation.clips.len(), |clip| clip..clip + 1).collect();

    let longest =
        clips.iter().take(args.count as usize).map(|&clip| animation.clips[clip].duration).fold(0.0, f64::max);
    let length = animation::whole_frames(args.seconds.unwrap_or(longest.min(LONGEST_DEFAULT_LOOP)));
    let (timing, usual_size) = match (moving, args.sheet) {
        (true, _) => (Timing::Repeating(length.as_secs_f64()), [640, 360]),
        (_, true) => (Timing::Free, [240, 240]),
        _ => (args.time.map_or(Timing::Free, Timing::Held), [1280, 720]),
    };
    let (cast, size) = (Cast { count: args.count as usize, clip, timing }, args.size.unwrap_or(usual_size));
    let studio = Studio::new(Gpu::new()?);
    let canvas = studio.canvas(size)?;
    let showcase = Showcase::new(&studio, &loaded.bake, cast).with_context(|| source.name())?;
    let mut photographer = Photographer { studio, showcase, canvas, size, zoom: args.zoom as f32 };
    photographer.aim();

    let (report, crowd) = (|done| _ = bar.report(1, done), count(cast.count, "character"));
    let (bytes, subject) = if moving {
        let draw = |time| {
            photographer.studio.stage.set_time(time);
            photographer.shoot(|_, _| ())
        };
        (animation::encode(length, size, draw, report)?, format!("{crowd} for {} s", length.as_secs_f32()))
    } else if args.sheet {
        let subject = format!("{} poses of {}", sheet::POSES, count(clips.len(), "clip"));
        (png(&sheet::draw(&mut photographer, &clips, report)?)?, subject)
    } else {
        (png(&photographer.shoot(|_, _| ())?)?, crowd)
    };
    drop(bar);
    loaded.warnings.iter().for_each(terminal::warning);
    photographer.showcase.troupe.crowd.model().warnings().iter().for_each(terminal::warning);
    files::replace(&args.output, &bytes)?;
    let (bytes, adapter) = (terminal::size(bytes.len() as u64), photographer.studio.gpu.adapter.get_info().name);
    Ok(terminal::print(&printable(format_args!("{path}: {subject}, {bytes}, drawn on {adapter}")))?)
}

fn png(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// Takes pictures of a showcase.
struct Photographer {
    studio: Studio,
    showcase: Showcase,
    canvas: Canvas,
    size: [u32; 2],
    zoom: f32,
}

impl Photographer {
    fn aim(&mut self) {
        self.showcase.orbit.aspect = self.size[0] as f32 / self.size[1] as f32;
        self.showcase.frame_all(self.zoom);
    }

    /// `retouch` may draw over the picture.
    fn shoot(&mut self, retouch: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::TextureView)) -> Result<RgbaImage> {
        self.studio.gpu.submit(|encoder| {
            let drawn = self.showcase.draw(encoder, &self.canvas, None);
            if let Some(color) = &self.canvas.color {
                retouch(encoder, color);
            }
            drawn
        })?;
        Ok(self.canvas.picture(&self.studio.gpu)?)
    }
}
