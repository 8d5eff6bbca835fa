//! The shader against the CPU decoder.

use std::time::Duration;

use vat_runtime::glam::{Affine3A, Quat, Vec3, vec3};
use vat_runtime::offscreen::Gpu;
use vat_runtime::vat_core::format::{Encoding, Pose};
use vat_runtime::{Bake, Crowd, Instance, InstanceId, Model, Play};

use crate::devices::{gpu, small_gpus};
use crate::probe::{Probe, Probed};
use crate::rigs::{self, ENCODINGS, MONTH};

const TICK: Duration = Duration::from_micros(1);

/// What the CPU says that an instance looks like in the world.
fn expected(bake: &Bake, crowd: &Crowd, id: InstanceId, now: Duration) -> Pose {
    let shown = crowd.playback(id).unwrap().shown(&bake.animation().clips, now);
    let poses: Vec<_> = shown.map(|shown| (bake.pose(shown.clip, shown.time), shown.weight)).collect();
    let transform = crowd.transform(id).unwrap();
    let vertex = |column: usize| {
        let position = poses.iter().map(|(pose, weight)| pose.positions[column] * *weight).sum();
        let normal: Vec3 = poses.iter().map(|(pose, weight)| pose.normals[column] * *weight).sum();
        (transform.transform_point3(position), (transform.matrix3.inverse().transpose() * normal).normalize())
    };
    let (positions, normals) = (0..poses[0].0.positions.len()).map(vertex).unzip();
    Pose { positions, normals }
}

struct Bench<'a> {
    probe: &'a Probe<'a>,
    bake: &'a Bake,
    crowd: Crowd,
}

impl<'a> Bench<'a> {
    fn new(probe: &'a Probe, bake: &'a Bake, now: Duration) -> Bench<'a> {
        probe.stage.set_time(now);
        Bench { probe, bake, crowd: Crowd::new(&Model::new(&probe.stage, bake).unwrap()) }
    }

    /// Draws a frame, and compares every vertex with the CPU's, with its instance's bounds and with its clips' rows.
    fn frame(&mut self, now: Duration) -> Vec<Probed> {
        self.probe.stage.set_time(now);
        self.crowd.prepare();
        let (clips, count) = (&self.bake.animation().clips, self.bake.mesh().vertex_count());
        let probed = self.probe.read(self.crowd.batches(), 0..count as u32);
        for (id, vertices) in self.crowd.ids().zip(probed.chunks(count)) {
            let (pose, bounds) = (expected(self.bake, &self.crowd, id, now), self.crowd.bounds(id).unwrap());
            let shown: Vec<_> = self.crowd.playback(id).unwrap().shown(clips, now).collect();
            for vertex in vertices {
                let (position, normal) = (pose.positions[vertex.column], pose.normals[vertex.column]);
                let agrees = vertex.position.distance(position) < 2e-5 && vertex.normal.distance(normal) < 1e-3;
                assert!(agrees, "at {now:?}, {shown:?}: {vertex:?}, and the CPU has {position} and {normal}");
                // Bones are rounded apart from the bounds, by a 16-bit step.
                assert!(vertex.position.clamp(bounds.min, bounds.max).distance(vertex.position) < 5e-4, "{vertex:?}");
                let own = |row: &u32| shown.iter().any(|shown| clips[shown.clip].rows().contains(row));
                assert!(vertex.rows.iter().all(own), "at {now:?}, {shown:?} read rows {:?}", vertex.rows);
            }
        }
        probed
    }
}

fn lopsided_transform(random: &mut fastrand::Rng) -> Affine3A {
    let mut vector = || vec3(random.f32(), random.f32(), random.f32());
    let (scale, turn, place) = (vector() + 0.5, Quat::from_scaled_axis(vector() * 3.0), vector());
    Affine3A::from_scale_rotation_translation(scale * if random.bool() { 1.0 } else { -1.0 }, turn, place)
}

