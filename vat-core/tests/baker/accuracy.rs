//! What a bake says about its own error, and what `verify` finds.

use std::io::Cursor;

use crate::reference::Reference;
use crate::rigs::drawing;
use crate::support::*;

fn verify(bake: &Bake, model: &Model) -> Result<Vec<vat_core::ClipAccuracy>> {
    bake.verify(&import(model)?, Progress::NONE)
}

/// A triangle whose far corners are 1 from the axis that it turns about, by 90 degrees in a second.
fn turning() -> Model {
    let mut model = drawing(&Shape::triangle());
    model.clip("turn").turn(0, Vec3::Z, 90.0, 1.0);
    model
}

/// How far the middle of a chord is from its arc, when [`turning`] is cut into equal parts.
fn sagitta(intervals: u32) -> f32 {
    1.0 - (45f32.to_radians() / intervals as f32).cos()
}

/// Asserts that each clip's stated error is an upper bound and at most twice the truth, and that `verify` is within
/// 10% of the truth. Rounding to 16 bits is bounded and not measured, so the two may differ by that much more.
#[track_caller]
pub fn assert_honest(reference: &Reference, bake: &Bake, context: impl std::fmt::Debug) {
    let (verified, rounding) = (verify(bake, &reference.model).unwrap(), SHARE * bake.animation().bounds.diagonal());
    for (index, (clip, verified)) in bake.animation().clips.iter().zip(verified).enumerate() {
        let (truth, found) = (reference.sweep(bake, index).length, verified.position.max);
        let context = format!("{context:?}, {}: {truth} off, {} stated, {found} found", clip.name, clip.error);
        assert!(truth <= clip.error && clip.error <= 2.0 * truth + rounding, "{context}");
        assert!((found - truth).abs() <= 0.1 * truth + rounding / 10.0, "{context}");
    }
}

#[test]
fn verify_finds_the_gap_between_an_arc_and_its_chord_with_its_time_and_node() {
    let found = verify(&bake(&turning(), &fps(1.0)), &turning()).unwrap().remove(0);
    assert!((found.position.max - sagitta(1)).abs() < 1e-4, "{found:?}");
    assert_eq!((found.position.time, found.position.node.as_str()), (0.5, "part"));
    assert!((0.98 * sagitta(1)..=found.position.max).contains(&found.position.p99), "{found:?}");
    assert!(found.normal.max < 0.01, "{found:?}");
}

#[test]
fn verify_measures_normals_and_names_the_heaviest_joint() {
    let reference = Reference::new(stock::arm());
    let bake = bake(&reference.model, &fps(1.0));
    let (found, truth) = (verify(&bake, &reference.model).unwrap().remove(0), reference.sweep(&bake, 0).degrees);
    assert_eq!(found.position.node, "elbow");
    assert!(truth > 3.0 && (found.normal.max - truth).abs() < 0.1 * truth, "{found:?}, not {truth}");
}

#[test]
fn verify_finds_one_wrong_texel_although_every_checksum_agrees() {
    let (folder, model) = (Folder::new(), stock::sliding(&Shape::ribbon(200)));
    let mut manifest = folder.bake(&model, &fps(30.0)).manifest;
    let mut reader = png::Decoder::new(Cursor::new(folder.read("a.vat.png"))).read_info().unwrap();
    let (mut texels, mut file) = (vec![0; reader.output_buffer_size().unwrap()], Vec::new());
    reader.next_frame(&mut texels).unwrap();
    // The top bit of Y, in frame 12: half of the ribbon's height.
    texels[(12 * 200 + 77) * 8 + 2] ^= 0x80;
    let encoder = png::Encoder::with_info(&mut file, reader.info().clone()).unwrap();
    encoder.write_header().unwrap().write_image_data(&texels).unwrap();
    crate::reading::replace(&folder, &mut manifest, "a.vat.png", &file);

    let found = verify(&Bake::open(folder.join("a.vat.json")).unwrap(), &model).unwrap().remove(0).position;
    assert!((found.max - 0.5).abs() < 1e-3 && (found.time - 0.4).abs() < 1e-9 && found.p99 < 1e-4, "{found:?}");
}

#[test]
fn verify_refuses_another_model() {
    let bake = bake(&turning(), &fps(2.0));
    let mut longer = drawing(&Shape::triangle());
    longer.clip("turn").turn(0, Vec3::Z, 90.0, 2.0);
    for (other, word) in
        [(stock::lopsided(), "triangles"), (stock::sliding(&Shape::triangle()), "no clip"), (longer, "lasts")]
    {
        assert_refused(verify(&bake, &other), &["not made from this model", word]);
    }
}

