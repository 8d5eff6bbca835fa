//! Marks over the picture: who is selected and followed, bounds, and sockets.

use anyhow::Result;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, vec2};
use vat_core::glam::{Mat4, Vec3};

use super::exhibit::Exhibit;
use crate::showcase::corners;
use crate::terminal::printable;

const SELECTED: Color32 = Color32::from_rgb(255, 225, 0);
const FOLLOWED: [Color32; 3] = [Color32::WHITE, Color32::from_rgb(0, 235, 255), Color32::from_rgb(255, 110, 235)];
const AXES: [(Vec3, Color32); 3] = [(Vec3::X, Color32::RED), (Vec3::Y, Color32::GREEN), (Vec3::Z, Color32::BLUE)];

#[derive(Default)]
pub struct Overlays {
    pub bounds: bool,
    pub sockets: bool,
}

/// The characters that have a cursor in the texture, and the colour that ties each to it.
pub fn followed(exhibit: &Exhibit) -> Vec<(usize, Color32)> {
    exhibit.featured().zip(exhibit.selected.map(|_| SELECTED).into_iter().chain(FOLLOWED)).collect()
}

/// Dark text on a patch of colour.
pub fn tag(painter: &Painter, at: Pos2, anchor: Align2, text: String, color: Color32) {
    let text = painter.layout_no_wrap(text, FontId::proportional(12.0), Color32::BLACK);
    let place = anchor.anchor_size(at, text.size());
    painter.rect_filled(place.expand2(vec2(4.0, 1.0)), 3, color);
    painter.galley(place.min, text, Color32::BLACK);
}

/// Draws in the world, on the picture that fills a rectangle.
struct Pen<'a> {
    painter: &'a Painter,
    picture: Rect,
    world_to_clip: Mat4,
}

impl Pen<'_> {
    fn locate(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.world_to_clip * point.extend(1.0);
        (clip.w > clip.z).then(|| self.picture.center() + vec2(clip.x, -clip.y) / clip.w * self.picture.size() / 2.0)
    }

    fn line(&self, from: Vec3, to: Vec3, stroke: (f32, Color32)) {
        if let Some(ends) = self.locate(from).zip(self.locate(to)) {
            self.painter.line_segment(ends.into(), stroke);
        }
    }
}

pub fn show(painter: &Painter, picture: Rect, exhibit: &Exhibit, overlays: &Overlays) -> Result<()> {
    let (troupe, animation) = (&exhibit.showcase.troupe, exhibit.bake.animation());
    let pen = Pen { painter, picture, world_to_clip: exhibit.showcase.orbit.world_to_clip() };
    for index in exhibit.featured() {
        let (id, selected) = (exhibit.id(index), exhibit.selected == Some(index));
        if overlays.bounds {
            let corners = corners(troupe.crowd.bounds(id)?);
            let stroke = if selected { (2.0, SELECTED) } else { (1.0, Color32::from_rgb(0, 60, 160)) };
            for (corner, axis) in (0..8).flat_map(|at| [(at, 1), (at, 2), (at, 4)]).filter(|(at, axis)| at & axis == 0)
            {
                pen.line(corners[corner], corners[corner | axis], stroke);
            }
        }
        for (socket, name) in animation.sockets.iter().enumerate().filter(|_| overlays.sockets) {
            let place = troupe.crowd.socket(id, socket)?;
            let origin = Vec3::from(place.translation);
            for (axis, color) in AXES {
                let reach = place.transform_vector3(axis).normalize_or_zero() * troupe.spacing / 6.0;
                pen.line(origin, origin + reach, (2.0, color));
            }
            if let Some(at) = pen.locate(origin).filter(|_| index == exhibit.lead()) {
                tag(painter, at + vec2(10.0, 6.0), Align2::LEFT_TOP, printable(name), Color32::WHITE);
            }
        }
    }
    for (index, color) in followed(exhibit).into_iter().rev() {
        let bounds = troupe.crowd.bounds(exhibit.id(index))?;
        let Some(tip) = pen.locate(bounds.centre().with_y(bounds.max.y)) else { continue };
        let arrow = vec![tip, tip + vec2(-6.0, -10.0), tip + vec2(6.0, -10.0)];
        painter.add(Shape::convex_polygon(arrow, color, (1.0, Color32::BLACK)));
        if exhibit.selected == Some(index) {
            let clip = &animation.clips[troupe.crowd.current(exhibit.id(index))?.clip];
            tag(painter, tip - vec2(0.0, 13.0), Align2::CENTER_BOTTOM, printable(&clip.name), color);
        }
    }
    Ok(())
}
