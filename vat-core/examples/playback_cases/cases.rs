//! The one table that tests every decoder. Its answers come from the Rust rule and the CPU decoder.
//!
//! Case `n` is instance `n` of a crowd, which loops clip 0 from time 0 and then takes the case's steps. Its answers are
//! for column `n % columns` of [`model`], baked with the default options. Only that first loop is left to
//! begin out of step, because each player may seed later ones in its own way.

use std::time::Duration;

use vat_core::Bake;
use vat_core::format::{Play, Playback};
use vat_core::glam::{Vec3, vec3};
use vat_testkit::{Model, Shape, json, stock};

/// A month in, on a tick where the clock's lower half wraps.
const NOW: Duration = Duration::from_micros(600 << 32);

const fn after(microseconds: i64) -> Duration {
    Duration::from_micros((NOW.as_micros() as i64 + microseconds) as u64)
}

/// When every case is looked at. All its steps come earlier.
pub const CLOCKS: [Duration; 6] = [after(-1), NOW, after(1), after(70_000), after(430_000), after(2_600_000)];

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Play(Play),
    SetSpeed(f32),
}

#[derive(Clone, Copy)]
pub struct Expected {
    pub position: Vec3,
    pub normal: Vec3,
    pub finished: bool,
}

pub struct Case {
    pub steps: Vec<(Duration, Step)>,
    pub expected: [Expected; CLOCKS.len()],
}

/// No turn or mirror leaves it looking the same. It has a flat part, a clip that jumps, one with no length, and a name
/// that would break out of any file that did not quote it.
pub fn model() -> Model {
    let mut model = Model::new();
    let body = model.part("body", &stock::lopsided_shape().moved(vec3(0.1, 0.15, 0.2)));
    let block = Shape::cube().transformed(vat_core::glam::Mat4::from_scale(vec3(0.3, 0.25, 0.2)));
    let flat = model.part("flat", &Shape { normals: Vec::new(), ..block.moved(vec3(0.8, 0.6, 0.3)) });
    model.attach(flat, body);
    for (node, color) in [(body, [0.9, 0.4, 0.1, 1.0]), (flat, [0.1, 0.5, 0.9, 1.0])] {
        let material = json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}});
        model.primitive_mut(node)["material"] = model.add("materials", material).into();
    }
    for (name, axis, seconds) in [("x", Vec3::X, 1.0), ("y", Vec3::Y, 0.7), ("z", Vec3::Z, 1.3)] {
        model.clip(name).turn(body, axis, 90.0, seconds);
    }
    let places = [(0.0, Vec3::ZERO), (0.3137, Vec3::X * -0.5), (0.5, Vec3::Y * 0.4), (1.0, Vec3::Z * 0.3)];
    model.clip("jump").turn(body, Vec3::Y, 40.0, 1.0).interpolation("STEP").translate(body, &places);
    model.clip("a \"pose\" 'with' </script> `${x}` \\ 走る").translate(body, &[(0.0, Vec3::Y * 0.2)]);
    model
}

pub fn table(bake: &Bake) -> Vec<Case> {
    let clips = &bake.animation().clips;
    let mut scripts = Vec::new();
    // Each begins so that the clock finds it at an end, at a jump or in between.
    for (index, clip) in clips.iter().enumerate() {
        let jumps = clip.jumps.iter().map(|jump| jump.time);
        for play in [Play::looping(index), Play::once(index), Play::ping_pong(index)] {
            let play = play.fade(Duration::ZERO);
            for time in [0.0, 0.37, 1.0, 2.0].map(|part| part * clip.duration).into_iter().chain(jumps.clone()) {
                let start = NOW - Duration::from_micros((time * 1e6).round() as u64);
                scripts.extend(
                    [1.0, -1.0].map(|speed| vec![(Duration::ZERO, Step::Play(play.speed(speed).start(start)))]),
                );
            }
            for play in [
                play.speed(1.37).time(0.1),
                play.speed(-0.01).start(Duration::ZERO),
                play.speed(0.0).time(0.4),
                play.time(9.0),
            ] {
                scripts.push(vec![(Duration::ZERO, Step::Play(play))]);
            }
        }
    }
    // Asking again for the loop that is playing changes nothing.
    scripts.push(vec![(after(-50_000), Step::Play(Play::looping(0)))]);
    let mut random = fastrand::Rng::with_seed(1);
    scripts.extend((0..300).map(|_| random_script(&mut random, clips.len())));
    scripts.into_iter().enumerate().map(|(instance, steps)| answer(bake, instance, steps)).collect()
}

/// Steps that follow each other closely, so that they meet crossfades and one-shots under way.
fn random_script(random: &mut fastrand::Rng, clips: usize) -> Vec<(Duration, Step)> {
    let mut times: Vec<_> = (0..random.usize(1..5)).map(|_| after(-random.i64(2..900_000))).collect();
    times.sort();
    let mut step = |at: Duration| {
        let (clip, speed) = (random.usize(..clips), random.f32() * 6.0 - 3.0);
        let play = match random.u8(..7) {
            0 => Play::looping(clip).start(at - Duration::from_micros(random.u64(..2_000_000))),
            1 => Play::ping_pong(clip).time(random.f64() * 5.0 - 2.0),
            2 => Play::once(clip).start(at - Duration::from_secs(1) + Duration::from_micros(random.u64(..1_500_000))),
            3 | 4 => Play::once(clip).then(random.usize(..clips)),
            _ => return Step::SetSpeed(speed),
        };
        Step::Play(play.speed(speed).fade(Duration::from_millis(random.u64(..4) * 250)))
    };
    times.into_iter().map(|at| (at, step(at))).collect()
}

fn answer(bake: &Bake, instance: usize, steps: Vec<(Duration, Step)>) -> Case {
    let (clips, seed) = (&bake.animation().clips, instance as u32);
    let mut playback = Playback::new(clips, Play::looping(0), Duration::ZERO, seed).unwrap();
    for &(at, step) in &steps {
        match step {
            Step::Play(play) => playback.play(clips, play, at, seed).unwrap(),
            Step::SetSpeed(speed) => playback.set_speed(clips, speed, at).unwrap(),
        }
    }
    let column = instance % bake.animation().columns as usize;
    let expected = CLOCKS.map(|clock| {
        let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
        for shown in playback.shown(clips, clock) {
            let pose = bake.pose(shown.clip, shown.time);
            position += pose.positions[column] * shown.weight;
            normal += pose.normals[column] * shown.weight;
        }
        Expected { position, normal: normal.normalize(), finished: playback.has_finished(clock) }
    });
    Case { steps, expected }
}
