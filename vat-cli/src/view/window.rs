//! The window, its surface and its events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use vat_runtime::offscreen::Gpu;
use vat_runtime::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::Args;
use super::viewer::{Launch, Viewer};

const NO_WINDOW: &str = "cannot open a window; `vat preview FILE -o crowd.gif` draws without one";
/// More than any screen has, and less than window systems fail at.
const LONGEST_SIDE: u32 = 8192;
/// How often a window that has nothing to draw looks for a finished bake.
const IDLE_POLL: Duration = Duration::from_millis(50);

/// Runs until the window is closed.
pub fn run(args: &Args, launch: Launch) -> Result<()> {
    // winit's own message names a place in its source, and no remedy.
    let events =
        EventLoop::new().map_err(|_| anyhow!("there is no display (on Linux: X11 or XWayland), so vat {NO_WINDOW}"))?;
    let mut application = Application { size: args.size, launch: Some(launch), open: None, outcome: Ok(()) };
    events.run_app(&mut application)?;
    application.outcome
}

struct Application {
    size: [u32; 2],
    launch: Option<Launch>,
    open: Option<Open>,
    outcome: Result<()>,
}

struct Open {
    viewer: Viewer,
    input: egui_winit::State,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether `config` has changed since the surface was given it.
    stale: bool,
    hidden: bool,
    title: String,
    gpu: Gpu,
    window: Arc<Window>,
}

impl Application {
    fn attempt(&mut self, events: &ActiveEventLoop, work: impl FnOnce(&mut Open) -> Result<()>) {
        if let Some(Err(error)) = self.open.as_mut().map(work) {
            self.fail(events, error);
        }
    }

    fn fail(&mut self, events: &ActiveEventLoop, error: anyhow::Error) {
        (self.outcome, self.open) = (Err(error), None);
        events.exit();
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.launch.take().map(|launch| Open::new(events, self.size, launch)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.fail(events, error),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            event => self.attempt(events, |open| open.handle(event)),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE_POLL));
        self.attempt(events, |open| {
            open.viewer.take_results()?;
            if open.viewer.wants_frame() && !open.hidden {
                open.window.request_redraw();
            }
            Ok(())
        });
    }

    /// A surface must not outlive its display.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

impl Open {
    fn new(events: &ActiveEventLoop, size: [u32; 2], launch: Launch) -> Result<Open> {
        let [width, height] = size.map(|side| side.min(LONGEST_SIDE));
        let attributes =
            Window::default_attributes().with_title("vat").with_inner_size(LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes).context(NO_WINDOW)?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        // With no driver there is no surface either, and the missing adapter's message is the one that helps.
        let surface = instance.create_surface(Arc::clone(&window));
        let gpu = Gpu::on(&instance, surface.as_ref().ok(), None)?;
        let (surface, size) = (surface.context(NO_WINDOW)?, window.inner_size());
        let mut config = surface.get_default_config(&gpu.adapter, size.width, size.height).context(NO_WINDOW)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = plain.into_iter().find(|format| formats.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let viewer = Viewer::new(&gpu, config.format, launch);
        let (scale, side) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let context = viewer.context.clone();
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &*window, Some(scale), None, Some(side));
        Ok(Open { viewer, input, surface, config, stale: true, hidden: false, title: String::new(), gpu, window })
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match &event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::DroppedFile(file) => self.viewer.open(file.clone()),
            WindowEvent::Occluded(hidden) => self.hidden = *hidden,
            WindowEvent::Resized(size) => {
                (self.config.width, self.config.height) = (size.width, size.height);
                (self.stale, self.hidden) = (true, size.width == 0 || size.height == 0);
            }
            _ => {}
        }
        if self.input.on_window_event(&self.window, &event).repaint {
            self.viewer.wake();
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let (sides, limit) =
            ([self.config.width, self.config.height], self.gpu.device.limits().max_texture_dimension_2d);
        if sides.contains(&0) {
            return Ok(());
        }
        anyhow::ensure!(
            sides.iter().all(|&side| side <= limit),
            "this device draws windows of at most {limit} pixels a side"
        );
        if std::mem::take(&mut self.stale) {
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.stale = !matches!(current, CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout);
        let frame = match current {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                bail!("the graphics driver lost the window")
            }
            _ => return Ok(()),
        };
        let input = self.input.take_egui_input(&self.window);
        let requests = self.viewer.draw(input, &frame.texture.create_view(&Default::default()))?;
        self.input.handle_platform_output(&self.window, requests);
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        let title = self.viewer.title();
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
        self.viewer.report()
    }
}
