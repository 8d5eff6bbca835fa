//! Bakes that a release wrote still play. Their poses are worked out here from `scripts/frozen/stalk.mjs`.

use std::f32::consts::FRAC_PI_2;

use crate::support::*;

const NAMES: [&str; 7] = [
    "vertices-png",
    "vertices-png-bytes",
    "vertices-paged",
    "vertices-exr",
    "vertices-exr-half",
    "bones-png",
    "bones-exr",
];
/// The frames, times between them, and both sides of the jump.
const TIMES: [f32; 9] = [0.0, 0.1, 0.25, 0.3136, 0.3138, 0.5, 0.6, 0.75, 1.0];
const FPS: f32 = 4.0;

fn frozen(name: &str) -> Bake {
    Bake::open(format!("{}/../testdata/frozen/v1/{name}.vat.json", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// What the foot and the knee do to the rest pose, and the weight of the morph target.
fn stalk(clip: &str, time: f32) -> (Mat4, Mat4, f32) {
    let (still, up, angle) = (Mat4::IDENTITY, Mat4::from_translation(Vec3::Y / 2.0), FRAC_PI_2 * time);
    let walked = Mat4::from_translation(vec3(0.5, 0.0, 2.0) * time) * Mat4::from_rotation_y(angle);
    match clip {
        "bend" => (still, up * Mat4::from_rotation_z(angle) * up.inverse(), 0.0),
        "swell" => (still, still, time),
        "slip" => (still, Mat4::from_translation(Vec3::X * if time < 0.3137 { 0.0 } else { 0.25 }), 0.0),
        "walk" => (walked, walked, 0.0),
        _ => panic!("the stalk has no clip {clip}"),
    }
}

/// The same as it plays: the knee's arc is cut short between frames. The rest is exact at any time.
fn played(clip: &str, time: f32) -> (Mat4, Mat4, f32) {
    let (foot, knee, swell) = stalk(clip, time);
    let [from, to] = [0.0, 1.0].map(|next| stalk(clip, ((time * FPS).floor() + next) / FPS).1);
    (foot, if clip == "bend" { from + (to - from) * (time * FPS).fract() } else { knee }, swell)
}

#[test]
fn every_vertex_and_socket_of_version_1_is_where_the_source_has_it() {
    for name in NAMES {
        let bake = frozen(name);
        let (primitive, tolerance) = (&bake.mesh().primitives[0], if name.ends_with("half") { 5e-4 } else { 5e-5 });
        for (index, clip, time) in
            (0..4).flat_map(|index| TIMES.map(|time| (index, &bake.animation().clips[index], time)))
        {
            let (pose, blend) = (bake.pose(index, time.into()), clip.blend(time.into()));
            let (root, (foot, knee, swell)) = (bake.tracks().root(blend).transform(), played(&clip.name, time));
            let place = format!("{name}, {} at {time}", clip.name);
            for (&column, &rest) in primitive.columns.iter().zip(&primitive.positions) {
                let matrix = foot * (1.0 - rest.y) + knee * rest.y;
                let position = matrix.transform_point3(rest + Vec3::X * rest.x * swell);
                let normal = matrix.inverse().transpose().transform_vector3(rest.with_y(swell / 20.0));
                let miss = root.transform_point3(pose.positions[column as usize]).distance(position);
                let turn = root.transform_vector3(pose.normals[column as usize]).angle_between(normal).to_degrees();
                assert!(miss < tolerance && turn < DEGREES, "{place}: {rest} is {miss} and {turn} degrees off");
            }
            // Godot's bakes have no sockets.
            if name != "vertices-png-bytes" {
                let bud = Mat4::from(root * bake.tracks().socket(bake.animation().socket_index("bud").unwrap(), blend));
                assert!(bud.abs_diff_eq(knee * Mat4::from_translation(Vec3::Y), 1e-5), "{place}: {bud}");
            }
        }
    }
}

#[test]
fn version_1_keeps_its_clips_events_triangles_and_levels() {
    for name in NAMES {
        let bake = frozen(name);
        let (clips, mesh) = (&bake.animation().clips, &bake.mesh().primitives[0]);
        assert!(clips.iter().map(|clip| &clip.name).eq(["bend", "swell", "slip", "walk"]), "{name}");
        assert!(clips[0].events.iter().map(|event| (event.name.as_str(), event.time)).eq([("creak", 0.5)]), "{name}");
        assert!(bake.pose(3, 1.0).positions.iter().all(|position| position.z < 0.11), "{name} does not walk in place");

        let levels: Vec<_> = mesh.lods.iter().map(|indices| indices.len() / 3).collect();
        assert_eq!(levels, if name == "vertices-png-bytes" { vec![] } else { vec![42, 17] }, "{name}");
        assert_eq!((mesh.positions.len(), mesh.indices.len() / 3), (56, 96), "{name}");
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
            assert!((b - a).cross(c - a).dot(a.with_y(0.0)) > 0.0, "{name}: {triangle:?} faces inwards");
        }
    }
}
