//! A clip, and the rule that says which rows show at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Bounds;
use crate::Result;
use crate::error::ensure;

/// One row of the clip table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// Unique in its bake, and never empty.
    pub name: String,
    /// The row of the pose at time 0.
    pub first_frame: u32,
    /// Poses evenly spaced over `0..=duration`, in consecutive rows. A single one lasts for the whole clip.
    pub frames: u32,
    /// Rows after the frames that hold the two sides of jumps.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub jump_rows: u32,
    /// `(frames - 1) / duration`, or 0 for a single frame. Playback does not use it.
    pub fps: f32,
    /// The time of the source's last key.
    pub duration: f64,
    /// Holds every vertex in every row of the clip. Packed positions are fractions of this box.
    pub bounds: Bounds,
    /// The farthest that any vertex gets from its place in the mesh.
    pub max_displacement: f32,
    /// An upper bound on the distance between a played vertex and the source's, between frames too.
    pub error: f32,
    /// In the bone encoding, the box that packed bone positions are fractions of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bone_bounds: Option<Bounds>,
    /// Where the pose changes at once, in order of time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jumps: Vec<Jump>,
    /// Named moments, in order of time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
}

/// An instant change of pose, which blending never crosses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Jump {
    /// The first moment that shows `after`.
    pub time: f64,
    /// The row that playback approaches up to `time`.
    pub before: u32,
    /// The row that playback goes on from.
    pub after: u32,
}

/// A named moment in a clip, such as a footstep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Need not be unique.
    pub name: String,
    /// From 0 to the clip's duration.
    pub time: f64,
}

impl Event {
    /// The event if it lies in a clip of this length. One that is past the end only by rounding moves to the end.
    #[cfg(feature = "bake")]
    pub(crate) fn inside(self, duration: f64) -> Option<Event> {
        const ROUNDING: f64 = 1e-3;
        (0.0..=duration + ROUNDING).contains(&self.time).then(|| Event { time: self.time.min(duration), ..self })
    }
}

/// Two rows and how to mix them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// The earlier row.
    pub from: u32,
    /// The later row.
    pub to: u32,
    /// The share of `to`, from 0 to 1.
    pub weight: f32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl Clip {
    /// All the rows that belong to this clip.
    pub fn rows(&self) -> Range<u32> {
        self.first_frame..self.first_frame + self.frames + self.jump_rows
    }

    /// The rows that show at `time`, which is clamped to the clip.
    pub fn blend(&self, time: f64) -> Blend {
        if self.frames == 1 {
            return Blend { from: self.first_frame, to: self.first_frame, weight: 0.0 };
        }
        let intervals = self.frames - 1;
        let in_frames = |time: f64| time / self.duration * f64::from(intervals);
        let time = if time > 0.0 { time.min(self.duration) } else { 0.0 };
        let now = in_frames(time);
        let frame = (now as u32).min(intervals - 1);
        let mut from = (f64::from(frame), self.first_frame + frame);
        let mut to = (from.0 + 1.0, from.1 + 1);

        let (past, coming) = self.jumps.split_at(self.jumps.partition_point(|jump| jump.time <= time));
        if let Some(jump) = past.last().filter(|jump| in_frames(jump.time) >= from.0) {
            from = (in_frames(jump.time), jump.after);
        }
        if let Some(jump) = coming.first().filter(|jump| in_frames(jump.time) <= to.0) {
            to = (in_frames(jump.time), jump.before);
        }
        let weight = if to.0 > from.0 { (now - from.0) / (to.0 - from.0) } else { 0.0 };
        Blend { from: from.1, to: to.1, weight: weight as f32 }
    }

    pub(super) fn validate(&self, first_row: u64, rows: u32) -> Result<()> {
        let name = &self.name;
        let end = first_row + u64::from(self.frames) + u64::from(self.jump_rows);
        let placed = u64::from(self.first_frame) == first_row && self.frames > 0 && end <= rows.into();
        ensure!(placed, InvalidBake, "the rows of clip {name:?} do not follow the previous clip's inside the texture");
        let timed =
            self.duration <= f32::MAX.into() && (self.duration > 0.0 || self.duration == 0.0 && self.frames == 1);
        ensure!(timed, InvalidBake, "clip {name:?} has {} frames in {} seconds", self.frames, self.duration);
        let boxed = self.bounds.is_valid() && self.bone_bounds.is_none_or(Bounds::is_valid);
        let measured = [self.max_displacement, self.error].iter().all(|length| (0.0..=f32::MAX).contains(length));
        ensure!(boxed && measured, InvalidBake, "clip {name:?} has impossible bounds");

        let inside = |time: f64| (0.0..=self.duration).contains(&time);
        let own =
            |jump: &Jump| inside(jump.time) && [jump.before, jump.after].iter().all(|row| self.rows().contains(row));
        let jumps = self.jumps.iter().all(own) && self.jumps.is_sorted_by(|a, b| a.time < b.time);
        ensure!(jumps, InvalidBake, "clip {name:?} has jumps that are out of order or outside it");
        let events = self.events.iter().all(|event| inside(event.time)) && self.events.is_sorted_by_key(|e| e.time);
        ensure!(events, InvalidBake, "clip {name:?} has events that are out of order or outside it");
        Ok(())
    }
}
