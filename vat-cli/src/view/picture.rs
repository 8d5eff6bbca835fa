//! Draws the crowd into a texture for the interface to show, at the quality that the governor allows.

use std::time::Duration;

use anyhow::Result;
use egui::{TextureFilter, TextureId, Vec2};
use vat_runtime::offscreen::Canvas;
use vat_runtime::{Governor, GovernorOptions, Picker, wgpu};

use super::checks::{Checks, Shading};
use super::exhibit::Exhibit;
use super::figures::{FULL_QUALITY, Figures};
use super::panel::Choices;
use super::stopwatch::Stopwatch;
use crate::paint::Painter;
use crate::showcase::{Detail, Disguise, Studio};

pub const TEXTURE: TextureId = TextureId::User(0);

pub struct Picture {
    pub figures: Figures,
    /// In pixels of the window.
    pub size: Vec2,
    /// Where the user has clicked, as fractions of the picture.
    pub click: Option<Vec2>,
    /// Whether a click is yet to be answered.
    pub picking: bool,
    studio: Studio,
    canvas: Option<Canvas>,
    stopwatch: Option<Stopwatch>,
    // These are made when they are first needed, which keeps them out of the time to the first frame.
    checks: Option<Checks>,
    picker: Option<Picker>,
    governor: Option<Governor>,
}

impl Picture {
    pub fn new(studio: &Studio) -> Picture {
        Picture {
            figures: Figures::new(&studio.gpu),
            size: Vec2::ZERO,
            click: None,
            picking: false,
            studio: studio.clone(),
            canvas: None,
            stopwatch: Stopwatch::new(&studio.gpu),
            checks: None,
            picker: None,
            governor: None,
        }
    }

    /// Takes the time since the last frame, unless the viewer was resting in between.
    pub fn govern(&mut self, governed: bool, interval: Option<Duration>) -> Result<()> {
        if governed != self.governor.is_some() {
            let max_render_scale = self.figures.profile.max_render_scale([self.size.x as u32, self.size.y as u32]);
            let options = GovernorOptions { max_render_scale, ..Default::default() };
            self.governor = governed.then(|| Governor::new(options)).transpose()?;
        }
        self.figures.interval = interval.unwrap_or(self.figures.interval);
        let answer = |governor: &mut Governor| interval.map(|time| governor.update(time)).unwrap_or(governor.quality());
        self.figures.quality = self.governor.as_mut().map_or(FULL_QUALITY, answer);
        Ok(())
    }

    /// Selects whoever was clicked, once the GPU has said who that was.
    pub fn take_pick(&mut self, exhibit: &mut Exhibit) {
        let troupe = &exhibit.showcase.troupe;
        if let Some(pick) = self.picker.as_mut().and_then(|picker| picker.poll(&[&troupe.crowd])) {
            exhibit.selected =
                pick.hit.and_then(|hit| troupe.members.iter().position(|member| member.id == hit.instance));
            self.picking = false;
        }
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        painter: &mut Painter,
        exhibit: &mut Exhibit,
        choices: &Choices,
    ) -> Result<()> {
        let scaled = (self.size * self.figures.quality.render_scale).round().max(Vec2::splat(1.0));
        let size = [scaled.x as u32, scaled.y as u32];
        let canvas = match self.canvas.take().filter(|canvas| canvas.size() == size) {
            Some(canvas) => canvas,
            None => {
                let canvas = self.studio.canvas(size)?;
                canvas.color.iter().for_each(|color| painter.register(TEXTURE, color.texture(), TextureFilter::Linear));
                canvas
            }
        };
        let (canvas, showcase) = (self.canvas.insert(canvas), &mut exhibit.showcase);
        let max_vertices = if choices.governed { self.figures.profile.budget().vertices() } else { u64::MAX };
        showcase.detail = Detail { pixel_error: self.figures.quality.detail_bias, max_vertices };
        if choices.shading == Shading::Error {
            exhibit.errors.ask(&self.studio.gpu, &exhibit.bake);
        }
        let disguise = (choices.shading != Shading::Materials).then(|| {
            let checks = self.checks.get_or_insert_with(|| Checks::new(&self.studio));
            checks.disguise(choices.shading, &showcase.orbit, &exhibit.errors, &exhibit.bake)
        });

        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.start(encoder));
        self.figures.draws = showcase.draw(encoder, canvas, disguise.as_ref().map(|draw| draw as Disguise))?;
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.stop(encoder));
        self.figures.gpu = self.stopwatch.as_ref().and_then(|stopwatch| stopwatch.time);
        self.figures.seen = showcase.statistics();

        if let Some(pixel) = self.click.take_if(|_| !self.picking).map(|click| click * scaled) {
            let picker = self.picker.get_or_insert_with(|| Picker::new(&self.studio.stage));
            picker.request(
                encoder,
                &showcase.sight(size),
                [pixel.x as u32, pixel.y as u32],
                &[&showcase.troupe.crowd],
            )?;
            self.picking = true;
        }
        Ok(())
    }
}
