//! How far blending between frames strays from the source.
//!
//! At each probed time, the difference between a bone's true and blended matrices, applied to a box round its
//! vertices, bounds their error. Only where that bound could beat the worst so far are vertices measured. So the
//! answer is the exact worst over the probes, at little more than the cost of posing.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use foldhash::HashMap;
use glam::Vec3;

use super::kernel::{blend, morph};
use super::model::Model;
use super::timeline::{Segment, is_same_time};
use crate::animate::lanes::{Floats, Matrix, Vector, splat};
use crate::animate::{Moment, Motion, Poses, RigBone, Sampler};
use crate::format::{Bounds, Encoding};

/// How closely a segment is probed.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// At its keys and midway between them.
    Quick,
    /// Also at the quarters, where keys fall between frames.
    Close,
}

impl Care {
    /// Covers the peaks between probes. Between keys an error is close to a parabola, and one through three evenly
    /// spaced points is nowhere above 1.25 times the highest of them; through five, 1.125.
    pub fn margin(self) -> f32 {
        match self {
            Care::Quick => 1.25,
            Care::Close => 1.125,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub error: f32,
    pub time: f64,
}

#[derive(Clone)]
pub struct Gauge<'a> {
    model: &'a Model<'a>,
    /// The model's bones, and then any sockets.
    bones: Vec<RigBone>,
    /// The length of what a socket holds.
    reach: f32,
    encoding: Encoding,
    /// For each bone, round the positions of the columns that follow it.
    pub boxes: Vec<Bounds>,
    /// For each bone, the scalars that morph those columns, with the longest offset of each.
    pub morph_reach: Vec<Vec<(usize, f32)>>,
}

/// A segment's two rows and one time between them, in each lane.
struct Probe<S: Simd> {
    from: Poses<S>,
    to: Poses<S>,
    now: Poses<S>,
    share: Floats<S>,
    /// For each bone, its true matrix less its blended one.
    differences: Vec<Matrix<S>>,
    /// For each bone, an upper bound on the error of its columns.
    bounds: Vec<Floats<S>>,
}

impl<'a> Gauge<'a> {
    pub fn new(model: &'a Model<'a>, encoding: Encoding) -> Gauge<'a> {
        let skinning = &model.columns.skinning;
        let mut boxes = vec![Bounds::EMPTY; model.bones.len()];
        let mut morph_reach = vec![HashMap::<usize, f32>::default(); model.bones.len()];
        let mut longest = vec![0f32; model.rig.scalars.len()];
        for group in &model.columns.groups {
            let around = Bounds::around(skinning.positions[group.clone()].iter().copied());
            let (starts, mut used) = (&skinning.morphs.starts, Vec::new());
            for offset in &skinning.morphs.items[starts[group.start] as usize..starts[group.end] as usize] {
                let (scalar, squared) = (offset.weight as usize, offset.position.length_squared());
                if squared > longest[scalar] && std::mem::replace(&mut longest[scalar], squared) == 0.0 {
                    used.push(scalar);
                }
            }
            for bone in skinning.influences.get(group.start).iter().map(|influence| influence.bone as usize) {
                boxes[bone] = boxes[bone].union(around);
                for &scalar in &used {
                    let reach = morph_reach[bone].entry(scalar).or_default();
                    *reach = reach.max(longest[scalar].sqrt());
                }
            }
            used.into_iter().for_each(|scalar| longest[scalar] = 0.0);
        }
        let sorted = |reach: HashMap<usize, f32>| {
            let mut reach: Vec<_> = reach.into_iter().collect();
            reach.sort_by_key(|&(scalar, _)| scalar);
            reach
        };
        let morph_reach = morph_reach.into_iter().map(sorted).collect();
        Gauge { model, bones: model.bones.clone(), reach: 0.0, encoding, boxes, morph_reach }
    }

