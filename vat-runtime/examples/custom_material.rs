//! A game's own shader over the decoder: `cargo run --example custom_material -- baked/robot.vat.json toon.png`.

use vat_runtime::glam::vec3;
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::{Bake, Crowd, Instance, Model, Play, Stage, Target, VERTEX_LAYOUTS, wgpu};

/// Toon shading, and a red glow for characters whose first user number says that they are hurt.
const TOON: &str = "
struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec3f,
}

@vertex
fn place(vertex: VatVertex) -> Surface {
    let pose = vat_world(vertex);
    let color = mix(vat_tint(vertex.instance).rgb, vec3f(1.0, 0.05, 0.0), vat_user(vertex.instance).x);
    return Surface(vec4f(pose.position * vec3f(0.25, 0.75, -0.1) + vec3f(0.0, -0.7, 0.5), 1.0), pose.normal, color);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let light = dot(normalize(surface.normal), normalize(vec3f(-1.0, 1.0, 1.0)));
    return vec4f(surface.color * (0.15 + 0.28 * ceil(saturate(light) * 3.0)), 1.0);
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, bake, picture] = &std::env::args().collect::<Vec<_>>()[..] else { Err("name a bake and a picture")? };
    let (gpu, format) = (Gpu::new()?, wgpu::TextureFormat::Rgba8UnormSrgb);
    let (device, target) = (&gpu.device, Target::color(format));
    let stage = Stage::new(device, &gpu.queue);

    let source = wgpu::ShaderSource::Wgsl((stage.wgsl() + TOON).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(stage.layout())], ..Default::default() };
    let (buffers, targets) = (&VERTEX_LAYOUTS, &[Some(format.into())]);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("toon"),
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: target.depth.clone(),
        multisample: target.multisample,
        multiview_mask: None,
        cache: None,
    });

    let model = Model::new(&stage, &Bake::open(bake)?)?;
    let mut crowd = Crowd::new(&model);
    for index in 0..5 {
        let play = Play::looping(index % model.animation().clips.len());
        let instance = Instance::new(vec3(index as f32 * 1.5 - 3.0, 0.0, 0.0), play);
        crowd.spawn(Instance { tint: [0.2, 0.6, 1.0, 1.0], user: [index as f32 / 4.0, 0.0, 0.0, 0.0], ..instance })?;
    }

    crowd.prepare();
    let canvas = Canvas::new(device, &target, [720, 240])?;
    gpu.submit(|encoder| {
        let mut pass = canvas.pass(encoder);
        pass.set_pipeline(&pipeline);
        for batch in crowd.batches() {
            batch.bind(&mut pass);
            batch.model.parts().iter().for_each(|part| batch.draw(&mut pass, part));
        }
    });
    Ok(canvas.picture(&gpu)?.save(picture)?)
}
