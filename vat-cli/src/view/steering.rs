//! Moving the camera with the pointer and the keys.

use anyhow::Result;
use egui::{Key, PointerButton, Response, Ui};
use vat_core::glam::Vec2;

use super::exhibit::Exhibit;
use crate::showcase::corners;

/// Whether a shortcut was pressed, and not meant for a control.
pub fn pressed(ui: &Ui, key: Key) -> bool {
    let works_controls = matches!(key, Key::Space | Key::ArrowLeft | Key::ArrowRight);
    let taken = if works_controls { ui.ctx().egui_wants_keyboard_input() } else { ui.ctx().text_edit_focused() };
    !taken && ui.input(|input| input.key_pressed(key))
}

/// Until the user moves it, the camera follows the size of the crowd and of the window.
#[derive(Default)]
pub struct Steering {
    by_hand: bool,
    /// Whether the user asked to see every character.
    whole: bool,
    /// The count and the aspect that the camera was last framed for.
    framed: Option<(usize, f32)>,
}

impl Steering {
    /// For a new bake. Only another file takes the camera out of the user's hands.
    pub fn reframe(&mut self, another_file: bool) {
        *self = Steering { by_hand: self.by_hand && !another_file, framed: None, ..*self };
    }

    pub fn steer(&mut self, ui: &Ui, picture: &Response, exhibit: &mut Exhibit) -> Result<()> {
        if pressed(ui, Key::A) {
            *self = Steering { whole: true, ..Steering::default() };
        }
        let (count, aspect) = (exhibit.showcase.troupe.members.len(), picture.rect.aspect_ratio());
        exhibit.showcase.orbit.aspect = aspect;
        if !self.by_hand && self.framed.replace((count, aspect)) != Some((count, aspect)) {
            // A large crowd runs out of the picture, so that single characters can still be made out.
            exhibit.showcase.frame_all((count as f32 / 30.0).powf(0.3).clamp(1.0, if self.whole { 1.0 } else { 2.1 }));
        }

        let lead = exhibit.showcase.troupe.crowd.bounds(exhibit.id(exhibit.lead()))?;
        let (orbit, spacing) = (&mut exhibit.showcase.orbit, exhibit.showcase.troupe.spacing);
        let (before, drag) = (*orbit, picture.drag_delta() / picture.rect.height());
        if picture.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            orbit.turn(Vec2::new(drag.x, drag.y));
        } else {
            orbit.pan(Vec2::new(drag.x, drag.y));
        }
        let zoom = ui.input(|input| (input.smooth_scroll_delta().y / 300.0).exp() * input.zoom_delta());
        if picture.hovered() && zoom != 1.0 {
            orbit.distance = (orbit.distance / zoom).clamp(spacing / 20.0, spacing * 5000.0);
        }
        if pressed(ui, Key::F) {
            orbit.frame(&corners(lead));
            (orbit.target, orbit.distance) = (lead.centre(), orbit.distance * 1.25);
        }
        self.by_hand |= *orbit != before;
        Ok(())
    }
}
