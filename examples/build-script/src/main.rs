//! A bake that was made by `build.rs` and lives in the executable. It links no baker and reads no file.

use std::time::Duration;

use vat_runtime::glam::Vec3;
use vat_runtime::offscreen::Gpu;
use vat_runtime::{Bake, Crowd, Instance, Model, Play, Stage};

mod robot {
    include!(concat!(env!("OUT_DIR"), "/robot.rs"));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new()?;
    let stage = Stage::new(&gpu.device, &gpu.queue);
    let model = Model::new(&stage, &Bake::from_bytes(robot::MANIFEST, robot::FILES)?)?;
    let mut crowd = Crowd::new(&model);
    // A misspelt clip does not compile.
    let robot = crowd.spawn(Instance::new(Vec3::ZERO, Play::once(robot::clips::WAVE).then(robot::clips::WALK)))?;

    stage.advance(Duration::from_secs(10));
    println!("after waving, the robot plays {}", model.animation().clips[crowd.current(robot)?.clip].name);
    Ok(())
}
