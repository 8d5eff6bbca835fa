//! Every way that glTF stores triangles, and what exporters get wrong in them.

use crate::reference::Reference;
use crate::rigs::{assert_plays, drawing};
use crate::support::*;

#[track_caller]
fn assert_model_slides(model: &Model, shape: &Shape) {
    assert_slides(&bake(model, &fps(2.0)), shape);
}

/// A cube skinned to two joints, of which `still` stays and `lifted` rises by 1 in the clip `lift`.
fn lifted(shape: &Shape) -> Model {
    let mut model = drawing(shape);
    let joints = ["still", "lifted"].map(|name| (model.node(name), Mat4::IDENTITY));
    model.skin(0, &joints);
    model.clip("lift").translate(joints[1].0, &[(0.0, Vec3::ZERO), (1.0, Vec3::Y)]);
    model
}

#[test]
fn draco_geometry_and_skin_weights_are_decoded() {
    let shape = stock::lopsided_shape().weighted(|_| vec![(0, 0.75), (1, 0.25)]);
    let mut model = lifted(&shape);
    model.compress_with_draco(0, &shape);
    assert_plays(&model, "lift", &[(1.0, shape.moved(Vec3::Y * 0.25))]);
}

#[test]
fn meshopt_geometry_skins_morphs_and_keys_are_decoded() {
    let reference = Reference::new(stock::arm());
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut model = reference.model.clone();
        model.compress_with_meshopt(extension);
        reference.assert_frames(&bake(&model, &fps(5.0)), SHARE, extension);
    }
}

#[test]
fn quantized_positions_and_normals_are_read_through_their_padding() {
    let mut model = stock::sliding(&Shape::triangle());
    let positions = model.accessor(4, &[0i16, 0, 0, 9, 100, 0, 0, 9, 0, 100, 0, 9]);
    let normals = model.accessor(4, &[0i8, 0, 127, 9].repeat(3));
    for (accessor, name, stride) in [(positions, "POSITION", 8), (normals, "NORMAL", 4)] {
        model.json["accessors"][accessor]["type"] = json!("VEC3");
        model.json["bufferViews"][accessor]["byteStride"] = json!(stride);
        model.primitive_mut(0)["attributes"][name] = json!(accessor);
    }
    model.json["accessors"][normals]["normalized"] = json!(true);
    model.node_mut(0)["scale"] = json!([0.01, 0.01, 0.01]);
    model.requires("KHR_mesh_quantization");
    assert_model_slides(&model, &Shape::triangle());
}

#[test]
fn interleaved_attributes_share_a_view() {
    let mut model = stock::sliding(&Shape::cube());
    let cube = stock::lopsided_shape();
    let mixed: Vec<_> =
        cube.positions.iter().zip(&cube.normals).map(|(&position, &normal)| [position, normal]).collect();
    let view = model.view(bytemuck::cast_slice(&mixed));
    model.json["bufferViews"][view]["byteStride"] = json!(24);
    for (name, offset) in [("POSITION", 0), ("NORMAL", 12)] {
        let accessor = json!({"bufferView": view, "byteOffset": offset, "componentType": 5126, "type": "VEC3", "count": mixed.len()});
        model.primitive_mut(0)["attributes"][name] = json!(model.add("accessors", accessor));
    }
    model.primitive_mut(0)["indices"] = json!(model.accessor(1, &cube.indices));
    assert_model_slides(&model, &cube);
}

#[test]
fn a_sparse_accessor_with_no_view_changes_zeros() {
    let mut model = stock::sliding(&Shape::triangle());
    let (indices, values) = (model.view(&[1, 2]), model.view(bytemuck::cast_slice(&[Vec3::X, Vec3::Y])));
    model.json["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": {
        "count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values},
    }});
    assert_model_slides(&model, &Shape::triangle());
}

#[test]
fn lists_strips_and_fans_need_no_indices_or_normals() {
    let square = [Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::Y];
    for (mode, corners, triangles) in [
        (4, &[0, 1, 2, 0, 2, 3][..], [0, 1, 2, 0, 2, 3]),
        (5, &[0, 1, 3, 2], [0, 1, 3, 1, 2, 3]),
        (6, &[0, 1, 2, 3], [0, 1, 2, 0, 2, 3]),
    ] {
        let mut model = stock::sliding(&Shape::triangle());
        let positions = model.floats(&corners.iter().map(|&corner| square[corner]).collect::<Vec<_>>());
        *model.primitive_mut(0) = json!({"attributes": {"POSITION": positions}, "mode": mode});
        assert_model_slides(&model, &Shape { positions: square.into(), indices: triangles.into(), ..Shape::default() });
    }
}

#[test]
fn vertices_that_no_triangle_uses_take_no_columns() {
    let shape = Shape { indices: vec![1, 2, 7], ..Shape::ribbon(9) };
    let bake = bake(&stock::sliding(&shape), &fps(2.0));
    assert_eq!(bake.animation().columns, 3);
    assert_slides(&bake, &shape);
}

#[test]
fn zero_and_nan_normals_become_those_of_their_faces() {
    let broken = Shape { normals: vec![Vec3::ZERO, Vec3::NAN, Vec3::Z * 5.0], ..Shape::triangle() };
    assert_model_slides(&stock::sliding(&broken), &Shape::triangle());
}

#[test]
fn weights_are_divided_by_their_sum() {
    let model = lifted(&Shape::cube().weighted(|_| vec![(0, 0.3), (1, 0.1)]));
    assert_plays(&model, "lift", &[(1.0, Shape::cube().moved(Vec3::Y * 0.25))]);
}

#[test]
fn a_vertex_weighted_only_through_the_third_set_follows_its_joint() {
    let model = lifted(&Shape::cube().weighted(|_| [vec![(0, 0.0); 8], vec![(1, 1.0)]].concat()));
    assert_plays(&model, "lift", &[(1.0, Shape::cube().moved(Vec3::Y))]);
}

#[test]
fn joints_on_a_node_with_no_skin_are_ignored() {
    assert_model_slides(&stock::sliding(&Shape::cube().weighted(|_| vec![(40, 1.0)])), &Shape::cube());
}

#[test]
fn loose_quaternions_do_not_scale_the_mesh() {
    let (mut model, quarter) = (drawing(&stock::lopsided_shape()), Quat::from_rotation_z(90f32.to_radians()));
    let parent = model.add("nodes", json!({"rotation": quarter * 1.1}));
    model.attach(0, parent);
    model.clip("turn").rotate(0, &[(0.0, Quat::IDENTITY * 0.5), (1.0, quarter * -2.0)]);
    assert_plays(&model, "turn", &[(1.0 / 3.0, turned(&stock::lopsided_shape(), Vec3::Z, 120.0))]);
}
