//! Profiles, budgets, the memory estimate and the governor.

use std::time::Duration;

use vat_runtime::glam::{Mat4, Vec3};
use vat_runtime::offscreen::Gpu;
use vat_runtime::wgpu::{AdapterInfo, Backend, DeviceType};
use vat_runtime::{Crowd, Culler, Error, Instance, Play, Sight, StageOptions};
use vat_runtime::{DeviceClass, Governor, GovernorOptions, Hints, Limit, Memory, Profile, Quality};

use crate::devices::Studio;
use crate::rigs::{ENCODINGS, robot_as};

fn profile(kind: DeviceType, name: &str, hints: Hints) -> Profile {
    Profile::new(&AdapterInfo { name: name.into(), ..AdapterInfo::new(kind, Backend::Gl) }, hints)
}

#[test]
fn an_unknown_device_is_an_ordinary_one_and_hints_only_lower_a_budget() {
    let plain = |kind, name| profile(kind, name, Hints::default());
    let ordinary = plain(DeviceType::IntegratedGpu, "");
    assert_eq!([plain(DeviceType::Other, ""), plain(DeviceType::VirtualGpu, ""), Profile::default()], [ordinary; 3]);
    assert_eq!(plain(DeviceType::Other, "ANGLE (SwiftShader Device)").class, DeviceClass::Software);
    let kinds = [DeviceType::Cpu, DeviceType::IntegratedGpu, DeviceType::DiscreteGpu];
    assert!(kinds.map(|kind| plain(kind, "").budget().vertices()).is_sorted_by(|a, b| a < b));
    for (kind, bits) in kinds.into_iter().flat_map(|kind| (0..8).map(move |bits| (kind, bits))) {
        let hinted = profile(kind, "", Hints { phone: bits & 1 > 0, low_power: bits & 2 > 0, headset: bits & 4 > 0 });
        let (budget, most) = (hinted.budget(), plain(kind, "").budget());
        assert!((1..=most.vertices()).contains(&budget.stereo().vertices()) && budget.memory() <= most.memory());
        assert!(budget.stereo().vertices() <= budget.vertices() && budget.vertices() <= most.vertices());
        assert!(hinted.max_render_scale([3840, 2160]) <= plain(kind, "").max_render_scale([3840, 2160]));
    }
    assert_eq!(
        [[0, 0], [1920, 1080], [3840, 2160]].map(|size| (ordinary.max_render_scale(size) * 3.0).round()),
        [3.0, 3.0, 2.0]
    );
}

#[test]
fn a_budget_is_overridden_or_capped_and_zero_is_refused() {
    let own = Profile::default().budget();
    let (more, vertices) = (own.vertices() * 2, |limit| own.with_vertices(limit).unwrap().vertices());
    assert_eq!([Limit::Exactly(more), Limit::AtMost(more), Limit::AtMost(7)].map(vertices), [more, own.vertices(), 7]);
    assert_eq!(own.with_vertices(Limit::Exactly(10)).unwrap().stereo().stereo().vertices(), 5);
    for refused in [own.with_vertices(Limit::Exactly(0)), own.with_memory(Limit::AtMost(0))] {
        assert!(matches!(refused, Err(Error::InvalidSetting { .. })));
    }
    let (tight, crowd) = (own.with_memory(Limit::Exactly(100)).unwrap(), Memory { mesh: 50, ..Default::default() });
    assert!(tight.check_memory(&[crowd; 2]).is_ok());
    assert!(matches!(tight.check_memory(&[crowd; 3]), Err(Error::OverBudget { needed: 150, budget: 100 })));
}

#[test]
#[cfg_attr(target_vendor = "apple", ignore = "Metal does not report its allocations")]
fn the_memory_estimate_is_within_five_percent_of_what_the_driver_allocates() {
    // A device of its own, so that no other test's memory is counted.
    let gpu = Gpu::new().unwrap();
    let allocated = || {
        gpu.submit(|_| {});
        gpu.wait().unwrap();
        gpu.device.generate_allocator_report().unwrap().total_allocated_bytes
    };
    for (encoding, count, motion_vectors) in [(ENCODINGS[0], 300, false), (ENCODINGS[1], 20_000, true)] {
        let (bake, options) = (robot_as(encoding), StageOptions { motion_vectors, ..Default::default() });
        let estimate = Memory::estimate(&bake, count, 2, options, &gpu.device.limits()).unwrap();
        let studio = Studio::with_options(&gpu, options);
        let before = allocated();
        let (mut crowd, mut cullers) =
            (Crowd::new(&studio.renderer.load(&bake).unwrap()), [&studio.stage; 2].map(Culler::new));
        (0..count).for_each(|_| _ = crowd.spawn(Instance::new(Vec3::ZERO, Play::looping(0))).unwrap());
        crowd.prepare();
        for culler in &mut cullers {
            gpu.submit(|encoder| culler.cull(encoder, &Sight::new(Mat4::IDENTITY, [9; 2]), &[&crowd])).unwrap();
        }
        let taken = allocated() - before;
        println!("{encoding:?}: {} estimated, {taken} allocated", estimate.total());
        assert!(estimate.total().abs_diff(taken) * 20 < taken && estimate.maps > 0, "{estimate:?} for {taken}");
        assert_eq!(estimate.animation + estimate.mesh, crowd.model().gpu_bytes());
    }
}

