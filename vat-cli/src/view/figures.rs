//! What a frame cost, as it was counted.

use std::time::Duration;

use egui::{RichText, Ui};
use indicatif::HumanCount;
use serde_json::{Value, json};
use vat_runtime::offscreen::Gpu;
use vat_runtime::{Hints, Profile, Quality, Statistics};

use super::checks::LEVEL_COLORS;
use super::exhibit::Exhibit;
use super::panel::swatch;
use crate::terminal::{printable, size};

pub const FULL_QUALITY: Quality = Quality { render_scale: 1.0, detail_bias: 1.0 };

pub struct Figures {
    pub profile: Profile,
    pub adapter: String,
    /// In the camera's pass and the sun's.
    pub draws: usize,
    /// The camera's view of the characters.
    pub seen: Option<Statistics>,
    /// Of the picture and the interface, up to the submit.
    pub cpu: Duration,
    /// Of the picture alone.
    pub gpu: Option<Duration>,
    /// From one frame to the next.
    pub interval: Duration,
    pub quality: Quality,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

impl Figures {
    pub fn new(gpu: &Gpu) -> Figures {
        let (info, zero) = (gpu.adapter.get_info(), Duration::ZERO);
        let (profile, adapter) = (Profile::new(&info, Hints::default()), printable(&info.name));
        Figures { profile, adapter, draws: 0, seen: None, cpu: zero, gpu: None, interval: zero, quality: FULL_QUALITY }
    }

    pub fn show(&self, ui: &mut Ui, exhibit: &Exhibit) {
        let (seen, budget, animation) =
            (self.seen.unwrap_or_default(), self.profile.budget(), exhibit.bake.animation());
        let time = |time| format!("{:.1} ms", milliseconds(time));
        let millions = |number: u64| format!("{:.2} M", number as f64 / 1e6);
        let rows = [
            ("Draw calls", self.draws.to_string()),
            ("Triangles", HumanCount(seen.triangles).to_string()),
            ("Vertices / budget", format!("{} / {}", millions(seen.vertices), millions(budget.vertices()))),
            ("CPU", time(self.cpu)),
            ("GPU", self.gpu.map_or("not measured".into(), time)),
            ("Frame", time(self.interval)),
            ("Texture memory", size(animation.texture_bytes())),
            (
                "Model / budget",
                format!("{} / {}", size(exhibit.showcase.troupe.crowd.model().gpu_bytes()), size(budget.memory())),
            ),
            ("Scale, detail", format!("{:.0}%, {:.1} px", self.quality.render_scale * 100.0, seen.pixel_error)),
            ("Device", format!("{:?}", self.profile.class)),
        ];
        egui::Grid::new("figures").spacing([10.0, 2.0]).min_row_height(0.0).show(ui, |ui| {
            for (name, value) in rows {
                ui.label(name);
                ui.strong(value);
                ui.end_row();
            }
        });
        ui.add(egui::Label::new(RichText::new(&self.adapter).weak()).truncate());
        ui.label(format!("{} out of sight, and at each level:", HumanCount(seen.culled.into())));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (level, (color, count)) in
                LEVEL_COLORS.iter().zip(seen.instances).take(animation.lods.len() + 1).enumerate()
            {
                let triangles = level
                    .checked_sub(1)
                    .map_or(exhibit.bake.mesh().triangle_count(), |lod| animation.lods[lod].triangles as usize);
                // Short enough for the usual six levels to share a line.
                let short = if count < 1000 { count.to_string() } else { format!("{}k", (count + 500) / 1000) };
                swatch(ui, *color, short).on_hover_text(format!("Level {level}: {count} with {triangles} triangles"));
            }
        });
    }

    pub fn json(&self) -> Value {
        json!({
            "adapter": self.adapter,
            "draws": self.draws,
            "levels": self.seen.map(|seen| seen.instances),
            "culled": self.seen.map(|seen| seen.culled),
            "triangles": self.seen.map(|seen| seen.triangles),
            "cpu_ms": milliseconds(self.cpu),
            "gpu_ms": self.gpu.map(milliseconds),
            "render_scale": self.quality.render_scale,
            "detail_bias": self.quality.detail_bias,
        })
    }
}
