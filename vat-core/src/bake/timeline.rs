//! Which moments of a clip become rows, and what playback blends between.

use std::ops::Range;

use super::root_motion::RootPath;
use crate::animate::keys::ROUNDING;
use crate::animate::{Moment, Motion, Step};
use crate::format::Jump;

/// A clip at some number of frames.
#[derive(Clone, Copy)]
pub struct Timeline<'a> {
    pub clip: u32,
    pub motion: &'a Motion<'a>,
    pub root: &'a RootPath,
    pub frames: u32,
}

/// A stretch of time over which playback blends two rows.
#[derive(Clone, Copy)]
pub struct Segment {
    pub from: Moment,
    pub to: Moment,
    pub start: f64,
    pub end: f64,
}

/// The frames that give a clip at least `fps` a second.
pub fn frames_at(duration: f64, fps: f64) -> u64 {
    // A clip that is longer than a whole number of frames only by rounding keeps its frames on its keys.
    let intervals = duration * fps;
    let intervals = (intervals - (intervals * ROUNDING).max(1e-3)).ceil() as u64;
    intervals.max(u64::from(duration > 0.0)).saturating_add(1)
}

impl Timeline<'_> {
    pub fn moment(&self, time: f64, before: bool) -> Moment {
        Moment { clip: Some(self.clip), time, before, root: self.root.at(time, before) }
    }

    /// A single frame has one interval: the whole clip.
    pub fn intervals(&self) -> u32 {
        (self.frames - 1).max(1)
    }

    pub fn frame_time(&self, frame: u32) -> f64 {
        self.motion.duration * (f64::from(frame) / f64::from(self.intervals()))
    }

    /// The interval that a time falls in.
    pub fn interval_at(&self, time: f64) -> u32 {
        ((time / self.motion.duration * f64::from(self.intervals())) as u32).min(self.intervals() - 1)
    }

    fn steps_in(&self, interval: u32) -> &[Step] {
        let reached = |frame| self.motion.steps.partition_point(|step| step.time() <= self.frame_time(frame));
        &self.motion.steps[reached(interval)..reached(interval + 1)]
    }

    /// Adds the segments in some intervals: one for each, and one more for each jump.
    pub fn segments(&self, intervals: Range<u32>, out: &mut Vec<Segment>) {
        if self.frames == 1 {
            let only = self.moment(0.0, false);
            return out.push(Segment { from: only, to: only, start: 0.0, end: self.motion.duration });
        }
        for interval in intervals {
            let (mut start, end) = (self.frame_time(interval), self.frame_time(interval + 1));
            let mut from = self.moment(start, false);
            for step in self.steps_in(interval) {
                out.push(Segment { from, to: self.moment(step.first_key, true), start, end: step.time() });
                (from, start) = (self.moment(step.last_key, false), step.time());
            }
            if !is_same_time(start, end) {
                out.push(Segment { from, to: self.moment(end, false), start, end });
            }
        }
    }

    /// Adds the clip's rows to `rows`, and gives its jumps. A side of a jump that some row already shows takes no row.
    pub fn add_rows(&self, rows: &mut Vec<Moment>) -> Vec<Jump> {
        let first = rows.len() as u32;
        rows.extend((0..self.frames).map(|frame| self.moment(self.frame_time(frame), false)));
        let mut add = |moment: Moment| {
            rows.push(moment);
            rows.len() as u32 - 1
        };
        let mut jumps = Vec::new();
        for interval in (0..self.frames - 1).take_while(|_| !self.motion.steps.is_empty()) {
            let mut shown = first + interval;
            for step in self.steps_in(interval) {
                let before = if self.motion.glides { add(self.moment(step.first_key, true)) } else { shown };
                let on_frame = is_same_time(step.time(), self.frame_time(interval + 1));
                shown = if on_frame { first + interval + 1 } else { add(self.moment(step.last_key, false)) };
                jumps.push(Jump { time: step.time(), before, after: shown });
            }
        }
        jumps
    }
}

/// Whether two times differ only as 32-bit floats or six printed decimals make them.
pub fn is_same_time(earlier: f64, later: f64) -> bool {
    later - earlier <= later * 2.0 * ROUNDING + 1e-6
}
