//! Finds the path over the ground that a character's root takes.

use std::collections::HashSet;
use std::f32::consts::TAU;

use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3};

use super::model::Model;
use super::timeline::frames_at;
use crate::animate::keys::ROUNDING;
use crate::animate::{Moment, Motion};
use crate::format::RootPose;
use crate::import::scene::Property;

/// Samples a second, beside the clip's own keys. The path is straight between them.
pub const PATH_RATE: f64 = 60.0;

/// Where root motion has taken a character at each time of one clip. The default is no motion.
#[derive(Default)]
pub struct RootPath {
    /// In order of time, the earlier side of a jump first.
    samples: Vec<Moment>,
}

impl RootPath {
    pub fn trace(model: &Model, node: usize, clip: usize) -> RootPath {
        let motion = &model.rig.motions[clip];
        let intervals = frames_at(motion.duration, PATH_RATE) - 1;
        let grid = (0..=intervals).map(|sample| motion.duration * sample as f64 / intervals.max(1) as f64);
        let after = grid.chain(motion.key_times.iter().copied()).chain(motion.steps.iter().map(|step| step.last_key));
        let after = after.filter(|&time| {
            // A sample that is early only by rounding would show a jump before its earlier side.
            let next = motion.steps.partition_point(|step| step.last_key <= time);
            motion.steps.get(next).is_none_or(|step| time < step.time())
        });
        let sides = after.map(|time| (time, false)).chain(motion.steps.iter().map(|step| (step.first_key, true)));
        let moment = |(time, before)| Moment { clip: Some(clip as u32), time, before, ..Moment::default() };
        let mut samples: Vec<_> = sides.map(moment).collect();
        samples.sort_by(|a, b| a.time.total_cmp(&b.time).then(b.before.cmp(&a.before)));

        let mut matrices = Vec::with_capacity(samples.len());
        model.matrices(&samples, &[model.rig.anchors[node].bone()], &mut |_, bones, _| matrices.push(bones[0]));
        let start = Vec3::from(matrices[0].translation);
        let yaws = yaws(&matrices, &samples);
        for ((sample, matrix), yaw) in samples.iter_mut().zip(matrices).zip(yaws) {
            // The baked root stays where the clip began, and the track turns about the model's origin.
            let translation = Vec3::from(matrix.translation)
                - RootPose { yaw, ..RootPose::default() }.transform().transform_point3(start);
            sample.root = RootPose { translation: translation.with_y(0.0), yaw };
        }
        RootPath { samples }
    }

    pub fn at(&self, time: f64, before: bool) -> RootPose {
        let next = self
            .samples
            .partition_point(|sample| sample.time < time || sample.time == time && (sample.before || !before));
        let Some(from) = self.samples.get(next.saturating_sub(1)) else { return RootPose::default() };
        match self.samples.get(next) {
            Some(to) if to.before && !before && time * (1.0 + ROUNDING) >= to.time => {
                self.samples.get(next + 1).unwrap_or(to).root
            }
            Some(to) if to.time > from.time => {
                from.root.lerp(to.root, ((time - from.time) / (to.time - from.time)) as f32)
            }
            _ => from.root,
        }
    }
}

/// The turn about Y since the first sample, without wrapping: the twist of a swing-twist decomposition.
fn yaws(matrices: &[Affine3A], samples: &[Moment]) -> Vec<f32> {
    // Tipped past 120 degrees, as in a somersault, a heading means little and swings wildly.
    const UPRIGHT: f32 = 0.25;
    let rotations: Vec<_> = matrices.iter().map(|matrix| rotation(matrix.matrix3)).collect();
    let undo_start = rotations.iter().flatten().next().map_or(Quat::IDENTITY, |start| start.inverse());
    let (mut yaws, mut known) = (vec![0.0; matrices.len()], 0);
    for (sample, turn) in rotations.iter().enumerate().filter_map(|(sample, now)| Some((sample, (*now)? * undo_start)))
    {
        let half = Vec2::new(turn.w, turn.y);
        if half.length_squared() >= UPRIGHT {
            let change = libm::remainderf(2.0 * libm::atan2f(half.y, half.x) - yaws[known], TAU);
            let seconds = (samples[sample].time - samples[known].time).max(f64::MIN_POSITIVE);
            for between in known + 1..sample {
                yaws[between] = yaws[known] + change * ((samples[between].time - samples[known].time) / seconds) as f32;
            }
            (yaws[sample], known) = (yaws[known] + change, sample);
        }
    }
    let last = yaws[known];
    yaws[known..].fill(last);
    yaws
}

/// The rotation in a matrix that may be scaled, sheared or mirrored.
fn rotation(linear: Mat3A) -> Option<Quat> {
    let x = linear.x_axis.try_normalize()?;
    let z = x.cross(linear.y_axis.try_normalize()?).try_normalize()?;
    Some(Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z)))
}

/// The node that carries the character. Of those that most of the mesh hangs from, it is the highest that ends some clip
/// away from where it began; failing that, the highest that is moved at all, and then the highest that is turned.
pub fn find_root(model: &Model) -> Option<usize> {
    // As a share of the farthest that any of them travels.
    const TRAVEL: f32 = 0.1;
    let (links, skinning) = (&model.rig.links, &model.columns.skinning);
    let mut carried = vec![0.0; links.len()];
    for influence in &skinning.influences.items {
        carried[model.bones[influence.bone as usize].link] += f64::from(influence.weight);
    }
    (1..links.len()).rev().for_each(|link| carried[links[link].parent] += carried[link]);

    // Scenery that never moves does not count as the character.
    let moving: f64 = (1..links.len()).filter(|&link| links[link].parent == 0).map(|link| carried[link]).sum();
    let carriers = (1..links.len()).filter(|&link| carried[link] > moving / 2.0).map(|link| links[link].node);
    let carriers: Vec<_> = carriers.collect();

    let ends = |(clip, motion): (u32, &Motion)| {
        [0.0, motion.duration].map(|time| Moment { clip: Some(clip), time, ..Moment::default() })
    };
    let ends: Vec<_> = (0..).zip(&model.rig.motions).flat_map(ends).collect();
    let bones: Vec<_> = carriers.iter().map(|&node| model.rig.anchors[node].bone()).collect();
    let (mut starts, mut travels) = (vec![Vec3::ZERO; bones.len()], vec![0f32; bones.len()]);
    model.matrices(&ends, &bones, &mut |moment, matrices, _| {
        for ((start, travel), matrix) in starts.iter_mut().zip(&mut travels).zip(matrices) {
            let place = Vec3::from(matrix.translation);
            let moved = (place - std::mem::replace(start, place)).with_y(0.0).length();
            // A loop's ends differ by its exporter's rounding.
            if moment % 2 == 1 && moved > 1e-3 * place.length() {
                *travel = travel.max(moved);
            }
        }
    });
    let farthest = travels.iter().copied().fold(0.0, f32::max);
    let travelling = carriers.iter().zip(travels).find(|&(_, travel)| travel > TRAVEL * farthest).map(|(node, _)| node);

    let tracks = model.scene.clips.iter().flat_map(|clip| &clip.tracks);
    let sliding = tracks.filter(|track| track.property == Property::Translation && track.keys.moves());
    let sliding: HashSet<_> = sliding.map(|track| track.node).collect();
    travelling.or(carriers.iter().find(|node| sliding.contains(node))).or(carriers.first()).copied()
}
