//! Instancing, visibility and animation pointers.

use crate::rigs::{assert_plays, drawing};
use crate::support::*;

fn hidden() -> Value {
    json!({"KHR_node_visibility": {"visible": false}})
}

#[test]
fn instances_are_placed_before_their_node_and_may_be_mirrored() {
    let (mut model, shape) = (stock::lopsided(), stock::lopsided_shape());
    let (scales, turns, places) = (
        [Vec3::ONE * 2.0, vec3(-1.0, 1.0, 3.0)],
        [Quat::from_rotation_x(1.0), Quat::IDENTITY],
        [Vec3::X, Vec3::Z * 4.0],
    );
    let attributes =
        json!({"SCALE": model.floats(&scales), "ROTATION": model.floats(&turns), "TRANSLATION": model.floats(&places)});
    model.node_mut(0)["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    model.requires("EXT_mesh_gpu_instancing");
    let copy =
        |i: usize| shape.clone().transformed(Mat4::from_scale_rotation_translation(scales[i], turns[i], places[i]));
    assert_plays(&model, "y", &[(0.5, turned(&copy(0).and(&copy(1)), Vec3::Y, 45.0))]);
    assert_eq!(import(&model).unwrap().vertex_count(), 2 * shape.positions.len());
}

#[test]
fn a_node_that_is_always_hidden_is_left_out_with_its_children() {
    let mut model = stock::sliding(&Shape::triangle());
    let (parent, child) = (model.part("parent", &Shape::cube()), model.part("child", &Shape::cube()));
    model.attach(child, parent);
    model.node_mut(parent)["extensions"] = hidden();
    let bake = bake(&model, &fps(2.0));
    assert_eq!(bake.mesh().triangle_count(), 1);
    assert_slides(&bake, &Shape::triangle());
}

#[test]
fn a_part_shows_exactly_while_it_and_its_parent_are_visible() {
    let (mut model, cube) = (drawing(&Shape::triangle()), Shape::cube().moved(Vec3::Z * 2.0));
    let (parent, child) = (model.node("parent"), model.part("child", &cube));
    model.attach(child, parent);
    model.node_mut(child)["extensions"] = hidden();
    model
        .clip("blink")
        .show(child, &[(0.0, false), (0.3137, true), (1.0, true)])
        .show(parent, &[(0.0, true), (0.77, false)]);
    model.clip("slide").translate(0, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)]);
    let (without, with) = (Shape::triangle(), Shape::triangle().and(&cube));
    let wanted = [(0.0, false), (0.3136, false), (0.3138, true), (0.769, true), (0.771, false), (1.0, false)];
    assert_plays(&model, "blink", &wanted.map(|(time, shown)| (time, if shown { &with } else { &without }.clone())));
    assert_slides(&bake(&model, &fps(2.0)), &without);
}

#[test]
fn a_hidden_skinned_mesh_draws_nothing_while_its_joints_move() {
    let mut model = stock::arm();
    let marker = Shape::triangle().moved(Vec3::Z * 3.0);
    model.part("marker", &marker);
    model.clip("vanish").turn(1, Vec3::Z, 90.0, 1.0).show(3, &[(0.0, true), (0.41, false)]);
    assert_plays(&model, "vanish", &[(0.411, marker.clone()), (0.75, marker)]);
}

#[test]
fn pointers_move_turn_and_scale_nodes() {
    let (mut model, end) = (drawing(&stock::lopsided_shape()), Quat::from_rotation_y(90f32.to_radians()));
    model
        .clip("all")
        .pointer("/nodes/0/translation", &[0.0, 1.0], 3, &[0f32, 0.0, 0.0, 3.0, 0.0, 0.0])
        .pointer("/nodes/0/rotation", &[0.0, 1.0], 4, [Quat::IDENTITY.to_array(), end.to_array()].as_flattened())
        .pointer("/nodes/0/scale", &[0.0, 1.0], 3, &[1f32, 1.0, 1.0, 4.0, 1.0, 1.0]);
    model.requires("KHR_animation_pointer");
    let wanted = turned(&scaled(&stock::lopsided_shape(), vec3(2.0, 1.0, 1.0)), Vec3::Y, 30.0).moved(Vec3::X);
    assert_plays(&model, "all", &[(1.0 / 3.0, wanted)]);
}

#[test]
fn pointers_reach_the_weights_of_a_node_or_a_mesh_or_just_one() {
    for (pointer, values, offset) in [
        ("/nodes/0/weights", &[0f32, 0.0, 2.0, 4.0][..], vec3(1.0, 2.0, 0.0)),
        ("/meshes/0/weights", &[0.0, 0.0, 2.0, 4.0], vec3(1.0, 2.0, 0.0)),
        ("/nodes/0/weights/1", &[0.0, 4.0], vec3(0.25, 2.0, 0.0)),
    ] {
        let mut model = drawing(&Shape::cube().morphed(|_| Vec3::X).morphed(|_| Vec3::Y));
        model.json["meshes"][0]["weights"] = json!([0.25, 0.0]);
        model.clip("morph").pointer(pointer, &[0.0, 1.0], 1, values);
        assert_plays(&model, "morph", &[(0.5, Shape::cube().moved(offset))]);
    }
}