    /// A gauge that also watches the tip of something `reach` long in each of these nodes.
    pub fn with_sockets(&self, nodes: &[usize], reach: f32) -> Gauge<'a> {
        let mut gauge = Gauge { reach, ..self.clone() };
        gauge.bones.extend(nodes.iter().map(|&node| self.model.rig.anchors[node].bone()));
        gauge
    }

    /// The worst error in some segments of one clip, or `floor` if none is above that.
    /// It gives up at the first error above `enough`, which then need not be the worst.
    pub fn worst(&self, motion: &Motion, segments: &[Segment], care: Care, floor: f32, enough: f32) -> Worst {
        dispatch!(self.model.level, simd => self.worst_with(simd, motion, segments, care, floor, enough))
    }

    #[inline(always)]
    fn worst_with<S: Simd>(
        &self,
        simd: S,
        motion: &Motion,
        segments: &[Segment],
        care: Care,
        floor: f32,
        enough: f32,
    ) -> Worst {
        let (bones, zero) = (&self.bones, splat(simd, 0.0));
        let mut sampler = Sampler::new(simd, &self.model.rig);
        let (from, to, now) = Default::default();
        let mut probe = Probe { from, to, now, share: zero, differences: Vec::new(), bounds: Vec::new() };
        let mut worst = Worst { error: floor, time: 0.0 };
        let mut times = vec![Vec::new(); Floats::<S>::LEN];
        let mut moments = Vec::new();

        // A lane keeps its segment's two rows while it goes through that segment's probes. A few long segments are
        // dealt over all the lanes.
        let copies = (Floats::<S>::LEN / segments.len().max(1)).max(1);
        let shares: Vec<_> = segments.iter().flat_map(|segment| (0..copies).map(move |copy| (segment, copy))).collect();
        for block in shares.chunks(Floats::<S>::LEN) {
            let mut pose = |poses: &mut Poses<S>, moment: &dyn Fn(usize, &Segment) -> Moment| {
                moments.clear();
                moments.extend(block.iter().enumerate().map(|(lane, (segment, _))| moment(lane, segment)));
                sampler.pose(&moments, bones, poses);
            };
            pose(&mut probe.from, &|_, segment| segment.from);
            pose(&mut probe.to, &|_, segment| segment.to);
            for (times, (segment, _)) in times.iter_mut().zip(block) {
                probe_times(motion, segment, care, times);
            }
            let rounds = times[..block.len()].iter().map(|times| times.len().div_ceil(copies)).max().unwrap_or(0);
            for round in 0..rounds {
                let time = |lane: usize| times[lane][(round * copies + block[lane].1).min(times[lane].len() - 1)];
                let share = |lane: usize, Segment { start, end, .. }: &Segment| {
                    ((time(lane) - start) / (end - start).max(f64::MIN_POSITIVE)) as f32
                };
                pose(&mut probe.now, &|lane, segment| Moment {
                    time: time(lane),
                    before: false,
                    root: segment.from.root.lerp(segment.to.root, share(lane, segment)),
                    ..segment.from
                });
                probe.share = zero;
                for (lane, (segment, _)) in block.iter().enumerate() {
                    probe.share[lane] = share(lane, segment);
                }
                let errors = self.errors(simd, &mut probe, worst.error);
                for lane in 0..block.len() {
                    if errors[lane] > worst.error {
                        worst = Worst { error: errors[lane], time: time(lane) };
                    }
                }
                if worst.error > enough {
                    return worst;
                }
            }
        }
        worst
    }

    /// The largest error in each lane. One that is not above `floor` may come out too low.
    #[inline(always)]
    fn errors<S: Simd>(&self, simd: S, probe: &mut Probe<S>, floor: f32) -> Floats<S> {
        // Keeps rounding in a bound from hiding a vertex.
        const SLACK: f32 = 1.01;
        probe.differences.clear();
        probe.bounds.clear();
        for bone in 0..self.boxes.len() {
            let blended = probe.blended(&probe.from.bones[bone], &probe.to.bones[bone]);
            let difference = probe.now.bones[bone].plus_scaled(&blended, splat(simd, -1.0));
            let mut bound = farthest_corner(simd, &difference, self.boxes[bone]);
            for &(scalar, reach) in &self.morph_reach[bone] {
                if probe.from.active[scalar] || probe.to.active[scalar] || probe.now.active[scalar] {
                    bound += self.morph_difference(probe, bone, scalar).norm() * reach;
                }
            }
            probe.differences.push(difference);
            probe.bounds.push(bound * SLACK);
        }

        let (columns, skinning) = (&self.model.columns, &self.model.columns.skinning);
        let (mut squared, mut threshold) = (splat(simd, 0.0), floor);
        for group in &columns.groups {
            let mut bound = splat(simd, 0.0);
            for influence in skinning.influences.get(group.start) {
                bound = bound.max(probe.bounds[influence.bone as usize]);
            }
            if !bound.simd_gt(threshold).any_true() {
                continue;
            }
            for column in group.clone().filter(|&column| columns.new_point[column]) {
                let error = self.error(simd, probe, column);
                squared = squared.max(error.dot(error));
            }
            threshold = threshold.max(squared.reduce_max().sqrt());
        }
        let mut errors = squared.sqrt();
        for socket in self.boxes.len()..self.bones.len() {
            let (from, to, now) = (&probe.from.bones[socket], &probe.to.bones[socket], &probe.now.bones[socket]);
            let miss = now.plus_scaled(&probe.blended(from, to), splat(simd, -1.0));
            // Relative to the socket's own scale, which is 0.01 in a rig from centimetres. A turn about one axis
            // moves the other two alike, and the norm of a rotation is the root of three.
            let scale = from.norm().max(to.norm()).max(now.norm()).max(f32::MIN_POSITIVE);
            let swing = miss.norm() / scale * (1.5f32.sqrt() * self.reach);
            errors = errors.max(miss.translation.dot(miss.translation).sqrt() + swing);
        }
        errors
    }

    /// What multiplies a morph offset in the source, less what multiplies it in playback.
    #[inline(always)]
    fn morph_difference<S: Simd>(&self, probe: &Probe<S>, bone: usize, scalar: usize) -> Matrix<S> {
        let (mut from, mut to) = (probe.from.scalars[scalar], probe.to.scalars[scalar]);
        if self.encoding == Encoding::Bones {
            from += (to - from) * probe.share;
            to = from;
        }
        let played = probe.blended(&probe.from.bones[bone].scaled(from), &probe.to.bones[bone].scaled(to));
        played.plus_scaled(&probe.now.bones[bone], -probe.now.scalars[scalar])
    }

    /// From where a column is played to where it is in the source.
    #[inline(always)]
    fn error<S: Simd>(&self, simd: S, probe: &Probe<S>, column: usize) -> Vector<S> {
        let skinning = &self.model.columns.skinning;
        let (influences, offsets) = (skinning.influences.get(column), skinning.morphs.get(column));
        let error = blend(simd, influences, &probe.differences).point(Vector::splat(simd, skinning.positions[column]));
        if offsets.is_empty() {
            return error;
        }
        let mut from = morph::<S, false>(simd, Vec3::ZERO, offsets, &probe.from);
        let mut to = morph::<S, false>(simd, Vec3::ZERO, offsets, &probe.to);
        if self.encoding == Encoding::Bones {
            from = from + (to - from).scaled(probe.share);
            to = from;
        }
        let from = blend(simd, influences, &probe.from.bones).direction(from);
        let to = blend(simd, influences, &probe.to.bones).direction(to);
        let now = morph::<S, false>(simd, Vec3::ZERO, offsets, &probe.now);
        error + blend(simd, influences, &probe.now.bones).direction(now) - (from + (to - from).scaled(probe.share))
    }
}

