//! The manual's Rust and WGSL samples, taken from its pages and run.

use std::sync::LazyLock;
use std::time::Duration;

use vat_core::{BakeOptions, Output, Progress, RootMotion, Scene};
use vat_runtime::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use vat_runtime::glam::{Mat4, Vec3, vec3};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::*;
use vat_testkit::{Shape, stock};
use vat_testkit_manual::sample;

type Outcome<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const SIZE: [u32; 2] = [64, 64];

/// Moves the process into a folder with the files that the samples name.
static FOLDER: LazyLock<()> = LazyLock::new(|| {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("manual");
    // A runner may give each test a process of its own.
    let folder = folder.join(std::thread::current().name().unwrap_or_default());
    std::fs::create_dir_all(&folder).unwrap();
    std::env::set_current_dir(folder).unwrap();
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb"), "robot.glb").unwrap();
    stock::sliding(&Shape::cube().transformed(Mat4::from_scale(vec3(0.2, 1.5, 0.2)))).write("sword.glb");
    let options = BakeOptions { sockets: vec!["Hand.R".into()], root_motion: RootMotion::Auto, ..Default::default() };
    let scene = Scene::open("robot.glb", &Default::default()).unwrap();
    scene.bake_to_files(&options, &Output::new("baked", "robot"), Progress::NONE).unwrap();
});

/// Looks at the middle of a robot that stands at the origin.
fn lens() -> (Mat4, Mat4) {
    (perspective(0.8, 1.0, 0.1, 100.0), look_at_mat4(vec3(0.0, 1.0, 5.0), Vec3::Y, Vec3::Y))
}

/// What a game has by the time that most samples begin.
struct Game {
    gpu: Gpu,
    canvas: Canvas,
    stage: Stage,
    renderer: Renderer,
    view: View,
    bake: Bake,
    model: Model,
}

impl Game {
    fn new() -> Outcome<Game> {
        LazyLock::force(&FOLDER);
        let (gpu, bake) = (Gpu::new()?, Bake::open("baked/robot.vat.json")?);
        let (canvas, stage) =
            (Canvas::new(&gpu.device, &Target::color(FORMAT), SIZE)?, Stage::new(&gpu.device, &gpu.queue));
        let renderer = Renderer::new(&stage);
        let view = View::new(&renderer, Target::color(FORMAT), lens().0 * lens().1);
        Ok(Game { model: renderer.load(&bake)?, gpu, canvas, stage, renderer, view, bake })
    }

    /// One robot that walks on the spot.
    fn crowd(&self, place: Vec3) -> Outcome<(Crowd, InstanceId)> {
        let mut crowd = Crowd::new(&self.model);
        let id = crowd.spawn(Instance::new(place, Play::looping(self.model.clip("walk")?).time(0.25)))?;
        crowd.prepare();
        Ok((crowd, id))
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.gpu.device.create_command_encoder(&Default::default())
    }

    /// Submits, and counts the pixels that were drawn.
    fn covered(&self, encoder: wgpu::CommandEncoder) -> Outcome<usize> {
        self.gpu.queue.submit([encoder.finish()]);
        Ok(self.canvas.picture(&self.gpu)?.pixels().filter(|pixel| pixel[3] > 0).count())
    }

    fn draw(&self, crowd: &mut Crowd) -> Outcome<usize> {
        let mut encoder = self.encoder();
        crowd.prepare();
        self.renderer.render(&mut self.canvas.pass(&mut encoder), &self.view, &[crowd]);
        self.covered(encoder)
    }
}

#[test]
fn baking_as_a_library() -> Outcome {
    LazyLock::force(&FOLDER);
    sample!("docs/baking.md", "bake_to_files");
    assert_eq!(Bake::open(written.path)?.animation().clips[1].frames, 31);
    Ok(())
}

#[test]
fn a_crowd() -> Outcome {
    let game = Game::new()?;
    let (Gpu { device, queue, .. }, mut encoder) = (game.gpu.clone(), game.encoder());
    let (surface_format, (projection, camera), frame_time) = (FORMAT, lens(), Duration::from_millis(16));
    let mut pass = game.canvas.pass(&mut encoder);
    sample!("docs/runtime.md", "surface_format");
    drop(pass);
    assert_eq!(crowd.current(robot)?.clip, model.clip("walk")?);
    assert!(game.covered(encoder)? > 100);
    Ok(())
}

#[test]
fn playback() -> Outcome {
    let game = Game::new()?;
    let ((mut crowd, id), beat) = (game.crowd(Vec3::ZERO)?, Duration::ZERO);
    let [run, attack, idle, sway, dance] =
        ["run", "wave", "idle", "walk", "dance"].map(|name| game.model.clip(name).unwrap());
    sample!("docs/runtime.md", "Play::ping_pong");
    game.stage.advance(Duration::from_secs(1));
    let shown = crowd.current(id)?;
    assert!(shown.clip == dance && (shown.time - 1.0).abs() < 1e-4, "{shown:?}");
    Ok(())
}

