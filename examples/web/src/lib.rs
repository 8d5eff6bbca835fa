//! A crowd in a browser. `worker.js` runs all of this in a worker, so baking never holds up the page.

#![cfg(target_arch = "wasm32")]

use std::time::Duration;

use vat_runtime::glam::camera::rh::{proj::directx, view};
use vat_runtime::glam::{Vec3, vec3};
use vat_runtime::vat_core::{Progress, Scene};
use vat_runtime::{Crowd, Instance, Play, Renderer, Stage, Target, View};
use wasm_bindgen::prelude::*;

const TEAMS: [[f32; 4]; 3] = [[0.9, 0.12, 0.08, 1.0], [0.1, 0.35, 0.95, 1.0], [1.0, 0.75, 0.1, 1.0]];

/// The crowd, and all that drawing it takes.
#[wasm_bindgen]
pub struct Demo {
    surface: wgpu::Surface<'static>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    depth: wgpu::TextureView,
    stage: Stage,
    renderer: Renderer,
    view: View,
    crowd: Crowd,
}

/// Bakes a model and readies a crowd of it on a canvas, with WebGPU or else WebGL2.
#[wasm_bindgen]
pub async fn start(canvas: web_sys::OffscreenCanvas, model: Vec<u8>, webgpu: bool) -> Result<Demo, JsError> {
    let (width, height) = (canvas.width(), canvas.height());
    let backends = if webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
    let descriptor = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let instance = wgpu::Instance::new(descriptor);
    let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas))?;
    let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = instance.request_adapter(&options).await?;
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let (device, queue) =
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }).await?;
    let config = surface.get_default_config(&adapter, width, height).ok_or(JsError::new("no surface format"))?;
    surface.configure(&device, &config);
    let depth = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("depth"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Depth32Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });

    let bake = Scene::from_bytes(model, &Default::default())?.bake(&Default::default(), Progress::NONE)?.bake;
    let stage = Stage::new(&device, &queue);
    let renderer = Renderer::new(&stage);
    let model = renderer.load(&bake)?;
    model.tint_only(&["Paint"])?;
    let mut crowd = Crowd::new(&model);
    for index in 0..48 {
        let place = vec3((index % 8) as f32 - 3.5, 0.0, (index / 8) as f32 - 2.5) * 1.6;
        let instance = Instance::new(place, Play::looping(index % model.animation().clips.len()));
        crowd.spawn(Instance { tint: TEAMS[index % TEAMS.len()], ..instance })?;
    }
    let lens = directx::perspective(0.6, width as f32 / height as f32, 0.5, 100.0);
    let camera = lens * view::look_at_mat4(vec3(4.0, 7.0, 14.0), Vec3::ZERO, Vec3::Y);
    let view = View::new(&renderer, Target::color(config.format), camera);
    Ok(Demo { surface, device, queue, depth: depth.create_view(&Default::default()), stage, renderer, view, crowd })
}

#[wasm_bindgen]
impl Demo {
    /// Draws the frame for a clock value.
    pub fn draw(&mut self, seconds: f64) -> Result<(), JsError> {
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else { return Ok(()) };
        self.stage.set_time(Duration::try_from_secs_f64(seconds)?);
        self.crowd.prepare();

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view: &frame.texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::WHITE), store: wgpu::StoreOp::Store },
        };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
        let depth = wgpu::RenderPassDepthStencilAttachment { view: &self.depth, depth_ops, stencil_ops: None };
        let pass = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        };
        self.renderer.render(&mut encoder.begin_render_pass(&pass), &self.view, &[&self.crowd]);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}
