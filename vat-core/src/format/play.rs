//! What a game asks an instance to play.

use std::time::Duration;

use super::Clip;
use crate::Result;
use crate::error::ensure;

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Starts again.
    #[default]
    Loop = 0,
    /// Holds its last pose.
    Once = 1,
    /// Turns round.
    PingPong = 2,
}

/// A request to play a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Play {
    /// An index into the clip table.
    pub clip: usize,
    /// What happens at the end.
    pub mode: Mode,
    /// 1 is the source's pace, 0 stands still, and below 0 plays backwards.
    pub speed: f32,
    /// The clock value at which it begins, if not at once.
    pub start: Option<Duration>,
    /// Where in the clip it begins, in seconds. Without this or `start`, each instance of a loop begins somewhere else.
    pub time: Option<f64>,
    /// How long it takes to replace what was playing, and `then` to replace it.
    pub fade: Duration,
    /// The clip that loops once a one-shot has ended.
    pub then: Option<usize>,
}

impl Play {
    /// Repeats a clip, after a crossfade of 0.2 seconds.
    pub const fn looping(clip: usize) -> Play {
        let fade = Duration::from_millis(200);
        Play { clip, mode: Mode::Loop, speed: 1.0, start: None, time: None, fade, then: None }
    }

    /// Plays a clip to its end.
    pub const fn once(clip: usize) -> Play {
        Play { mode: Mode::Once, ..Play::looping(clip) }
    }

    /// Plays a clip there and back, again and again.
    pub const fn ping_pong(clip: usize) -> Play {
        Play { mode: Mode::PingPong, ..Play::looping(clip) }
    }

    /// Sets the speed.
    #[must_use]
    pub const fn speed(self, speed: f32) -> Play {
        Play { speed, ..self }
    }

    /// Sets the clock value at which it begins.
    #[must_use]
    pub const fn start(self, clock: Duration) -> Play {
        Play { start: Some(clock), ..self }
    }

    /// Sets where in the clip it begins.
    #[must_use]
    pub const fn time(self, seconds: f64) -> Play {
        Play { time: Some(seconds), ..self }
    }

    /// Sets the length of the crossfade. Zero cuts.
    #[must_use]
    pub const fn fade(self, fade: Duration) -> Play {
        Play { fade, ..self }
    }

    /// Makes it a one-shot that another clip follows.
    #[must_use]
    pub const fn then(self, clip: usize) -> Play {
        Play { mode: Mode::Once, then: Some(clip), ..self }
    }

    pub(super) fn validate(&self, clips: &[Clip]) -> Result<()> {
        let (highest, count) = (self.clip.max(self.then.unwrap_or(0)), clips.len());
        ensure!(highest < count, InvalidOption, "there is no clip {highest}: the bake has {count}");
        ensure!(self.time.is_none_or(f64::is_finite), InvalidOption, "a time in a clip must be a finite number");
        ensure!(self.then.is_none() || self.mode == Mode::Once, InvalidOption, "only a one-shot can be followed");
        validate_speed(self.speed)
    }
}

pub(super) fn validate_speed(speed: f32) -> Result<()> {
    ensure!(speed.is_finite(), InvalidOption, "a speed must be a finite number, not {speed}");
    Ok(())
}
