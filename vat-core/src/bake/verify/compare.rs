//! Compares what a bake plays with its source, with a sample in each SIMD lane.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::super::kernel::{self, Sink};
use super::super::model::Model;
use crate::Bake;
use crate::animate::lanes::{Floats, Vector, splat};
use crate::animate::{Moment, Poses, Sampler};
use crate::format::{Lists, Pose};

#[derive(Clone, Copy)]
pub struct Sample {
    pub time: f64,
    /// Evenly spaced samples give the percentile. The others are where a peak is likely.
    pub even: bool,
}

/// A column of the bake that plays one of the source's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub baked: u32,
    pub smooth: bool,
}

/// What collects a clip's errors. Mark `add` `#[inline(always)]`.
pub trait Errors: Send {
    /// Squared distances between positions and between unit normals, which are below 0 where there is no normal.
    fn add<S: Simd>(&mut self, samples: &[Sample], source: u32, pair: Pair, squares: [Floats<S>; 2]);
    fn merge(self, later: Self) -> Self;
}

/// One clip of a bake.
pub struct Job<'a> {
    pub bake: &'a Bake,
    pub model: &'a Model<'a>,
    /// For each of the source's columns.
    pub pairs: &'a Lists<Pair>,
    pub clip: usize,
    /// The source's number for the clip.
    pub source: u32,
}

/// A pose that samples are mixed from.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Row(u32),
    /// Bones are mixed before skinning, so there each sample has its own.
    Time(f64),
}

impl Job<'_> {
    /// `decoded` keeps poses from one call to the next.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        samples: &[Sample],
        decoded: &mut Vec<(Anchor, Pose)>,
        errors: &mut impl Errors,
    ) {
        let (Job { bake, model, .. }, clip) = (self, &self.bake.animation.clips[self.clip]);
        let (mut sampler, mut poses) = (Sampler::new(simd, &model.rig), Poses::default());
        // Rounding can flatten a bone that has nearly vanished, but a texel with no normal is as wrong as can be.
        let no_normal = if bake.skinning().is_some() { -1.0 } else { 4.0 };
        for samples in samples.chunks(Floats::<S>::LEN) {
            let (mut moments, mut shares) = (Vec::new(), Vec::<(Anchor, Floats<S>)>::new());
            for (lane, &Sample { time, .. }) in samples.iter().cycle().take(Floats::<S>::LEN).enumerate() {
                let blend = clip.blend(time);
                moments.push(Moment { clip: Some(self.source), time, before: false, root: bake.tracks().root(blend) });
                let rows = [(Anchor::Row(blend.from), 1.0 - blend.weight), (Anchor::Row(blend.to), blend.weight)];
                let own = [(Anchor::Time(time), 1.0)];
                for &(anchor, share) in if bake.skinning().is_some() { &own[..] } else { &rows } {
                    let place = shares.iter().position(|known| known.0 == anchor).unwrap_or(shares.len());
                    shares.extend((place == shares.len()).then_some((anchor, splat(simd, 0.0))));
                    shares[place].1[lane] += share;
                }
            }
            self.decode(&shares.iter().map(|&(anchor, _)| anchor).collect::<Vec<_>>(), decoded);
            let played: Vec<_> = decoded.iter().zip(shares).map(|((_, pose), (_, share))| (pose, share)).collect();
            sampler.pose(&moments, &model.bones, &mut poses);
            let position = Vector::splat(simd, Vec3::ZERO);
            let mut sink = Comparison { no_normal, pairs: self.pairs, played: &played, samples, errors, position };
            kernel::skin(simd, &model.columns, 0..model.columns.len(), &poses, &mut sink);
        }
    }

    /// Puts these poses first among the decoded ones, in the memory of those that are no longer wanted.
    fn decode(&self, anchors: &[Anchor], decoded: &mut Vec<(Anchor, Pose)>) {
        for (place, &anchor) in anchors.iter().enumerate() {
            let found = decoded.iter().position(|known| known.0 == anchor).unwrap_or_else(|| {
                let spare = decoded.iter().position(|known| !anchors.contains(&known.0)).unwrap_or(decoded.len());
                decoded.extend((spare == decoded.len()).then(|| (anchor, Pose::default())));
                decoded[spare].0 = anchor;
                match anchor {
                    Anchor::Row(row) => self.bake.decode_row(
                        self.clip,
                        row,
                        0..self.bake.animation.columns as usize,
                        &mut decoded[spare].1,
                    ),
                    Anchor::Time(time) => decoded[spare].1 = self.bake.decode(self.clip, time, Vec3::ZERO),
                }
                spare
            });
            decoded.swap(place, found);
        }
    }
}

struct Comparison<'a, S: Simd, E> {
    /// The square of the error where only the source has a normal.
    no_normal: f32,
    pairs: &'a Lists<Pair>,
    /// Poses, with each lane's share of them.
    played: &'a [(&'a Pose, Floats<S>)],
    samples: &'a [Sample],
    errors: &'a mut E,
    position: Vector<S>,
}

impl<S: Simd, E: Errors> Sink<S> for Comparison<'_, S, E> {
    const NORMALS: bool = true;

    #[inline(always)]
    fn point(&mut self, _: usize, position: Vector<S>) {
        self.position = position;
    }

    #[inline(always)]
    fn column(&mut self, column: usize, normal: Vector<S>) {
        let (simd, wanted) = (normal.x.token(), normal.unit());
        for &pair in self.pairs.get(column) {
            // From the first pose, so that a mix of equal positions is exact however far out they are.
            let origin = self.played[0].0.positions[pair.baked as usize];
            let (mut miss, mut normal) = (Vector::splat(simd, origin) - self.position, Vector::splat(simd, Vec3::ZERO));
            for &(pose, share) in self.played {
                miss = miss + Vector::splat(simd, pose.positions[pair.baked as usize] - origin).scaled(share);
                normal = normal + Vector::splat(simd, pose.normals[pair.baked as usize]).scaled(share);
            }
            let turn = normal.scaled(splat(simd, 1.0) / normal.dot(normal).sqrt()) - wanted;
            // A part that has shrunk to nothing faces nowhere, and its normals are not numbers.
            let turn = turn.dot(turn);
            let turn = turn
                .simd_le(5.0)
                .select(turn, wanted.x.simd_le(2.0).select(splat(simd, self.no_normal), splat(simd, -1.0)));
            // A bake that decodes to NaN must not pass for a perfect one.
            let miss = miss.dot(miss);
            let miss = miss.simd_le(f32::MAX).select(miss, splat(simd, f32::MAX));
            self.errors.add::<S>(self.samples, column as u32, pair, [miss, turn]);
        }
    }
}
