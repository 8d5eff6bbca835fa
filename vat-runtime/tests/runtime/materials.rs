//! Each part of a glTF material, on a square that fills the picture, against colours worked out by hand.

use serde_json::{Value, json};
use vat_runtime::glam::camera::rh::proj::directx::orthographic;
use vat_runtime::glam::{Mat4, Vec2, Vec3, vec2};
use vat_runtime::offscreen::RgbaImage;
use vat_runtime::vat_core::format::{Appearance, Image, Mesh, Primitive};
use vat_runtime::{Crowd, Instance, Light, Model, Play, View};

use crate::devices::{SIZE, Studio, gpu, srgb};
use crate::rigs::png;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const GREY: [u8; 4] = [128, 128, 128, 255];
const NOTHING: [u8; 4] = [0; 4];
/// Half of full light, in sRGB.
const HALF: u8 = 188;
const AMBIENT: Light = Light { to_sun: Vec3::Z, sun: Vec3::ZERO, sky: Vec3::ONE, ground: Vec3::ONE };

/// A square facing +Z, whose texture 0 has these texels and no filtering. Its second UV set is upside down.
pub fn quad(material: Option<Value>, texels: &[[u8; 4]]) -> Mesh {
    let uvs = [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)];
    let primitive = Primitive {
        material: material.as_ref().map(|_| 0),
        indices: vec![0, 1, 2, 0, 2, 3],
        positions: uvs.map(|uv| (vec2(uv.x, 1.0 - uv.y) * 2.0 - 1.0).extend(0.0)).into(),
        normals: Some(vec![Vec3::Z; 4]),
        uv_sets: vec![uvs.into(), uvs.map(|uv| Vec2::ONE - uv).into()],
        ..Default::default()
    };
    let image = |()| Image { name: None, mime_type: "image/png".into(), bytes: png(texels).into() };
    let appearance = Appearance {
        materials: material.into_iter().collect(),
        textures: vec![json!({ "source": 0, "sampler": 0 })],
        samplers: vec![json!({ "magFilter": 9728 })],
        images: (!texels.is_empty()).then_some(()).map(image).into_iter().collect(),
    };
    Mesh { primitives: vec![primitive], appearance }
}

pub fn head_on(studio: &Studio, light: Light) -> View {
    let mut view = View::new(&studio.renderer, srgb(), orthographic(-1.0, 1.0, -1.0, 1.0, -2.0, 2.0));
    view.set_light(light);
    view
}

fn one(model: &Model, transform: Mat4, tint: [f32; 4]) -> Crowd {
    let mut crowd = Crowd::new(model);
    crowd.spawn(Instance { tint, ..Instance::new(transform, Play::looping(0)) }).unwrap();
    crowd.prepare();
    crowd
}

fn unlit(pbr: Value) -> Value {
    json!({ "name": "Cloth", "pbrMetallicRoughness": pbr, "extensions": { "KHR_materials_unlit": {} } })
}

fn with(mut material: Value, key: &str, value: Value) -> Value {
    material[key] = value;
    material
}

fn cut_out_mesh() -> Mesh {
    let material = with(unlit(json!({ "baseColorTexture": { "index": 0 } })), "alphaMode", json!("MASK"));
    quad(Some(material), &[RED, [0, 255, 0, 120], [0, 0, 255, 135], NOTHING])
}

pub fn cut_out(studio: &Studio) -> Crowd {
    one(&studio.renderer.load_still(&cut_out_mesh()).unwrap(), Mat4::IDENTITY, [1.0; 4])
}

/// The middles of the picture's quarters, in reading order.
#[track_caller]
fn assert_quarters(picture: &RgbaImage, expected: [[u8; 4]; 4]) {
    let found = [(1, 1), (3, 1), (1, 3), (3, 3)].map(|(x, y)| picture[(x * SIZE / 4, y * SIZE / 4)].0);
    let close = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 2);
    assert!(close, "found {found:?}, expected {expected:?}");
}

fn draw(mesh: &Mesh, transform: Mat4, light: Light) -> RgbaImage {
    let studio = Studio::new(gpu());
    studio.picture(&head_on(&studio, light), &[&one(&studio.renderer.load_still(mesh).unwrap(), transform, [1.0; 4])])
}

fn plainly(material: Value, texels: &[[u8; 4]]) -> RgbaImage {
    draw(&quad(Some(material), texels), Mat4::IDENTITY, AMBIENT)
}

