//! Models that many tests need. Every clip lasts one second.

use glam::{Mat4, Vec3, vec3};

use crate::{Model, Shape};

/// `shape` on the node `part` (node 0), which the clip `slide` moves steadily from the origin to X.
pub fn sliding(shape: &Shape) -> Model {
    let mut model = Model::new();
    let node = model.part("part", shape);
    model.clip("slide").translate(node, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)]);
    model
}

/// Three bars of different lengths along +X, +Y and +Z: no turn or mirror leaves it looking the same.
pub fn lopsided_shape() -> Shape {
    let bar = |size: Vec3| Shape::cube().moved(Vec3::splat(0.5)).transformed(Mat4::from_scale(size));
    bar(vec3(1.0, 0.2, 0.2)).and(&bar(vec3(0.15, 0.7, 0.15))).and(&bar(vec3(0.1, 0.1, 0.45)))
}

/// [`lopsided_shape`] on the node `part` (node 0). The clips `x`, `y` and `z` turn it steadily by 90 degrees.
pub fn lopsided() -> Model {
    let mut model = Model::new();
    let node = model.part("part", &lopsided_shape());
    for (name, axis) in [("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)] {
        model.clip(name).turn(node, axis, 90.0, 1.0);
    }
    model
}

/// Two cubes, one on the other, from y = 0 to 2, skinned to `shoulder` (node 0, at the origin) and `elbow` (node 1,
/// at y = 1); the vertices at y = 1 follow both equally. `hand` (node 2) is at y = 2, and `arm` (node 3) draws it.
///
/// `bend` turns the elbow steadily by 90 degrees about Z. `swell` takes a morph target, which doubles every x, from 0
/// to 1.
pub fn arm() -> Model {
    let mut model = Model::new();
    let shoulder = model.node("shoulder");
    let elbow = model.joint("elbow", shoulder, Vec3::Y);
    model.joint("hand", elbow, Vec3::Y);
    let cubes = Shape::cube().moved(Vec3::Y * 0.5).and(&Shape::cube().moved(Vec3::Y * 1.5));
    let shape = cubes.weighted(|at| vec![(0, 1.0 - at.y / 2.0), (1, at.y / 2.0)]).morphed(|at| Vec3::X * at.x);
    let arm = model.part("arm", &shape);
    model.skin(arm, &[(shoulder, Mat4::IDENTITY), (elbow, Mat4::from_translation(-Vec3::Y))]);
    model.clip("bend").turn(elbow, Vec3::Z, 90.0, 1.0);
    model.clip("swell").morph(arm, &[(0.0, [0.0]), (1.0, [1.0])]);
    model
}
