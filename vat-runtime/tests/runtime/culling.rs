//! Culling, levels of detail and budgets, seen in pictures and in what a game's own shader is told.

use std::time::Duration;

use vat_runtime::glam::camera::rh::proj::directx::{orthographic, perspective, perspective_infinite_reverse};
use vat_runtime::glam::camera::rh::view::look_at_mat4;
use vat_runtime::glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use vat_runtime::offscreen::{Canvas, Gpu, RgbaImage};
use vat_runtime::vat_core::format::Encoding;
use vat_runtime::{Crowd, Culler, Error, Instance, Play, Sight, Statistics, View};

use crate::devices::{Studio, gpu, outline, small_gpus, srgb};
use crate::likeness::Likeness;
use crate::probe::Probe;
use crate::rigs::{ENCODINGS, lopsided, robot};

fn vector(random: &mut fastrand::Rng, reach: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach))
}

/// Turned, unevenly scaled and mirrored instances, some fading to another clip and some in a one-shot.
fn jumble(crowd: &mut Crowd, random: &mut fastrand::Rng, count: usize, reach: f32) {
    let clips = crowd.model().animation().clips.len();
    for _ in 0..count {
        let scale = (vector(random, 0.6) + 1.0) * if random.bool() { 1.0 } else { -1.0 };
        let turn = Quat::from_scaled_axis(vector(random, 3.0));
        let place = Affine3A::from_scale_rotation_translation(scale, turn, vector(random, reach));
        let id = crowd.spawn(Instance::new(place, Play::looping(random.usize(..clips)))).unwrap();
        let (next, last, fade) =
            (random.usize(..clips), random.usize(..clips), Duration::from_secs_f32(random.f32() * 3.0));
        match random.u8(..4) {
            0 => crowd.play(id, Play::looping(next).fade(fade)).unwrap(),
            1 => crowd.play(id, Play::once(next).then(last).fade(fade)).unwrap(),
            2 if random.bool() => crowd.remove(id).unwrap(),
            _ => {}
        }
    }
    crowd.prepare();
}

/// A camera among the instances, and whether its depth is reversed.
fn camera(random: &mut fastrand::Rng, reach: f32) -> (Mat4, bool) {
    let (look, wide) = (look_at_mat4(vector(random, reach), vector(random, reach / 3.0), Vec3::Y), 0.3 + random.f32());
    let half = wide * reach / 2.0;
    match random.u8(..3) {
        0 => (perspective(wide, 1.3, reach / 5.0, reach * 1.3) * look, false),
        1 => (perspective_infinite_reverse(wide, 0.8, 0.05) * look, true),
        _ => (orthographic(half, -half, -half, half, 0.0, reach) * look, false),
    }
}

fn cull(gpu: &Gpu, culler: &mut Culler, sight: &Sight, crowds: &[&Crowd]) -> Statistics {
    gpu.submit(|encoder| culler.cull(encoder, sight, crowds)).unwrap();
    gpu.wait().unwrap();
    culler.statistics().unwrap()
}

/// The picture of every instance in full, and the culled one with its statistics.
fn both(studio: &Studio, view: &View, sight: &Sight, crowds: &[&Crowd]) -> (RgbaImage, RgbaImage, Statistics) {
    let (gpu, mut culler) = (studio.gpu, Culler::new(&studio.stage));
    let (canvas, counted) =
        (Canvas::new(&gpu.device, view.target(), sight.size).unwrap(), cull(gpu, &mut culler, sight, crowds));
    gpu.submit(|encoder| studio.renderer.render(&mut canvas.pass(encoder), view, crowds));
    let full = canvas.picture(gpu).unwrap();
    let draws = gpu.submit(|encoder| studio.renderer.render_batches(&mut canvas.pass(encoder), view, culler.batches()));
    assert_eq!(draws, counted.draws);
    (full, canvas.picture(gpu).unwrap(), counted)
}

