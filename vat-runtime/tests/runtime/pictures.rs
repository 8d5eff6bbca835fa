//! Whole pictures from the ready renderer.

use std::time::Duration;

use vat_runtime::glam::camera::rh::proj::directx::{orthographic, perspective, perspective_infinite_reverse};
use vat_runtime::glam::camera::rh::view::look_at_mat4;
use vat_runtime::glam::{Mat4, Vec3, vec3};
use vat_runtime::offscreen::{Gpu, RgbaImage};
use vat_runtime::vat_core::format::Encoding;
use vat_runtime::wgpu::TextureFormat;
use vat_runtime::{Bake, Crowd, Instance, Light, Play, Target, View};

use crate::devices::{SIZE, Studio, assert_alike, gpu, outline, small_gpus, srgb};
use crate::rigs;

const MIRROR: Mat4 =
    Mat4::from_cols_array_2d(&[[-1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]]);

fn eye() -> Mat4 {
    look_at_mat4(vec3(0.0, 2.0, 4.0), vec3(0.0, 0.8, 0.0), Vec3::Y)
}

fn camera() -> Mat4 {
    perspective(0.8, 1.0, 0.5, 20.0) * eye()
}

/// Three robots, one of them mirrored and one in a crossfade.
fn trio(studio: &Studio, bake: &Bake, world: Mat4) -> Crowd {
    studio.stage.set_time(rigs::MONTH);
    let mut crowd = Crowd::new(&studio.renderer.load(bake).unwrap());
    let places = [Mat4::from_translation(Vec3::NEG_X), MIRROR, Mat4::from_translation(Vec3::X)];
    let mut spawn = |clip: usize| {
        crowd.spawn(Instance::new(world * places[clip], Play::looping(clip).time(0.2 * clip as f64))).unwrap()
    };
    let [.., last] = [0, 1, 2].map(&mut spawn);
    crowd.play(last, Play::once(3)).unwrap();
    studio.stage.advance(Duration::from_millis(100));
    crowd.prepare();
    crowd
}

fn portrait(gpu: &Gpu, bake: &Bake, target: Target, camera: Mat4) -> RgbaImage {
    let studio = Studio::new(gpu);
    studio.picture(&View::new(&studio.renderer, target, camera), &[&trio(&studio, bake, Mat4::IDENTITY)])
}

#[test]
fn pictures_agree_between_backends_limits_and_encodings() {
    let (reference, bones) = (portrait(gpu(), rigs::robot(), srgb(), camera()), rigs::robot_as(Encoding::Bones));
    for gpu in small_gpus().iter() {
        assert_alike(&reference, &portrait(gpu, rigs::robot(), srgb(), camera()), 0.01);
        assert_alike(&reference, &portrait(gpu, &bones, srgb(), camera()), 0.05);
    }
}

#[test]
fn reversed_depth_plain_formats_and_multisampling_show_the_same_picture() {
    let picture = |target, camera| portrait(gpu(), rigs::robot(), target, camera);
    let reference = picture(srgb(), camera());
    assert_alike(
        &reference,
        &picture(srgb().reversed_depth(), perspective_infinite_reverse(0.8, 1.0, 0.5) * eye()),
        0.005,
    );
    assert_alike(&reference, &picture(Target::color(TextureFormat::Rgba8Unorm), camera()), 0.0);

    let smooth = picture(srgb().samples(4), camera());
    let coverage = |picture: &RgbaImage| picture.pixels().map(|pixel| f32::from(pixel[3])).sum::<f32>();
    assert!((coverage(&smooth) / coverage(&reference) - 1.0).abs() < 0.03);
    assert!(smooth.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count() > 100);
}

#[test]
fn a_mirrored_world_in_a_mirrored_camera_looks_unchanged() {
    let studio = Studio::new(gpu());
    let picture = |world: Mat4| {
        let mut view = View::new(&studio.renderer, srgb(), camera() * world);
        view.set_light(Light { to_sun: world.transform_vector3(Light::default().to_sun), ..Light::default() });
        studio.picture(&view, &[&trio(&studio, rigs::robot(), world)])
    };
    assert_alike(&picture(Mat4::IDENTITY), &picture(MIRROR), 0.005);
}

