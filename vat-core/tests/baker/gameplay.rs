//! Root motion, sockets and events.

use std::f32::consts::TAU;

use vat_core::format::{Event, RootPose};

use crate::reference::{Reference, frame_times};
use crate::support::*;

const HIPS: usize = 1;

/// A lopsided body on `hips`, which are 1 above `armature` and off its axis.
fn walker() -> Model {
    let mut model = Model::new();
    let armature = model.node("armature");
    model.joint("hips", armature, start());
    let body = model.part("body", &stock::lopsided_shape());
    model.attach(body, HIPS);
    model
}

fn start() -> Vec3 {
    vec3(0.5, 1.0, 0.0)
}

fn extracted(encoding: Encoding) -> BakeOptions {
    BakeOptions { encoding, root_motion: RootMotion::Auto, ..fps(30.0) }
}

fn root(bake: &Bake, name: &str, time: f64) -> RootPose {
    bake.tracks().root(clip(bake, name).blend(time))
}

#[test]
fn a_walk_stays_on_the_spot_and_keeps_its_bob() {
    let mut model = walker();
    let keys = [(0.0, start()), (0.5, start() + vec3(1.0, 0.25, 2.0)), (1.0, start() + vec3(2.0, 0.0, 4.0))];
    model.clip("walk").translate(HIPS, &keys);
    for encoding in ENCODINGS {
        let bake = stored(&model, &extracted(encoding));
        assert_eq!(bake.animation().root_motion.as_deref(), Some("hips"));
        for (time, bob) in [(0.0, 0.0), (0.5, 0.25), (0.75, 0.125), (1.0, 0.0)] {
            assert_shows(&bake, "walk", time, &stock::lopsided_shape().moved(start() + Vec3::Y * bob));
            let RootPose { translation, yaw } = root(&bake, "walk", time);
            assert!(
                translation.distance(vec3(2.0, 0.0, 4.0) * time as f32) < 1e-5 && yaw == 0.0,
                "{translation} {yaw}"
            );
        }
    }
}

#[test]
fn turning_goes_into_the_track_without_wrapping() {
    let mut model = walker();
    model.clip("spin").turn(HIPS, Vec3::Y, -720.0, 1.0);
    let bake = bake(&model, &extracted(Encoding::Vertices));
    for time in [0.1, 0.5, 1.0] {
        assert_shows(&bake, "spin", time, &stock::lopsided_shape().moved(start()));
        assert!((root(&bake, "spin", time).yaw + 2.0 * TAU * time as f32).abs() < 1e-4);
    }
}

#[test]
fn pose_plus_root_track_is_the_source_through_turns_somersaults_and_teleports() {
    let mut model = walker();
    let ahead = [(0.0, start()), (1.0, start() + Vec3::Z * 3.0)];
    model.clip("curve").translate(HIPS, &ahead).turn(HIPS, Vec3::Y, 200.0, 1.0);
    model.clip("somersault").translate(HIPS, &ahead).turn(HIPS, Vec3::X, 360.0, 1.0);
    model.clip("corkscrew").translate(HIPS, &ahead).turn(HIPS, vec3(0.8, 0.6, 0.0), 360.0, 1.0);
    let teleport = [(0.0, start()), (0.3137, Vec3::ONE * 2.0), (1.0, Vec3::X)];
    model.clip("teleport").turn(HIPS, Vec3::Y, 90.0, 1.0).interpolation("STEP").translate(HIPS, &teleport);
    let reference = Reference::new(model);
    for encoding in ENCODINGS {
        let bake = stored(&reference.model, &extracted(encoding));
        reference.assert_frames(&bake, SHARE, encoding);
        crate::accuracy::assert_honest(&reference, &bake, encoding);
        // Going head over heels is not a change of heading.
        assert!(frame_times(clip(&bake, "somersault")).all(|time| root(&bake, "somersault", time).yaw.abs() < 1e-4));
    }
}

