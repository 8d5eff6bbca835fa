//! What `vat bake` says about a finished bake.

use std::time::Duration;

use serde_json::json;
use vat_core::format::Encoding;

use super::Done;
use crate::inspect::describe_bake;
use crate::terminal::{self, printable, size};

/// Above this, a texture is worth a word about bones.
const LARGE: u64 = 64_000_000;
/// Bones cost more to draw, so they have to be this many times smaller to be worth it.
const FAR_SMALLER: u64 = 4;

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

pub fn text(done: &Done) -> String {
    let (written, animation) = (&done.written, &done.written.manifest.animation);
    let time = milliseconds(done.loading + written.planning + written.writing);
    let mut text = format!("Baked {} ({} vertices) in {time:.1} ms\n", printable(done.model.display()), done.vertices);
    text += &describe_bake(&written.path, &written.manifest);
    let (now, bones) = (animation.texture_bytes(), written.bone_texture_bytes);
    if animation.encoding == Encoding::Vertices && now > LARGE && now / bones >= FAR_SMALLER {
        text +=
            &format!("\n\nWith --encoding bones the texture would be {}, {} times smaller.", size(bones), now / bones);
    }
    text
}

pub fn json(done: &Done) -> String {
    let (written, animation) = (&done.written, &done.written.manifest.animation);
    let json = json!({
        "model": done.model.to_string_lossy(),
        "manifest": written.path.to_string_lossy(),
        "vertices": done.vertices,
        "columns": animation.columns,
        "clips": animation.clips.len(),
        "frames": animation.clips.iter().map(|clip| clip.frames).sum::<u32>(),
        "rows": animation.rows,
        "error": animation.clips.iter().map(|clip| clip.error).fold(0.0, f32::max),
        "texture_bytes": animation.texture_bytes(),
        "file_bytes": written.manifest.files().map(|stored| stored.bytes).sum::<u64>(),
        "milliseconds": {
            "load": milliseconds(done.loading),
            "bake": milliseconds(written.planning),
            "write": milliseconds(written.writing),
        },
        "warnings": written.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
    });
    terminal::json(&json)
}
