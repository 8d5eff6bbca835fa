//! Hand-made rigs, whose poses can be worked out on paper.

use crate::support::*;

/// Asserts what both encodings show at some times.
#[track_caller]
pub fn assert_plays(model: &Model, clip: &str, wanted: &[(f64, Shape)]) {
    for encoding in ENCODINGS {
        let bake = bake(model, &BakeOptions { encoding, ..fps(30.0) });
        for (time, shape) in wanted {
            assert_shows(&bake, clip, *time, shape);
        }
    }
}

/// A model whose node 0 draws `shape`, and has no clips yet.
pub fn drawing(shape: &Shape) -> Model {
    let mut model = Model::new();
    model.part("part", shape);
    model
}

#[test]
fn a_part_turns_counter_clockwise_at_a_steady_speed_about_each_axis() {
    for (clip, axis) in [("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)] {
        // A third of the way: at the middle, a normalised lerp would pass for a slerp.
        let wanted =
            [0.0, 1.0 / 3.0, 1.0].map(|time| (time, turned(&stock::lopsided_shape(), axis, 90.0 * time as f32)));
        assert_plays(&stock::lopsided(), clip, &wanted);
    }
}

#[test]
fn a_skinned_vertex_follows_the_weighted_sum_of_its_joints() {
    let bake = bake(&stock::arm(), &fps(30.0));
    let (pose, primitive) = (bake.pose(0, 1.0), &bake.mesh().primitives[0]);
    for (rest, &column) in primitive.positions.iter().zip(&primitive.columns) {
        let bent = vec3(1.0 - rest.y, 1.0 + rest.x, rest.z);
        let wanted = [*rest, rest.midpoint(bent), bent][rest.y.round() as usize];
        assert!(pose.positions[column as usize].distance(wanted) < 1e-4, "{rest} should be at {wanted}");
    }
}

#[test]
fn morphing_comes_before_skinning_and_a_rigid_part_rides_its_joint() {
    let (mut model, cube) = (Model::new(), Shape::cube());
    let joint = model.node("joint");
    let body = model.part("body", &cube.clone().weighted(|_| vec![(0, 1.0)]).morphed(|_| Vec3::X));
    model.skin(body, &[(joint, Mat4::from_translation(Vec3::Z))]);
    let prop = model.part("prop", &Shape::triangle());
    model.attach(prop, joint);
    model.clip("all").turn(joint, Vec3::Z, 90.0, 1.0).morph(body, &[(0.0, [0.0]), (1.0, [2.0])]);
    let wanted = turned(&cube.moved(vec3(1.0, 0.0, 1.0)).and(&Shape::triangle()), Vec3::Z, 45.0);
    assert_plays(&model, "all", &[(0.5, wanted)]);
}

#[test]
fn a_morph_target_turns_normals() {
    let mut shape = Shape::triangle();
    shape.morphs.push((vec![Vec3::ZERO; 3], vec![Vec3::X * 2.0; 3]));
    let mut model = drawing(&shape);
    model.clip("lean").morph(0, &[(0.0, [0.0]), (1.0, [1.0])]);
    assert_plays(&model, "lean", &[(0.5, Shape { normals: vec![vec3(1.0, 0.0, 1.0).normalize(); 3], ..shape })]);
}

#[test]
fn normals_stay_square_to_faces_under_stretched_and_mirrored_parents() {
    for scale in [vec3(3.0, 1.0, 0.5), vec3(-2.0, 1.0, 1.0), vec3(-1.0, -1.0, 2.0)] {
        let mut model = stock::lopsided();
        let parent = model.add("nodes", json!({"scale": scale}));
        model.attach(0, parent);
        assert_plays(&model, "z", &[(0.5, scaled(&turned(&stock::lopsided_shape(), Vec3::Z, 45.0), scale))]);
    }
}

#[test]
fn a_part_that_a_clip_mirrors_faces_outwards_before_and_after() {
    let shape = stock::lopsided_shape();
    let at = |time: f64, x: f32| (time, scaled(&shape, vec3(x, 1.0, 1.0)));
    for (interpolation, wanted) in [
        ("LINEAR", [at(0.0, 1.0), at(0.2, 0.2), at(0.26, -0.04), at(1.0, -3.0)]),
        ("STEP", [at(0.0, 1.0), at(0.5, 1.0), at(0.99, 1.0), at(1.0, -3.0)]),
        // It passes through zero at 0.326 s, later than a straight line would.
        ("CUBICSPLINE", [at(0.0, 1.0), at(0.3, 0.136), at(0.5, -1.0), at(1.0, -3.0)]),
    ] {
        let (mut model, end) = (drawing(&shape), vec3(-3.0, 1.0, 1.0));
        let spline = [Vec3::ZERO, Vec3::ONE, Vec3::ZERO, Vec3::ZERO, end, Vec3::ZERO];
        let values = if interpolation == "CUBICSPLINE" { &spline[..] } else { &[Vec3::ONE, end] };
        model.clip("flip").interpolation(interpolation).values(0, "scale", &[0.0, 1.0], values);
        model.clip("slide").translate(0, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)]);
        assert_plays(&model, "flip", &wanted);
        assert_slides(&bake(&model, &fps(30.0)), &shape);
    }
}

