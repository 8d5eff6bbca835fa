//! Reading one channel's keys.

use crate::import::scene::{Interpolation, Keys};

/// Covers rounding a key's time and its clip's duration to 32 bits, twice over. A key that is late by no more than
/// this share of its time already counts, so a STEP key at k/30 s shows on frame k.
pub const ROUNDING: f64 = 2.4e-7;

/// A time among a channel's keys.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub key: usize,
    /// The same as `key` outside the keys' range.
    pub next: usize,
    /// How far from `key` to `next`.
    pub share: f32,
}

/// Whether two values differ by more than an exporter's rounding.
pub fn differ(a: &[f32], b: &[f32]) -> bool {
    let noise = a.iter().fold(0.0, |largest, value| value.abs().max(largest)) * ROUNDING as f32;
    a.iter().zip(b).any(|(a, b)| (a - b).abs() > noise)
}

impl Keys {
    #[inline(always)]
    pub fn value(&self, key: usize) -> &[f32] {
        let element = if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key };
        &self.values[element * self.width..][..self.width]
    }

    /// Whether the value ever changes.
    pub fn moves(&self) -> bool {
        let sloped = |key: &[f32]| key[..self.width].iter().chain(&key[2 * self.width..]).any(|&slope| slope != 0.0);
        let curved = self.interpolation == Interpolation::CubicSpline && self.times.len() > 1;
        (1..self.times.len()).any(|key| differ(self.value(0), self.value(key)))
            || curved && self.values.chunks_exact(3 * self.width).any(sloped)
    }

    /// The times at which the value changes at once.
    pub fn jumps(&self) -> impl Iterator<Item = f32> {
        let instant = |key: usize| self.interpolation == Interpolation::Step || self.times[key - 1] == self.times[key];
        let keys =
            (1..self.times.len()).filter(move |&key| instant(key) && differ(self.value(key - 1), self.value(key)));
        keys.map(|key| self.times[key])
    }

    /// Where `time` falls. With `before`, keys at exactly that time have not yet been reached.
    /// `hint` is any earlier answer; the search is quickest when it is the previous frame's.
    #[inline(always)]
    pub fn locate(&self, time: f64, before: bool, hint: Place) -> Place {
        let reach = if before { time.next_down() } else { time * (1.0 + ROUNDING) };
        let reached = |key: &f32| f64::from(*key) <= reach;
        let count = match self.times.get(hint.key..hint.key + 3) {
            Some([first, second, third]) if reached(first) && !reached(third) => {
                hint.key + 1 + usize::from(reached(second))
            }
            _ => self.times.partition_point(reached),
        };
        let (key, next) = (count.saturating_sub(1), count.min(self.times.len() - 1));
        let (start, end) = (f64::from(self.times[key]), f64::from(self.times[next]));
        let share = if key == next { 0.0 } else { ((time - start) / (end - start)).max(0.0) as f32 };
        Place { key, next, share }
    }

    /// One number of the value at a place. A LINEAR rotation needs a slerp instead.
    #[inline(always)]
    pub fn component(&self, Place { key, next, share }: Place, component: usize) -> f32 {
        let at = |element: usize| self.values[element * self.width + component];
        match self.interpolation {
            Interpolation::Step => at(key),
            Interpolation::Linear => at(key) + (at(next) - at(key)) * share,
            Interpolation::CubicSpline => {
                let (seconds, rest) = (self.times[next] - self.times[key], 1.0 - share);
                let (from, leaving, arriving, to) = (at(3 * key + 1), at(3 * key + 2), at(3 * next), at(3 * next + 1));
                let slopes = (leaving * rest - arriving * share) * (share * rest * seconds);
                from + (to - from) * (share * share * (3.0 - 2.0 * share)) + slopes
            }
        }
    }
}
