//! `vat pose`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use vat_core::Bake;
use vat_core::format::{Manifest, Mesh, Pose};
use vat_core::glam::Vec3;

use crate::{files, terminal};

/// Decode one pose of a bake as an OBJ file, exactly as playback shows it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat pose baked/robot.vat.json --clip wave --time 0.5 -o wave.obj")]
pub struct Args {
    /// The bake's .vat.json
    bake: PathBuf,
    /// The clip [default: the first]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    clip: Option<String>,
    /// Seconds into the clip, clamped to its ends
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_hyphen_values = true, value_parser = seconds)]
    time: f64,
    /// Move the pose along the bake's root motion, to where the source has it
    #[arg(long)]
    with_root_motion: bool,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| !time.is_nan()).ok_or("expected a number of seconds")
}

pub fn run(args: &Args) -> Result<()> {
    let manifest = Manifest::open(&args.bake)?;
    let clip = args.clip.as_ref().map_or(Ok(0), |name| manifest.animation.clip_index(name));
    let clip = clip.with_context(|| args.bake.display().to_string())?;
    let has_track = manifest.animation.root_motion.is_some();
    ensure!(
        has_track || !args.with_root_motion,
        "{}: it has no root motion; bake with --root-motion",
        args.bake.display()
    );
    let blend = manifest.animation.clips[clip].blend(args.time);
    let bake = Bake::open_rows(&args.bake, manifest.clone(), &|row| row == blend.from || row == blend.to)?;
    let mut pose = bake.pose(clip, args.time);
    if args.with_root_motion {
        let root = bake.tracks().root(blend).transform();
        pose.positions.iter_mut().for_each(|position| *position = root.transform_point3(*position));
        pose.normals.iter_mut().for_each(|normal| *normal = root.transform_vector3(*normal));
    }
    let obj = to_obj(bake.mesh(), &pose)?;
    let Some(path) = &args.output else { return Ok(terminal::print(obj.trim_end())?) };
    files::protect(path, &files::of_bake(&args.bake, &manifest))?;
    files::replace(path, obj.as_bytes())
}

/// A position and a normal for each column, and a further normal for each flat face.
fn to_obj(mesh: &Mesh, pose: &Pose) -> Result<String> {
    let (mut vectors, mut faces) = (String::new(), String::new());
    let mut vector = |kind: &str, Vec3 { x, y, z }: Vec3| writeln!(vectors, "{kind} {x} {y} {z}");
    pose.positions.iter().try_for_each(|&position| vector("v", position))?;
    pose.normals.iter().try_for_each(|&normal| vector("vn", normal.normalize_or(Vec3::Z)))?;
    let mut normals = pose.normals.len();
    for primitive in &mesh.primitives {
        for triangle in primitive.indices.as_chunks::<3>().0 {
            let columns = triangle.map(|vertex| primitive.columns[vertex as usize] as usize);
            let mut corner_normals = columns.map(|column| column + 1);
            if primitive.normals.is_none() {
                let [a, b, c] = columns.map(|column| pose.positions[column]);
                vector("vn", (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Z))?;
                normals += 1;
                corner_normals = [normals; 3];
            }
            let ([a, b, c], [x, y, z]) = (columns.map(|column| column + 1), corner_normals);
            writeln!(faces, "f {a}//{x} {b}//{y} {c}//{z}")?;
        }
    }
    Ok(vectors + &faces)
}
