//! `vat inspect`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use vat_core::format::{Encoding, Manifest};
use vat_core::{Bake, Scene};
#[cfg(feature = "gpu")]
use vat_runtime::Memory;

use crate::files;
use crate::selection::Selection;
use crate::terminal::{self, count, length, printable, size, table};

/// Describe a model or a bake: its clips, parts and sizes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  vat inspect robot.glb
  vat inspect robot.glb --exclude 'Glove.*'
  vat inspect baked/robot.vat.json --json")]
pub struct Args {
    /// A .glb or .gltf file, or a bake's .vat.json
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How many instances of a bake to estimate the GPU memory for
    #[cfg(feature = "gpu")]
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u32,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args) -> Result<()> {
    let text = if files::is_manifest(&args.file) { inspect_bake(args) } else { inspect_model(args) }?;
    Ok(terminal::print(&text)?)
}

fn inspect_model(args: &Args) -> Result<String> {
    let scene = Scene::open(&args.file, &args.selection.options())?;
    scene.warnings().iter().for_each(terminal::warning);
    let summary = scene.summary();
    if args.json {
        // Through text, which keeps 32-bit floats as short as they are.
        let mut json: serde_json::Value = serde_json::from_str(&serde_json::to_string(&summary)?)?;
        json["kind"] = "model".into();
        return Ok(terminal::json(&json));
    }
    let clips = summary.clips.iter().map(|clip| {
        [clip.name.clone(), format!("{:.3}", clip.duration), clip.channels.to_string(), clip.keys.to_string()]
    });
    let names = |names: &[String]| printable(format_args!("{names:?}")).trim_matches(['[', ']']).to_owned();
    let lines = [
        format!("{}: a model with {}", printable(args.file.display()), count(summary.clips.len(), "clip")),
        format!("  {} vertices, {}", summary.vertices, count(summary.triangles, "triangle")),
        format!("  {}, {}\n", count(summary.joints, "joint"), count(summary.morph_targets, "morph target")),
        table(["clip", "seconds", "channels", "keys"], clips),
        format!("\n  materials: {}", names(&summary.materials)),
        format!("  parts: {}", names(&summary.parts)),
        format!("  nodes: {}", names(&summary.nodes)),
    ];
    Ok(lines.join("\n"))
}

fn inspect_bake(args: &Args) -> Result<String> {
    let manifest = Manifest::open(&args.file)?;
    let bake = Bake::open_rows(&args.file, manifest.clone(), &|_| false)?;
    let mesh = bake.mesh();
    if args.json {
        let mut json: serde_json::Value = serde_json::from_str(&serde_json::to_string(&manifest)?)?;
        json["kind"] = "bake".into();
        json["vertices"] = mesh.vertex_count().into();
        json["triangles"] = mesh.triangle_count().into();
        json["primitives"] = mesh.primitives.len().into();
        json["texture_bytes"] = json!(manifest.animation.texture_bytes());
        #[cfg(feature = "gpu")]
        {
            let memory @ Memory { animation, mesh, maps, instances } = gpu_memory(&bake, args.count)?;
            json["gpu_memory"] = json!({
                "count": args.count, "total": memory.total(),
                "animation": animation, "mesh": mesh, "maps": maps, "instances": instances,
            });
        }
        return Ok(terminal::json(&json));
    }
    let (file, version, vertices) = (printable(args.file.display()), manifest.version, mesh.vertex_count());
    let (triangles, primitives) = (count(mesh.triangle_count(), "triangle"), count(mesh.primitives.len(), "primitive"));
    let heading =
        format!("{file}: a bake of format version {version}\n  mesh: {vertices} vertices, {triangles}, {primitives}");
    #[cfg(feature = "gpu")]
    let heading = {
        let memory = gpu_memory(&bake, args.count)?;
        let [total, animation, mesh, maps, instances] =
            [memory.total(), memory.animation, memory.mesh, memory.maps, memory.instances].map(size);
        let parts = format!("animation {animation}, mesh {mesh}, maps {maps}, instances {instances}");
        format!("{heading}\n  GPU memory with {}: {total} ({parts})", count(args.count as usize, "instance"))
    };
    Ok(format!("{heading}\n{}", describe_bake(&args.file, &manifest)))
}

/// For a camera and a shadow map, on a device with WebGPU's default limits.
#[cfg(feature = "gpu")]
fn gpu_memory(bake: &Bake, instances: u32) -> Result<Memory> {
    Ok(Memory::estimate(bake, instances, 2, Default::default(), &Default::default())?)
}

/// The texture, the clip table and the files.
pub fn describe_bake(path: &Path, manifest: &Manifest) -> String {
    let animation = &manifest.animation;
    let encoding = if animation.encoding == Encoding::Bones { "bones" } else { "vertices" };
    let (columns, rows, gpu) = (animation.columns, animation.rows, size(animation.texture_bytes()));
    let mut lines = vec![format!("  texture of {encoding}: {columns} by {rows}, {gpu} on the GPU")];
    let [x, y, z] = animation.bounds.size().to_array().map(length);
    lines.push(format!("  reach of all clips, taking a unit for a metre: {x} by {y} by {z}"));
    let lods: Vec<_> =
        animation.lods.iter().map(|lod| format!("{} within {}", lod.triangles, length(lod.error))).collect();
    lines.extend((!lods.is_empty()).then(|| format!("  triangles in levels of detail: {}", lods.join(", "))));
    lines.extend(animation.root_motion.iter().map(|node| format!("  root motion from {node:?}")));
    lines.extend(animation.sockets.iter().map(|node| format!("  socket at {node:?}")));

    let clips = animation.clips.iter().map(|clip| {
        let notes = [(clip.jumps.len(), "jump"), (clip.events.len(), "event")].into_iter().filter(|note| note.0 > 0);
        let notes = notes.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(", ");
        let (seconds, fps) = (format!("{:.3}", clip.duration), format!("{:.1}", clip.fps));
        [clip.name.clone(), seconds, clip.frames.to_string(), fps, length(clip.error), notes]
    });
    let files = files::of_bake(path, manifest).into_iter();
    let files = files.map(|file| [file.display().to_string(), size(file.metadata().map_or(0, |found| found.len()))]);
    let (clips, files) =
        (table(["clip", "seconds", "frames", "fps", "error under", ""], clips), table(["file", "size"], files));
    format!("{}\n\n{clips}\n\n{files}", lines.join("\n"))
}
