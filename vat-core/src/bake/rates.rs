//! Chooses how many frames a clip gets. Frames that land on the source's keys are worth more than extra frames.

use rayon::prelude::*;

use super::deviation::{Care, Gauge, Worst};
use super::timeline::{Segment, Timeline, frames_at};
use crate::animate::Motion;
use crate::animate::lanes::MOST_LANES;
use crate::progress::Stage;
use crate::{Result, limits};

/// The most frames a second that a clip gets when the user names no rate.
pub const AUTO_CAP: f64 = 60.0;
/// Then a clip gets the fewest frames that keep this share of the diagonal of the largest pose.
pub const AUTO_ERROR: f32 = 1e-3;
/// The most frames a second that are tried for a stated error.
pub const SEARCH_CAP: f64 = 960.0;

/// Intervals that one thread probes at a time.
const TASK: u32 = 16 * MOST_LANES as u32;

/// Multiples of the rate that a clip was keyed at, or common rates if it has none under the cap, as frames.
pub fn auto_candidates(motion: &Motion) -> Vec<u32> {
    let most = frames_at(motion.duration, AUTO_CAP) as u32;
    match key_intervals(motion, most - 1) {
        _ if motion.is_still() => vec![1],
        // Jumps have rows of their own, and nothing moves between them.
        None if !motion.glides => vec![2],
        Some(intervals) => (intervals + 1..=most).step_by(intervals as usize).collect(),
        None => [4.0, 2.0, 1.0].map(|part| frames_at(motion.duration, AUTO_CAP / part) as u32).into(),
    }
}

/// Every number of frames from `least_fps` to the cap, in steps of 1% past a hundred, and multiples of the keys' rate.
pub fn all_candidates(motion: &Motion, least_fps: f64) -> Vec<u32> {
    const MULTIPLES: u32 = 64;
    let finest = finest_candidates(motion, least_fps);
    let (least, most) = (fewest_frames(motion, least_fps), finest[0]);
    let steps = std::iter::successors(Some(least), |frames| Some(frames + (frames / 100).max(1)));
    let aligned = key_intervals(motion, most - 1).into_iter();
    let aligned = aligned.flat_map(|intervals| (1..=MULTIPLES).map(move |times| times * intervals + 1));
    let mut all: Vec<_> = steps.take_while(|&frames| frames < most).chain(aligned).chain(finest).collect();
    all.retain(|frames| (least..=most).contains(frames));
    all.sort_unstable();
    all.dedup();
    all
}

/// The candidates that the least error is among: the cap, and the last multiple of the keys' rate under it.
pub fn finest_candidates(motion: &Motion, least_fps: f64) -> Vec<u32> {
    let least = fewest_frames(motion, least_fps);
    let cap = if motion.glides { frames_at(motion.duration, SEARCH_CAP).min(limits::FRAMES.most) as u32 } else { 1 };
    let aligned = key_intervals(motion, cap - 1).map(|intervals| (cap - 1) / intervals * intervals + 1);
    std::iter::once(cap.max(least)).chain(aligned.filter(|frames| (least..cap).contains(frames))).collect()
}

fn fewest_frames(motion: &Motion, least_fps: f64) -> u32 {
    // A jump lies between two frames.
    if least_fps > 0.0 || !motion.steps.is_empty() { frames_at(motion.duration, least_fps) as u32 } else { 1 }
}

/// The fewest equal intervals, up to `most`, whose ends include every key.
fn key_intervals(motion: &Motion, most: u32) -> Option<u32> {
    // Some exporters round times to a millisecond.
    const SECONDS: f64 = 6e-4;
    let mut suspect = 0;
    let keys = &motion.key_times;
    (1..=most).find(|&intervals| {
        let length = motion.duration / f64::from(intervals);
        let is_off = |key: &f64| (key - (key / length).round() * length).abs() > SECONDS.min(length / 16.0);
        // The key that ruled out the last grid usually rules out this one.
        let off = keys[suspect..].iter().chain(&keys[..suspect]).position(is_off);
        suspect = off.map_or(0, |off| (suspect + off) % keys.len());
        off.is_none()
    })
}

/// The first candidate whose error, with its margin, is within `budget`.
pub fn search(
    gauge: &Gauge,
    clip: Timeline,
    candidates: &[u32],
    care: Care,
    budget: f32,
    stage: &Stage,
) -> Result<Option<u32>> {
    let limit = budget / care.margin();
    if limit < 0.0 {
        return Ok(None);
    }
    // Where earlier candidates failed, the latest first. Most candidates fail there too, so few are probed in full.
    let (mut trouble, mut segments) = (Vec::<f64>::new(), Vec::new());
    for &frames in candidates {
        let timeline = Timeline { frames, ..clip };
        let fails = |segments: &[Segment]| {
            let worst = gauge.worst(clip.motion, segments, care, limit, limit);
            (clip.motion.glides && worst.error > limit).then_some(worst.time)
        };
        let mut suspects = trouble.iter().take(MOST_LANES).map(|&time| timeline.interval_at(time));
        let known = suspects.position(|interval| {
            segments.clear();
            timeline.segments(interval..interval + 1, &mut segments);
            fails(&segments).is_some()
        });
        let failure = known.map(|index| trouble.remove(index)).or_else(|| {
            segments.clear();
            timeline.segments(0..timeline.intervals(), &mut segments);
            segments.par_chunks(TASK as usize).find_map_first(fails)
        });
        match failure {
            Some(time) => trouble.insert(0, time),
            None => return Ok(Some(frames)),
        }
        stage.advance(0)?;
    }
    Ok(None)
}

/// The worst error of blending in a whole clip, with its margin. Errors below `floor` count as that.
pub fn measure(gauge: &Gauge, timeline: Timeline, care: Care, floor: f32, stage: &Stage) -> Result<Worst> {
    let intervals = if timeline.motion.glides { timeline.intervals() } else { 0 };
    let task = |task: u32| {
        let mut segments = Vec::new();
        timeline.segments(task * TASK..intervals.min((task + 1) * TASK), &mut segments);
        stage.advance(segments.len())?;
        Ok(gauge.worst(timeline.motion, &segments, care, floor, f32::INFINITY))
    };
    let tasks = (0..intervals.div_ceil(TASK)).into_par_iter().map(task);
    let worst = tasks.try_reduce(Worst::default, |a, b| Ok(if b.error > a.error { b } else { a }))?;
    Ok(Worst { error: worst.error * care.margin(), ..worst })
}
