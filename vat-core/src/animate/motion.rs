//! One clip as the rig plays it.

use std::borrow::Cow;

use super::keys::ROUNDING;
use crate::import::scene::{Interpolation, Keys};

/// What a channel writes.
#[derive(Clone, Copy)]
pub enum Slot {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    /// Consecutive morph weights or one switch: the first, and how many.
    Scalars(usize, usize),
}

pub struct Channel<'a> {
    pub slot: Slot,
    pub keys: Cow<'a, Keys>,
    pub moves: bool,
    /// Its times differ from those of the previous channel that moves, so places must be looked up again.
    pub new_times: bool,
}

/// Keys at which some channel jumps, too close together to tell apart.
#[derive(Clone, Copy)]
pub struct Step {
    pub first_key: f64,
    pub last_key: f64,
}

impl Step {
    /// The first moment that shows the new pose.
    pub fn time(self) -> f64 {
        self.first_key / (1.0 + ROUNDING)
    }
}

pub struct Motion<'a> {
    pub duration: f64,
    pub channels: Vec<Channel<'a>>,
    /// The times inside the clip at which any motion changes course, in order.
    pub key_times: Vec<f64>,
    /// In order.
    pub steps: Vec<Step>,
    /// Whether anything moves other than in steps.
    pub glides: bool,
    /// Whether any of that is a cubic spline.
    pub curves: bool,
}

impl<'a> Motion<'a> {
    pub fn new(duration: f64, mut channels: Vec<Channel<'a>>) -> Motion<'a> {
        let (mut key_times, mut jumps) = (Vec::new(), Vec::new());
        let mut previous: &[f32] = &[];
        let mut kinds = Vec::new();
        for Channel { keys, new_times, .. } in channels.iter_mut().filter(|channel| channel.moves) {
            *new_times = keys.times != previous;
            previous = &keys.times;
            if *new_times {
                key_times.extend(keys.times.iter().map(|&time| f64::from(time)));
            }
            jumps.extend(keys.jumps().map(f64::from).filter(|&time| time > 0.0));
            kinds.push(keys.interpolation);
        }
        key_times.retain(|&time| time > 0.0 && time < duration);
        key_times.sort_by(f64::total_cmp);
        key_times.dedup();

        jumps.sort_by(f64::total_cmp);
        let groups = jumps.chunk_by(|earlier, later| later - earlier <= later * 2.0 * ROUNDING);
        let steps = groups.map(|keys| Step { first_key: keys[0], last_key: keys[keys.len() - 1] });
        Motion {
            duration,
            channels,
            key_times,
            steps: steps.filter(|step| step.time() <= duration).collect(),
            glides: duration > 0.0 && kinds.iter().any(|&kind| kind != Interpolation::Step),
            curves: kinds.contains(&Interpolation::CubicSpline),
        }
    }

    pub fn is_still(&self) -> bool {
        !self.glides && self.steps.is_empty()
    }
}