#[test]
fn base_colour_maps_are_srgb_and_follow_their_uv_set_and_transform() {
    let mapped = |map: Value| plainly(unlit(json!({ "baseColorTexture": map })), &[RED, GREEN, BLUE, GREY]);
    let transformed = |transform| mapped(json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } }));
    assert_quarters(&mapped(json!({ "index": 0 })), [RED, GREEN, BLUE, GREY]);
    assert_quarters(&mapped(json!({ "index": 0, "texCoord": 2 })), [GREY, BLUE, GREEN, RED]);
    assert_quarters(&transformed(json!({ "offset": [0.5, 0], "scale": [1, 0.5] })), [GREEN, RED, GREEN, RED]);
    // A quarter turn takes (u, v) to (v, -u).
    assert_quarters(&transformed(json!({ "rotation": std::f32::consts::FRAC_PI_2 })), [BLUE, RED, GREY, GREEN]);
}

#[test]
fn mipmaps_average_light() {
    let checks: Vec<_> =
        (0..64 * 64).map(|at| if (at + at / 64) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect();
    let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [10, 10] } } });
    assert_quarters(&plainly(unlit(json!({ "baseColorTexture": map })), &checks), [[HALF, HALF, HALF, 255]; 4]);
}

#[test]
fn factors_vertex_colours_and_tints_multiply_and_tints_can_be_limited() {
    let studio = Studio::new(gpu());
    let mut mesh = quad(Some(unlit(json!({ "baseColorFactor": [0.5, 1, 1, 1] }))), &[]);
    mesh.primitives[0].color_sets = vec![vec![[1.0, 0.5, 1.0, 1.0]; 4]];
    let model = studio.renderer.load_still(&mesh).unwrap();
    let picture = || studio.picture(&head_on(&studio, AMBIENT), &[&one(&model, Mat4::IDENTITY, [1.0, 1.0, 0.5, 1.0])]);
    assert_quarters(&picture(), [[HALF, HALF, HALF, 255]; 4]);
    model.tint_only(&[]).unwrap();
    assert_quarters(&picture(), [[HALF, HALF, 255, 255]; 4]);
    model.tint_only(&["Cloth"]).unwrap();
    assert_quarters(&picture(), [[HALF, HALF, HALF, 255]; 4]);
    assert!(model.tint_only(&["cloth"]).unwrap_err().to_string().contains("\"Cloth\""));
}

#[test]
fn alpha_masks_and_blends_over_what_is_opaque() {
    assert_quarters(&draw(&cut_out_mesh(), Mat4::IDENTITY, AMBIENT), [RED, NOTHING, BLUE, NOTHING]);
    let studio = Studio::new(gpu());
    let veil = with(unlit(json!({ "baseColorFactor": [0, 1, 0, 0.5] })), "alphaMode", json!("BLEND"));
    let veil =
        one(&studio.renderer.load_still(&quad(Some(veil), &[])).unwrap(), Mat4::from_translation(Vec3::Z), [1.0; 4]);
    let picture = studio.picture(&head_on(&studio, AMBIENT), &[&veil, &cut_out(&studio)]);
    assert_quarters(&picture, [[HALF, HALF, 0, 255], [0, HALF, 0, 128], [0, HALF, HALF, 255], [0, HALF, 0, 128]]);
}

#[test]
fn a_back_shows_only_if_double_sided_and_is_then_lit_like_a_front_even_without_normals() {
    let (turned, sun) = (Mat4::from_rotation_y(std::f32::consts::PI), Light::default());
    let matte = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
    assert_quarters(&draw(&quad(Some(matte.clone()), &[]), turned, sun), [NOTHING; 4]);
    let mut mesh = quad(Some(with(matte, "doubleSided", json!(true))), &[]);
    let front = draw(&mesh, Mat4::IDENTITY, sun)[(0, 0)].0;
    assert_quarters(&draw(&mesh, turned, sun), [front; 4]);
    mesh.primitives[0].normals = None;
    assert_quarters(&draw(&mesh, turned, sun), [front; 4]);
}

