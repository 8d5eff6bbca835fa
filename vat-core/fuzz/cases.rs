//! What is done with damaged files, and what must hold whatever they contain.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use fastrand::Rng;
use serde_json::{Value, json};
use vat_core::format::{Encoding, Manifest, TextureFormat};
use vat_core::{Bake, BakeOptions, Error, ImportOptions, Instructions, Output, Progress, Rate, Result};
use vat_core::{RootMotion, Scene, Tolerance, Written};
use vat_testkit::{Shape, random, stock};

use crate::mutate;

/// A long bake is no fault, so it is cancelled after this many reports of progress. A hang makes none.
const REPORTS: u32 = 150;
/// Damaged copies of each bake, which take far less time than baking it.
const COPIES: usize = 16;

pub struct Fuzzer {
    stock: Vec<Vec<u8>>,
    given: Vec<Vec<u8>>,
    folder: PathBuf,
}

impl Fuzzer {
    pub fn new(files: &[String]) -> Fuzzer {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
        let shape = Shape::cube().weighted(|_| vec![(0, 1.0)]);
        let (mut draco, mut meshopt) = (stock::sliding(&shape), stock::arm());
        draco.compress_with_draco(0, &shape);
        meshopt.compress_with_meshopt("EXT_meshopt_compression");
        // Enough triangles for levels of detail.
        let mut detailed = stock::showcase();
        let ribbon = detailed.part("ribbon", &Shape::ribbon(150).mapped(|at| at.truncate()));
        detailed.attach(ribbon, 1);
        Fuzzer {
            stock: [stock::showcase(), detailed, draco, meshopt].map(|model| model.glb()).into(),
            given: files.iter().map(|file| fs::read(file).unwrap()).collect(),
            folder: std::env::var_os(crate::WORKER).unwrap().into(),
        }
    }

    /// Errors are the right answer to most cases. Only a panic is a failure.
    pub fn run(&self, case: u64) {
        let rng = &mut Rng::with_seed(case);
        let seed = match rng.u8(..20) {
            0 if !self.given.is_empty() => rng.choice(&self.given).unwrap().clone(),
            0..=11 => rng.choice(&self.stock).unwrap().clone(),
            _ => random::rig(rng.u64(..)).glb(),
        };
        _ = if rng.u8(..8) == 0 { self.damaged_bake(seed, rng) } else { self.damaged_model(seed, rng) };
    }

    fn damaged_model(&self, seed: Vec<u8>, rng: &mut Rng) -> Result<()> {
        let (mut model, mut import) = (mutate::glb(&seed, rng), ImportOptions::default());
        match rng.u8(..16) {
            0 | 1 => {
                let clips = if rng.bool() { std::mem::replace(&mut model, seed) } else { seed };
                import.clips_from.push(self.folder.join("clips.glb"));
                fs::write(&import.clips_from[0], clips).unwrap();
            }
            2 => import.exclude.push("*r*1".into()),
            3 => import.root = Some(rng.choice(["n1", "shoulder"]).unwrap().into()),
            _ => {}
        }
        let scene = Scene::from_bytes(model, &import)?;
        let options = options(&scene, rng);
        let bake = match rng.bool() {
            true => with_patience(|progress| scene.bake(&options, progress))?.bake,
            false => Bake::open(self.write(&scene, &options)?.path).expect("what was written can be read"),
        };
        assert!(play(&bake, rng), "a pose is not finite");
        if rng.u8(..4) == 0 {
            let verified = with_patience(|progress| bake.verify(&scene, progress));
            assert!(matches!(verified, Ok(_) | Err(Error::Cancelled)), "{verified:?}");
        }
        Ok(())
    }

    fn damaged_bake(&self, seed: Vec<u8>, rng: &mut Rng) -> Result<()> {
        let scene = Scene::from_bytes(seed, &ImportOptions::default())?;
        let written = self.write(&scene, &BakeOptions { rate: Rate::Fps(3.0), ..options(&scene, rng) })?;
        let read = |name: &str| (name.to_owned(), fs::read(self.folder.join(name)).unwrap());
        let files: Vec<_> = written.manifest.files().map(|stored| read(&stored.file)).collect();
        for _ in 0..COPIES {
            let mut files = files.clone();
            let manifest = damage(written.manifest.clone(), &mut files, rng);
            let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
            let Ok(bake) = Bake::from_bytes(&manifest, &files) else { continue };
            play(&bake, rng);
            if rng.u8(..8) == 0 {
                _ = with_patience(|progress| bake.verify(&scene, progress));
            }
        }
        Ok(())
    }

