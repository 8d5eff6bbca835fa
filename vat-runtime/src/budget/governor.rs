//! Trading detail and pixels for frame time.

use std::time::Duration;

use crate::Result;
use crate::error::check_setting;

/// A step changes the work by less than the default gap between the thresholds, so it cannot jump across that gap.
const BIAS_STEP: f32 = 1.15;
const SCALE_STEP: f32 = 0.93;
/// Detail falls first: this many steps, to about twice the error, before the first pixel is given up.
const BIAS_LEAD: i32 = 5;
/// Seconds over which frame times are smoothed.
const SMOOTHING: f32 = 0.25;
/// Seconds after a step before the next one down, and at the least before the next one up.
const DOWN_AFTER: f32 = 0.5;
const UP_AFTER: f32 = 2.0;
/// After a step up that was taken back, the next waits this many times as long, up to so many seconds.
const BACK_OFF: f32 = 8.0;
const LONGEST_WAIT: f32 = 600.0;
/// A step up that holds for this many seconds has worked, and a later slowdown has another cause.
const TRIAL: f32 = 10.0;
/// Frames that fall to this share of what they took after a failed step up belong to a lighter scene.
const LIGHTER: f32 = 0.75;

/// What a [`Governor`] aims for, and how far it may go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GovernorOptions {
    /// Quality falls while frames take longer than this.
    pub slow: Duration,
    /// Quality rises while they take less than this.
    pub fast: Duration,
    /// The lowest render scale.
    pub min_render_scale: f32,
    /// The first and highest: see [`Profile::max_render_scale`](super::Profile::max_render_scale).
    pub max_render_scale: f32,
    /// The highest detail bias.
    pub max_detail_bias: f32,
}

impl Default for GovernorOptions {
    /// For 60 frames a second.
    fn default() -> GovernorOptions {
        let (slow, fast) = (Duration::from_millis(22), Duration::from_millis(18));
        GovernorOptions { slow, fast, min_render_scale: 0.5, max_render_scale: 1.0, max_detail_bias: 4.0 }
    }
}

/// How to draw the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// The share of the surface's width and height to draw.
    pub render_scale: f32,
    /// From 1 up. Multiply `Sight::pixel_error` by it.
    pub detail_bias: f32,
}

/// Is told how long each frame took, and answers with the quality that the device can keep up.
#[derive(Clone, Debug)]
pub struct Governor {
    options: GovernorOptions,
    /// From the best quality to the worst.
    ladder: Vec<Quality>,
    rung: usize,
    recent: [f32; 3],
    smoothed: Option<f32>,
    since_step: f32,
    rose: bool,
    up_after: f32,
    /// The smoothed frame time before the last step up.
    before_rise: f32,
}

impl Governor {
    /// Begins at the best quality.
    pub fn new(options: GovernorOptions) -> Result<Governor> {
        let GovernorOptions { slow, fast, min_render_scale: low, max_render_scale: high, max_detail_bias } = options;
        check_setting(!fast.is_zero() && fast < slow, "the fast frame time", fast, "above 0 and below the slow one")?;
        let ordered = 0.01 <= low && low <= high && high <= 8.0;
        check_setting(ordered, "the range of render scales", low..=high, "in order, from 0.01 to 8")?;
        let biased = (1.0..=1024.0).contains(&max_detail_bias);
        check_setting(biased, "the highest detail bias", max_detail_bias, "from 1 to 1024")?;

        let quality = |scales: i32, biases: i32| Quality {
            render_scale: (high * SCALE_STEP.powi(scales)).max(low),
            detail_bias: BIAS_STEP.powi(biases).min(max_detail_bias),
        };
        // After the lead the two take turns. A hundred turns cross the widest ranges that are allowed.
        let turns = (0..100).flat_map(|turn| [quality(turn, BIAS_LEAD + turn), quality(turn + 1, BIAS_LEAD + turn)]);
        let mut ladder: Vec<_> = (0..BIAS_LEAD).map(|biases| quality(0, biases)).chain(turns).collect();
        ladder.dedup();
        let (recent, smoothed, up_after) = ([0.0; 3], None, UP_AFTER);
        Ok(Governor {
            options,
            ladder,
            rung: 0,
            recent,
            smoothed,
            since_step: 0.0,
            rose: false,
            up_after,
            before_rise: 0.0,
        })
    }

    /// The last answer.
    pub fn quality(&self) -> Quality {
        self.ladder[self.rung]
    }

    /// Takes the time of the last frame.
    pub fn update(&mut self, frame_time: Duration) -> Quality {
        // The median of three frames never shows a single hitch.
        self.recent = [self.recent[1], self.recent[2], frame_time.as_secs_f32()];
        let [a, b, c] = self.recent;
        let seconds = a.min(b).max(a.max(b).min(c));
        if a == 0.0 {
            return self.quality();
        }
        let smoothed = self.smoothed.get_or_insert(seconds);
        *smoothed += (seconds - *smoothed) * (seconds / SMOOTHING).min(1.0);
        let smoothed = *smoothed;
        self.since_step += seconds;

        if smoothed < self.before_rise * LIGHTER {
            self.up_after = UP_AFTER;
        }
        if smoothed > self.options.slow.as_secs_f32()
            && self.since_step >= DOWN_AFTER
            && self.rung + 1 < self.ladder.len()
        {
            // Under vsync a frame that is just too slow takes twice as long, and no gap is wide enough for that.
            if self.rose {
                let failed = self.since_step < TRIAL;
                self.up_after = if failed { (self.up_after * BACK_OFF).min(LONGEST_WAIT) } else { UP_AFTER };
            }
            self.step_to(self.rung + 1);
        } else if smoothed < self.options.fast.as_secs_f32() && self.since_step >= self.up_after && self.rung > 0 {
            if self.rose {
                self.up_after = UP_AFTER;
            }
            self.before_rise = smoothed;
            self.step_to(self.rung - 1);
        }
        self.quality()
    }

    /// Frames from before a step say nothing about those after it.
    fn step_to(&mut self, rung: usize) {
        (self.rose, self.rung) = (rung < self.rung, rung);
        (self.recent, self.smoothed, self.since_step) = ([0.0; 3], None, 0.0);
    }
}
