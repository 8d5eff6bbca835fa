//! What is kept of a clip's errors.

use fearless_simd::prelude::*;

use super::super::model::Model;
use super::Accuracy;
use super::compare::{Errors, Pair, Sample};
use crate::animate::lanes::Floats;

/// The largest squared distance in each of the bake's columns.
pub struct ColumnErrors(pub Vec<f32>);

impl Errors for ColumnErrors {
    #[inline(always)]
    fn add<S: Simd>(&mut self, _: &[Sample], _: u32, Pair { baked, .. }: Pair, [position, _]: [Floats<S>; 2]) {
        self.0[baked as usize] = position.max(self.0[baked as usize]).reduce_max();
    }

    fn merge(self, later: Self) -> Self {
        ColumnErrors(self.0.into_iter().zip(later.0).map(|(a, b)| a.max(b)).collect())
    }
}

/// Squared errors: the largest, and how many fell in each of 64 steps an octave.
pub struct Tally {
    max: f32,
    time: f64,
    column: u32,
    counts: Vec<u64>,
}

/// Of positions and of normals.
impl Errors for [Tally; 2] {
    #[inline(always)]
    fn add<S: Simd>(&mut self, samples: &[Sample], source: u32, pair: Pair, [position, normal]: [Floats<S>; 2]) {
        self[0].add::<S>(samples, source, position);
        if pair.smooth {
            self[1].add::<S>(samples, source, normal);
        }
    }

    fn merge(self, later: Self) -> Self {
        let [positions, normals] = self;
        [positions.merge(&later[0]), normals.merge(&later[1])]
    }
}

impl Tally {
    /// Leaves a float's exponent and six bits of its fraction.
    const DROPPED_BITS: u32 = 17;

    pub fn new() -> Tally {
        Tally { max: 0.0, time: 0.0, column: 0, counts: vec![0; 1 << (31 - Tally::DROPPED_BITS)] }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, samples: &[Sample], column: u32, squares: Floats<S>) {
        for (sample, squared) in samples.iter().zip(squares.as_slice()) {
            // A negative number has no step.
            if let Some(count) = self.counts.get_mut((squared.to_bits() >> Tally::DROPPED_BITS) as usize) {
                *count += u64::from(sample.even);
            }
        }
        if squares.simd_gt(self.max).any_true() {
            for (sample, &squared) in samples.iter().zip(squares.as_slice()) {
                if squared > self.max {
                    (self.max, self.time, self.column) = (squared, sample.time, column);
                }
            }
        }
    }

    fn merge(mut self, later: &Tally) -> Tally {
        self.counts.iter_mut().zip(&later.counts).for_each(|(count, more)| *count += more);
        if later.max > self.max { Tally { counts: self.counts, ..*later } } else { self }
    }

    pub fn summary(&self, model: &Model, unit: impl Fn(f32) -> f32) -> Accuracy {
        let mut above = self.counts.iter().sum::<u64>() / 100;
        let step = self.counts.iter().rposition(|&count| above.checked_sub(count).map(|left| above = left).is_none());
        let p99 = step.map_or(0.0, |step| f32::from_bits((step as u32 + 1) << Tally::DROPPED_BITS)).min(self.max);
        Accuracy {
            max: unit(self.max.sqrt()),
            p99: unit(p99.sqrt()),
            time: self.time,
            node: node_of(model, self.column),
        }
    }
}

fn node_of(model: &Model, column: u32) -> String {
    let vertex = model.columns.of_vertex.iter().position(|&other| other == column).unwrap_or(0);
    let piece = &model.pieces[model.pieces.partition_point(|piece| piece.first_vertex <= vertex) - 1];
    let (scene, part) = (model.scene, &model.scene.parts[piece.part]);
    let joint = part.skin.zip(scene.surfaces[part.surface].influences.as_ref()).and_then(|(skin, lists)| {
        let heaviest = lists.get(vertex - piece.first_vertex).iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?;
        Some(scene.skins[skin][heaviest.bone as usize].node)
    });
    scene.node_name(joint.unwrap_or(part.node))
}
