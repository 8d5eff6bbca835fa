//! How many frames a clip gets.

use crate::rigs::drawing;
use crate::support::*;

/// A cube that swings to and fro by `degrees` between keys, `rate` times a second for a second.
fn swinging(rate: u32, degrees: f32) -> Model {
    let mut model = drawing(&Shape::cube());
    let key = |key: u32| (key as f32 / rate as f32, Quat::from_rotation_z(degrees.to_radians() * (key % 2) as f32));
    model.clip("swing").rotate(0, &(0..=rate).map(key).collect::<Vec<_>>());
    model
}

fn frames(model: &Model, options: &BakeOptions) -> Vec<u32> {
    bake(model, options).animation().clips.iter().map(|clip| clip.frames).collect()
}

#[test]
fn a_stated_rate_is_never_lowered_and_both_ends_are_stored() {
    for (duration, wanted) in [(1.0, 31), (0.1, 4), (0.7, 22), (1.01, 32), (0.001, 2)] {
        let mut model = drawing(&Shape::cube());
        model.clip("slide").translate(0, &[(0.0, Vec3::ZERO), (duration, Vec3::X)]);
        assert_eq!(frames(&model, &fps(30.0)), [wanted], "{duration} s");
    }
}

#[test]
fn the_default_is_the_least_multiple_of_the_keys_rate_that_suits_the_motion_up_to_60() {
    // An arc of a radians strays from its chord by a²/8 of its radius, which is 0.41 of a cube's diagonal.
    for (rate, degrees, wanted) in
        [(24, 2.0, 25), (24, 12.0, 49), (24, 90.0, 49), (10, 20.0, 31), (30, 90.0, 61), (120, 5.0, 61)]
    {
        assert_eq!(frames(&swinging(rate, degrees), &BakeOptions::default()), [wanted], "{degrees} degrees at {rate}");
    }
}

#[test]
fn a_clip_that_is_too_fast_for_the_default_is_named_in_a_warning() {
    let scene = import(&swinging(30, 170.0)).unwrap();
    let warnings = |options| scene.bake(&options, Progress::NONE).unwrap().warnings;
    assert_eq!(warnings(BakeOptions::default()), [Warning::CoarseClips(strings(&["swing"]))]);
    assert_eq!(warnings(fps(60.0)), []);
}

#[test]
fn frames_on_the_keys_beat_more_frames_off_them() {
    let model = swinging(24, 10.0);
    let error = |options: &BakeOptions| bake(&model, options).animation().clips[0].error;
    assert!(error(&BakeOptions::default()) < error(&fps(30.0)) / 10.0);
    assert_eq!(frames(&model, &within(error(&fps(60.0)))), [25]);
}

#[test]
fn a_still_clip_is_one_row_of_its_own_pose_and_is_named_in_a_warning() {
    let mut model = stock::sliding(&Shape::cube());
    let undrawn = model.node("camera");
    model.clip("crouch").translate(0, &[(0.0, -Vec3::Y), (5.0, -Vec3::Y)]).turn(undrawn, Vec3::Y, 90.0, 5.0);
    for options in [BakeOptions::default(), within(0.001)] {
        let baked = import(&model).unwrap().bake(&options, Progress::NONE).unwrap();
        assert_eq!(baked.warnings, [Warning::StillClips(strings(&["crouch"]))]);
        assert_eq!((clip(&baked.bake, "crouch").rows().len(), clip(&baked.bake, "crouch").duration), (1, 5.0));
        assert_shows(&baked.bake, "crouch", 2.5, &Shape::cube().moved(-Vec3::Y));
    }
}

#[test]
fn a_rate_for_one_clip_overrides_any_other_choice_and_the_last_match_counts() {
    for options in [fps(30.0), BakeOptions::default(), within(0.001)] {
        let clip_rates = vec![("?".into(), 2.0), ("y".into(), 100.0)];
        assert_eq!(frames(&stock::lopsided(), &BakeOptions { clip_rates, ..options }), [3, 101, 3]);
    }
    let options = BakeOptions { clip_rates: vec![("X".into(), 2.0)], ..fps(30.0) };
    assert_refused(try_bake(&stock::lopsided(), &options), &["nearest are \"x\""]);
}

#[test]
fn a_jump_plays_as_a_jump_at_its_exact_time_at_any_rate() {
    // Two fall between the same frames, and one is on the last.
    let jumps = [(0.0, 0.0), (0.3137, 1.0), (0.32, 2.0), (0.5, 3.0), (1.0, 4.0)].map(|(time, y)| (time, Vec3::Y * y));
    let repeated: Vec<_> = jumps.windows(2).flat_map(|keys| [keys[0], (keys[1].0, keys[0].1), keys[1]]).collect();
    let mut model = drawing(&Shape::cube());
    let parent = model.node("parent");
    model.attach(0, parent);
    model.clip("step").interpolation("STEP").translate(0, &jumps);
    model.clip("repeated").translate(0, &repeated);
    let mut both = model.clip("sliding");
    both.translate(parent, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)]).interpolation("STEP").translate(0, &jumps);

    for options in [fps(30.0), fps(0.5), BakeOptions::default(), within(0.001)] {
        for encoding in ENCODINGS {
            let bake = bake(&model, &BakeOptions { encoding, ..options.clone() });
            let times =
                [(0.3136, 0.0), (0.3137, 1.0), (0.3199, 1.0), (0.32, 2.0), (0.4999, 2.0), (0.5, 3.0), (0.9999, 3.0)];
            for (time, y) in times.into_iter().chain([(1.0, 4.0)]) {
                for (clip, x) in [("step", 0.0), ("repeated", 0.0), ("sliding", time as f32)] {
                    assert_shows(&bake, clip, time, &Shape::cube().moved(vec3(x, y, 0.0)));
                }
            }
        }
    }
}

#[test]
fn a_tolerance_is_a_length_with_or_without_a_unit_or_a_percentage() {
    for (text, length) in [("0.002", 0.002), ("2mm", 0.002), ("2 mm", 0.002), ("25cm", 0.25), ("2m", 2.0), ("50%", 4.0)]
    {
        assert_eq!(text.parse::<Tolerance>().unwrap().length(8.0), length, "{text}");
    }
    for text in ["", "mm", "0", "-1mm", "nan", "inf", "2km", "2mmm", "0,5mm"] {
        assert_refused(text.parse::<Tolerance>(), &["such as"]);
    }
}