#[test]
fn verify_finds_only_rounding_in_parts_that_hide_and_mirror() {
    let mut model = drawing(&Shape::cube());
    let mut clip = model.clip("tricks");
    clip.show(0, &[(0.0, true), (0.3137, false), (0.4, true)])
        .scale(0, &[(0.5, Vec3::ONE), (1.0, vec3(-2.0, 1.0, 1.0))]);
    for encoding in ENCODINGS {
        let found = verify(&bake(&model, &BakeOptions { encoding, ..fps(10.0) }), &model).unwrap().remove(0);
        assert!(found.position.max < 2e-4 && found.normal.max < DEGREES, "{encoding:?}: {found:?}");
    }
}

#[test]
fn the_stated_error_is_honest_for_skins_morphs_splines_and_jumps() {
    let mut model = stock::arm();
    let (elbow, arm) = (1, 3);
    model
        .clip("morph while bending")
        .turn(elbow, Vec3::Z, 170.0, 1.0)
        .morph(arm, &[(0.0, [0.0]), (0.4, [3.0]), (1.0, [-2.0])]);
    // Both keys are at rest, so all of the motion is in the tangents.
    model.clip("spline").interpolation("CUBICSPLINE").values(
        arm,
        "weights",
        &[0.0, 0.9],
        &[0f32, 0.0, 9.0, 9.0, 0.0, 0.0],
    );
    model
        .clip("spike")
        .translate(elbow, &[(0.0, Vec3::Y), (0.51, Vec3::Y), (0.512, Vec3::X), (0.514, Vec3::Y), (1.0, Vec3::Y)]);
    let mut jumping = model.clip("jump while bending");
    jumping
        .turn(elbow, Vec3::X, 90.0, 1.0)
        .interpolation("STEP")
        .scale(0, &[(0.0, Vec3::ONE), (0.3137, Vec3::ONE * 3.0)]);
    let reference = Reference::new(model);
    for (encoding, format) in STORAGES.into_iter().filter(|(_, format)| *format != TextureFormat::ExrHalf) {
        for options in [fps(1.0), fps(7.0), BakeOptions::default()] {
            let options = BakeOptions { encoding, format, ..options };
            assert_honest(&reference, &stored(&reference.model, &options), &options);
        }
    }
}

#[test]
fn the_stated_error_covers_half_floats() {
    let reference = Reference::new(stock::sliding(&Shape::cube()));
    let bake = stored(&reference.model, &BakeOptions { format: TextureFormat::ExrHalf, ..fps(30.0) });
    let (truth, stated) = (reference.sweep(&bake, 0).length, clip(&bake, "slide").error);
    assert!(1e-4 < truth && truth <= stated && stated < 1e-3, "{truth} off, {stated} stated");
}

#[test]
fn a_largest_error_is_kept_with_close_to_the_fewest_frames() {
    for limit in [0.1, 0.01, 0.001] {
        let intervals = clip(&bake(&turning(), &within(limit)), "turn").frames - 1;
        assert!(sagitta(intervals) <= limit && sagitta(intervals - 1) > 0.85 * limit, "{intervals} for {limit}");
    }
    assert_eq!(clip(&bake(&stock::sliding(&Shape::cube()), &within(0.001)), "slide").frames, 2);
}

#[test]
fn a_largest_error_can_be_a_share_of_the_models_diagonal() {
    let bake = bake(&turning(), &BakeOptions { rate: Rate::MaxError(Tolerance::Share(0.001)), ..fps(1.0) });
    let (limit, error) = (0.001 * 5f32.sqrt(), sagitta(clip(&bake, "turn").frames - 1));
    assert!(0.7 * limit < error && error <= limit, "{error} for {limit}");
}

#[test]
fn an_error_that_cannot_be_kept_names_the_clip_the_time_and_a_limit_that_can() {
    let mut model = stock::sliding(&Shape::cube());
    for (name, by) in [("tremble", Vec3::Y * 0.1), ("twitch", Vec3::Y)] {
        model.clip(name).translate(0, &[(0.0, Vec3::ZERO), (0.61231, Vec3::ZERO), (0.61233, by), (1.0, by)]);
    }
    let error = try_bake(&model, &within(0.001)).unwrap_err();
    assert_says(&error, &["\"twitch\"", "0.612 s", "--max-error"]);
    let Error::ToleranceNotMet { best, .. } = error else { panic!("{error}") };
    assert!(clip(&bake(&model, &within(best)), "twitch").error <= best);
}

#[test]
fn an_error_below_what_16_bits_hold_is_refused_with_a_limit_that_is_close_to_that_and_can_be_kept() {
    let Err(Error::ToleranceNotMet { best, .. }) = try_bake(&turning(), &within(1e-7)) else { panic!("not refused") };
    assert!(best < 2.0 * 5f32.sqrt() / 65535.0, "{best} is far from the best that can be had");
    assert!(clip(&bake(&turning(), &within(best)), "turn").error <= best);
}
