//! The playback rule: which clips an instance shows at a clock value, where in them, and how much of each.
//!
//! The clock counts whole microseconds in 64 bits and a place in a clip is a 32-bit fraction that wraps, so playback
//! is as smooth after a month as in its first second. Shaders repeat [`Playhead::phase`] and [`Playhead::share`].

use std::time::Duration;

use bytemuck::{Pod, Zeroable};

use super::Clip;
use crate::Result;
use crate::error::ensure;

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

    fn validate(&self, clips: &[Clip]) -> Result<()> {
        let (highest, count) = (self.clip.max(self.then.unwrap_or(0)), clips.len());
        ensure!(highest < count, InvalidOption, "there is no clip {highest}: the bake has {count}");
        ensure!(self.time.is_none_or(f64::is_finite), InvalidOption, "a time in a clip must be a finite number");
        ensure!(self.then.is_none() || self.mode == Mode::Once, InvalidOption, "only a one-shot can be followed");
        validate_speed(self.speed)
    }
}

fn validate_speed(speed: f32) -> Result<()> {
    ensure!(speed.is_finite(), InvalidOption, "a speed must be a finite number, not {speed}");
    Ok(())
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
    fn new(clips: &[Clip], play: Play, now: u64, scatter: u32) -> Playhead {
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

    fn place_in_lap(&self, now: u64) -> u32 {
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
    fn end(&self) -> u64 {
        if self.mode() != Mode::Once || self.rate == 0 {
            return NEVER;
        }
        let offset = u128::from(self.offset);
        let distance = if self.rate > 0 { (LAP as u128 - offset) << 32 } else { (offset << 32) + 1 };
        let ticks = distance.div_ceil(self.rate.unsigned_abs().into());
        self.start.saturating_add(ticks.try_into().unwrap_or(NEVER))
    }

    fn set_speed(&mut self, clips: &[Clip], now: u64, speed: f32) {
        let rate = rate(&clips[usize::from(self.clip)], self.mode(), speed);
        // An ended one-shot stays ended unless it is turned round, so that its last event does not fire again.
        if now < self.end() || rate.signum() == -self.rate.signum() {
            let start = self.start.max(now);
            *self = Playhead { start, rate, offset: self.place_in_lap(start), first_share: self.share(start), ..*self };
        }
    }
}

fn rate(clip: &Clip, mode: Mode, speed: f32) -> i64 {
    if clip.duration == 0.0 && mode != Mode::Once {
        return 0;
    }
    let lap_ticks = clip.duration * f64::from(TICKS_PER_SECOND) * if mode == Mode::PingPong { 2.0 } else { 1.0 };
    // Rounded away from zero, so that a lap is complete on the tick where it should be.
    let rate = (f64::from(speed.abs()) / lap_ticks * 2f64.powi(64)).ceil() as i64;
    if speed < 0.0 { -rate } else { rate }
}

/// Playheads from the newest to the oldest. Each hides its share of those after it, and the last shows what is left.
///
/// Three are enough for a clip that fades out, a one-shot and the clip that will follow it.
pub type Playheads = [Playhead; 3];

/// A clip's part in what an instance shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    /// An index into the clip table.
    pub clip: usize,
    /// Seconds into the clip.
    pub time: f64,
    /// From 0 to 1. Positions, unit normals and socket matrices are summed with these weights.
    pub weight: f32,
}

/// One instance's playback. It changes only when told to: any clock value since then can be asked about, in any order.
///
/// Every method that takes `clips` must be given the same table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    pub(super) heads: Playheads,
    /// What played until `changed`, so that events and travel are right in a frame that changes clip or speed.
    pub(super) earlier: Playheads,
    pub(super) changed: u64,
    /// Whether the newest playhead begins at the end of the second.
    followed: bool,
}

impl Playback {
    /// Begins with no crossfade. Loops with different `seed`s are out of step; consecutive ones spread evenly.
    pub fn new(clips: &[Clip], play: Play, now: Duration, seed: u32) -> Result<Playback> {
        play.validate(clips)?;
        let first = Playhead::new(clips, play.fade(Duration::ZERO), ticks(now), scatter(seed));
        let mut playback = Playback { heads: [first; 3], earlier: [first; 3], changed: 0, followed: false };
        playback.follow(clips, play);
        Ok(playback)
    }

