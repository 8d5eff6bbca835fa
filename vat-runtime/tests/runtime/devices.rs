//! The devices that the tests share, and the shortest way to a picture.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use vat_runtime::offscreen::{Canvas, Gpu, RgbaImage};
use vat_runtime::wgpu::{Backends, Instance, InstanceDescriptor, Limits, TextureFormat};
use vat_runtime::{Crowd, Renderer, Stage, StageOptions, Target, View};

pub const SIZE: u32 = 96;

/// A device for each test. On a shared one, another test's poll can still be delivering an answer after a wait ends.
pub fn gpu() -> &'static Gpu {
    static INSTANCE: LazyLock<Instance> =
        LazyLock::new(|| Instance::new(InstanceDescriptor::new_without_display_handle_from_env()));
    thread_local! {
        static GPU: &'static Gpu = Box::leak(Gpu::on(&INSTANCE, None, None).unwrap().into());
    }
    GPU.with(|gpu| *gpu)
}

/// The default adapter held to WebGL2's limits, and on Linux also GL. A GL context serves one thread at a time.
pub fn small_gpus() -> MutexGuard<'static, Vec<Gpu>> {
    static GPUS: LazyLock<Mutex<Vec<Gpu>>> = LazyLock::new(|| {
        let backends =
            [Backends::all().with_env()].into_iter().chain(cfg!(target_os = "linux").then_some(Backends::GL));
        Mutex::new(backends.map(|only| Gpu::with(only, Some(Limits::downlevel_webgl2_defaults())).unwrap()).collect())
    });
    GPUS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn srgb() -> Target {
    Target::color(TextureFormat::Rgba8UnormSrgb)
}

/// A stage of its own on a shared device.
pub struct Studio<'a> {
    pub gpu: &'a Gpu,
    pub stage: Stage,
    pub renderer: Renderer,
}

impl<'a> Studio<'a> {
    pub fn new(gpu: &'a Gpu) -> Studio<'a> {
        Studio::with_options(gpu, StageOptions::default())
    }

    pub fn with_options(gpu: &'a Gpu, options: StageOptions) -> Studio<'a> {
        let stage = Stage::with_options(&gpu.device, &gpu.queue, options);
        Studio { gpu, renderer: Renderer::new(&stage), stage }
    }

    pub fn draw(&self, view: &View, crowds: &[&Crowd]) -> Canvas {
        let canvas = Canvas::new(&self.gpu.device, view.target(), [SIZE; 2]).unwrap();
        self.gpu.submit(|encoder| _ = self.renderer.render(&mut canvas.pass(encoder), view, crowds));
        canvas
    }

    pub fn picture(&self, view: &View, crowds: &[&Crowd]) -> RgbaImage {
        self.draw(view, crowds).picture(self.gpu).unwrap()
    }
}

pub fn outline(picture: &RgbaImage) -> Vec<bool> {
    picture.pixels().map(|pixel| pixel[3] > 0).collect()
}

/// Fails unless something is drawn, and all but `share` of the drawn pixels are within 4 of 255.
#[track_caller]
pub fn assert_alike(a: &RgbaImage, b: &RgbaImage, share: f32) {
    let covered = outline(a).iter().filter(|&&covered| covered).count();
    let differing = a.pixels().zip(b.pixels()).filter(|(a, b)| (0..4).any(|at| a[at].abs_diff(b[at]) > 4)).count();
    assert!(covered > 300 && differing as f32 <= share * covered as f32, "{differing} of {covered} pixels differ");
}