impl<S: Simd> Probe<S> {
    /// Exact where the two are equal, so what stands still has no error at all.
    #[inline(always)]
    fn blended(&self, from: &Matrix<S>, to: &Matrix<S>) -> Matrix<S> {
        from.plus_scaled(&to.plus_scaled(from, splat(self.share.token(), -1.0)), self.share)
    }
}

/// An upper bound on the length of `matrix` applied to any point in a box, at most a little above that at a corner.
#[inline(always)]
fn farthest_corner<S: Simd>(simd: S, matrix: &Matrix<S>, bounds: Bounds) -> Floats<S> {
    let half = Vector::splat(simd, bounds.size() / 2.0);
    let centre = matrix.point(Vector::splat(simd, bounds.centre()));
    let (x, y, z) = (matrix.x.scaled(half.x), matrix.y.scaled(half.y), matrix.z.scaled(half.z));
    let squares = centre.dot(centre) + x.dot(x) + y.dot(y) + z.dot(z);
    let along = centre.dot(x).abs() + centre.dot(y).abs() + centre.dot(z).abs();
    let across = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
    (squares + (along + across) * 2.0).sqrt()
}

/// The times to probe in a segment: its keys, where the error has corners, and points between them. Never none.
pub fn probe_times(motion: &Motion, segment: &Segment, care: Care, out: &mut Vec<f64>) {
    let first = motion.key_times.partition_point(|&key| is_same_time(segment.start, key));
    let count = motion.key_times[first..].partition_point(|&key| !is_same_time(key, segment.end));
    let mut start = segment.start;
    out.clear();
    for &end in motion.key_times[first..first + count].iter().chain([&segment.end]) {
        let is_long = 8.0 * (end - start) > segment.end - segment.start;
        let lopsided = care == Care::Close && is_long && (count > 0 || motion.curves);
        let parts = if motion.curves { 4 } else { 2 } * if lopsided { 2 } else { 1 };
        out.extend((1..=parts).map(|part| start + (end - start) * f64::from(part) / f64::from(parts)));
        start = end;
    }
    // The end is a row, unless one frame stands for the whole clip.
    if segment.to.time > segment.from.time {
        out.pop();
    }
}
