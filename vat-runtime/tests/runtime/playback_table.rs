//! The WGSL against the table of cases that also tests the GLSL, TSL and Godot decoders.

use vat_runtime::glam::Affine3A;
use vat_runtime::vat_core::{BakeOptions, ImportOptions, Progress, Scene};
use vat_runtime::{Crowd, Instance, Model, Play};

use crate::cases::{self, CLOCKS, Step};
use crate::devices::gpu;
use crate::probe::Probe;

#[test]
fn the_shader_answers_the_table_that_every_decoder_shares() {
    let folder = tempfile::tempdir().unwrap();
    let scene = Scene::open(cases::model().write(folder.path().join("model.glb")), &ImportOptions::default()).unwrap();
    let bake = scene.bake(&BakeOptions::default(), Progress::NONE).unwrap().bake;
    let (probe, table) = (Probe::new(gpu()), cases::table(&bake));
    let mut crowd = Crowd::new(&Model::new(&probe.stage, &bake).unwrap());
    let ids: Vec<_> =
        table.iter().map(|_| crowd.spawn(Instance::new(Affine3A::IDENTITY, Play::looping(0))).unwrap()).collect();
    let mut steps: Vec<_> = ids
        .iter()
        .zip(&table)
        .flat_map(|(&id, case)| case.steps.iter().map(move |&(at, step)| (at, id, step)))
        .collect();
    steps.sort_by_key(|step| step.0);
    for (at, id, step) in steps {
        probe.stage.set_time(at);
        match step {
            Step::Play(play) => crowd.play(id, play).unwrap(),
            Step::SetSpeed(speed) => crowd.set_speed(id, speed).unwrap(),
        }
    }

    let (count, columns) = (bake.mesh().vertex_count(), bake.animation().columns as usize);
    for (moment, clock) in CLOCKS.into_iter().enumerate() {
        probe.stage.set_time(clock);
        crowd.prepare();
        let probed = probe.read(crowd.batches(), 0..count as u32);
        for (instance, case) in table.iter().enumerate() {
            let found =
                probed[instance * count..][..count].iter().find(|vertex| vertex.column == instance % columns).unwrap();
            let wanted = case.expected[moment];
            let agrees = found.position.distance(wanted.position) < 2e-5 && found.normal.distance(wanted.normal) < 1e-3;
            assert!(agrees, "at {clock:?} after {:?}: {found:?}, not {}", case.steps, wanted.position);
            assert_eq!(crowd.has_finished(ids[instance]).unwrap(), wanted.finished);
        }
    }
}