/// Plays some seconds on a device that needs `load` milliseconds at the best quality. Gives what each change did to that.
fn play(governor: &mut Governor, seconds: f32, load: f32, vsync: bool) -> Vec<f32> {
    let (mut now, mut changes, mut random) = (0.0, Vec::new(), fastrand::Rng::with_seed(3));
    while now < seconds {
        let before = governor.quality();
        let work = cost(before, load) * (0.95 + random.f32() * 0.1) / 1e3;
        let frame = if vsync { (work * 60.0).ceil() / 60.0 } else { work };
        now += frame;
        let after = governor.update(Duration::from_secs_f32(frame));
        changes.extend((after != before).then(|| cost(after, load) - cost(before, load)));
    }
    changes
}

fn cost(Quality { render_scale, detail_bias }: Quality, load: f32) -> f32 {
    load * (0.4 * render_scale + 0.6 / detail_bias) * render_scale
}

#[test]
fn the_governor_settles_between_its_thresholds_and_recovers() {
    for load in (23..120).step_by(3).map(|load| load as f32) {
        let mut governor = Governor::new(Default::default()).unwrap();
        let best = governor.quality();
        let changes = [20.0, 100.0].map(|seconds| play(&mut governor, seconds, load, false));
        assert!(changes.concat().iter().all(|&change| change < 0.0) && changes[1].len() <= 1, "{load}: {changes:?}");
        assert!((17.5..22.5).contains(&cost(governor.quality(), load)), "{load}");
        play(&mut governor, 60.0, 10.0, false);
        assert_eq!(governor.quality(), best);
    }
}

#[test]
fn under_vsync_the_governor_soon_stops_trying_a_step_that_fails() {
    for load in (19..88).step_by(4).map(|load| load as f32) {
        let mut governor = Governor::new(Default::default()).unwrap();
        play(&mut governor, 60.0, load, true);
        let changes = play(&mut governor, 600.0, load, true);
        assert!(changes.len() <= 4 && cost(governor.quality(), load) < 17.0, "{load}: {changes:?}");
    }
}

#[test]
fn slowdowns_far_apart_do_not_make_the_governor_wait_longer() {
    let mut governor = Governor::new(Default::default()).unwrap();
    let best = governor.quality();
    for _ in 0..4 {
        while governor.update(Duration::from_millis(33)) == best {}
        (0..600).for_each(|_| _ = governor.update(Duration::from_millis(16)));
        assert_eq!(governor.quality(), best);
        (0..3600).for_each(|_| _ = governor.update(Duration::from_millis(16)));
    }
}

#[test]
fn the_governor_ignores_a_hitch_lowers_detail_first_and_keeps_to_its_range() {
    let options = GovernorOptions { max_render_scale: 0.8, ..Default::default() };
    let mut governor = Governor::new(options).unwrap();
    for frame in 0..600 {
        let quality = governor.update(Duration::from_millis(if frame % 100 == 0 { 3000 } else { 20 }));
        assert_eq!(quality, Quality { render_scale: 0.8, detail_bias: 1.0 });
    }
    assert_eq!(play(&mut governor, 0.4, 60.0, false).len(), 1);
    assert!(governor.quality().render_scale == 0.8 && governor.quality().detail_bias > 1.0);
    play(&mut governor, 60.0, 900.0, false);
    assert_eq!(governor.quality(), Quality { render_scale: 0.5, detail_bias: 4.0 });
    let bad = [
        GovernorOptions { fast: options.slow, ..options },
        GovernorOptions { min_render_scale: 0.9, ..options },
        GovernorOptions { max_detail_bias: f32::NAN, ..options },
    ];
    assert!(bad.iter().all(|&options| matches!(Governor::new(options), Err(Error::InvalidSetting { .. }))));
}
