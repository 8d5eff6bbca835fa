//! The errors that the choice of level relies on, measured again by brute force.

use vat_runtime::glam::Vec3;
use vat_runtime::vat_core::format::Primitive;

use crate::rigs::{ENCODINGS, robot_as};

fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize()).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
}

#[test]
fn each_level_s_recorded_error_holds_at_random_times_and_in_crossfades() {
    let mut random = fastrand::Rng::with_seed(11);
    for bake in ENCODINGS.map(robot_as) {
        let (clips, lods, primitives) = (&bake.animation().clips, &bake.animation().lods, &bake.mesh().primitives);
        assert!(lods.len() >= 3);
        for (level, lod) in lods.iter().enumerate() {
            let columns = |own: &Primitive| {
                own.lods[level].iter().map(|&at| own.columns[at as usize] as usize).collect::<Vec<_>>()
            };
            let (corners, mut worst) = (primitives.iter().flat_map(columns).collect::<Vec<_>>(), 0f32);
            for case in 0..4 {
                let [from, to] = [(); 2].map(|()| {
                    let clip = random.usize(..clips.len());
                    bake.pose(clip, random.f64() * clips[clip].duration).positions
                });
                let fade = if case == 0 { random.f32() } else { 0.0 };
                let points: Vec<_> = from.iter().zip(to).map(|(from, to)| from.lerp(to, fade)).collect();
                let triangles: Vec<_> =
                    corners.as_chunks::<3>().0.iter().map(|own| own.map(|column| points[column])).collect();
                // Neighbouring columns are near each other, so the last one's triangle is tried first.
                let mut last = 0;
                for &point in &points {
                    let (count, mut nearest) = (triangles.len(), f32::MAX);
                    let outwards = (0..count)
                        .map(|step| if step % 2 == 0 { last + step / 2 } else { last + count - 1 - step / 2 });
                    let is_near = |at: &usize| {
                        nearest = nearest.min(distance(point, triangles[at % count]));
                        nearest <= worst.max(lod.error / 2.0)
                    };
                    last = outwards.into_iter().find(is_near).unwrap_or(last) % count;
                    worst = worst.max(nearest);
                }
            }
            assert!(worst <= lod.error && worst > lod.error / 2.0, "level {level}: {worst} for {}", lod.error);
        }
    }
}
