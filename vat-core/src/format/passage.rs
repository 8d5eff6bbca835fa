//! What an instance went through between two clock values: events and root motion.

use std::time::Duration;

use glam::Quat;

use super::playback::weighted;
use super::playhead::LAP;
use super::{Clip, Event, Mode, Playback, Playhead, Playheads, RootPose, Tracks, ticks};

/// A stretch of the clock in which one playhead is the newest that has begun.
struct Stretch<'a> {
    heads: &'a Playheads,
    leader: &'a Playhead,
    from: u64,
    to: u64,
}

impl Playback {
    /// The events passed from `from` up to but not including `to`, in order, each with its clip's index.
    ///
    /// Ask with the last frame's clock and this one's, and each fires once. In a crossfade only the new clip's fire.
    /// Of the changes of clip or speed in between, only those at the latest clock value are taken into account.
    pub fn events<'a>(
        &'a self,
        clips: &'a [Clip],
        from: Duration,
        to: Duration,
    ) -> impl Iterator<Item = (usize, &'a Event)> {
        let rewinding = to < from;
        let stretches = self.stretches(ticks(from.min(to)), ticks(from.max(to)));
        let events = stretches.flat_map(move |Stretch { leader, from, to, .. }| {
            let clip = usize::from(leader.clip);
            passed(&clips[clip], leader, from, to).map(move |event| (clip, event))
        });
        either_way(events, rewinding)
    }

    /// How far root motion moved the instance, in its own space at `from`. A crossfade mixes both clips' travel.
    ///
    /// Multiply the instance's transform by [`RootPose::transform`] on the right to move it.
    pub fn travel(&self, clips: &[Clip], tracks: &Tracks, from: Duration, to: Duration) -> RootPose {
        let mut total = RootPose::default();
        for Stretch { heads, leader, from, to } in self.stretches(ticks(from.min(to)), ticks(from.max(to))) {
            let fade = ((1.0 - leader.first_share) / leader.share_rate) as u64;
            let faded = leader.start.saturating_add(fade).clamp(from, to);
            for (from, to) in [(from, faded), (faded, to)].into_iter().filter(|(from, to)| from < to) {
                let mut mixed = RootPose::default();
                for (head, weight) in weighted(heads, from.midpoint(to)) {
                    let step = travel(&clips[usize::from(head.clip)], tracks, head, from, to);
                    mixed.translation += step.translation * weight;
                    mixed.yaw += step.yaw * weight;
                }
                total = total.then(mixed);
            }
        }
        if to < from { total.inverse() } else { total }
    }

    fn stretches(&self, from: u64, to: u64) -> impl DoubleEndedIterator<Item = Stretch<'_>> {
        let eras = [(&self.earlier, from, to.min(self.changed)), (&self.heads, from.max(self.changed), to)];
        eras.into_iter().flat_map(|(heads, from, to)| {
            heads.iter().enumerate().rev().filter_map(move |(index, leader)| {
                let from = from.max(leader.start);
                let to = heads[..index].iter().fold(to, |to, newer| to.min(newer.start));
                (from < to).then_some(Stretch { heads, leader, from, to })
            })
        })
    }
}

fn either_way<I: DoubleEndedIterator>(items: I, reversed: bool) -> impl DoubleEndedIterator<Item = I::Item> {
    let (forwards, backwards) = if reversed { (None, Some(items.rev())) } else { (Some(items), None) };
    forwards.into_iter().flatten().chain(backwards.into_iter().flatten())
}

fn passed<'a>(clip: &'a Clip, head: &Playhead, from: u64, to: u64) -> impl DoubleEndedIterator<Item = &'a Event> {
    let (mode, from, to) = (head.mode(), head.position(from), head.position(to));
    // Either way the position at the start counts and the one at the end does not.
    let covered = if from <= to { from..to } else { to + 1..from + 1 };
    let laps = match mode {
        _ if clip.events.is_empty() => 0..0,
        Mode::Once => 0..1,
        _ => covered.start.div_euclid(LAP)..covered.end.div_euclid(LAP) + 1,
    };
    let place = move |event: &'a Event| {
        let phase = clip.phase_at(event.time);
        (i128::from(if mode == Mode::PingPong { phase.div_ceil(2) } else { phase }), event)
    };
    // An event where a ping-pong turns round is passed once, on the way out.
    let between_turns = move |&(place, _): &(i128, _)| mode == Mode::PingPong && 0 < place && place < LAP / 2;
    let events = laps.flat_map(move |lap| {
        let out = clip.events.iter().map(place);
        let back = out.clone().rev().filter(between_turns).map(|(place, event)| (LAP - place, event));
        out.chain(back).map(move |(place, event)| (lap * LAP + place, event))
    });
    either_way(events.filter_map(move |(position, event)| covered.contains(&position).then_some(event)), to < from)
}

fn travel(clip: &Clip, tracks: &Tracks, head: &Playhead, from: u64, to: u64) -> RootPose {
    let at = |phase| tracks.root(clip.blend(clip.time_at(phase)));
    let laps = head.position(to).div_euclid(LAP) - head.position(from).div_euclid(LAP);
    let mut total = at(head.phase(from)).inverse();
    if head.mode() == Mode::Loop && laps != 0 {
        let lap = at(u32::MAX).then(at(0).inverse());
        let (mut power, mut count) = (if laps < 0 { lap.inverse() } else { lap }, laps.unsigned_abs());
        while count > 0 {
            total = if count & 1 == 1 { total.then(power) } else { total };
            (power, count) = (power.then(power), count >> 1);
        }
    }
    total.then(at(head.phase(to)))
}

impl RootPose {
    /// This move, and then one that is given in the space where this one ends.
    fn then(self, next: RootPose) -> RootPose {
        let translation = self.translation + Quat::from_rotation_y(self.yaw) * next.translation;
        RootPose { translation, yaw: self.yaw + next.yaw }
    }

    fn inverse(self) -> RootPose {
        RootPose { translation: Quat::from_rotation_y(-self.yaw) * -self.translation, yaw: -self.yaw }
    }
}
