//! OpenVAT's frames and its clip table, which each player counts in its own way.

use std::ops::Range;

use glam::Vec3;
use serde::{Serialize, Serializer};

use crate::error::ensure;
use crate::export::OpenVatPlayer;
use crate::export::target::OPENVAT_FPS;
use crate::format::{Bounds, Clip, Pose};
use crate::{Bake, Result, Warning};

/// A clip loops if no vertex ends farther from its start than this share of the clip's diagonal.
const CLOSED: f32 = 0.01;
/// Rounding a rate of 30 changes a clip's pace by less than this.
const NOTICEABLE: f64 = 0.02;

/// One of the bake's rows.
#[derive(Clone, Copy)]
pub struct Frame {
    clip: usize,
    row: u32,
}

impl Frame {
    pub fn decode(self, bake: &Bake, columns: Range<usize>, pose: &mut Pose) {
        bake.decode_row(self.clip, self.row, columns, pose);
    }

    fn position(self, bake: &Bake, column: u32) -> Vec3 {
        bake.vertex(&bake.animation().clips[self.clip], self.row, column as usize).0
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(skip)]
    name: &'a str,
    start_frame: u32,
    end_frame: u32,
    framerate: serde_json::Number,
    looping: bool,
}

/// The rows to write, with both ends of every clip, and the table that `player` needs for them.
pub fn list(bake: &Bake, player: OpenVatPlayer) -> Result<(Vec<Frame>, Vec<Entry<'_>>, Vec<Warning>)> {
    let clips = &bake.animation().clips;
    ensure!(
        player != OpenVatPlayer::Unreal || clips.len() == 1,
        InvalidOption,
        "OpenVAT's Unreal material has no clip table, and the model has {} clips; choose one with --clip",
        clips.len()
    );
    let (mut frames, mut entries) = (Vec::new(), Vec::new());
    for (index, clip) in clips.iter().enumerate() {
        // A single pose is written twice, because players divide by a clip's length.
        let (first, steps) = (frames.len() as u32, (clip.frames - 1).max(1));
        let frame = |step: u32| Frame { clip: index, row: clip.first_frame + step.min(clip.frames - 1) };
        frames.extend((0..=steps).map(frame));
        let gap = |column| frame(0).position(bake, column).distance(frame(steps).position(bake, column));
        let looping = (0..bake.animation().columns).all(|column| gap(column) <= CLOSED * clip.bounds.diagonal());
        let (start_frame, end_frame) = match player {
            OpenVatPlayer::Bevy => (first, first + steps),
            OpenVatPlayer::Godot => (first + 1, first + steps + 1),
            // These show the last row for a frame too, which in a loop would be a hitch.
            OpenVatPlayer::Unity | OpenVatPlayer::Unreal => (first + 1, first + steps + u32::from(!looping)),
        };
        entries.push(Entry { name: &clip.name, start_frame, end_frame, framerate: framerate(clip, player)?, looping });
    }
    let jumping: Vec<_> = clips.iter().filter(|clip| !clip.jumps.is_empty()).map(|clip| clip.name.clone()).collect();
    Ok((frames, entries, (!jumping.is_empty()).then_some(Warning::SmoothedJumps(jumping)).into_iter().collect()))
}

fn framerate(clip: &Clip, player: OpenVatPlayer) -> Result<serde_json::Number> {
    let exact = if clip.frames > 1 { f64::from(clip.frames - 1) / clip.duration } else { OPENVAT_FPS.into() };
    let whole = exact.round();
    let miss = (whole / exact - 1.0).abs();
    ensure!(
        player != OpenVatPlayer::Godot || miss < NOTICEABLE,
        InvalidOption,
        "OpenVAT's Godot plugin plays whole frames a second, and clip {:?} has {exact:.2}; raise --fps",
        clip.name
    );
    let fraction = serde_json::Number::from_f64(exact).filter(|_| player != OpenVatPlayer::Godot && miss > 1e-5);
    Ok(fraction.unwrap_or((whole as u64).into()))
}

pub fn to_json(range: Bounds, frames: usize, animations: &[Entry]) -> Vec<u8> {
    #[derive(Serialize)]
    #[serde(rename_all = "PascalCase")]
    struct Remap {
        min: Vec3,
        max: Vec3,
        frames: usize,
    }
    #[derive(Serialize)]
    struct File<'a> {
        #[serde(rename = "os-remap")]
        remap: Remap,
        #[serde(serialize_with = "in_order")]
        animations: &'a [Entry<'a>],
    }
    // Players number the clips as they find them.
    fn in_order<S: Serializer>(entries: &[Entry], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(entries.iter().map(|entry| (entry.name, entry)))
    }
    let file = File { remap: Remap { min: range.min, max: range.max, frames }, animations };
    let text = serde_json::to_string_pretty(&file).expect("every key is a string");
    (text + "\n").into_bytes()
}
