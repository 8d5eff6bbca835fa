//! Spawning, removing and changing instances.

use std::time::Duration;

use vat_runtime::glam::{Mat4, Vec3};
use vat_runtime::vat_core::format::Encoding;
use vat_runtime::{Crowd, Error, Instance, InstanceId, Model, Play, Stage};

use crate::devices::{gpu, small_gpus};
use crate::probe::Probe;
use crate::rigs;

fn crowd_of(stage: &Stage, count: usize) -> (Crowd, Vec<InstanceId>) {
    let mut crowd = Crowd::new(&Model::new(stage, &rigs::lopsided(Encoding::Vertices)).unwrap());
    let ids = (0..count).map(|_| crowd.spawn(Instance::new(Vec3::ZERO, Play::looping(0).time(0.0))).unwrap()).collect();
    (crowd, ids)
}

fn stage() -> Stage {
    Stage::new(&gpu().device, &gpu().queue)
}

#[test]
fn only_what_changed_is_uploaded() {
    let stage = stage();
    let (mut crowd, ids) = crowd_of(&stage, 5000);
    assert_eq!(crowd.batches().count(), 0, "nothing is drawn before the first upload");
    assert_eq!(crowd.prepare(), 5000 * (48 + 96 + 32 + 4));
    stage.advance(Duration::from_secs(1));
    assert_eq!(crowd.prepare(), 0);

    [7, 2000, 4999].into_iter().for_each(|at| crowd.set_transform(ids[at], Vec3::X).unwrap());
    assert_eq!(crowd.prepare(), 3 * 48);
    crowd.play(ids[40], Play::once(1)).unwrap();
    crowd.set_tint(ids[41], [0.5; 4]).unwrap();
    assert_eq!(crowd.prepare(), 96 + 32);
    crowd.remove(ids[0]).unwrap();
    assert_eq!(crowd.prepare(), 4);
    crowd.set_transforms(&vec![Mat4::IDENTITY; 5000]).unwrap();
    assert_eq!(crowd.prepare(), 5000 * 48);
}

#[test]
fn a_handle_never_stands_for_another_instance() {
    let stage = stage();
    let ((mut crowd, ids), (other, _)) = (crowd_of(&stage, 3), crowd_of(&stage, 3));
    crowd.remove(ids[1]).unwrap();
    let heir = crowd.spawn(Instance::new(Vec3::Y, Play::looping(0))).unwrap();
    assert_eq!((heir.number(), crowd.len(), crowd.slots()), (1, 3, 3));
    assert_eq!(crowd.ids().collect::<Vec<_>>(), [ids[0], heir, ids[2]]);
    assert!(matches!(crowd.remove(ids[1]), Err(Error::NoSuchInstance)));
    assert!(matches!(other.transform(ids[0]), Err(Error::NoSuchInstance)));
}

#[test]
fn a_slice_moves_each_instance_by_its_number_and_may_mirror_it() {
    let probe = Probe::new(gpu());
    let (mut crowd, ids) = crowd_of(&probe.stage, 600);
    crowd.prepare();
    let rest = probe.read(crowd.batches(), 0..1)[0].position;
    ids.iter().step_by(3).for_each(|&id| crowd.remove(id).unwrap());
    let transforms: Vec<_> = (0..600).map(|at| Mat4::from_scale(Vec3::new(at as f32 - 300.5, 1.0, 1.0))).collect();
    crowd.set_transforms(&transforms).unwrap();
    crowd.set_tint(ids[1], [0.25; 4]).unwrap();
    crowd.set_user(ids[1], [7.0; 4]).unwrap();
    crowd.prepare();

    assert_eq!(crowd.batches().map(|batch| batch.count).collect::<Vec<_>>(), [200, 200]);
    for vertex in probe.read(crowd.batches(), 0..1) {
        assert!(
            vertex.instance % 3 > 0
                && vertex.position.distance(transforms[vertex.instance].transform_point3(rest)) < 1e-3
        );
        assert_eq!(vertex.look, if vertex.instance == 1 { [0.25, 7.0] } else { [1.0, 0.0] });
    }
}

#[test]
fn bad_requests_are_errors_and_change_nothing() {
    let (mut crowd, ids) = crowd_of(&stage(), 2);
    crowd.prepare();
    for play in
        [Play::looping(99), Play::once(0).then(99), Play::looping(0).speed(f32::NAN), Play::once(0).time(f64::NAN)]
    {
        assert!(crowd.spawn(Instance::new(Vec3::ZERO, play)).is_err() && crowd.play(ids[0], play).is_err());
    }
    assert!(crowd.set_speed(ids[0], f32::INFINITY).is_err());
    assert!(matches!(crowd.set_transforms(&[Vec3::ZERO]), Err(Error::TooFewTransforms { given: 1, needed: 2 })));
    assert_eq!((crowd.len(), crowd.prepare()), (2, 0));
}

#[test]
fn a_crowd_fills_webgl2_and_then_says_so() {
    let gpus = small_gpus();
    let (mut crowd, _) = crowd_of(&Stage::new(&gpus[0].device, &gpus[0].queue), 2048 * 256);
    crowd.prepare();
    let message = crowd.spawn(Instance::new(Vec3::ZERO, Play::looping(0))).unwrap_err().to_string();
    assert!(message.contains("524289 instances") && message.contains("524288"), "{message}");
}
