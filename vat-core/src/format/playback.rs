//! The playback rule: which clips an instance shows at a clock value, where in them, and how much of each.
//!
//! The arithmetic of one clip, and the fields that shaders read, are in `playhead.rs`.

use std::time::Duration;

use super::play::validate_speed;
use super::playhead::rate;
use super::{Clip, Mode, Play, Playhead, ticks};
use crate::Result;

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
