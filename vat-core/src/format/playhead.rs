//! Where one clip is at a clock value, and how far it has faded in.
//!
//! The clock counts whole microseconds in 64 bits and a place in a clip is a 32-bit fraction that wraps, so playback
//! is as smooth after a month as in its first second. Shaders repeat [`Playhead::phase`] and [`Playhead::share`].

use std::time::Duration;

use bytemuck::{Pod, Zeroable};

use super::{Clip, Mode, Play};

/// The clock's resolution.
pub const TICKS_PER_SECOND: u32 = 1_000_000;
/// A tick that no clock reaches.
const NEVER: u64 = u64::MAX;
/// One turn of a 32-bit phase.
pub(super) const LAP: i128 = 1 << 32;

/// A clock value in whole ticks.
pub fn ticks(clock: Duration) -> u64 {
    clock.as_micros().min(u128::from(NEVER - 1)) as u64
}

impl Clip {
    /// The first phase that is not before `time`. Phases run from 0 to `u32::MAX` over the clip.
    pub fn phase_at(&self, time: f64) -> u32 {
        (time / self.duration * f64::from(u32::MAX)).ceil() as u32
    }

    /// The time that a phase stands for.
    pub fn time_at(&self, phase: u32) -> f64 {
        f64::from(phase) / f64::from(u32::MAX) * self.duration
    }
}

/// One clip in motion, laid out as shaders read it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Playhead {
    /// The tick at which it begins. Until then it stands at `offset` and has no share.
    pub start: u64,
    /// Laps a tick, in units of 2^-64. A ping-pong's lap is there and back.
    pub rate: i64,
    /// Where in the lap it is at `start`, in units of 2^-32.
    pub offset: u32,
    /// An index into the clip table.
    pub clip: u16,
    /// A [`Mode`].
    pub mode: u16,
    /// Its share at `start`.
    pub first_share: f32,
    /// What its share gains each tick.
    pub share_rate: f32,
}

impl Playhead {
    /// `scatter` is the offset of a loop that was not told where to begin.
    pub(super) fn new(clips: &[Clip], play: Play, now: u64, scatter: u32) -> Playhead {
        let clip = &clips[play.clip];
        let phase = match play.time {
            Some(time) => clip.phase_at(time),
            None if play.speed < 0.0 => u32::MAX,
            None => 0,
        };
        let outside = play.time.filter(|time| !(0.0..=clip.duration).contains(time));
        let offset = match (play.mode, outside) {
            (Mode::Loop | Mode::PingPong, _) if play.time.is_none() && play.start.is_none() => scatter,
            (Mode::Loop | Mode::PingPong, Some(time)) => {
                let lap = clip.duration * if play.mode == Mode::PingPong { 2.0 } else { 1.0 };
                ((time / lap).rem_euclid(1.0) * LAP as f64) as u32
            }
            (Mode::PingPong, _) => phase.div_ceil(2),
            _ => phase,
        };
        let (first_share, share_rate) = match ticks(play.fade) {
            0 => (1.0, 0.0),
            fade => (0.0, (1.0 / fade as f32).next_up()),
        };
        let (start, rate) = (play.start.map_or(now, ticks), rate(clip, play.mode, play.speed));
        Playhead { start, rate, offset, clip: play.clip as u16, mode: play.mode as u16, first_share, share_rate }
    }

    /// What it does at the end of its clip.
    pub fn mode(&self) -> Mode {
        [Mode::Loop, Mode::Once, Mode::PingPong].get(usize::from(self.mode)).copied().unwrap_or_default()
    }

    /// Laps so far, in units of 2^-32, neither wrapped nor held at an end.
    pub(super) fn position(&self, now: u64) -> i128 {
        i128::from(self.offset) + ((i128::from(self.rate) * i128::from(now.saturating_sub(self.start))) >> 32)
    }

    pub(super) fn place_in_lap(&self, now: u64) -> u32 {
        let position = self.position(now);
        (if self.mode() == Mode::Once { position.clamp(0, LAP - 1) } else { position }) as u32
    }

    /// Where it is in its clip at a tick. See [`Clip::time_at`].
    pub fn phase(&self, now: u64) -> u32 {
        let place = self.place_in_lap(now);
        match self.mode() {
            Mode::PingPong if place >> 31 == 1 => !(place << 1),
            Mode::PingPong => place << 1,
            _ => place,
        }
    }

    /// How much of the playheads under it this one hides at a tick, from 0 to 1.
    pub fn share(&self, now: u64) -> f32 {
        let faded = |elapsed: u64| (self.first_share + self.share_rate * elapsed as f32).min(1.0);
        now.checked_sub(self.start).map_or(0.0, faded)
    }

    /// The first tick at which a one-shot has run off an end.
    pub(super) fn end(&self) -> u64 {
        if self.mode() != Mode::Once || self.rate == 0 {
            return NEVER;
        }
        let offset = u128::from(self.offset);
        let distance = if self.rate > 0 { (LAP as u128 - offset) << 32 } else { (offset << 32) + 1 };
        let ticks = distance.div_ceil(self.rate.unsigned_abs().into());
        self.start.saturating_add(ticks.try_into().unwrap_or(NEVER))
    }

    pub(super) fn set_speed(&mut self, clips: &[Clip], now: u64, speed: f32) {
        let rate = rate(&clips[usize::from(self.clip)], self.mode(), speed);
        // An ended one-shot stays ended unless it is turned round, so that its last event does not fire again.
        if now < self.end() || rate.signum() == -self.rate.signum() {
            let start = self.start.max(now);
            *self = Playhead { start, rate, offset: self.place_in_lap(start), first_share: self.share(start), ..*self };
        }
    }
}

pub(super) fn rate(clip: &Clip, mode: Mode, speed: f32) -> i64 {
    if clip.duration == 0.0 && mode != Mode::Once {
        return 0;
    }
    let lap_ticks = clip.duration * f64::from(TICKS_PER_SECOND) * if mode == Mode::PingPong { 2.0 } else { 1.0 };
    // Rounded away from zero, so that a lap is complete on the tick where it should be.
    let rate = (f64::from(speed.abs()) / lap_ticks * 2f64.powi(64)).ceil() as i64;
    if speed < 0.0 { -rate } else { rate }
}
