//! Pictures with the model's own materials, to see what levels of detail cost in looks.

use std::path::Path;

use serde_json::{Value, json};
use vat_runtime::glam::camera::rh::proj::directx::orthographic;
use vat_runtime::glam::{Mat4, Vec3};
use vat_runtime::offscreen::{Canvas, Gpu, RgbaImage};
use vat_runtime::vat_core::format::Bounds;
use vat_runtime::{Bake, Crowd, Culler, Instance, Play, Renderer, Sight, Stage, View};

use crate::Result;
use crate::field::{Field, SIZE, target};
use crate::likeness::Likeness;

pub fn compare(a: &RgbaImage, b: &RgbaImage) -> Value {
    let Likeness { covered, strays, mean_difference, far_off } = Likeness::new(a, b);
    json!({ "covered": covered, "strays": strays, "mean_difference": mean_difference, "far_off": far_off })
}

/// Writes the field in full and culled, and each level close up from two sides. Says how alike the first two are.
pub fn write(gpu: &Gpu, stage: &Stage, bake: &Bake, field: &Field, folder: &Path) -> Result<Value> {
    let (renderer, mut culler) = (Renderer::new(stage), Culler::new(stage));
    let model = renderer.load(bake)?;
    let mut picture = |crowd: &Crowd, camera: Mat4, size: [u32; 2], pixel_error: f32| -> Result<RgbaImage> {
        let (view, canvas) = (View::new(&renderer, target(), camera), Canvas::new(&gpu.device, &target(), size)?);
        gpu.submit(|encoder| -> Result<_> {
            culler.cull(encoder, &Sight { pixel_error, ..view.sight(size) }, &[crowd])?;
            Ok(renderer.render_batches(&mut canvas.pass(encoder), &view, culler.batches()))
        })?;
        Ok(canvas.picture(gpu)?)
    };
    std::fs::create_dir_all(folder)?;
    let crowd = field.crowd(&model)?;
    let (full, culled) =
        (picture(&crowd, field.world_to_clip, SIZE, 0.0)?, picture(&crowd, field.world_to_clip, SIZE, 1.0)?);
    full.save(folder.join("vat.png"))?;
    culled.save(folder.join("vat_culled.png"))?;

    const SIDE: u32 = 320;
    let (lods, bounds) = (&bake.animation().lods, Bounds::around(bake.pose(0, 0.0).positions));
    let (mut one, reach) = (Crowd::new(&model), bounds.size().max_element() * 0.55);
    one.spawn(Instance::new(-bounds.centre(), Play::once(0).speed(0.0)))?;
    one.prepare();
    let mut sheet = RgbaImage::new(SIDE * (lods.len() as u32 + 1), SIDE * 2);
    for (column, error) in (0..).zip([0.0].into_iter().chain(lods.iter().map(|lod| lod.error))) {
        for (row, turn) in [(0, 0.4), (1, 3.5)] {
            let camera = orthographic(-reach, reach, -reach, reach, reach * 9.0, reach * -9.0)
                * Mat4::from_axis_angle(Vec3::Y, turn);
            let tile = picture(&one, camera, [SIDE; 2], error * 1.001 * SIDE as f32 / (2.0 * reach))?;
            image::imageops::replace(&mut sheet, &tile, column * i64::from(SIDE), row * i64::from(SIDE));
        }
    }
    sheet.save(folder.join("levels.png"))?;
    Ok(compare(&full, &culled))
}
