//! Pausing, stepping and scrubbing. All three only move the stage's one clock.

use std::time::Duration;

use anyhow::Result;
use egui::{Key, Ui};
use vat_runtime::Stage;

use super::exhibit::Exhibit;

/// The clock begins here, to leave room for going back.
const START: Duration = Duration::from_secs(3600);
/// After a stall the crowd goes on from where it was, and a slow machine still shows a crossfade.
const LONGEST_FRAME: Duration = Duration::from_millis(100);
const FADE: Duration = Duration::from_millis(350);

pub struct Transport {
    pub paused: bool,
    stage: Stage,
}

impl Transport {
    pub fn new(stage: &Stage) -> Transport {
        stage.set_time(START);
        Transport { paused: false, stage: stage.clone() }
    }

    pub fn tick(&self, elapsed: Duration) {
        if !self.paused {
            self.stage.advance(elapsed.min(LONGEST_FRAME));
        }
    }

    /// Gives a clip to the selected character, or else to everyone. With no clip each gets its own again.
    pub fn direct(&self, exhibit: &mut Exhibit, clip: Option<usize>) -> Result<()> {
        // On a stopped clock a crossfade would never begin.
        let fade = if self.paused { Duration::ZERO } else { FADE };
        Ok(exhibit.showcase.troupe.direct(exhibit.selected, clip, fade)?)
    }

    pub fn show(&mut self, ui: &mut Ui, exhibit: &mut Exhibit) -> Result<()> {
        let shown = exhibit.showcase.troupe.crowd.current(exhibit.id(exhibit.lead()))?;
        let clip = &exhibit.bake.animation().clips[shown.clip];
        let (intervals, duration) = (f64::from(clip.frames - 1), clip.duration);
        let frame = if duration > 0.0 { shown.time / duration * intervals } else { 0.0 };
        let (mut time, mut steps) = (shown.time, 0.0);
        let button = |ui: &mut Ui, text: &str, key: Key| {
            let response = ui.add(egui::Button::new(text).min_size(egui::vec2(48.0, 0.0))).on_hover_text(key.name());
            response.clicked() || super::steering::pressed(ui, key)
        };
        let scrubbed = ui.horizontal(|ui| {
            self.paused ^= button(ui, if self.paused { "Play" } else { "Pause" }, Key::Space);
            steps -= f64::from(button(ui, "Back", Key::ArrowLeft));
            steps += f64::from(button(ui, "Next", Key::ArrowRight));
            ui.spacing_mut().slider_width = (ui.available_width() - 130.0).max(20.0);
            let slider = egui::Slider::new(&mut time, 0.0..=duration).show_value(false).smart_aim(false);
            let scrubbed = ui.add(slider.trailing_fill(true)).changed();
            ui.label(format!("{:.2} s, frame {frame:.1}", shown.time));
            scrubbed
        });
        if steps != 0.0 && intervals > 0.0 {
            // From between two frames, a step goes to the nearer one on that side.
            let wanted = if steps > 0.0 { (frame + 0.01).floor() + 1.0 } else { (frame - 0.01).ceil() - 1.0 };
            self.shift(exhibit, (wanted - frame) / intervals * duration)
        } else if scrubbed.inner {
            // A loop's very end is its start again.
            self.shift(exhibit, time.min(duration * 0.9999) - shown.time)
        } else {
            Ok(())
        }
    }

    /// Pauses, with the lead this much further into its clip.
    fn shift(&mut self, exhibit: &mut Exhibit, seconds: f64) -> Result<()> {
        self.paused = true;
        exhibit.showcase.troupe.settle()?;
        let speed = f64::from(exhibit.showcase.troupe.members[exhibit.lead()].speed);
        // The clock counts whole microseconds, and one short of a loop's start is its end.
        let wanted = self.stage.now().as_secs_f64() + seconds / speed + 2e-6;
        self.stage.set_time(Duration::try_from_secs_f64(wanted).unwrap_or_default());
        Ok(())
    }
}
