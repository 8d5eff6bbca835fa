//! Models that many tests need. Every clip lasts one second.

use glam::{Mat4, Vec3, vec3};
use serde_json::json;

use crate::{Model, Shape};

/// A PNG of one red pixel.
pub const PNG: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90\x77S\xde\
    \0\0\0\x0cIDAT\x78\x9c\x63\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\0\0\0\0IEND\xaeB\x60\x82";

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

/// [`arm`] with one of nearly everything else: a textured material, two UV sets, colours, a sparse accessor, a flat
/// strip, instances, a node matrix, events, and clips that travel (`walk`), jump, hide and mirror a part (`tricks`).
pub fn showcase() -> Model {
    let (mut model, shoulder, hand) = (arm(), 0, 2);
    let prop = model.part("prop", &Shape::cube().mapped(Vec3::truncate).mapped(|at| at.truncate() * 2.0));
    model.attach(prop, hand);
    let image = model.view(PNG);
    let material = model.textured_material(json!({"bufferView": image, "mimeType": "image/png"}));
    model.json["textures"][0]["sampler"] = json!(model.add("samplers", json!({"wrapS": 33071})));
    model.json["materials"][material]["extensions"] =
        json!({"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0, "texCoord": 1}}});
    let colors = model.accessor(4, &[200u8; 4 * 24]);
    model.json["accessors"][colors]["normalized"] = json!(true);
    model.primitive_mut(prop)["attributes"]["COLOR_0"] = json!(colors);
    model.primitive_mut(prop)["material"] = json!(material);

    let fence = model.part("fence", &Shape { normals: Vec::new(), indices: vec![1, 0, 3, 2], ..Shape::ribbon(4) });
    model.primitive_mut(fence)["mode"] = json!(5);
    let places = model.floats(&[Vec3::Z, Vec3::Z * 2.0]);
    let (indices, values) = (model.view(&[1]), model.view(bytemuck::bytes_of(&Vec3::ONE)));
    model.json["accessors"][places]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    model.node_mut(fence)["matrix"] = json!(Mat4::from_rotation_y(0.5).to_cols_array());
    model.node_mut(fence)["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    model.node_mut(prop)["extensions"] = json!({"KHR_node_visibility": {"visible": true}});

    let mut walk = model.clip("walk");
    walk.translate(shoulder, &[(0.0, Vec3::ZERO), (1.0, Vec3::Z)]).turn(shoulder, Vec3::Y, 45.0, 1.0);
    walk.json()["extras"] = json!({"events": [{"name": "step", "time": 0.5}]});
    model
        .clip("tricks")
        .show(prop, &[(0.0, true), (0.3137, false), (0.5, true)])
        .scale(prop, &[(0.6, Vec3::ONE), (1.0, vec3(-1.0, 1.0, 1.0))])
        .interpolation("CUBICSPLINE")
        .pointer("/nodes/3/weights", &[0.0, 1.0], 1, &[0f32, 0.0, 2.0, -1.0, 1.0, 0.0]);
    for extension in
        ["KHR_materials_clearcoat", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_animation_pointer"]
    {
        model.uses(extension);
    }
    model
}
