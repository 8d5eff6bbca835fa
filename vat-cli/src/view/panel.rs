//! The controls at the left: the crowd, the view, the clips and the figures.

use std::fmt::Display;

use anyhow::Result;
use egui::{Button, Color32, Key, Response, RichText, Ui};

use super::checks::{ERROR_COLORS, ErrorColors, Shading};
use super::exhibit::Exhibit;
use super::figures::Figures;
use super::overlay::Overlays;
use super::steering::pressed;
use super::transport::Transport;
use crate::showcase::{MOST_CHARACTERS, size};
use crate::terminal::{count, length, printable};

pub const WIDTH: f32 = 272.0;

/// What the user has switched on.
#[derive(Default)]
pub struct Choices {
    pub shading: Shading,
    pub overlays: Overlays,
    pub governed: bool,
}

/// One entry of a legend.
pub fn swatch(ui: &mut Ui, color: Color32, text: impl Display) -> Response {
    let text = RichText::new(text.to_string()).color(Color32::BLACK);
    ui.add(Button::new(text).fill(color).small().wrap_mode(egui::TextWrapMode::Extend).sense(egui::Sense::hover()))
}

pub fn show(
    ui: &mut Ui,
    exhibit: &mut Exhibit,
    choices: &mut Choices,
    transport: &Transport,
    figures: &Figures,
) -> Result<()> {
    ui.add_space(4.0);
    crowd(ui, exhibit, choices)?;
    ui.separator();
    view(ui, exhibit, choices);
    ui.separator();
    clips(ui, exhibit, transport)?;
    ui.separator();
    figures.show(ui, exhibit);
    if !exhibit.warnings.is_empty() {
        ui.separator();
        ui.collapsing(
            RichText::new(count(exhibit.warnings.len(), "warning")).color(ui.visuals().warn_fg_color),
            |ui| {
                exhibit.warnings.iter().for_each(|warning| _ = ui.label(printable(warning)));
            },
        );
    }
    ui.separator();
    ui.weak("Click to select. Drag to orbit, right-drag to pan, scroll to zoom. F frames one character, A all.");
    Ok(())
}

fn crowd(ui: &mut Ui, exhibit: &mut Exhibit, choices: &mut Choices) -> Result<()> {
    let (mut count, mut tinted) = (exhibit.showcase.troupe.members.len(), exhibit.showcase.troupe.is_tinted());
    ui.strong("Characters");
    ui.spacing_mut().slider_width = WIDTH - 90.0;
    let slider = egui::Slider::new(&mut count, 1..=MOST_CHARACTERS as usize).logarithmic(true).trailing_fill(true);
    if ui.add(slider).changed() {
        exhibit.set_count(count)?;
    }
    let tints = ui.horizontal(|ui| {
        let hint = "Keeps to the device's budget, and lowers resolution and detail while frames are slow";
        ui.checkbox(&mut choices.governed, "Governor").on_hover_text(hint);
        ui.checkbox(&mut tinted, "Tints")
    });
    if tints.inner.changed() {
        exhibit.showcase.troupe.set_tinted(tinted)?;
    }
    Ok(())
}

fn view(ui: &mut Ui, exhibit: &Exhibit, choices: &mut Choices) {
    let animation = exhibit.bake.animation();
    if pressed(ui, Key::V) {
        choices.shading = Shading::ALL[(choices.shading as usize + 1) % Shading::ALL.len()];
    }
    ui.horizontal(|ui| {
        Shading::ALL.map(|shading| ui.selectable_value(&mut choices.shading, shading, format!("{shading:?}")))
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut choices.overlays.bounds, "Bounds");
        let sockets = egui::Checkbox::new(&mut choices.overlays.sockets, "Sockets");
        ui.add_enabled(!animation.sockets.is_empty(), sockets).on_disabled_hover_text("Name some with --socket NODE");
    });
    if choices.shading == Shading::Error {
        ui.horizontal_wrapped(|ui| match &exhibit.errors {
            ErrorColors::NoSource => _ = ui.label("Open the model itself, or name it with --source."),
            ErrorColors::Failed(message) => _ = ui.colored_label(ui.visuals().error_fg_color, printable(message)),
            ErrorColors::Ready(_) => {
                _ = ERROR_COLORS.map(|(share, color)| swatch(ui, color, length(share * size(animation.bounds))))
            }
            _ => _ = ui.label("Measuring every vertex against the source…"),
        });
    }
}

fn clips(ui: &mut Ui, exhibit: &mut Exhibit, transport: &Transport) -> Result<()> {
    const LINES: f32 = 8.5;
    let troupe = &exhibit.showcase.troupe;
    let own = exhibit.selected.map(|index| troupe.crowd.current(exhibit.id(index))).transpose()?;
    let (playing, mut wanted) = (own.map(|shown| shown.clip).or(troupe.cast().clip), None);
    ui.horizontal(|ui| {
        ui.strong(exhibit.selected.map_or("Everyone plays".into(), |index| format!("Character {} plays", index + 1)));
        if own.is_none() && ui.selectable_label(playing.is_none(), "a mix").clicked() {
            wanted = Some(None);
        }
    });
    let line = ui.spacing().interact_size.y + 2.0;
    egui::ScrollArea::vertical()
        .id_salt("clips")
        .max_height(line * LINES)
        .min_scrolled_height(line * LINES)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            egui::Grid::new("clips").striped(true).spacing([8.0, 2.0]).show(ui, |ui| {
                _ = ["clip", "length", "frames", "error"].map(|heading| ui.weak(heading));
                ui.end_row();
                for (index, clip) in troupe.clips().iter().enumerate() {
                    let name = printable(&clip.name);
                    let button =
                        Button::selectable(playing == Some(index), (name.as_str(), egui::Atom::grow())).truncate();
                    if ui.add_sized([WIDTH - 188.0, line - 2.0], button).on_hover_text(&name).clicked() {
                        wanted = Some(Some(index));
                    }
                    ui.label(format!("{:.2} s", clip.duration));
                    ui.label(clip.frames.to_string());
                    ui.label(length(clip.error)).on_hover_text("No vertex is ever farther than this from the source");
                    ui.end_row();
                }
            });
        });
    wanted.map_or(Ok(()), |clip| transport.direct(exhibit, clip))
}
