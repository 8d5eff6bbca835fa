//! A contact sheet: a row of poses for each clip.

use anyhow::{Result, ensure};
use egui::{Align2, Color32, FontId, Rect, vec2};
use image::RgbaImage;

use super::Photographer;
use crate::paint::Painter;
use crate::showcase::{Cast, Studio, Timing};
use crate::terminal::printable;

pub const POSES: u32 = 6;
/// A gigabyte of colours.
const MOST_PIXELS: u64 = 1 << 28;
const INK: Color32 = Color32::from_gray(20);

/// `report` hears the share that is done.
pub fn draw(photographer: &mut Photographer, clips: &[usize], report: impl Fn(f32)) -> Result<RgbaImage> {
    let [width, height] = photographer.size;
    let pixels = u64::from(width * POSES) * u64::from(height) * clips.len() as u64;
    ensure!(pixels <= MOST_PIXELS, "the sheet would have {pixels} pixels; choose a smaller --size, or one --clip");
    let mut sheet = RgbaImage::new(width * POSES, height * clips.len() as u32);
    let (context, mut painter) = (egui::Context::default(), Painter::new(&photographer.studio.gpu, Studio::FORMAT));
    let cell = Rect::from_min_size(egui::Pos2::ZERO, vec2(width as f32, height as f32));
    let (inside, font) = (cell.shrink(6.0), FontId::monospace((cell.height() / 18.0).clamp(8.0, 64.0)));

    for (row, &index) in (0..).zip(clips) {
        let clip = photographer.showcase.troupe.clips()[index].clone();
        for pose in 0..POSES {
            let time = clip.duration * f64::from(pose) / f64::from(POSES - 1);
            photographer.showcase.recast(Cast { count: 1, clip: Some(index), timing: Timing::Held(time) })?;
            photographer.aim();
            let labels = context.run_ui(egui::RawInput { screen_rect: Some(cell), ..Default::default() }, |ui| {
                let write = |corner: Align2, text| {
                    ui.painter().text(corner.pos_in_rect(&inside), corner, text, font.clone(), INK)
                };
                write(Align2::LEFT_BOTTOM, format!("{time:.2} s"));
                if pose == 0 {
                    write(Align2::LEFT_TOP, printable(&clip.name));
                }
                ui.painter().rect_stroke(cell, 0, (1.0, Color32::WHITE), egui::StrokeKind::Inside);
            });
            let picture = photographer.shoot(|encoder, target| painter.paint(encoder, target, &context, labels))?;
            image::imageops::replace(&mut sheet, &picture, (pose * width).into(), i64::from(row * height));
        }
        report((row + 1) as f32 / clips.len() as f32);
    }
    Ok(sheet)
}