#[test]
fn normals_are_right_beside_a_frame_in_which_a_part_is_flat() {
    let (shape, mirrored) = (stock::lopsided_shape(), vec3(1.0, -1.0, 1.0));
    for (from, to) in [(Vec3::ONE, mirrored), (mirrored, Vec3::ONE)] {
        let mut model = drawing(&shape);
        model.node_mut(0)["scale"] = json!(from);
        model.clip("flip").scale(0, &[(0.0, from), (1.0, to)]);
        model.clip("shrink").scale(0, &[(0.0, from), (1.0 / 30.0, Vec3::ZERO)]);
        assert_plays(&model, "flip", &[0.49, 0.51].map(|time| (time.into(), scaled(&shape, from.lerp(to, time)))));
        assert_plays(&model, "shrink", &[(0.025, scaled(&shape, from * 0.25))]);
    }
}

#[test]
fn a_part_is_mirrored_between_the_moments_that_two_axes_pass_through_zero() {
    let (mut model, end) = (drawing(&stock::lopsided_shape()), vec3(-1.0, -4.0, 1.0));
    model.clip("flip").scale(0, &[(0.0, Vec3::ONE), (1.0, end)]);
    let at = |time: f32| (time.into(), scaled(&stock::lopsided_shape(), Vec3::ONE.lerp(end, time)));
    assert_plays(&model, "flip", &[0.1, 0.4, 0.8].map(at));
}

#[test]
fn a_cubic_spline_takes_its_tangents_per_second() {
    let mut model = drawing(&Shape::cube());
    let values = [Vec3::Z * 9.0, Vec3::ZERO, Vec3::Y, Vec3::ZERO, Vec3::X, Vec3::Z * 9.0];
    model.clip("arc").interpolation("CUBICSPLINE").values(0, "translation", &[0.0, 2.0], &values);
    assert_plays(&model, "arc", &[(1.0, Shape::cube().moved(vec3(0.5, 2.0 / 8.0, 0.0)))]);
}

#[test]
fn a_clip_whose_first_key_is_late_holds_that_key_until_then() {
    let mut model = drawing(&Shape::cube());
    model.clip("late").translate(0, &[(0.5, Vec3::Y), (1.5, Vec3::Y * 2.0)]);
    let wanted = [(0.0, 1.0), (0.5, 1.0), (1.0, 1.5), (1.5, 2.0)];
    assert_plays(&model, "late", &wanted.map(|(time, y)| (time, Shape::cube().moved(Vec3::Y * y))));
    assert_eq!(clip(&bake(&model, &fps(30.0)), "late").duration, 1.5);
}

#[test]
fn time_is_clamped_so_no_clip_bleeds_into_its_neighbour() {
    let (first, last) = (stock::lopsided_shape(), turned(&stock::lopsided_shape(), Vec3::Y, 90.0));
    assert_plays(&stock::lopsided(), "y", &[(-5.0, first.clone()), (f64::NAN, first), (1.01, last)]);
}

#[test]
fn a_turning_flat_shaded_cube_keeps_24_normals() {
    let mut model = drawing(&Shape::cube());
    model.clip("turn").turn(0, Vec3::ONE.normalize(), 90.0, 1.0);
    let bake = bake(&model, &fps(30.0));
    assert_eq!(bake.animation().columns, 24);
    assert_shows(&bake, "turn", 0.5, &turned(&Shape::cube(), Vec3::ONE.normalize(), 45.0));
}

#[test]
fn vertices_share_a_column_only_if_they_always_move_and_face_alike() {
    let columns = |shape: &Shape| {
        let mut model = drawing(&shape.clone().morphed(|_| Vec3::ZERO));
        let mut clip = model.clip("move");
        clip.turn(0, Vec3::Y, 90.0, 1.0);
        if !shape.morphs.is_empty() {
            clip.morph(0, &[(0.0, [0.0; 2]), (1.0, [1.0; 2])]);
        }
        bake(&model, &fps(2.0)).animation().columns
    };
    let twice = Shape::triangle().and(&Shape::triangle());
    let seam = (0..6).map(|vertex| Vec2::splat(vertex as f32)).collect();
    assert_eq!(columns(&Shape { uv_sets: vec![seam], ..twice.clone() }), 3);
    assert_eq!(columns(&Shape { normals: Vec::new(), ..Shape::cube() }), 8);
    let (none, last) = (vec![Vec3::ZERO; 6], [vec![Vec3::ZERO; 5], vec![Vec3::X]].concat());
    assert_eq!(columns(&Shape { morphs: vec![(last.clone(), none.clone())], ..twice.clone() }), 4);
    assert_eq!(columns(&Shape { morphs: vec![(none, last)], ..twice }), 4);
}

#[test]
fn the_clip_table_gives_rows_rates_bounds_and_displacement() {
    let mut model = stock::sliding(&Shape::cube());
    model.clip("rise").translate(0, &[(0.0, Vec3::ZERO), (0.5, Vec3::Y * 3.0)]);
    let bake = bake(&model, &fps(10.0));
    let row = |clip: &Clip| (clip.first_frame, clip.frames, clip.fps, clip.duration, clip.max_displacement);
    let (slide, rise, all) = (clip(&bake, "slide"), clip(&bake, "rise"), bake.animation().bounds);
    assert_eq!([row(slide), row(rise)], [(0, 11, 10.0, 1.0, 1.0), (11, 6, 10.0, 0.5, 3.0)]);
    assert_eq!([slide.bounds.max, rise.bounds.max], [vec3(1.5, 0.5, 0.5), vec3(0.5, 3.5, 0.5)]);
    assert_eq!([all.min, all.max], [Vec3::splat(-0.5), vec3(1.5, 3.5, 0.5)]);
    assert_eq!(bake.animation().texture_bytes(), 8 * 24 * 17);
}
