//! The viewer's state, and one frame of it.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use egui::{Align2, Color32, Key, Panel, Rect, Sense, Ui, pos2};
use serde_json::json;
use vat_runtime::offscreen::Gpu;
use vat_runtime::wgpu;

use super::checks::{ErrorColors, Shading};
use super::exhibit::{Exhibit, STUDIO, short_name};
use super::panel::{self, Choices};
use super::picture::{self, Picture};
use super::steering::{Steering, pressed};
use super::transport::Transport;
use super::watch::Watch;
use super::{Args, overlay, strip};
use crate::paint::Painter;
use crate::showcase::Studio;
use crate::source::Source;
use crate::terminal::{self, printable};

/// Counts and times come back from the GPU a few frames late, so a paused viewer draws this many more before it rests.
const AFTER_FRAMES: u32 = 6;

/// The first bake, which is under way before there is a window.
pub struct Launch {
    began: Instant,
    watch: Watch<Exhibit>,
    /// The file that is watched. Until it loads, the exhibit may be another's.
    file: PathBuf,
    count: usize,
    json: bool,
}

impl Launch {
    pub fn new(source: Source, args: &Args) -> Launch {
        let (began, count) = (Instant::now(), args.count as usize);
        let watch = Exhibit::watch(source, args.source.clone(), count);
        Launch { began, watch, file: args.file.clone(), count, json: args.json }
    }
}

pub struct Viewer {
    pub context: egui::Context,
    launch: Launch,
    gpu: Gpu,
    painter: Painter,
    picture: Picture,
    transport: Transport,
    steering: Steering,
    choices: Choices,
    /// The last file that loaded.
    exhibit: Option<Exhibit>,
    /// Why the latest attempt did not.
    failure: Option<String>,
    loads: u32,
    frames_owed: u32,
    /// When the last frame began, unless the viewer has rested since.
    last_frame: Option<Instant>,
}

