//! Levels of detail: made for the animation, and within their errors in every frame.

use crate::support::*;

/// A square of side 1 in the XY plane, with this many cells along each side.
fn sheet(cells: u32) -> Shape {
    let side = cells + 1;
    let positions = (0..side * side).map(|at| vec3((at % side) as f32, (at / side) as f32, 0.0) / cells as f32);
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let indices = corners.flat_map(|at| [at, at + 1, at + side, at + 1, at + side + 1, at + side]);
    Shape { positions: positions.collect(), indices: indices.collect(), ..Shape::default() }
}

/// The triangles that a level shows.
fn shown(bake: &Bake, level: usize, clip: usize, time: f64) -> Vec<[Vec3; 3]> {
    let (pose, primitives) = (bake.pose(clip, time), &bake.mesh().primitives);
    let corners = primitives.iter().flat_map(|own| own.lods[level].iter().map(|&at| own.columns[at as usize]));
    corners.map(|column| pose.positions[column as usize]).collect::<Vec<_>>().as_chunks().0.to_vec()
}

fn area(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn a_sheet_of_many_pieces_loses_their_borders_and_keeps_its_area() {
    let bake = bake(&stock::sliding(&sheet(70)), &fps(2.0));
    let first = bake.animation().lods[0];
    assert!(first.triangles <= 32 && first.error < 0.01, "{first:?}");
    assert!((area(&shown(&bake, 0, 0, 0.0)) - 1.0).abs() <= 4.0 * first.error + 1e-3);
}

#[test]
fn every_bump_that_any_clip_raises_is_in_every_level() {
    // Far more than the poses that levels are made from.
    const BUMPS: usize = 24;
    let peak = |bump: usize| vec3((bump % 5 * 4 + 2) as f32, (bump / 5 * 4 + 2) as f32, 0.0) / 20.0;
    let raise = |bump| move |at: Vec3| if at.distance(peak(bump)) < 0.01 { Vec3::Z * 0.3 } else { Vec3::ZERO };
    let mut model = Model::new();
    let node = model.part("sheet", &(0..BUMPS).fold(sheet(20), |shape, bump| shape.morphed(raise(bump))));
    for bump in 0..BUMPS {
        let raised: [f32; BUMPS] = std::array::from_fn(|target| f32::from(target == bump));
        model.clip(&bump.to_string()).morph(node, &[(0.0, [0.0; BUMPS]), (1.0, raised)]);
    }
    for encoding in ENCODINGS {
        let bake = bake(&model, &BakeOptions { encoding, ..fps(2.0) });
        assert!(!bake.animation().lods.is_empty());
        for (level, lod) in bake.animation().lods.iter().enumerate() {
            assert!(lod.error < 0.09, "{lod:?}");
            for bump in 0..BUMPS {
                let highest = shown(&bake, level, bump, 1.0).into_iter().flatten().map(|at| at.z).fold(0.0, f32::max);
                assert!(highest > 0.299, "level {level} lacks bump {bump}");
            }
        }
    }
}

#[test]
fn a_part_that_rests_as_a_point_is_whole_when_it_opens() {
    let mut model = Model::new();
    model.part("wall", &sheet(12));
    let flag = model.part("flag", &sheet(12).moved(Vec3::Z));
    model.node_mut(flag)["scale"] = json!([0, 0, 0]);
    model.clip("open").scale(flag, &[(0.0, Vec3::ZERO), (0.9, Vec3::ZERO), (1.0, Vec3::ONE)]);
    let bake = bake(&model, &fps(10.0));
    let coarsest = bake.animation().lods.len() - 1;
    assert!((area(&shown(&bake, coarsest, 0, 1.0)) - 2.0).abs() < 0.05);
}

#[test]
fn levels_are_the_same_at_every_thread_count_and_simd_level() {
    let wave = |at: Vec3| Vec3::Z * (at.x * 9.0).sin() * (at.y * 7.0).cos() * 0.1;
    let mut model = Model::new();
    let node = model.part("sheet", &sheet(40).morphed(wave));
    model.clip("ripple").morph(node, &[(0.0, [0.0]), (1.0, [1.0])]);
    let levels = |threads, instructions| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let bake = pool.install(|| bake(&model, &BakeOptions { instructions, ..fps(40.0) }));
        (bake.animation().lods.clone(), bake.mesh().primitives[0].lods.clone())
    };
    let first = levels(1, vat_core::Instructions::Best);
    assert!(first.0.len() >= 3 && first == levels(5, vat_core::Instructions::Baseline));
}

