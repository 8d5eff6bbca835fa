//! From a model or a bake to the GPU.

use std::sync::mpsc;

use vat_runtime::glam::Vec3;
use vat_runtime::offscreen::Gpu;
use vat_runtime::vat_core::format::{Mesh, Primitive};
use vat_runtime::vat_core::{self, BakeOptions, Scene};
use vat_runtime::{Baking, Error, Model, Stage, wgpu};

use crate::devices::gpu;
use crate::rigs;

#[test]
fn a_background_bake_equals_a_plain_one_and_reports_its_progress() {
    let baking = Baking::start(|| Scene::open(rigs::ROBOT, &Default::default()), BakeOptions::default());
    while !baking.is_finished() {
        std::thread::yield_now();
    }
    assert_eq!(baking.progress(), 1.0);
    assert!(baking.finish().unwrap().bake.texels() == rigs::robot().texels());
}

#[test]
fn a_background_bake_can_be_cancelled() {
    let (go, wait) = mpsc::channel();
    let import = move || wait.recv().map(|()| Scene::open(rigs::ROBOT, &Default::default())).unwrap();
    let baking = Baking::start(import, BakeOptions::default());
    baking.cancel();
    go.send(()).unwrap();
    assert!(matches!(baking.finish(), Err(Error::Core(vat_core::Error::Cancelled))));
}

#[test]
fn a_bake_too_large_for_the_device_is_refused_with_the_numbers() {
    let limits = wgpu::Limits { max_texture_dimension_2d: 64, max_texture_array_layers: 4, ..Default::default() };
    let gpu = Gpu::with(wgpu::Backends::all().with_env(), Some(limits)).unwrap();
    let message = Model::new(&Stage::new(&gpu.device, &gpu.queue), rigs::robot()).unwrap_err().to_string();
    let texels = rigs::robot().texels().len().to_string();
    assert!(message.contains(&texels) && message.contains("16384") && message.contains("bones"), "{message}");
}

#[test]
fn a_broken_still_mesh_is_an_error() {
    let stage = Stage::new(&gpu().device, &gpu().queue);
    for (indices, corner) in [(vec![], Vec3::ZERO), (vec![0, 1, 3], Vec3::ZERO), (vec![0, 1, 2], Vec3::NAN)] {
        let primitives = vec![Primitive { indices, positions: vec![corner; 3], ..Default::default() }];
        assert!(matches!(Model::still(&stage, &Mesh { primitives, ..Default::default() }), Err(Error::InvalidMesh(_))));
    }
}

#[test]
fn a_part_of_a_model_becomes_a_still_one_in_its_place() {
    let options = vat_core::ImportOptions { root: Some("Head".into()), ..Default::default() };
    let head = Scene::open(rigs::ROBOT, &options).unwrap().into_still().unwrap();
    assert!(head.animation().rows == 1 && !head.animation().lods.is_empty());
    let head = head.mesh().clone();
    let model = Model::still(&Stage::new(&gpu().device, &gpu().queue), &head).unwrap();
    assert!(model.animation().bounds.min.y > 0.5 && head.vertex_count() < rigs::robot().mesh().vertex_count());
}