    /// Crossfades to another clip. A crossfade that is under way gives way to its heavier clip.
    pub fn play(&mut self, clips: &[Clip], play: Play, now: Duration, seed: u32) -> Result<()> {
        play.validate(clips)?;
        let mut head = Playhead::new(clips, play, ticks(now), scatter(seed));
        // A state machine asks for its loop on every frame.
        let kind = |head: &Playhead| (head.clip, head.mode, head.rate);
        let is_loose_loop = play.mode != Mode::Once && play.start.is_none() && play.time.is_none();
        if is_loose_loop && kind(&head) == kind(&self.heads[0]) && self.heads[0].start <= ticks(now) {
            return Ok(());
        }
        let now = self.change_at(now);
        // A start in the past sets where the clip is. The crossfade still begins now.
        if head.start < now && head.first_share < 1.0 {
            head = Playhead { start: now, offset: head.place_in_lap(now), ..head };
        }
        let heaviest = weighted(&self.heads, now).reduce(|newer, older| if older.1 > newer.1 { older } else { newer });
        let kept = Playhead { first_share: 1.0, ..*heaviest.map_or(&self.heads[2], |(head, _)| head) };
        self.heads = [head, kept, kept];
        self.follow(clips, play);
        Ok(())
    }

    /// Goes on from the same pose at another speed. A clip that is yet to follow plays forwards at that pace.
    pub fn set_speed(&mut self, clips: &[Clip], speed: f32, now: Duration) -> Result<()> {
        validate_speed(speed)?;
        let now = self.change_at(now);
        let leader = self.leader(now);
        let waiting = self.followed && leader > 0;
        self.heads[usize::from(waiting)..=leader].iter_mut().for_each(|head| head.set_speed(clips, now, speed));
        if waiting {
            let rate = rate(&clips[usize::from(self.heads[0].clip)], Mode::Loop, speed.abs());
            self.heads[0] = Playhead { start: self.heads[1].end(), rate, ..self.heads[0] };
        }
        Ok(())
    }

    /// What a shader needs.
    pub fn playheads(&self) -> &Playheads {
        &self.heads
    }

    /// The clip that began last, even while it is still fading in.
    pub fn current(&self, clips: &[Clip], now: Duration) -> Shown {
        let head = &self.heads[self.leader(ticks(now))];
        shown(clips, head, ticks(now), head.share(ticks(now).max(head.start)))
    }

    /// Every clip that shows, the newest first. The weights sum to one.
    pub fn shown(&self, clips: &[Clip], now: Duration) -> impl Iterator<Item = Shown> {
        let now = ticks(now);
        weighted(&self.heads, now).map(move |(head, weight)| shown(clips, head, now, weight))
    }

    /// Whether the last request was a one-shot that has ended, whether or not another clip has followed it.
    pub fn has_finished(&self, now: Duration) -> bool {
        ticks(now) >= self.heads[usize::from(self.followed)].end()
    }

    fn leader(&self, now: u64) -> usize {
        self.heads.iter().position(|head| head.start <= now).unwrap_or(2)
    }

    fn follow(&mut self, clips: &[Clip], play: Play) {
        self.followed = play.then.is_some();
        if let Some(clip) = play.then {
            let next = Play::looping(clip).speed(play.speed.abs()).fade(play.fade);
            self.heads = [Playhead::new(clips, next, self.heads[0].end(), 0), self.heads[0], self.heads[1]];
        }
    }

    fn change_at(&mut self, now: Duration) -> u64 {
        if ticks(now) != self.changed {
            (self.earlier, self.changed) = (self.heads, ticks(now));
        }
        self.changed
    }
}

/// Steps of the golden ratio, which leave no large gap however many are taken.
fn scatter(seed: u32) -> u32 {
    seed.wrapping_mul(0x9e37_79b9)
}

fn shown(clips: &[Clip], head: &Playhead, now: u64, weight: f32) -> Shown {
    let clip = usize::from(head.clip);
    Shown { clip, time: clips[clip].time_at(head.phase(now)), weight }
}

/// The playheads that show, with their weights.
pub(super) fn weighted(heads: &Playheads, now: u64) -> impl Iterator<Item = (&Playhead, f32)> {
    let mut left = 1.0;
    heads.iter().enumerate().filter_map(move |(index, head)| {
        let weight = if index + 1 == heads.len() { left } else { left * head.share(now) };
        left -= weight;
        (weight > 0.0).then_some((head, weight))
    })
}