impl Viewer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, launch: Launch) -> Viewer {
        let (studio, context) = (Studio::new(gpu.clone()), egui::Context::default());
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
            style.visuals.weak_text_alpha = 0.7;
            style.interaction.selectable_labels = false;
        });
        let (transport, picture) = (Transport::new(&studio.stage), Picture::new(&studio));
        _ = STUDIO.set(studio);
        Viewer {
            context,
            launch,
            gpu: gpu.clone(),
            painter: Painter::new(gpu, format),
            picture,
            transport,
            steering: Steering::default(),
            choices: Choices::default(),
            exhibit: None,
            failure: None,
            loads: 0,
            frames_owed: AFTER_FRAMES,
            last_frame: None,
        }
    }

    /// The command line's options name parts of the first model, so another file gets the defaults.
    pub fn open(&mut self, file: PathBuf) {
        let source = Source { file: file.clone(), ..Source::default() };
        self.launch.watch = Exhibit::watch(source, None, self.launch.count);
        (self.launch.file, self.failure) = (file, None);
    }

    /// Swaps in what has loaded. A failure ends the viewer only if there is no crowd to go on showing.
    pub fn take_results(&mut self) -> Result<()> {
        match self.launch.watch.take() {
            None => return Ok(()),
            Some(Err(error)) if self.exhibit.is_none() => return Err(error),
            Some(Err(error)) => {
                terminal::error(&error);
                self.failure = Some(printable(format_args!("{error:#}")));
            }
            Some(Ok(mut exhibit)) => {
                exhibit.warnings.iter().for_each(terminal::warning);
                if let Some(old) = &self.exhibit {
                    exhibit.succeed(old)?;
                }
                self.steering.reframe(self.exhibit.as_ref().is_none_or(|old| old.file != exhibit.file));
                (self.exhibit, self.failure, self.loads) = (Some(exhibit), None, self.loads + 1);
            }
        }
        self.wake();
        Ok(())
    }

    pub fn wake(&mut self) {
        self.frames_owed = AFTER_FRAMES;
    }

    /// Until there is a crowd, frames would only take processors from the bake, so they are few.
    pub fn wants_frame(&self) -> bool {
        if self.exhibit.is_none() {
            return self.last_frame.unwrap_or(self.launch.began).elapsed().as_millis() > 200;
        }
        !self.transport.paused || self.is_waiting() || self.frames_owed > 0 || self.context.has_requested_repaint()
    }

    /// Whether an answer is on its way from the GPU or from another thread.
    fn is_waiting(&self) -> bool {
        let measuring = |exhibit: &Exhibit| matches!(exhibit.errors, ErrorColors::Measuring(_));
        let measuring = self.choices.shading == Shading::Error && self.exhibit.as_ref().is_some_and(measuring);
        measuring || self.picture.picking || self.launch.watch.progress().is_some()
    }

    pub fn title(&self) -> String {
        format!("{} - vat", short_name(self.exhibit.as_ref().map_or(&self.launch.file, |exhibit| &exhibit.file)))
    }

    pub fn draw(&mut self, input: egui::RawInput, target: &wgpu::TextureView) -> Result<egui::PlatformOutput> {
        let began = Instant::now();
        let interval = self.last_frame.map(|last| began - last);
        self.transport.tick(interval.unwrap_or_default());
        self.picture.govern(self.choices.governed, interval)?;

        let mut outcome = Ok(());
        let mut output = self.context.clone().run_ui(input, |ui| outcome = self.lay_out(ui));
        let requests = std::mem::take(&mut output.platform_output);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if let Some(exhibit) = &mut self.exhibit {
            outcome = outcome.and_then(|()| self.picture.draw(&mut encoder, &mut self.painter, exhibit, &self.choices));
        }
        self.painter.paint(&mut encoder, target, &self.context, output);
        let commands = encoder.finish();
        self.picture.figures.cpu = began.elapsed();
        self.gpu.queue.submit([commands]);

        self.frames_owed = if self.is_waiting() { AFTER_FRAMES } else { self.frames_owed.saturating_sub(1) };
        self.last_frame = (self.exhibit.is_none() || self.wants_frame()).then_some(began);
        outcome.map(|()| requests)
    }

    /// Prints the frame that was just presented, if that was asked for.
    pub fn report(&self) -> Result<()> {
        let Some(exhibit) = self.exhibit.as_ref().filter(|_| self.launch.json) else { return Ok(()) };
        // The time is to be that of a finished picture.
        self.gpu.wait()?;
        let (troupe, lead) = (&exhibit.showcase.troupe, exhibit.id(exhibit.lead()));
        let shown = troupe.crowd.playback(lead)?.shown(troupe.clips(), exhibit.showcase.now());
        let shown = shown
            .map(|shown| json!({"clip": troupe.clips()[shown.clip].name, "time": shown.time, "weight": shown.weight}));
        let line = json!({
            "milliseconds": self.launch.began.elapsed().as_secs_f64() * 1000.0,
            "file": exhibit.file.to_string_lossy(),
            "loads": self.loads,
            "error": self.failure,
            "count": troupe.members.len(),
            "paused": self.transport.paused,
            "selected": exhibit.selected,
            "playing": shown.collect::<Vec<_>>(),
            "figures": self.picture.figures.json(),
        });
        Ok(terminal::print(&line.to_string())?)
    }

    fn lay_out(&mut self, ui: &mut Ui) -> Result<()> {
        let Some(exhibit) = &mut self.exhibit else {
            let room = egui::CentralPanel::default_margins().show(ui, |ui| ui.max_rect()).inner;
            self.notices(ui, room);
            return Ok(());
        };
        self.picture.take_pick(exhibit);
        if pressed(ui, Key::Escape) {
            exhibit.selected = None;
        }
        let controls =
            |ui: &mut Ui| panel::show(ui, exhibit, &mut self.choices, &self.transport, &self.picture.figures);
        let left = Panel::left("controls").resizable(false).exact_size(panel::WIDTH);
        left.show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, controls).inner).inner?;
        Panel::right("texture")
            .default_size(170.0)
            .size_range(80.0..=600.0)
            .show(ui, |ui| strip::show(ui, exhibit))
            .inner?;
        Panel::bottom("transport").show(ui, |ui| self.transport.show(ui, exhibit)).inner?;

        let room = ui.available_rect_before_wrap();
        if room.size().min_elem() >= 1.0 {
            let response = ui.allocate_rect(room, Sense::CLICK | Sense::DRAG);
            self.steering.steer(ui, &response, exhibit)?;
            exhibit.survey();
            self.picture.size = room.size() * ui.pixels_per_point();
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                self.picture.click = Some((pointer - room.min) / room.size());
            }
            let painter = ui.painter_at(room);
            painter.image(picture::TEXTURE, room, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
            overlay::show(&painter, room, exhibit, &self.choices.overlays)?;
            self.notices(ui, room);
        }
        Ok(())
    }

    /// Tells of a bake under way, or of one that failed, over the top of the picture.
    fn notices(&self, ui: &Ui, room: Rect) {
        let (text, fill) = match (self.launch.watch.progress(), &self.failure) {
            (Some(done), _) => {
                (format!("Loading {}: {:.0}%", short_name(&self.launch.file), done * 100.0), Color32::from_gray(40))
            }
            (None, Some(failure)) => (
                format!("{failure}\nThe last good crowd stays until the file is saved again."),
                Color32::from_rgb(150, 25, 25),
            ),
            (None, None) => return,
        };
        let (margin, painter) = (10.0, ui.painter());
        let font = egui::TextStyle::Body.resolve(ui.style());
        let text = painter.layout(text, font, Color32::WHITE, (room.width() - 4.0 * margin).max(margin));
        let place = Align2::CENTER_TOP.align_size_within_rect(text.size(), room.shrink(2.0 * margin));
        painter.rect_filled(place.expand(margin), 4, fill);
        painter.galley(place.min, text, Color32::WHITE);
    }
}
