//! The files that OpenVAT's players read: offsets and normals in one EXR, ranges and clips as JSON, and a mesh.

mod clips;
mod slots;

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;
use serde_json::json;

use self::clips::Frame;
use self::slots::Slot;
use super::{OpenVatPlayer, godot};
use crate::format::{Bounds, Geometry, Layout, Pose, TextureFormat};
use crate::output::staging::{StagedFile, Staging};
use crate::output::{Output, exr, mesh_file, ordered};
use crate::{Bake, BakeOptions, Result, Warning};

/// Unity's graphs expect what Blender's FBX holds: a mesh this many times too small, under a node that scales it back.
const FBX_SCALE: f32 = 100.0;

/// They have a folder to themselves, because Unity's importer takes the first model and JSON that it finds.
pub fn paths(output: &Output) -> [String; 5] {
    let stem = &output.stem;
    ["_vat.exr", "-remap_info.json", ".glb", "_vat.exr.import", ".glb.import"]
        .map(|ending| format!("{stem}_vat/{stem}{ending}"))
}

/// From glTF's axes to Blender's.
fn z_up(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, -vector.z, vector.y)
}

/// Of one half of the image.
pub fn layout(slots: u32, frames: u32, options: &BakeOptions) -> Result<Layout> {
    let layout = Layout::fit(slots, frames, [options.max_texture_size; 2]);
    super::check_one_image("OpenVAT's players read", 2 * layout.lines(), options).map(|()| layout)
}

pub fn write(
    bake: &Bake,
    player: OpenVatPlayer,
    options: &BakeOptions,
    output: &Output,
    staging: &Staging,
) -> Result<(Vec<String>, Vec<Warning>)> {
    let (frames, clips, warnings) = clips::list(bake, player)?;
    let (mut mesh, slots) = slots::assign(bake);
    let layout = layout(slots.len() as u32, frames.len() as u32, options)?;
    let height = 2 * layout.lines();
    let paths = paths(output);

    let range = offset_range(bake, &slots, &frames);
    let image = exr::Image { width: layout.width, channels: 3, half: options.format == TextureFormat::ExrHalf };
    let bands: Vec<_> = slots.chunks(layout.width as usize).map(slots::columns).collect();
    write_image(staging.create(&paths[0])?, image, layout, |is_normal, frame, range_of_slots, (pose, pixels)| {
        let band = range_of_slots.start / layout.width as usize;
        let (slots, scale) = (&slots[range_of_slots], range.size().recip());
        frames[frame].decode(bake, bands[band].clone(), pose);
        if is_normal {
            pixels.extend(slots.iter().map(|slot| z_up(slot.normal(pose)) * 0.5 + 0.5));
        } else {
            pixels.extend(slots.iter().map(|slot| ((z_up(slot.offset(pose)) - range.min) * scale).min(Vec3::ONE)));
        }
    })?;
    staging.write(&paths[1], &clips::to_json(range, frames.len(), &clips))?;

    let mut node = json!({});
    if player == OpenVatPlayer::Unity {
        for primitive in &mut mesh.primitives {
            primitive.positions.iter_mut().for_each(|position| *position = z_up(*position) / FBX_SCALE);
            primitive.normals.iter_mut().flatten().for_each(|normal| *normal = z_up(*normal));
        }
        node = json!({"rotation": [-FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2], "scale": Vec3::splat(FBX_SCALE)});
    }
    let texel_centre = |slot: u32| {
        let (x, y) = (slot % layout.width, slot / layout.width * layout.rows);
        [(x as f32 + 0.5) / layout.width as f32, (y as f32 + 0.5) / height as f32]
    };
    let (geometry, mut file) = (
        Geometry { mesh, copyright: bake.geometry.copyright.clone(), ..Geometry::default() },
        staging.create(&paths[2])?,
    );
    mesh_file::encode_with(&geometry, &output.stem, &texel_centre, node)?
        .iter()
        .try_for_each(|part| file.write(part))?;
    file.finish()?;
    if player != OpenVatPlayer::Godot {
        return Ok((paths[..3].into(), warnings));
    }
    godot::write_import_settings([&paths[3], &paths[4]], output, staging)?;
    Ok((paths.into(), warnings))
}

/// Holds every offset, in Blender's axes.
fn offset_range(bake: &Bake, slots: &[Slot], frames: &[Frame]) -> Bounds {
    let around = |pose: &mut Pose, frame: &Frame| {
        frame.decode(bake, 0..bake.animation().columns as usize, pose);
        Bounds::around(slots.iter().map(|slot| z_up(slot.offset(pose))))
    };
    let Bounds { min, max } = frames.par_iter().map_init(Pose::default, around).reduce(|| Bounds::EMPTY, Bounds::union);
    // An axis along which nothing moves still needs a range to divide by.
    let least = (bake.animation().bounds.diagonal().max(min.abs().max_element()) * 1e-4).max(f32::MIN_POSITIVE);
    Bounds { min, max: max.max(min + least) }
}

/// Offsets fill the upper half and normals the lower. `line` is told which half, the frame and the slots.
fn write_image(
    mut file: StagedFile,
    image: exr::Image,
    layout: Layout,
    line: impl Fn(bool, usize, Range<usize>, &mut (Pose, Vec<Vec3>)) + Sync,
) -> Result<()> {
    let half = layout.lines();
    file.write(&image.header(2 * half as u32))?;
    let make = |y: usize, scratch: &mut (Pose, Vec<Vec3>), bytes: &mut Vec<u8>| {
        let (frame, slots) = layout.line(y as u64 % half);
        scratch.1.clear();
        line(y as u64 >= half, frame as usize, slots.start as usize..slots.end as usize, scratch);
        bytes.resize(image.line_bytes(), 0);
        image.line(y as u32, bytemuck::cast_slice(&scratch.1), bytes);
        Ok(())
    };
    ordered::for_each(2 * half as usize, make, |_, bytes| file.write(bytes))?;
    file.finish().map(drop)
}