#[test]
fn a_dome_never_shows_through_the_opaque_visor_that_lies_on_it() {
    let lifted = |shape: Shape, by: f32| {
        let lift = |at: &Vec3| at.with_z(by + 0.5 - (at.truncate() - 0.5).length_squared());
        Shape { positions: shape.positions.iter().map(lift).collect(), ..shape }
    };
    let visor = scaled(&sheet(13), Vec3::splat(0.6)).moved(vec3(0.2, 0.2, 0.0));
    let mut model = stock::sliding(&lifted(sheet(30), 0.0));
    let node = model.part("visor", &lifted(visor, 0.003));
    model.primitive_mut(node)["material"] = model.add("materials", json!({})).into();
    model.attach(node, 0);
    let bake = bake(&model, &fps(2.0));
    let height = |primitive: &vat_core::format::Primitive, level: usize, at: Vec2| {
        let triangles = primitive.lods[level].as_chunks::<3>().0.iter();
        let over = triangles.filter_map(|corners| {
            let [a, b, c] = corners.map(|corner| primitive.positions[corner as usize]);
            let sides = vat_core::glam::Mat2::from_cols((b - a).truncate(), (c - a).truncate());
            let shares = sides.inverse() * (at - a.truncate());
            let inside = shares.x >= 0.0 && shares.y >= 0.0 && shares.element_sum() <= 1.0;
            inside.then_some(a.z + (b.z - a.z) * shares.x + (c.z - a.z) * shares.y)
        });
        over.fold(f32::MIN, f32::max)
    };
    let [dome, visor] = &bake.mesh().primitives[..] else { panic!("each material has a primitive") };
    for level in 0..2 {
        for at in (0..49).map(|step| Vec2::new((step % 7) as f32, (step / 7) as f32) * 0.05 + 0.351) {
            assert!(height(visor, level, at) > height(dome, level, at), "level {level} at {at}");
        }
    }
}

/// A tube of this radius round three quarters of the unit circle.
fn bent_tube(radius: f32, along: u32) -> Shape {
    let flat = sheet(along);
    let bend = |at: &Vec3| {
        let (round, (sin, cos)) = (Vec2::from_angle(at.y * std::f32::consts::TAU) * radius, (at.x * 4.7).sin_cos());
        vec3(cos * (1.0 + round.x), sin * (1.0 + round.x), round.y)
    };
    Shape { positions: flat.positions.iter().map(bend).collect(), ..flat }
}

#[test]
fn an_arm_in_a_sleeve_leaves_no_triangle_outside_it() {
    let bake = bake(&stock::sliding(&bent_tube(0.2, 40).and(&bent_tube(0.21, 36))), &fps(2.0));
    assert!(bake.animation().lods[0].triangles < 1500);
    for (level, lod) in bake.animation().lods.iter().enumerate() {
        for [a, b, c] in shown(&bake, level, 0, 0.0) {
            let middle = (a + b + c) / 3.0;
            let from_bone = Vec2::new(middle.truncate().length() - 1.0, middle.z).length();
            assert!((from_bone - 0.21).abs() < 2.0 * lod.error, "level {level} has a triangle at {middle}");
        }
    }
}

#[test]
fn a_lining_that_shows_from_behind_is_kept() {
    let mut model = stock::sliding(&sheet(12).moved(Vec3::Z * 0.002));
    let node = model.part("lining", &scaled(&sheet(12), Vec3::splat(0.5)).moved(vec3(0.25, 0.25, 0.0)));
    model.primitive_mut(node)["material"] = model.add("materials", json!({"doubleSided": true})).into();
    model.attach(node, 0);
    assert!(area(&shown(&bake(&model, &fps(2.0)), 0, 0, 0.0)) > 1.2);
}

#[test]
fn more_hidden_props_than_there_are_poses_are_each_simplified_as_they_show() {
    let (mut model, prop) = (Model::new(), bent_tube(0.2, 16));
    for number in 0..20 {
        let node = model.part(&format!("prop {number}"), &prop);
        model.node_mut(node)["scale"] = json!([0, 0, 0]);
        model.clip(&number.to_string()).scale(node, &[(0.0, Vec3::ONE), (1.0, Vec3::ONE)]);
    }
    let bake = bake(&model, &fps(2.0));
    let coarsest = bake.animation().lods.last().unwrap();
    assert!(coarsest.error < 0.25 && coarsest.triangles < 20 * 100, "{coarsest:?}");
}
