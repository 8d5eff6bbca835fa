//! What a crowd costs the CPU, and the time from bytes to a first frame. Prints one JSON object.
//!
//! `scripts/bench runtime` runs it and lays the figures out.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use vat_runtime::glam::camera::rh::proj::directx::orthographic;
use vat_runtime::glam::{Affine3A, Vec3};
use vat_runtime::offscreen::{Canvas, Gpu};
use vat_runtime::vat_core::format::Encoding;
use vat_runtime::vat_core::{BakeOptions, Output, Progress, Rate, Scene};
use vat_runtime::{Bake, Crowd, Instance, Model, Play, Renderer, Stage, Target, View, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Bench {
    gpu: Gpu,
    stage: Stage,
    renderer: Renderer,
    view: View,
    canvas: Canvas,
}

/// The median milliseconds of `work`. `after` runs between them, untimed.
fn median<T>(runs: usize, mut work: impl FnMut() -> Result<T>, mut after: impl FnMut(T) -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let made = work()?;
        times.push(start.elapsed());
        after(made)?;
    }
    times.sort();
    Ok(times[runs / 2].as_secs_f64() * 1e3)
}

fn crowd_of(model: &Model, count: usize) -> Result<Crowd> {
    let mut crowd = Crowd::new(model);
    for index in 0..count {
        crowd.spawn(Instance::new(Vec3::X * index as f32, Play::looping(index % model.animation().clips.len())))?;
    }
    crowd.prepare();
    Ok(crowd)
}

impl Bench {
    fn flush(&self) -> Result<()> {
        self.gpu.submit(|_| {});
        Ok(self.gpu.wait()?)
    }

    /// All that a game does for a crowd in a frame. The draws are never run: a software GPU would take the CPU's time.
    fn unchanged(&self, model: &Model, count: usize) -> Result<f64> {
        let mut crowd = crowd_of(model, count)?;
        let frame = || {
            self.stage.advance(Duration::from_millis(16));
            crowd.prepare();
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.renderer.render(&mut self.canvas.pass(&mut encoder), &self.view, &[&crowd]);
            Ok(encoder.finish())
        };
        median(501, frame, |_| self.flush())
    }

    /// Beside the floor: one `write_buffer` of the same transforms.
    fn moving(&self, model: &Model, count: usize) -> Result<Value> {
        let mut crowd = crowd_of(model, count)?;
        let transforms: Vec<_> = (0..count).map(|index| Affine3A::from_rotation_y(index as f32)).collect();
        let packed: Vec<_> = transforms.iter().map(Affine3A::to_cols_array).collect();
        let (size, usage) =
            (size_of_val(&packed[..]) as u64, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::VERTEX);
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        let upload = || {
            self.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&packed));
            Ok(())
        };
        let plain = median(101, upload, |()| self.flush())?;
        let vat = median(101, || Ok(crowd.set_transforms(&transforms).map(|()| crowd.prepare())?), |_| self.flush())?;
        Ok(json!({ "count": count, "vat": vat, "plain": plain }))
    }

    fn first_frame(&self, bake: impl Fn() -> Result<Bake>) -> Result<f64> {
        let frame = || {
            let crowd = crowd_of(&self.renderer.load(&bake()?)?, 1)?;
            self.gpu.submit(|encoder| _ = self.renderer.render(&mut self.canvas.pass(encoder), &self.view, &[&crowd]));
            self.gpu.wait()?;
            Ok(crowd)
        };
        median(7, frame, |_| Ok(()))
    }

    /// At 30 frames a second and with no levels of detail, as the three.js baker works.
    fn start_up(&self, path: &str, encoding: Encoding) -> Result<Value> {
        let options = BakeOptions { rate: Rate::Fps(30.0), encoding, lods: 0, ..Default::default() };
        let (scene, source, folder) =
            (Scene::open(path, &Default::default())?, std::fs::read(path)?, tempfile::tempdir()?);
        let written = scene.bake_to_files(&options, &Output::new(folder.path(), "bench"), Progress::NONE)?;
        let stored = written
            .manifest
            .files()
            .map(|stored| Ok((&*stored.file, std::fs::read(folder.path().join(&stored.file))?)));
        let (manifest, stored) = (std::fs::read(&written.path)?, stored.collect::<Result<Vec<_>>>()?);
        let files: Vec<_> = stored.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
        let bake = |scene: &Scene| Ok(scene.bake(&options, Progress::NONE)?.bake);
        Ok(json!({
            "model": path,
            "encoding": encoding,
            "bake": median(9, || bake(&scene), |_| Ok(()))?,
            "first_frame_loaded": self.first_frame(|| Ok(Bake::from_bytes(&manifest, &files)?))?,
            "first_frame_baked": self.first_frame(|| bake(&Scene::from_bytes(source.clone(), &Default::default())?))?,
            "gpu_bytes": Model::new(&self.stage, &bake(&scene)?)?.gpu_bytes(),
        }))
    }
}

fn main() -> Result<()> {
    let robot = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/robot.glb");
    let (gpu, target) = (Gpu::new()?, Target::color(wgpu::TextureFormat::Rgba8UnormSrgb));
    let stage = Stage::new(&gpu.device, &gpu.queue);
    let (renderer, canvas) = (Renderer::new(&stage), Canvas::new(&gpu.device, &target, [256; 2])?);
    let view = View::new(&renderer, target, orthographic(-2.0, 2.0, -1.0, 3.0, -9.0, 9.0));
    let bench = Bench { gpu, stage, renderer, view, canvas };

    let bake = Scene::open(robot, &Default::default())?.bake(&Default::default(), Progress::NONE)?.bake;
    let model = bench.renderer.load(&bake)?;
    let unchanged = [100, 100_000].map(|count| Ok(json!({ "count": count, "vat": bench.unchanged(&model, count)? })));
    let moving = [5_000, 100_000].map(|count| bench.moving(&model, count));
    // `cargo bench` adds a flag of its own.
    let models = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let start_up =
        models.flat_map(|path| [Encoding::Vertices, Encoding::Bones].map(|encoding| bench.start_up(&path, encoding)));
    let figures = json!({
        "adapter": bench.gpu.adapter.get_info().name,
        "unchanged": unchanged.into_iter().collect::<Result<Value>>()?,
        "moving": moving.into_iter().collect::<Result<Value>>()?,
        "start_up": start_up.collect::<Result<Value>>()?,
    });
    println!("{figures}");
    Ok(())
}
