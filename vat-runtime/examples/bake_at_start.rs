//! Baking while a game loads, with no files written: `cargo run --example bake_at_start -- testdata/robot.glb`.

use std::time::Duration;

use vat_runtime::offscreen::Gpu;
use vat_runtime::vat_core::{BakeOptions, ImportOptions, Scene};
use vat_runtime::{Baking, Renderer, Stage};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: bake_at_start MODEL")?;
    let baking = Baking::start(move || Scene::open(path, &ImportOptions::default()), BakeOptions::default());

    // The game starts up meanwhile, and shows its loading screen.
    let gpu = Gpu::new()?;
    let renderer = Renderer::new(&Stage::new(&gpu.device, &gpu.queue));
    while !baking.is_finished() {
        eprintln!("baking: {:.0}%", baking.progress() * 100.0);
        std::thread::sleep(Duration::from_millis(100));
    }

    let baked = baking.finish()?;
    baked.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let model = renderer.load(&baked.bake)?;
    println!("{} clips in {} bytes on the GPU", model.animation().clips.len(), model.gpu_bytes());
    Ok(())
}