    fn write(&self, scene: &Scene, options: &BakeOptions) -> Result<Written> {
        with_patience(|progress| scene.bake_to_files(options, &Output::new(&self.folder, "case"), progress))
    }
}

/// Damages the manifest, or one of `files` and then repairs the checksums so that its parser is reached.
fn damage(mut manifest: Manifest, files: &mut [(String, Vec<u8>)], rng: &mut Rng) -> Vec<u8> {
    let kind = rng.u8(..8);
    match kind {
        0..=2 => files[0].1 = mutate::glb(&files[0].1, rng),
        3 | 4 => {
            let (name, image) = &mut files[rng.usize(1..files.len())];
            (0..rng.u8(1..4)).for_each(|_| mutate::bytes(image, rng));
            if name.ends_with("png") {
                mutate::repair_png(image);
            }
        }
        _ => {}
    }
    let pages = manifest.texture.pages.iter_mut().flat_map(|page| [Some(&mut page.image), page.normals.as_mut()]);
    for (stored, (_, bytes)) in std::iter::once(&mut manifest.mesh).chain(pages.flatten()).zip(files) {
        (stored.bytes, stored.crc32) = (bytes.len() as u64, crc32fast::hash(bytes));
    }
    let mut json: Value = json!(manifest);
    if kind >= 5 {
        (0..rng.u8(1..4)).for_each(|_| mutate::json(&mut json, rng));
    }
    let mut text = json.to_string().into_bytes();
    if rng.u8(..32) == 0 {
        mutate::bytes(&mut text, rng);
    }
    text
}

fn options(scene: &Scene, rng: &mut Rng) -> BakeOptions {
    let nodes = scene.summary().nodes;
    let tolerance = rng.choice([Tolerance::Share(0.02), Tolerance::Length(0.01)]).unwrap();
    let rates = [Rate::Auto, Rate::Auto, Rate::Fps(30.0), Rate::Fps(4.0), Rate::Fps(0.01), Rate::MaxError(tolerance)];
    let named = rng.choice(&nodes).cloned().map_or(RootMotion::Keep, RootMotion::Node);
    let (encoding, format) = rng
        .choice([
            (Encoding::Vertices, TextureFormat::Png),
            (Encoding::Vertices, TextureFormat::Exr),
            (Encoding::Vertices, TextureFormat::ExrHalf),
            (Encoding::Bones, TextureFormat::Png),
            (Encoding::Bones, TextureFormat::Exr),
        ])
        .unwrap();
    BakeOptions {
        rate: rng.choice(rates).unwrap(),
        least_fps: rng.choice([0.0, 0.0, 12.0]).unwrap(),
        encoding,
        format,
        max_texture_size: rng.choice([8192, 8192, 8192, 40]).unwrap(),
        root_motion: rng.choice([RootMotion::Keep, RootMotion::Keep, RootMotion::Auto, named]).unwrap(),
        sockets: rng.choice(nodes).filter(|_| rng.bool()).into_iter().collect(),
        instructions: rng.choice([Instructions::Best, Instructions::Avx2, Instructions::Baseline]).unwrap(),
        ..BakeOptions::default()
    }
}

/// Uses a bake as a game would. Says whether every number was finite.
fn play(bake: &Bake, rng: &mut Rng) -> bool {
    let animation = bake.animation();
    assert_eq!(size_of_val(&*bake.texels()) as u64, animation.texture_bytes());
    let mut finite = true;
    for (index, clip) in animation.clips.iter().enumerate().take(8) {
        let jump = rng.choice(&clip.jumps).map_or(-1.0, |jump| jump.time);
        for time in [jump, clip.duration * rng.f64(), clip.duration] {
            let (pose, blend) = (bake.pose(index, time), clip.blend(time));
            assert!(clip.rows().contains(&blend.from) && clip.rows().contains(&blend.to), "{blend:?} in {clip:?}");
            assert!((0.0..=1.0).contains(&blend.weight), "{blend:?} in {clip:?}");
            for primitive in &bake.mesh().primitives {
                let corners = primitive.indices.iter().chain(primitive.lods.iter().flatten());
                let mut columns = corners.map(|&vertex| primitive.columns[vertex as usize] as usize);
                finite &= columns.all(|column| pose.positions[column].is_finite() && pose.normals[column].is_finite());
            }
            finite &= bake.tracks().root(blend).transform().is_finite();
            finite &= (0..animation.sockets.len()).all(|socket| bake.tracks().socket(socket, blend).is_finite());
        }
    }
    finite
}

fn with_patience<T>(job: impl FnOnce(Progress) -> T) -> T {
    let reports = AtomicU32::new(0);
    job(Progress::new(&|_| match reports.fetch_add(1, Ordering::Relaxed) < REPORTS {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    }))
}