#[test]
fn the_root_is_the_node_that_travels_or_the_one_that_is_named() {
    let mut model = walker();
    let sway = [(0.0, start()), (0.5, start() + Vec3::X * 0.1), (1.0, start())];
    model.clip("walk").translate(0, &[(0.0, Vec3::ZERO), (1.0, Vec3::Z)]).translate(HIPS, &sway);
    for (root_motion, name, x) in [(RootMotion::Auto, "armature", 0.0), (RootMotion::Node("hips".into()), "hips", 0.1)]
    {
        let bake = bake(&model, &BakeOptions { root_motion, ..fps(30.0) });
        assert_eq!(bake.animation().root_motion.as_deref(), Some(name));
        assert!(root(&bake, "walk", 0.5).translation.distance(vec3(x, 0.0, 0.5)) < 1e-5);
    }
}

#[test]
fn root_motion_of_a_model_that_only_morphs_asks_for_a_node() {
    let mut model = stock::arm();
    model.json["animations"].as_array_mut().unwrap().remove(0);
    assert_refused(try_bake(&model, &extracted(Encoding::Vertices)), &["--root-motion-node"]);
}

#[test]
fn a_socket_is_its_nodes_transform_even_where_no_vertex_follows_it() {
    let mut model = stock::arm();
    model.clip("wave").turn(1, Vec3::Z, 90.0, 1.0).turn(2, Vec3::X, 90.0, 1.0);
    let bake = stored(&model, &BakeOptions { sockets: strings(&["shoulder", "ha?d", "hand"]), ..fps(30.0) });
    assert_eq!(bake.animation().sockets, ["shoulder", "hand"]);
    let hand = bake.tracks().socket(bake.animation().socket_index("hand").unwrap(), clip(&bake, "wave").blend(1.0));
    let wanted = [Vec3::Y, Vec3::Z, Vec3::X, vec3(-1.0, 1.0, 0.0)].map(|column| column.to_array());
    assert!(hand.abs_diff_eq(vat_core::glam::Affine3A::from_cols_array_2d(&wanted), 1e-5), "{hand}");
    assert_refused(bake.animation().socket_index("Hand"), &["nearest are \"hand\""]);
    assert_refused(
        try_bake(&model, &BakeOptions { sockets: strings(&["hnad"]), ..fps(30.0) }),
        &["nearest are \"hand\""],
    );
}

#[test]
fn a_socket_stays_on_the_drawn_part_between_frames_and_with_root_motion() {
    let mut model = walker();
    model.clip("tumble").translate(HIPS, &[(0.0, start()), (1.0, Vec3::Z * 3.0)]).turn(
        HIPS,
        vec3(0.6, 0.8, 0.0),
        170.0,
        1.0,
    );
    for (encoding, root_motion) in ENCODINGS.into_iter().zip([RootMotion::Auto, RootMotion::Keep]) {
        let bake = bake(&model, &BakeOptions { encoding, root_motion, sockets: strings(&["body"]), ..fps(2.0) });
        let (socket, pose) = (bake.tracks().socket(0, clip(&bake, "tumble").blend(0.3)), bake.pose(0, 0.3));
        for corner in stock::lopsided_shape().positions {
            assert!(pose.positions.iter().any(|drawn| drawn.distance(socket.transform_point3(corner)) < 2e-4));
        }
    }
}

fn event(name: &str, time: f64) -> Event {
    Event { name: name.into(), time }
}

#[test]
fn events_from_the_source_and_the_options_are_merged_in_order_of_time() {
    let events = [("walk", event("step", 0.5)), ("wa*", event("end", 1.0004)), ("*", event("start", 0.0))];
    let events = events.map(|(clip, event)| (clip.into(), event)).into();
    let bake = stored(&stock::showcase(), &BakeOptions { events, ..fps(2.0) });
    assert_eq!(clip(&bake, "walk").events, [event("start", 0.0), event("step", 0.5), event("end", 1.0)]);
    assert_eq!(clip(&bake, "bend").events, [event("start", 0.0)]);
}

#[test]
fn an_event_outside_its_clip_is_an_error_in_the_options_and_a_warning_in_the_source() {
    for time in [-0.1, 1.5, f64::NAN] {
        let options = BakeOptions { events: vec![("x".into(), event("late", time))], ..fps(2.0) };
        assert_refused(try_bake(&stock::lopsided(), &options), &["\"late\"", "outside clip \"x\""]);
    }
    let mut model = stock::lopsided();
    model.json["animations"][0]["extras"] = json!({"events": [event("late", 1.5)]});
    assert_says(&import(&model).unwrap().warnings()[0], &["events"]);
}
