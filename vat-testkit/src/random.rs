//! Valid rigs made from a seed.

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3, Vec4, vec3};
use serde_json::json;

use crate::{Clip, Model, Shape};

/// A tree of nodes `n0`, `n1`, ... with rigid and skinned parts, morph targets, and clips `c0`, `c1`, ... of every
/// interpolation, with jumps and with keys both on and off a grid.
pub fn rig(seed: u64) -> Model {
    let (mut model, rng) = (Model::new(), &mut Rng::with_seed(seed));
    let joints = rng.usize(1..=7);
    for joint in 0..joints {
        let node = model.node(&format!("n{joint}"));
        if joint > 0 {
            model.attach(node, rng.usize(..joint));
        }
        place(&mut model, node, 1.0, rng);
    }
    let parts: Vec<_> = (0..rng.usize(1..=3)).map(|number| part(&mut model, number, joints, rng)).collect();

    for number in 0..rng.usize(1..=3) {
        let (mut clip, keyed_at) = (model.clip(&format!("c{number}")), rng.choice([0.0, 4.0, 24.0]).unwrap());
        for (joint, path) in
            (0..joints).flat_map(|joint| ["rotation", "translation", "scale"].map(|path| (joint, path)))
        {
            if (joint, path) != (0, "rotation") && rng.u8(..3) > 0 {
                continue;
            }
            let (times, slopes) = keys(&mut clip, keyed_at, rng);
            let start = rotation(rng);
            match path {
                "rotation" => {
                    // Within 60 degrees of one pose, so that a cubic spline never comes near zero.
                    let value = |rng: &mut Rng| Vec4::from(start * Quat::from_scaled_axis(vector(rng) * 0.6));
                    clip.values(joint, path, &times, &values(&times, slopes, rng, value, |rng| vector(rng).extend(0.0)))
                }
                "translation" => clip.values(joint, path, &times, &values(&times, slopes, rng, vector, vector)),
                _ => clip.values(joint, path, &times, &values(&times, slopes, rng, scale, |rng| vector(rng) / 2.0)),
            };
        }
        for &(node, targets) in parts.iter().filter(|(_, targets)| *targets > 0) {
            if rng.bool() {
                let (times, slopes) = keys(&mut clip, keyed_at, rng);
                let count = times.len() * targets * if slopes { 3 } else { 1 };
                clip.values(node, "weights", &times, &(0..count).map(|_| vector(rng).x).collect::<Vec<_>>());
            }
        }
    }
    model
}

/// Returns the node and its number of morph targets.
fn part(model: &mut Model, number: usize, joints: usize, rng: &mut Rng) -> (usize, usize) {
    let shape = if rng.bool() { Shape::cube() } else { Shape::ribbon(rng.u32(3..20)) };
    let mut shape = shape.transformed(Mat4::from_scale_rotation_translation(scale(rng), rotation(rng), vector(rng)));
    let (skinned, targets) = (rng.bool(), rng.usize(..=5).saturating_sub(2));
    if skinned {
        shape = shape.weighted(|_| {
            let mut bones: Vec<_> = (0..joints as u16).collect();
            rng.shuffle(&mut bones);
            bones.truncate(rng.usize(1..=joints));
            // One joint leads, as in any real skin: an even blend of opposite turns has no normal.
            let weights: Vec<_> = (0..bones.len()).map(|rank| if rank == 0 { 1.0 } else { rng.f32() * 0.1 }).collect();
            bones.into_iter().zip(weights.iter().map(|weight| weight / weights.iter().sum::<f32>())).collect()
        });
    }
    if rng.u8(..5) == 0 {
        shape.normals.clear();
    }
    for _ in 0..targets {
        let mut offsets =
            |of: &[Vec3], size: f32| of.iter().map(|_| vector(rng) * size * f32::from(rng.bool())).collect();
        let morph = (offsets(&shape.positions, 0.5), offsets(&shape.normals, 0.1));
        shape.morphs.push(morph);
    }
    let node = model.part(&format!("part{number}"), &shape);
    if targets > 0 {
        model.node_mut(node)["weights"] = (0..targets).map(|_| rng.f32() * f32::from(rng.bool())).collect();
    }
    if skinned {
        let bind = |joint| (joint, Mat4::from_rotation_translation(rotation(rng), vector(rng)));
        model.skin(node, &(0..joints).map(bind).collect::<Vec<_>>());
    } else {
        model.attach(node, rng.usize(..joints));
        place(model, node, if rng.u8(..4) == 0 { -1.0 } else { 1.0 }, rng);
    }
    (node, targets)
}

fn place(model: &mut Model, node: usize, handedness: f32, rng: &mut Rng) {
    let json = model.node_mut(node);
    json["translation"] = json!(vector(rng).to_array());
    json["rotation"] = json!(rotation(rng).to_array());
    json["scale"] = json!((scale(rng) * vec3(handedness, 1.0, 1.0)).to_array());
}

/// Chooses the next channel's interpolation. Returns its times, and whether it is a cubic spline.
fn keys(clip: &mut Clip, keyed_at: f32, rng: &mut Rng) -> (Vec<f32>, bool) {
    let interpolation = rng.choice(["STEP", "LINEAR", "LINEAR", "LINEAR", "CUBICSPLINE"]).unwrap();
    clip.interpolation(interpolation);
    let mut time = if rng.bool() { 0.0 } else { rng.f32() * 0.3 };
    let next = |_| {
        let key = if keyed_at > 0.0 { (time * keyed_at).ceil() / keyed_at } else { time };
        time = key + 0.1 + rng.f32() * 0.2;
        key
    };
    ((0..4).map(next).collect::<Vec<_>>()[..rng.usize(1..=4)].to_vec(), interpolation == "CUBICSPLINE")
}

fn values<T>(
    times: &[f32],
    slopes: bool,
    rng: &mut Rng,
    value: impl Fn(&mut Rng) -> T,
    slope: impl Fn(&mut Rng) -> T,
) -> Vec<T> {
    times
        .iter()
        .flat_map(|_| if slopes { vec![slope(rng), value(rng), slope(rng)] } else { vec![value(rng)] })
        .collect()
}

fn vector(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_scaled_axis(vector(rng) * 2.0)
}

fn scale(rng: &mut Rng) -> Vec3 {
    if rng.bool() { Vec3::ONE } else { 1.0 + vector(rng) * 0.3 }
}