#[test]
fn events_and_root_motion() -> Outcome {
    struct Sounds(Vec<String>);
    impl Sounds {
        fn play(&mut self, name: &str) {
            self.0.push(name.into());
        }
    }
    let Game { stage, renderer, .. } = Game::new()?;
    let scene = Scene::from_bytes(stock::showcase().glb(), &Default::default())?;
    let options = BakeOptions { root_motion: RootMotion::Auto, ..Default::default() };
    let model = renderer.load(&scene.bake(&options, Progress::NONE)?.bake)?;
    let (mut crowd, mut sounds, last_frame) = (Crowd::new(&model), Sounds(Vec::new()), stage.now());
    let id = crowd.spawn(Instance::new(Vec3::X, Play::once(model.clip("walk")?)))?;
    stage.advance(Duration::from_millis(750));
    sample!("docs/runtime.md", "crowd.travel");
    assert_eq!(sounds.0, ["step"]);
    assert!(Vec3::from(crowd.transform(id)?.translation).distance(vec3(1.0, 0.0, 0.75)) < 1e-3);
    Ok(())
}

#[test]
fn attachments() -> Outcome {
    let game = Game::new()?;
    let (Game { renderer, model, .. }, (mut crowd, _)) = (&game, game.crowd(Vec3::ZERO)?);
    let (unarmed, offset_in_the_hand) = (game.draw(&mut crowd)?, Vec3::ZERO);
    sample!("docs/runtime.md", "crowd.attach");
    assert!(game.draw(&mut crowd)? > unarmed + 10);
    Ok(())
}

#[test]
fn your_own_materials_cover_what_the_ready_renderer_does() -> Outcome {
    let game = Game::new()?;
    let (device, (mut crowd, _)) = (&game.gpu.device, game.crowd(Vec3::ZERO)?);
    let camera = (lens().0 * lens().1).to_cols_array().map(|number| format!("{number:?}")).join(", ");
    let rest = format!(
        "const camera = mat4x4f({camera}); @fragment fn white() -> @location(0) vec4f {{ return vec4f(1.0); }}"
    );
    let source = wgpu::ShaderSource::Wgsl((game.stage.wgsl() + sample!("docs/runtime.md", "@vertex") + &rest).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] });
    let material = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &[] });
    let bind_group_layouts = &[Some(game.stage.layout()), Some(layout)];
    let layout =
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
    let (entry_point, buffers, targets) = (None, &VERTEX_LAYOUTS, &[Some(FORMAT.into())]);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState { module, entry_point, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState { module, entry_point, compilation_options: Default::default(), targets }),
        primitive: Default::default(),
        depth_stencil: game.view.target().depth.clone(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let (pipeline_for, material_for, mut encoder) = (|_| &pipeline, |_| &material, game.encoder());
    let mut pass = game.canvas.pass(&mut encoder);
    sample!("docs/runtime.md", "pipeline_for");
    drop(pass);
    let (own, ready) = (game.covered(encoder)?, game.draw(&mut crowd)?);
    assert!(ready > 100 && own.abs_diff(ready) < 4, "{own} and {ready}");
    Ok(())
}

#[test]
fn culling() -> Outcome {
    let game = Game::new()?;
    let (Game { stage, renderer, view, .. }, [width, height]) = (&game, SIZE);
    let ((mut soldiers, _), (mut horses, _)) = (game.crowd(Vec3::ZERO)?, game.crowd(Vec3::X * 50.0)?);
    let (mut encoder, Canvas { color: Some(color), depth: Some(depth), .. }) = (game.encoder(), &game.canvas) else {
        unreachable!("the target has colour and depth")
    };
    let ops = Default::default();
    let color = wgpu::RenderPassColorAttachment { view: color, depth_slice: None, resolve_target: None, ops };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), ..Default::default() });
    let depth = wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops, stencil_ops: None };
    let attachments = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(depth),
        ..Default::default()
    };
    sample!("docs/scaling.md", "Culler::new");
    drop(pass);
    assert!(game.covered(encoder)? > 100);
    assert_eq!(culler.statistics().map(|seen| seen.culled), Some(1));
    Ok(())
}

#[test]
fn picking() -> Outcome {
    let game = Game::new()?;
    let ((soldiers, _), (horses, horse)) = (game.crowd(Vec3::X * 50.0)?, game.crowd(Vec3::ZERO)?);
    let (mut picker, sight, [x, y]) = (Picker::new(&game.stage), game.view.sight(SIZE), SIZE.map(|side| side / 2));
    let mut selected = Vec::new();
    let mut select = |crowd, instance, _| selected.push((crowd, instance));
    for clicked in [true, false, false] {
        let mut encoder = game.encoder();
        sample!("docs/scaling.md", "picker.request");
        game.covered(encoder)?;
    }
    assert_eq!(selected, [(1, horse)]);
    Ok(())
}

#[test]
fn budgets_memory_and_the_governor() -> Outcome {
    let Game { gpu: Gpu { adapter, device, .. }, view, bake, .. } = Game::new()?;
    let (size, instances, views) = (SIZE, 1000, 2);
    sample!("docs/scaling.md", "Limit::AtMost");
    assert!((1..=1_000_000).contains(&sight.max_vertices));

    let other_memory = Memory::estimate(&bake, 1, 1, StageOptions::default(), &device.limits())?;
    sample!("docs/scaling.md", "Memory::estimate");
    assert!(memory.total() > other_memory.total() + 100_000);

    let (surface_size, frame_time) = ([2560, 1440], Duration::from_millis(16));
    sample!("docs/scaling.md", "Governor::new");
    assert_eq!((size[0], sight.pixel_error), ((2560.0 * max_render_scale) as u32, 1.0));
    Ok(())
}