#[test]
fn no_visible_instance_is_ever_culled() {
    let small = small_gpus();
    for (seed, gpu) in (0..).zip([gpu(), gpu(), &small[small.len() - 1]]) {
        let (studio, mut random) = (Studio::new(gpu), fastrand::Rng::with_seed(seed));
        let bake = lopsided(ENCODINGS[seed as usize % 2]);
        let mut crowd = Crowd::new(&studio.renderer.load(&bake).unwrap());
        // Far enough from its owner to be in sight when the owner is not.
        crowd.attach(0, &studio.renderer.load_still(bake.mesh()).unwrap(), Vec3::X * 2.0).unwrap();
        jumble(&mut crowd, &mut random, 60, 10.0);
        let (mut covered, mut culled) = (0, 0);
        for case in 0..40 {
            studio.stage.set_time(Duration::from_secs_f32(random.f32() * 2.5));
            let (camera, reversed) = camera(&mut random, 10.0);
            let view = View::new(&studio.renderer, if reversed { srgb().reversed_depth() } else { srgb() }, camera);
            let (full, fewer, counted) = both(&studio, &view, &view.sight([96; 2]), &[&crowd]);
            assert!(full == fewer, "seed {seed}, case {case}");
            covered += outline(&full).into_iter().filter(|&covered| covered).count();
            culled += counted.culled as usize;
        }
        assert!(covered > 4000 && culled > 20 * crowd.len(), "{covered} pixels, {culled} culled");
    }
}

#[test]
fn each_instance_is_culled_by_the_bounds_of_the_clips_that_it_shows() {
    let (studio, bake) = (Studio::new(gpu()), lopsided(Encoding::Vertices));
    let mut crowd = Crowd::new(&studio.renderer.load(&bake).unwrap());
    let mut tops: Vec<_> = bake.animation().clips.iter().map(|clip| clip.bounds.max.y).enumerate().collect();
    tops.sort_by(|a, b| a.1.total_cmp(&b.1));
    let ((low, floor), (high, ceiling)) = (tops[0], tops[2]);
    let above = Sight::new(orthographic(-9.0, 9.0, floor.midpoint(ceiling), 9.0, -9.0, 9.0), [96; 2]);
    let id = crowd.spawn(Instance::new(Vec3::ZERO, Play::looping(high))).unwrap();
    crowd.play(id, Play::looping(low).fade(Duration::from_secs(1))).unwrap();
    crowd.prepare();
    let mut culler = Culler::new(&studio.stage);
    for (milliseconds, margin, culled) in [(990, 0.0, 0), (1010, 0.0, 1), (1010, ceiling - floor, 0)] {
        studio.stage.set_time(Duration::from_millis(milliseconds));
        assert_eq!(cull(gpu(), &mut culler, &Sight { margin, ..above }, &[&crowd]).culled, culled);
    }
}

#[test]
fn the_gpu_and_the_cpu_choose_alike() {
    let choices = |gpu: &Gpu, on_gpu: bool| -> Vec<_> {
        let (probe, mut random) = (Probe::new(gpu), fastrand::Rng::with_seed(7));
        let mut crowd = Crowd::new(&vat_runtime::Model::new(&probe.stage, robot()).unwrap());
        jumble(&mut crowd, &mut random, 700, 60.0);
        let mut culler = Culler::new(&probe.stage);
        assert_eq!(culler.is_on_gpu(), on_gpu);
        let choose = |case: u64| {
            probe.stage.set_time(Duration::from_secs_f32(random.f32() * 2.5));
            let max_vertices = if case.is_multiple_of(2) { u64::MAX } else { case * 4000 };
            let sight = Sight { max_vertices, ..Sight::new(camera(&mut random, 60.0).0, [1280, 720]) };
            let counted = cull(gpu, &mut culler, &sight, &[&crowd]);
            let levels = probe.levels(culler.batches());
            let at_level = |level| levels.iter().filter(|&&(_, own)| own == level).count() as u32;
            assert_eq!(counted.instances, std::array::from_fn(at_level));
            (levels, Statistics { draws: 0, ..counted })
        };
        (0..12).map(choose).collect()
    };
    let (on_gpu, on_cpu) = (choices(gpu(), true), choices(&small_gpus()[0], false));
    assert_eq!(on_gpu, on_cpu);
    let used = |level: usize| on_gpu.iter().any(|(_, counted)| counted.instances[level] > 0);
    assert!(
        (0..=robot().animation().lods.len()).all(used) && on_gpu.iter().any(|(_, counted)| counted.pixel_error > 1.0)
    );
}