#[test]
fn the_depth_pass_has_the_outline_of_the_colour_pass() {
    let studio = Studio::new(gpu());
    let (crowd, cut_out) = (trio(&studio, rigs::robot(), Mat4::IDENTITY), crate::materials::cut_out(&studio));
    let sun = orthographic(-2.0, 2.0, -2.0, 2.0, 0.0, 10.0) * eye();
    let cube_face = MIRROR * perspective(std::f32::consts::FRAC_PI_2, 1.0, 0.1, 10.0) * eye();
    for camera in [camera(), sun, cube_face] {
        let [colour, depth] = [srgb(), Target::depth_only()].map(|target| View::new(&studio.renderer, target, camera));
        let expected = outline(&studio.picture(&colour, &[&crowd, &cut_out]));
        let depths = studio.gpu.read(studio.draw(&depth, &[&crowd, &cut_out]).depth.unwrap().texture()).unwrap();
        let found: Vec<_> = depths.as_chunks().0.iter().map(|&depth| f32::from_ne_bytes(depth) < 1.0).collect();
        assert!(found == expected && found.contains(&true));
    }
}

#[test]
fn a_shadow_falls_where_the_sun_is_hidden() {
    let studio = Studio::new(gpu());
    let mut quads = Crowd::new(&studio.renderer.load_still(&crate::materials::quad(None, &[])).unwrap());
    let small = Mat4::from_translation(vec3(-0.5, 0.5, 1.0)) * Mat4::from_scale(Vec3::splat(0.2));
    for place in [Mat4::IDENTITY, small] {
        quads.spawn(Instance::new(place, Play::looping(0))).unwrap();
    }
    quads.prepare();
    let to_sun = vec3(-1.0, 0.0, 1.0);
    for (target, near, far) in [(Target::depth_only(), -3.0, 3.0), (Target::depth_only().reversed_depth(), 3.0, -3.0)] {
        let lens = orthographic(-1.5, 1.5, -1.5, 1.5, near, far) * look_at_mat4(Vec3::ZERO, -to_sun, Vec3::Y);
        let sun = View::new(&studio.renderer, target, lens);
        let mut view =
            crate::materials::head_on(&studio, Light { to_sun, sun: Vec3::ONE, sky: Vec3::ZERO, ground: Vec3::ZERO });
        view.set_shadow(&studio.draw(&sun, &[&quads]).depth.unwrap(), &sun);
        let picture = studio.picture(&view, &[&quads]);
        let quarters = [(1, 1), (3, 1), (1, 3), (3, 3)].map(|(x, y)| picture[(x * SIZE / 4, y * SIZE / 4)][0] > 200);
        assert_eq!(quarters, [true, false, true, true]);
    }
}

#[test]
fn crowds_share_pipelines_and_take_one_draw_a_material() {
    let studio = Studio::new(gpu());
    let view = View::new(&studio.renderer, srgb(), camera());
    let [first, second] = [(); 2].map(|()| trio(&studio, rigs::robot(), Mat4::IDENTITY));
    let canvas = studio.draw(&view, &[&first]);
    let (pipelines, mut draws) = (studio.renderer.pipeline_count(), 0);
    studio.gpu.submit(|encoder| draws = studio.renderer.render(&mut canvas.pass(encoder), &view, &[&second]));
    // The mirrored robot takes the second draw of each material.
    assert_eq!((studio.renderer.pipeline_count(), draws), (pipelines, 2 * second.model().parts().len()));
}

#[test]
fn a_normal_mapped_limb_rolled_half_a_turn_is_lit_like_one_posed_on_the_cpu() {
    let (studio, bake) = (Studio::new(gpu()), rigs::rolling_limb());
    let view = View::new(
        &studio.renderer,
        srgb(),
        perspective(0.8, 1.0, 0.5, 20.0) * Mat4::from_translation(Vec3::NEG_Z * 4.0),
    );
    let picture = |model, transform: Mat4| {
        let mut crowd = Crowd::new(&model);
        crowd.spawn(Instance::new(transform, Play::once(0).time(1.0))).unwrap();
        crowd.prepare();
        studio.picture(&view, &[&crowd])
    };
    let played = picture(studio.renderer.load(&bake).unwrap(), Mat4::IDENTITY);

    // The map leans every normal the same way, so the CPU can lean them itself and leave the map out.
    let (mut posed, roll) = (bake.mesh().clone(), Mat4::from_rotation_z(std::f32::consts::PI));
    posed.appearance.materials[0].as_object_mut().unwrap().remove("normalTexture").unwrap();
    let limb = &mut posed.primitives[0];
    limb.positions.iter_mut().for_each(|position| *position = roll.transform_point3(*position));
    limb.normals = Some(vec![roll.transform_vector3(rigs::LEAN); limb.positions.len()]);
    assert_alike(&played, &picture(studio.renderer.load_still(&posed).unwrap(), Mat4::IDENTITY), 0.01);

    posed.primitives[0].normals.as_mut().unwrap().fill(rigs::LEAN);
    let unturned = picture(studio.renderer.load_still(&posed).unwrap(), Mat4::IDENTITY);
    assert!(played[(SIZE / 2, SIZE / 2)][0].abs_diff(unturned[(SIZE / 2, SIZE / 2)][0]) > 10);
}
