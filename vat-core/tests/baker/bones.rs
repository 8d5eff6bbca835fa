//! What only the bone encoding could get wrong. The hand-made rigs run in both encodings.

use crate::reference::Reference;
use crate::rigs::drawing;
use crate::support::*;

fn bones(rate: f32) -> BakeOptions {
    BakeOptions { encoding: Encoding::Bones, ..fps(rate) }
}

#[test]
fn a_row_holds_three_texels_a_joint_and_a_quarter_a_moving_morph_target_whatever_the_mesh() {
    assert_eq!(bake(&stock::sliding(&Shape::ribbon(5000)), &bones(2.0)).animation().columns, 3);
    assert_eq!(bake(&stock::arm(), &bones(2.0)).animation().columns, 7);
}

#[test]
fn nine_sheared_influences_and_five_morph_targets_all_count() {
    let mut shape =
        stock::lopsided_shape().weighted(|_| (0..9).map(|joint| (joint, f32::from(joint + 1) / 45.0)).collect());
    for target in 0..5 {
        shape = shape.morphed(|at| Vec3::AXES[target % 3] * at[(target + 1) % 3] * 0.3);
    }
    let mut model = drawing(&shape);
    let stretched = model.add("nodes", json!({"scale": [3, 1, 0.5]}));
    let joints: Vec<_> =
        (0..9).map(|joint| (model.joint("joint", stretched, Vec3::X * joint as f32), Mat4::IDENTITY)).collect();
    model.skin(0, &joints);
    let mut clip = model.clip("all");
    clip.morph(0, &[(0.0, [0.0; 5]), (1.0, [1.0, -3.0, 0.5, 2.0, 7.0])]);
    for (number, (joint, _)) in joints.iter().enumerate() {
        clip.turn(*joint, Vec3::AXES[number % 3], 10.0 * (number + 1) as f32, 1.0);
    }
    let reference = Reference::new(model);
    for format in [TextureFormat::Png, TextureFormat::Exr] {
        let bake = stored(&reference.model, &BakeOptions { format, ..bones(5.0) });
        reference.assert_frames(&bake, SHARE, format);
        let influences = bake.skinning().unwrap().influences.get(0);
        assert!(influences.len() == 9 && influences.is_sorted_by(|a, b| a.weight > b.weight));
    }
}

#[test]
fn sixteen_bits_are_enough_for_a_small_model_in_other_units_far_from_the_origin() {
    let mut model = Model::new();
    let armature = model.add("nodes", json!({"scale": [0.01, 0.01, 0.01], "translation": [40, 0, 0]}));
    let joint = model.joint("joint", armature, Vec3::ZERO);
    let shape = scaled(&stock::lopsided_shape(), Vec3::splat(100.0)).moved(Vec3::Y * 5000.0);
    let body = model.part("body", &shape.weighted(|_| vec![(0, 1.0)]));
    model.skin(body, &[(joint, Mat4::from_translation(Vec3::Y * -5000.0))]);
    model.clip("turn").turn(joint, Vec3::Z, 90.0, 1.0);
    let wanted = turned(&stock::lopsided_shape(), Vec3::Z, 36.0).moved(Vec3::X * 40.0);
    assert_shows(&bake(&model, &bones(5.0)), "turn", 0.4, &wanted);
}

#[test]
fn a_float_bake_is_packed_for_the_gpu_within_a_step_of_a_png() {
    for encoding in ENCODINGS {
        let at = |format| stored(&stock::arm(), &BakeOptions { encoding, format, ..fps(5.0) }).texels().into_owned();
        let (packed, floats) = (at(TextureFormat::Png), at(TextureFormat::Exr));
        assert_eq!(packed.len(), floats.len());
        for (a, b) in packed.iter().zip(floats) {
            let normal = |texel: [u16; 4]| vat_core::format::texel::unpack_normal(texel[3]);
            let alike = |channel: usize| a[channel].abs_diff(b[channel]) <= 1;
            let fourth = if encoding == Encoding::Bones { alike(3) } else { normal(*a).distance(normal(b)) < 0.03 };
            assert!((0..3).all(alike) && fourth, "{encoding:?}: {a:?} and {b:?}");
        }
    }
}
