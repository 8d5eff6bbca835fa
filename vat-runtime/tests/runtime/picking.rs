//! What the picker finds, beside the depths that the renderer draws.

use std::time::Duration;

use vat_runtime::glam::camera::rh::proj::directx::{perspective, perspective_infinite_reverse};
use vat_runtime::glam::{Mat4, Vec3, vec3};
use vat_runtime::{Crowd, Instance, Pick, Picker, Play, Sight, View};

use crate::devices::{SIZE, Studio, gpu, small_gpus, srgb};
use crate::rigs::robot;

fn pick(studio: &Studio, picker: &mut Picker, sight: &Sight, pixel: [u32; 2], crowds: &[&Crowd]) -> Pick {
    studio.gpu.submit(|encoder| picker.request(encoder, sight, pixel, crowds)).unwrap();
    studio.gpu.wait().unwrap();
    picker.poll(crowds).unwrap()
}

/// Two crowds of two robots, where each robot hides part of the next.
fn queue(studio: &Studio, reversed: bool) -> ([Crowd; 2], View) {
    let model = studio.renderer.load(robot()).unwrap();
    let mut crowds = [&model; 2].map(Crowd::new);
    for index in 0..4 {
        let place = vec3(index as f32 * 0.5 - 0.6, 0.0, index as f32 * -0.7);
        crowds[(index + 1) % 2].spawn(Instance::new(place, Play::looping(index))).unwrap();
    }
    crowds.iter_mut().for_each(|crowd| _ = crowd.prepare());
    studio.stage.set_time(Duration::from_millis(420));
    let (lens, target) = match reversed {
        true => (perspective_infinite_reverse(0.7, 1.0, 0.1), srgb().reversed_depth()),
        false => (perspective(0.7, 1.0, 0.5, 20.0), srgb()),
    };
    (crowds, View::new(&studio.renderer, target, lens * Mat4::from_translation(vec3(0.0, -0.9, -3.0))))
}

#[test]
fn a_pick_is_the_instance_and_the_point_that_were_drawn_there() {
    let small = small_gpus();
    for (device, reversed) in [(gpu(), false), (gpu(), true), (&small[small.len() - 1], false)] {
        // Depths are read from the default device, since WebGL2's cannot be copied.
        let (painter, studio) = (Studio::new(gpu()), Studio::new(device));
        let (([a, b], view), mut picker) = (queue(&painter, reversed), Picker::new(&studio.stage));
        let depths = gpu().read(painter.draw(&view, &[&a, &b]).depth.unwrap().texture()).unwrap();
        let (depths, ([a, b], view)) = (bytemuck::pod_collect_to_vec::<u8, f32>(&depths), queue(&studio, reversed));
        let (sight, mut found, mut wrong) = (view.sight([SIZE; 2]), std::collections::HashSet::new(), 0);
        for at in (0..SIZE * SIZE).step_by(61) {
            let (pixel, depth) = ([at % SIZE, at / SIZE], depths[at as usize]);
            let [x, y] = pixel.map(|along| (along as f32 + 0.5) / SIZE as f32 * 2.0 - 1.0);
            let drawn =
                (depth > 0.0 && depth < 1.0).then(|| sight.world_to_clip.inverse().project_point3(vec3(x, -y, depth)));
            match (pick(&studio, &mut picker, &sight, pixel, &[&a, &b]).hit, drawn) {
                (Some(hit), Some(drawn)) if hit.position.distance(drawn) < 0.01 => {
                    let bounds = [&a, &b][hit.crowd].bounds(hit.instance).unwrap();
                    assert!(hit.position.clamp(bounds.min, bounds.max).distance(hit.position) < 1e-3);
                    found.insert(hit.instance);
                }
                (None, None) => {}
                // The two draws round an edge differently.
                _ => wrong += 1,
            }
        }
        assert!(found.len() == 4 && wrong <= 1, "{} found, {wrong} wrong", found.len());
    }
}

#[test]
fn an_answer_comes_once_and_never_names_an_instance_that_took_a_removed_one_s_number() {
    let studio = Studio::new(gpu());
    let (([other, mut crowd], view), mut picker) = (queue(&studio, false), Picker::new(&studio.stage));
    let sight = view.sight([SIZE; 2]);
    assert_eq!(picker.poll(&[&crowd]), None);
    assert_eq!(pick(&studio, &mut picker, &sight, [SIZE, 0], &[&crowd]), Pick { pixel: [SIZE, 0], hit: None });
    let mut along = (0..SIZE).step_by(4).map(|x| pick(&studio, &mut picker, &sight, [x, SIZE / 2], &[&crowd]));
    let Pick { pixel, hit } = along.find(|pick| pick.hit.is_some()).unwrap();
    assert_eq!(picker.poll(&[&crowd]), None);

    gpu().submit(|encoder| picker.request(encoder, &sight, pixel, &[&crowd])).unwrap();
    gpu().wait().unwrap();
    let reordered = picker.poll(&[&other, &crowd]).unwrap().hit.unwrap();
    assert_eq!((reordered.crowd, reordered.instance), (1, hit.unwrap().instance));

    gpu().submit(|encoder| picker.request(encoder, &sight, pixel, &[&crowd])).unwrap();
    crowd.remove(hit.unwrap().instance).unwrap();
    crowd.spawn(Instance::new(Vec3::ZERO, Play::looping(0))).unwrap();
    gpu().wait().unwrap();
    assert_eq!(picker.poll(&[&crowd]), Some(Pick { pixel, hit: None }));
}