fn check_ends_and_jumps(gpu: &Gpu) {
    let (probe, mut random) = (Probe::new(gpu), fastrand::Rng::with_seed(1));
    for (encoding, now) in
        ENCODINGS.into_iter().flat_map(|encoding| [(encoding, Duration::from_secs(9)), (encoding, MONTH)])
    {
        let bake = rigs::lopsided(encoding);
        let mut bench = Bench::new(&probe, &bake, Duration::ZERO);
        // Each instance begins so that the clock finds it at one of these moments.
        for (index, clip) in bake.animation().clips.iter().enumerate() {
            let jumps = clip.jumps.iter().map(|jump| jump.time);
            for time in [0.0, 0.37 * clip.duration, clip.duration, 2.0 * clip.duration].into_iter().chain(jumps) {
                for play in [Play::looping(index), Play::once(index), Play::ping_pong(index)] {
                    for speed in [1.0, -1.0] {
                        let play = play.speed(speed).start(now - Duration::from_secs_f64(time));
                        bench.crowd.spawn(Instance::new(lopsided_transform(&mut random), play)).unwrap();
                    }
                }
            }
            // These have been playing since the clock began.
            for play in [Play::looping(index).speed(1.37), Play::ping_pong(index).speed(-0.01), Play::once(index)] {
                bench.crowd.spawn(Instance::new(lopsided_transform(&mut random), play)).unwrap();
            }
        }
        for now in [now - TICK, now, now + TICK, now + 1000 * TICK] {
            bench.frame(now);
        }
    }
}

#[test]
fn the_shader_equals_the_cpu_round_every_end_and_jump() {
    let bones = rigs::lopsided(Encoding::Bones);
    let skinning = bones.skinning().unwrap();
    let most_influences = (0..skinning.positions.len()).map(|column| skinning.influences.get(column).len()).max();
    assert!(skinning.morph_weights > 0 && most_influences > Some(4));
    assert!(bones.animation().clips.iter().any(|clip| !clip.jumps.is_empty()));
    check_ends_and_jumps(gpu());
}

#[test]
fn the_shader_equals_the_cpu_on_gl_and_under_webgl2_limits() {
    small_gpus().iter().for_each(check_ends_and_jumps);
}

#[test]
fn a_crowd_that_keeps_changing_is_drawn_as_the_cpu_says_and_knows_its_last_frame() {
    let probe = Probe::new(gpu());
    // The second start crosses the tick where the clock's lower half wraps.
    for (encoding, mut now) in ENCODINGS.into_iter().zip([MONTH, Duration::from_micros((1 << 32) - 1_000_000)]) {
        let (bake, mut random) = (rigs::lopsided(encoding), fastrand::Rng::with_seed(2));
        let (mut bench, clips) = (Bench::new(&probe, &bake, now), bake.animation().clips.len());
        let mut last: Vec<Probed> = Vec::new();
        let mut crossfades = 0;
        for _ in 0..25 {
            let mut born = Vec::new();
            for id in bench.crowd.ids().collect::<Vec<_>>() {
                let (clip, other, speed) = (random.usize(..clips), random.usize(..clips), random.f32() * 6.0 - 3.0);
                match random.u8(..16) {
                    0 => bench.crowd.play(id, Play::looping(clip).speed(speed)),
                    1 => bench.crowd.play(id, Play::once(clip).speed(speed * 3.0).then(other)),
                    2 => bench.crowd.play(id, Play::ping_pong(clip).fade(Duration::ZERO)),
                    3 => bench.crowd.set_speed(id, speed),
                    4 => bench.crowd.set_transform(id, lopsided_transform(&mut random)),
                    5 if random.bool() => bench.crowd.remove(id),
                    _ => Ok(()),
                }
                .unwrap();
            }
            // Enough to outgrow the first textures on the way.
            for _ in 0..20 {
                let instance = Instance::new(lopsided_transform(&mut random), Play::looping(random.usize(..clips)));
                born.push(bench.crowd.spawn(instance).unwrap().number());
            }
            now += Duration::from_micros(random.u64(..160_000));
            let frame = bench.frame(now);
            let count = bake.mesh().vertex_count();
            for vertices in frame.chunks(count).filter(|vertices| !born.contains(&vertices[0].instance)) {
                let before = &last[last.partition_point(|vertex| vertex.instance < vertices[0].instance)..];
                for (vertex, before) in vertices.iter().zip(before) {
                    assert!(vertex.previous.distance(before.position) < 1e-5, "{vertex:?} was {before:?}");
                }
            }
            crossfades += bench.crowd.ids().filter(|&id| bench.crowd.current(id).unwrap().weight < 1.0).count();
            last = frame;
        }
        assert!(crossfades > 100 && bench.crowd.slots() > 256);
    }
}
