//! What holds for any rig, tried on generated ones against the scalar reference.

use rayon::prelude::*;
use vat_core::Instructions;
use vat_testkit::random;

use crate::accuracy::assert_honest;
use crate::reference::{Reference, frame_times};
use crate::support::*;

/// Runs `check` with each seed's rig, and with options that take turns. `VAT_TEST_SEEDS` asks for a longer run.
fn for_rigs(seeds: u64, check: impl Fn(u64, &Reference, BakeOptions) + Sync) {
    let seeds = std::env::var("VAT_TEST_SEEDS").map_or(seeds, |seeds| seeds.parse().unwrap());
    (0..seeds).into_par_iter().for_each(|seed| {
        let rng = &mut fastrand::Rng::with_seed(!seed);
        let options = BakeOptions {
            rate: rng.choice([Rate::Auto, Rate::Fps(5.0), Rate::Fps(24.0), Rate::Fps(30.0)]).unwrap(),
            encoding: rng.choice(ENCODINGS).unwrap(),
            instructions: rng.choice([Instructions::Best, Instructions::Avx2, Instructions::Baseline]).unwrap(),
            root_motion: if rng.u8(..3) == 0 { RootMotion::Node("n0".into()) } else { RootMotion::Keep },
            ..BakeOptions::default()
        };
        check(seed, &Reference::new(random::rig(seed)), options);
    });
}

#[test]
fn stored_frames_match_the_scalar_reference_in_every_storage() {
    for_rigs(100, |seed, reference, options| {
        let (encoding, format) = STORAGES[seed as usize % STORAGES.len()];
        let options = BakeOptions { encoding, format, max_texture_size: 50, ..options };
        let share = if format == TextureFormat::ExrHalf { 1e-3 } else { SHARE };
        reference.assert_frames(&stored(&reference.model, &options), share, (seed, options));
    });
}

#[test]
fn the_stated_error_is_an_upper_bound_within_twice_the_truth() {
    for_rigs(60, |seed, reference, options| {
        assert_honest(reference, &bake(&reference.model, &options), (seed, options))
    });
}

#[test]
fn a_largest_error_is_kept_between_frames() {
    for_rigs(40, |seed, reference, options| {
        let limit = [0.3, 0.05][seed as usize % 2];
        let options = BakeOptions { rate: within(limit).rate, ..options };
        let bake = try_bake(&reference.model, &options).unwrap_or_else(|error| panic!("{seed}, {options:?}: {error}"));
        for clip in 0..bake.animation().clips.len() {
            let miss = reference.sweep(&bake, clip);
            assert!(miss.length <= limit, "{seed}, {options:?}, clip {clip}: {miss:?}");
        }
    });
}

#[test]
fn a_clips_bounds_hold_every_pose_that_it_plays() {
    for_rigs(100, |seed, reference, options| {
        let bake = bake(&reference.model, &options);
        for (index, Clip { bounds, duration, .. }) in bake.animation().clips.iter().enumerate() {
            let slack = 1e-6 * bounds.diagonal();
            let inside = |at: &Vec3| at.cmpge(bounds.min - slack).all() && at.cmple(bounds.max + slack).all();
            let mut poses = (0..=50).map(|step| bake.pose(index, duration * f64::from(step) / 50.0));
            assert!(poses.all(|pose| pose.positions.iter().all(inside)), "{seed}, {options:?}, clip {index}");
        }
    });
}

#[test]
fn a_socket_under_the_root_track_is_the_sources_node() {
    for_rigs(60, |seed, reference, options| {
        let nodes = import(&reference.model).unwrap().summary().nodes;
        let node = seed as usize % nodes.len();
        let bake = bake(&reference.model, &BakeOptions { sockets: vec![nodes[node].clone()], ..options });
        for (index, clip) in bake.animation().clips.iter().enumerate() {
            for (time, blend) in frame_times(clip).map(|time| (time, clip.blend(time))) {
                let played = Mat4::from(bake.tracks().root(blend).transform() * bake.tracks().socket(0, blend));
                let wanted = reference.transforms(index, time)[node].as_mat4();
                assert!(played.abs_diff_eq(wanted, 1e-4), "{seed}, clip {index} at {time}: {played}, not {wanted}");
            }
        }
    });
}
