//! The smallest crowd: `cargo run --example crowd -- baked/robot.vat.json crowd.png`.

use std::time::Duration;

use vat_runtime::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use vat_runtime::glam::{Vec3, vec3};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::{Bake, Crowd, Instance, Play, Renderer, Stage, Target, View, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, bake, picture] = &std::env::args().collect::<Vec<_>>()[..] else { Err("usage: crowd BAKE PICTURE")? };
    // A game has its own device and window.
    let (gpu, target) = (Gpu::new()?, Target::color(wgpu::TextureFormat::Rgba8UnormSrgb));
    let canvas = Canvas::new(&gpu.device, &target, [640, 360])?;

    let stage = Stage::new(&gpu.device, &gpu.queue);
    let renderer = Renderer::new(&stage);
    let model = renderer.load(&Bake::open(bake)?)?;
    let mut crowd = Crowd::new(&model);
    for index in 0..100 {
        let place = vec3((index % 10) as f32 - 4.5, 0.0, (index / -10) as f32) * 1.5;
        crowd.spawn(Instance::new(place, Play::looping(model.clip("walk")?)))?;
    }
    let camera =
        perspective(0.8, 16.0 / 9.0, 0.1, 100.0) * look_at_mat4(vec3(0.0, 5.0, 9.0), Vec3::NEG_Z * 3.0, Vec3::Y);
    let view = View::new(&renderer, target, camera);

    // Each frame:
    stage.advance(Duration::from_millis(16));
    crowd.prepare();
    gpu.submit(|encoder| _ = renderer.render(&mut canvas.pass(encoder), &view, &[&crowd]));

    Ok(canvas.picture(&gpu)?.save(picture)?)
}
