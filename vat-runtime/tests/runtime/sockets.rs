//! Attached meshes stay in the drawn hand.

use std::time::Duration;

use vat_runtime::glam::{Affine3A, Quat, Vec3, vec3};
use vat_runtime::vat_core::format::{Mesh, Primitive};
use vat_runtime::vat_core::{BakeOptions, Progress, Scene};
use vat_runtime::{Bake, Crowd, Error, Instance, Model, Play};

use crate::devices::gpu;
use crate::probe::Probe;
use crate::rigs::{self, ENCODINGS};

/// Three vertices in a row that move rigidly with the socket: the index of the first, and their places in its space.
fn grip(bake: &Bake) -> (u32, Vec<Vec3>) {
    let in_socket = |(index, clip): (usize, &vat_runtime::vat_core::format::Clip)| {
        let time = clip.duration * f64::from(clip.frames / 3) / f64::from((clip.frames - 1).max(1));
        (bake.tracks().socket(0, clip.blend(time)), bake.pose(index, time).positions)
    };
    let samples: Vec<_> = bake.animation().clips.iter().enumerate().map(in_socket).collect();
    let columns: Vec<_> = bake.mesh().primitives.iter().flat_map(|primitive| &primitive.columns).collect();
    let held = |column: &&u32| {
        let local = samples[0].0.inverse().transform_point3(samples[0].1[**column as usize]);
        let follows = |(socket, pose): &(Affine3A, Vec<Vec3>)| {
            socket.transform_point3(local).distance(pose[**column as usize]) < 3e-4
        };
        samples.iter().all(follows).then_some(local)
    };
    let found = (0..)
        .zip(columns.windows(3))
        .find_map(|(at, three)| Some((at, three.iter().map(held).collect::<Option<_>>()?)));
    found.expect("no vertices move rigidly with the socket")
}

/// The farthest that a copy of part of the hand, attached to its socket, gets from the drawn hand.
fn largest_slip(scene: &Scene, socket: &str) -> f32 {
    let (probe, mut worst) = (Probe::new(gpu()), 0f32);
    for encoding in ENCODINGS {
        let options = BakeOptions { encoding, sockets: vec![socket.into()], ..Default::default() };
        let bake = scene.bake(&options, Progress::NONE).unwrap().bake;
        let (first, corners) = grip(&bake);
        let offset = Affine3A::from_rotation_translation(Quat::from_rotation_z(1.0), corners[0]);
        let positions = corners.iter().map(|&corner| offset.inverse().transform_point3(corner)).collect();
        let primitives = vec![Primitive { indices: vec![0, 1, 2], positions, ..Default::default() }];
        let sword = Model::still(&probe.stage, &Mesh { primitives, ..Default::default() }).unwrap();

        let (mut crowd, clips) = (Crowd::new(&Model::new(&probe.stage, &bake).unwrap()), bake.animation().clips.len());
        crowd.attach(crowd.model().socket(socket).unwrap(), &sword, offset).unwrap();
        for index in 0..1000 {
            let place = Affine3A::from_rotation_translation(
                Quat::from_rotation_y(index as f32),
                vec3(index as f32 / 50.0, 0.0, 0.0),
            );
            let id = crowd.spawn(Instance::new(place, Play::looping(index % clips))).unwrap();
            if index % 2 == 0 {
                crowd.play(id, Play::looping(index / 2 % clips).fade(Duration::from_secs(1))).unwrap();
            }
        }
        crowd.prepare();
        crowd.prepare();
        probe.stage.advance(Duration::from_millis(413));
        assert_eq!(crowd.prepare(), 0, "attachments cost no upload");
        let hands = probe.read(crowd.batches().take(1), first..first + 3);
        let swords = probe.read(crowd.batches().skip(1), 0..3);
        let on_cpu = crowd.ids().flat_map(|id| corners.iter().map(move |&corner| (id, corner)));
        for ((hand, sword), (id, corner)) in hands.iter().zip(&swords).zip(on_cpu) {
            worst = worst.max(hand.position.distance(sword.position));
            assert!(crowd.socket(id, 0).unwrap().transform_point3(corner).distance(sword.position) < 5e-5);
            let bounds = crowd.bounds(id).unwrap();
            assert!(sword.position.clamp(bounds.min, bounds.max).distance(sword.position) < 1e-5);
        }
        assert_eq!(swords.len(), 3000);
    }
    worst
}

#[test]
fn a_thousand_robots_hold_their_swords_within_a_millimetre_through_crossfades() {
    let slip = largest_slip(rigs::robot_scene(), "Hand.R");
    assert!(slip < 1e-3, "{slip} m");
}

#[test]
#[ignore = "needs a model in VAT_MODEL and the name of its hand in VAT_SOCKET"]
fn any_model_holds_its_sword_within_a_millimetre() {
    let [model, socket] = ["VAT_MODEL", "VAT_SOCKET"].map(|name| std::env::var(name).unwrap());
    let slip = largest_slip(&Scene::open(model, &Default::default()).unwrap(), &socket);
    println!("the largest slip is {slip} m");
    assert!(slip < 1e-3);
}

#[test]
fn only_still_models_attach_and_only_to_sockets_that_exist() {
    let stage = vat_runtime::Stage::new(&gpu().device, &gpu().queue);
    let model = Model::new(&stage, &rigs::lopsided(ENCODINGS[0])).unwrap();
    let mut crowd = Crowd::new(&model);
    assert!(matches!(crowd.attach(0, &model, Vec3::ZERO), Err(Error::AttachedAnimation)));
    assert!(matches!(crowd.attach(1, &model, Vec3::ZERO), Err(Error::NoSuchSocket { socket: 1, count: 1 })));
}
