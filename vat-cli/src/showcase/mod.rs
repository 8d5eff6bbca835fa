//! The scene that shows a bake off, in `vat preview` and `vat view`: a crowd on a floor, under a sun with shadows.

mod camera;
mod floor;
mod troupe;

use std::sync::Arc;

use vat_core::Bake;
use vat_core::format::Bounds;
use vat_core::glam::camera::rh::proj::directx::orthographic;
use vat_core::glam::camera::rh::view::look_to_mat4;
use vat_core::glam::{BVec3, Mat4, Vec3};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::{
    Batch, Crowd, Culler, Instance, Light, Play, Renderer, Result, Sight, Stage, Statistics, Target, View, wgpu,
};

pub use camera::Orbit;
pub use troupe::{Cast, MOST_CHARACTERS, Timing, Troupe};

const SHADOW_SIDE: u32 = 2048;
const SKY: wgpu::Color = wgpu::Color { r: 0.74, g: 0.8, b: 0.87, a: 1.0 };

/// What all showcases on a device share. A clone is another handle to it.
#[derive(Clone)]
pub struct Studio {
    pub gpu: Gpu,
    pub stage: Stage,
    renderer: Arc<Renderer>,
}

impl Studio {
    /// It holds sRGB as it is, which is how egui reads and blends.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: Gpu) -> Studio {
        let stage = Stage::new(&gpu.device, &gpu.queue);
        Studio { renderer: Arc::new(Renderer::new(&stage)), stage, gpu }
    }

    pub fn target() -> Target {
        Target::color(Studio::FORMAT).samples(4).reversed_depth()
    }

    pub fn canvas(&self, size: [u32; 2]) -> Result<Canvas> {
        let mut canvas = Canvas::new(&self.gpu.device, &Studio::target(), size)?;
        canvas.background = SKY;
        Ok(canvas)
    }
}

/// How coarse the characters may get. See [`Sight`].
#[derive(Clone, Copy)]
pub struct Detail {
    pub pixel_error: f32,
    pub max_vertices: u64,
}

pub struct Showcase {
    pub troupe: Troupe,
    pub orbit: Orbit,
    pub detail: Detail,
    studio: Studio,
    floor: Crowd,
    camera: View,
    sun: View,
    shadow_map: Canvas,
    seen: Culler,
    lit: Culler,
    /// The orbit that the views were last set for.
    aimed: Option<Orbit>,
}

/// Draws characters in place of their own materials, and gives the number of draws.
pub type Disguise<'a> = &'a dyn Fn(&mut wgpu::RenderPass, &Batch) -> usize;

impl Showcase {
    pub fn new(studio: &Studio, bake: &Bake, cast: Cast) -> Result<Showcase> {
        let troupe = Troupe::new(&studio.stage, &studio.renderer.load(bake)?, &bake.mesh().appearance, cast)?;
        let [camera, sun] =
            [Studio::target(), Target::depth_only()].map(|target| View::new(&studio.renderer, target, Mat4::IDENTITY));
        let shadow_map = Canvas::new(&studio.gpu.device, sun.target(), [SHADOW_SIDE; 2])?;
        let (floor, orbit, studio) = (lay_floor(studio, &troupe)?, Orbit::default(), studio.clone());
        let [seen, lit] = [(); 2].map(|()| Culler::new(&studio.stage));
        let detail = Detail { pixel_error: 1.0, max_vertices: u64::MAX };
        Ok(Showcase { troupe, orbit, detail, studio, floor, camera, sun, shadow_map, seen, lit, aimed: None })
    }

    /// If only the count changes, those who stay play on.
    pub fn recast(&mut self, cast: Cast) -> Result<()> {
        self.troupe.recast(cast)?;
        (self.floor, self.aimed) = (lay_floor(&self.studio, &self.troupe)?, None);
        Ok(())
    }

    pub fn now(&self) -> std::time::Duration {
        self.studio.stage.now()
    }