#[test]
fn the_level_is_the_coarsest_whose_error_is_under_the_limit() {
    let studio = Studio::new(gpu());
    let (mut crowd, mut culler) = (Crowd::new(&studio.renderer.load(robot()).unwrap()), Culler::new(&studio.stage));
    crowd.spawn(Instance::new(Mat4::from_scale(vec3(1.0, 3.0, 2.0)), Play::looping(0))).unwrap();
    crowd.prepare();
    // Fifty pixels to a unit of the world, and so a hundred and fifty to one of the model.
    let sight = Sight::new(orthographic(-10.0, 10.0, -10.0, 10.0, -10.0, 10.0), [1000; 2]);
    for (finer, lod) in robot().animation().lods.iter().enumerate() {
        let mut with = |share: f32| {
            cull(gpu(), &mut culler, &Sight { pixel_error: lod.error * 150.0 * share, ..sight }, &[&crowd])
        };
        let (just_over, just_under) = (with(0.999), with(1.001));
        assert_eq!([just_over.instances[finer], just_under.instances[finer + 1]], [1, 1]);
        assert_eq!(just_under.triangles, u64::from(lod.triangles));
    }
}

/// Rows of robots that reach far from the camera, as two crowds.
fn parade(studio: &Studio, rows: usize) -> ([Crowd; 2], View) {
    let model = studio.renderer.load(robot()).unwrap();
    let mut crowds = [&model; 2].map(Crowd::new);
    for index in 0..rows * 4 {
        let place =
            vec3((index % 4) as f32 - 1.5, 0.0, 0.0) * (2.0 + index as f32 / 6.0) - Vec3::Z * (index / 4) as f32 * 4.0;
        crowds[index % 2].spawn(Instance::new(place, Play::looping(index % model.animation().clips.len()))).unwrap();
    }
    crowds.iter_mut().for_each(|crowd| _ = crowd.prepare());
    let camera =
        perspective_infinite_reverse(0.9, 1.5, 0.1) * look_at_mat4(vec3(0.0, 7.0, 9.0), Vec3::Z * -12.0, Vec3::Y);
    (crowds, View::new(&studio.renderer, srgb().reversed_depth(), camera))
}

#[test]
fn levels_keep_outlines_within_a_pixel_and_colours_near() {
    let studio = Studio::new(gpu());
    let ([odd, even], view) = parade(&studio, 25);
    let (full, coarse, counted) = both(&studio, &view, &view.sight([720, 480]), &[&odd, &even]);
    let alike = Likeness::new(&full, &coarse);
    assert!(counted.triangles * 5 < 100 * robot().mesh().triangle_count() as u64, "{counted:?}");
    assert!(alike.covered > 8000 && alike.strays * 500 < alike.covered, "{alike:?}");
    assert!(alike.mean_difference < 24.0 && alike.far_off < 0.12, "{alike:?}");
}

#[test]
fn one_budget_lowers_the_detail_of_several_crowds_smoothly_and_drops_nobody() {
    let studio = Studio::new(gpu());
    let (([odd, even], view), mut culler) = (parade(&studio, 100), Culler::new(&studio.stage));
    let mut within =
        |max_vertices| cull(gpu(), &mut culler, &Sight { max_vertices, ..view.sight([3000, 2000]) }, &[&odd, &even]);
    let (free, least) = (within(u64::MAX), within(1));
    assert!(free.vertices > least.vertices * 2 && least.culled == free.culled, "{free:?} {least:?}");
    assert_eq!(within(free.vertices), free);
    let mut last = free;
    for tenth in (2..10).rev() {
        let budget = least.vertices + (free.vertices - least.vertices) * tenth / 10;
        let counted = within(budget);
        assert!((budget * 9 / 10..=budget).contains(&counted.vertices), "{counted:?} for {budget}");
        assert!(counted.culled == free.culled && counted.pixel_error > last.pixel_error);
        last = counted;
    }
}

#[test]
fn nothing_to_draw_is_no_error_and_a_nonsensical_sight_is() {
    let studio = Studio::new(gpu());
    let (mut unprepared, mut culler) =
        (Crowd::new(&studio.renderer.load(robot()).unwrap()), Culler::new(&studio.stage));
    unprepared.spawn(Instance::new(Vec3::ZERO, Play::looping(0))).unwrap();
    let sight = Sight::new(Mat4::IDENTITY, [0; 2]);
    assert_eq!(culler.statistics(), None);
    assert_eq!(cull(gpu(), &mut culler, &sight, &[&unprepared]), Statistics { pixel_error: 1.0, ..Default::default() });
    for bad in
        [Sight { pixel_error: f32::NAN, ..sight }, Sight { margin: -1.0, ..sight }, Sight { max_vertices: 0, ..sight }]
    {
        let refused = gpu().submit(|encoder| culler.cull(encoder, &bad, &[]));
        assert!(matches!(refused, Err(Error::InvalidSetting { .. })));
    }
}
