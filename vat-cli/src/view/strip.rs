//! The animation texture, with a band for each clip and a cursor on the rows that characters are reading.

use anyhow::Result;
use egui::{Align2, Color32, ColorImage, FontId, Rect, Sense, Stroke, TextureHandle, TextureOptions, Ui, pos2, vec2};
use vat_core::Bake;

use super::exhibit::Exhibit;
use super::overlay;
use crate::terminal::printable;

/// More texels than a panel has pixels would not show.
const MOST: [usize; 2] = [256, 2048];
const LABEL_HEIGHT: f32 = 18.0;
const LEAST_BAND_HEIGHT: f32 = 12.0;

pub struct Strip {
    image: ColorImage,
    texture: Option<TextureHandle>,
}

impl Strip {
    /// Shows the first three channels, as an image viewer shows the PNG.
    pub fn new(bake: &Bake) -> Strip {
        let (texels, animation) = (bake.texels(), bake.animation());
        let [columns, rows] = [animation.columns, animation.rows].map(|side| side as usize);
        let [width, height] = [columns.min(MOST[0]), rows.min(MOST[1])];
        let color = |at: usize| {
            let texel = texels[at / width * rows / height * columns + at % width * columns / width];
            let [red, green, blue, _] = texel.map(|channel| (channel >> 8) as u8);
            Color32::from_rgb(red, green, blue)
        };
        Strip { image: ColorImage::new([width, height], (0..width * height).map(color).collect()), texture: None }
    }
}

pub fn show(ui: &mut Ui, exhibit: &mut Exhibit) -> Result<()> {
    let Strip { image, texture } = &mut exhibit.strip;
    let texture =
        texture.get_or_insert_with(|| ui.ctx().load_texture("animation", image.clone(), TextureOptions::NEAREST)).id();
    let animation = exhibit.bake.animation();
    let (clips, rows) = (&animation.clips, animation.rows as f32);
    ui.strong("Texture");
    ui.weak(format!("{} columns × {} rows", animation.columns, animation.rows));

    let room = ui.available_height() - clips.len() as f32 * LABEL_HEIGHT - 4.0;
    let row_height = (room / rows).max(LEAST_BAND_HEIGHT * clips.len() as f32 / rows);
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let (font, mut tops) = (FontId::proportional(12.0), Vec::new());
            for clip in clips {
                let (first, end) = (clip.rows().start as f32, clip.rows().end as f32);
                let size = vec2(ui.available_width(), LABEL_HEIGHT + (end - first) * row_height);
                let (whole, response) = ui.allocate_exact_size(size, Sense::hover());
                let (band, ink) = (whole.with_min_y(whole.top() + LABEL_HEIGHT), ui.visuals().strong_text_color());
                ui.painter().text(band.left_top(), Align2::LEFT_BOTTOM, printable(&clip.name), font.clone(), ink);
                let part = Rect::from_x_y_ranges(0.0..=1.0, first / rows..=end / rows);
                ui.painter().image(texture, band, part, Color32::WHITE);
                response.on_hover_text(format!("Rows {first} to {}. Red, green and blue are x, y and z.", end - 1.0));
                tops.push(band.top());
            }
            let across = ui.min_rect().x_range();
            for (index, color) in overlay::followed(exhibit).into_iter().rev() {
                let playback = exhibit.showcase.troupe.crowd.playback(exhibit.id(index))?;
                // In a crossfade a character reads two clips.
                for shown in playback.shown(clips, exhibit.showcase.now()) {
                    let (clip, selected) = (&clips[shown.clip], exhibit.selected == Some(index));
                    let blend = clip.blend(shown.time);
                    let row = egui::lerp(blend.from as f32..=blend.to as f32, blend.weight);
                    let y = tops[shown.clip] + (row - clip.first_frame as f32 + 0.5) * row_height;
                    let stroke = Stroke::new(if selected { 3.0 } else { 1.5 }, color.gamma_multiply(shown.weight));
                    ui.painter().hline(across, y, (stroke.width + 2.0, Color32::BLACK.gamma_multiply(shown.weight)));
                    ui.painter().hline(across, y, stroke);
                    if selected {
                        overlay::tag(
                            ui.painter(),
                            pos2(across.max - 4.0, y),
                            Align2::RIGHT_CENTER,
                            format!("row {}", row.round()),
                            color,
                        );
                    }
                }
            }
            Ok(())
        })
        .inner
}