    /// A `zoom` of 1 just holds everyone.
    pub fn frame_all(&mut self, zoom: f32) {
        self.orbit.frame(&self.troupe.hull);
        let middle = Bounds::around(self.troupe.hull.iter().copied()).centre();
        self.orbit.target = middle.lerp(self.orbit.target, zoom.recip().min(1.0));
        self.orbit.distance /= zoom;
    }

    /// Gives the number of draws.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
        disguise: Option<Disguise>,
    ) -> Result<usize> {
        if self.aimed.replace(self.orbit) != Some(self.orbit) {
            self.camera.set_camera(self.orbit.world_to_clip());
            self.sun.set_camera(self.world_to_shadow());
            self.shadow_map.depth.iter().for_each(|map| self.camera.set_shadow(map, &self.sun));
        }
        self.troupe.crowd.prepare();
        self.floor.prepare();
        let (Detail { pixel_error, max_vertices }, crowds) = (self.detail, &[&self.troupe.crowd]);
        for (culler, view, canvas) in
            [(&mut self.seen, &self.camera, canvas), (&mut self.lit, &self.sun, &self.shadow_map)]
        {
            culler.cull(encoder, &Sight { pixel_error, max_vertices, ..view.sight(canvas.size()) }, crowds)?;
        }
        let renderer = &self.studio.renderer;
        let shadows = renderer.render_batches(&mut self.shadow_map.pass(encoder), &self.sun, self.lit.batches());
        let pass = &mut canvas.pass(encoder);
        let disguised: usize = disguise.map_or(0, |draw| self.seen.batches().map(|batch| draw(pass, &batch)).sum());
        let plain = self.seen.batches().filter(|_| disguise.is_none()).chain(self.floor.batches());
        Ok(shadows + disguised + renderer.render_batches(pass, &self.camera, plain))
    }

    /// The camera of the last frame, over so many pixels.
    pub fn sight(&self, size: [u32; 2]) -> Sight {
        self.camera.sight(size)
    }

    /// What the camera saw of the characters, a few frames ago.
    pub fn statistics(&mut self) -> Option<Statistics> {
        self.seen.statistics()
    }

    /// Spends the shadow map on the part of the crowd that the camera is near.
    fn world_to_shadow(&self) -> Mat4 {
        let Orbit { target, distance, .. } = self.orbit;
        let reach = Vec3::splat((distance * 1.5).max(self.troupe.spacing * 4.0)).with_y(f32::INFINITY);
        let to_sun = look_to_mat4(Vec3::ZERO, -Light::default().to_sun.normalize(), Vec3::Y);
        let near = self.troupe.hull.iter().map(|point| point.clamp(target - reach, target + reach));
        let bounds = Bounds::around(near.map(|point| to_sun.transform_point3(point)));
        let (min, max) = (bounds.min - size(bounds) * 0.02, bounds.max + size(bounds) * 0.02);
        // Shadows reach past the characters, so the far plane does too.
        orthographic(min.x, max.x, min.y, max.y, -max.z - size(bounds), size(bounds) * 2.0 - min.z) * to_sun
    }
}

fn lay_floor(studio: &Studio, troupe: &Troupe) -> Result<Crowd> {
    let bounds = Bounds::around(troupe.hull.iter().copied());
    let mesh = floor::mesh(bounds.centre().with_y(troupe.ground), size(bounds) * 20.0, troupe.spacing);
    let mut floor = Crowd::new(&studio.renderer.load_still(&mesh)?);
    floor.spawn(Instance::new(Vec3::ZERO, Play::looping(0)))?;
    Ok(floor)
}

/// A length to scale the scene by, even for a model that is a point.
pub fn size(bounds: Bounds) -> f32 {
    if bounds.diagonal() > 0.0 { bounds.diagonal() } else { 1.0 }
}

/// Bits 0, 1 and 2 of a corner's index say whether it is high in x, y and z.
pub fn corners(bounds: Bounds) -> [Vec3; 8] {
    std::array::from_fn(|at| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), bounds.max, bounds.min))
}

/// Parses an argument such as `1280x720`.
pub fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, such as 1280x720")
}