#[test]
fn emissive_occlusion_and_metal_maps_have_their_channels_and_colour_spaces() {
    let map = json!({ "index": 0 });
    let coal = json!({ "baseColorFactor": [0, 0, 0, 1] });
    let glowing = json!({ "emissiveTexture": map, "emissiveFactor": [1, 1, 1], "pbrMetallicRoughness": coal });
    assert_quarters(&plainly(glowing, &[RED, GREEN, BLUE, GREY]), [RED, GREEN, BLUE, GREY]);

    // White metal mirrors all the ambient light that reaches it.
    let (white, black, half) = ([255; 4], [0, 0, 0, 255], [HALF, HALF, HALF, 255]);
    assert_quarters(
        &plainly(json!({ "occlusionTexture": map }), &[RED, GREEN, BLUE, GREY]),
        [white, black, black, half],
    );

    // Facing the sun and the eye, a rough metal returns a quarter of the light, and a smooth one dazzles.
    let metal = json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": map } });
    let sun = Light { sun: Vec3::splat(0.5), sky: Vec3::ZERO, ground: Vec3::ZERO, ..AMBIENT };
    let picture = draw(&quad(Some(metal), &[[0, 255, 255, 255], BLUE, GREEN, GREEN]), Mat4::IDENTITY, sun);
    assert_quarters(&picture, [[99, 99, 99, 255], white, [185, 185, 185, 255], [185, 185, 185, 255]]);
}

/// By appendix B of the glTF specification: half of 0.96 + 0.04 / 4 and half of 1 / 4 is 0.61, or 205 in sRGB.
#[test]
fn half_a_metal_is_the_mean_of_a_metal_and_a_dielectric() {
    let mesh = quad(Some(json!({ "pbrMetallicRoughness": { "metallicFactor": 0.5 } })), &[]);
    let sun = Light { sun: Vec3::ONE, sky: Vec3::ZERO, ground: Vec3::ZERO, ..AMBIENT };
    assert_quarters(&draw(&mesh, Mat4::IDENTITY, sun), [[205, 205, 205, 255]; 4]);
}

/// Ambient light shows `diffuse * (1 - max(specular)) + specular`.
#[test]
fn specular_and_glossiness_take_the_place_of_metal_and_roughness() {
    let (map, texels) = (json!({ "index": 0 }), [RED, GREEN, BLUE, GREY]);
    let glossy = |values: Value| {
        let extensions = json!({ "KHR_materials_pbrSpecularGlossiness": values });
        plainly(
            json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] }, "extensions": extensions }),
            &texels,
        )
    };
    assert_quarters(&glossy(json!({ "diffuseTexture": map, "specularFactor": [0, 0, 0] })), texels);
    assert_quarters(&glossy(json!({ "specularGlossinessTexture": map, "diffuseFactor": [0, 0, 0, 1] })), texels);
    let both = json!({ "diffuseFactor": [0, 1, 0, 1], "specularFactor": [0.5, 0, 0] });
    assert_quarters(&glossy(both), [[HALF, HALF, 0, 255]; 4]);
}

#[test]
fn whole_numbers_may_be_written_with_a_point() {
    let transform = json!({ "KHR_texture_transform": { "offset": [1, 0], "texCoord": 0.0 } });
    let map = json!({ "index": 0.0, "texCoord": 2, "extensions": transform });
    let mut mesh = quad(Some(unlit(json!({ "baseColorTexture": map }))), &[RED, GREEN, BLUE, GREY]);
    mesh.appearance.samplers[0] = json!({ "magFilter": 9728.0, "wrapS": 33071.0 });
    assert_quarters(&draw(&mesh, Mat4::IDENTITY, AMBIENT), [GREEN, GREEN, GREY, GREY]);
}

#[test]
fn a_map_that_cannot_be_decoded_is_reported_and_the_factor_stands_in() {
    let mut mesh =
        quad(Some(unlit(json!({ "baseColorTexture": { "index": 0 }, "baseColorFactor": [0, 0, 1, 1] }))), &[]);
    mesh.appearance.textures[0] = json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
    mesh.appearance.images.push(Image {
        name: None,
        mime_type: "image/ktx2".into(),
        bytes: b"\xabKTX 20\xbb"[..].into(),
    });
    let warning = Studio::new(gpu()).renderer.load_still(&mesh).unwrap().warnings()[0].to_string();
    assert!(["Cloth", "baseColorTexture", "image/ktx2"].iter().all(|word| warning.contains(word)), "{warning}");
    assert_quarters(&draw(&mesh, Mat4::IDENTITY, AMBIENT), [BLUE; 4]);
}
