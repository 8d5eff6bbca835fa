//! Skins vertices straight into packed texels. This is `format::texel` with a row in each SIMD lane.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::kernel::{self, Sink};
use super::model::Model;
use crate::animate::lanes::{Floats, MOST_LANES, Vector, splat};
use crate::animate::{Moment, Poses, Sampler};
use crate::format::texel::{NORMAL_ONE, NORMAL_ZERO, steps_per_unit};
use crate::format::{Clip, Texel};

/// Columns that are turned from lanes into rows at a time. They stay in the first-level cache.
const TILE: usize = 64;

/// Fills a row of `out` for each moment, `stride` texels apart.
pub fn pack_rows(
    model: &Model,
    clips: &[Clip],
    moments: &[Moment],
    columns: Range<usize>,
    out: &mut [Texel],
    stride: usize,
) {
    dispatch!(model.level, simd => pack_with(simd, model, clips, moments, columns, out, stride));
}

#[inline(always)]
fn pack_with<S: Simd>(
    simd: S,
    model: &Model,
    clips: &[Clip],
    moments: &[Moment],
    columns: Range<usize>,
    out: &mut [Texel],
    stride: usize,
) {
    let lanes = Floats::<S>::LEN;
    let (mut sampler, mut poses) = (Sampler::new(simd, &model.rig), Poses::default());
    let (zero, nothing) = (Vector::splat(simd, Vec3::ZERO), S::i32s::splat(simd, 0));
    let mut tile = [[[0; 4]; MOST_LANES]; TILE];
    for (moments, out) in moments.chunks(lanes).zip(out.chunks_mut(lanes * stride)) {
        sampler.pose(moments, &model.bones, &mut poses);
        let (mut origin, mut steps) = (zero, zero);
        for (lane, moment) in moments.iter().enumerate() {
            let bounds = clips[moment.clip.unwrap_or(0) as usize].bounds;
            origin.set_lane(lane, bounds.min);
            steps.set_lane(lane, steps_per_unit(bounds));
        }
        for start in columns.clone().step_by(TILE) {
            let range = start..columns.end.min(start + TILE);
            let mut packer = Packer { origin, steps, xy: nothing, z: nothing, first_column: start, tile: &mut tile };
            kernel::skin(simd, &model.columns, range.clone(), &poses, &mut packer);
            for (lane, row) in out.chunks_mut(stride).take(moments.len().min(lanes)).enumerate() {
                for (texel, column) in row[start - columns.start..][..range.len()].iter_mut().zip(&tile) {
                    *texel = column[lane];
                }
            }
        }
    }
}

struct Packer<'a, S: Simd> {
    origin: Vector<S>,
    steps: Vector<S>,
    xy: S::i32s,
    z: S::i32s,
    first_column: usize,
    tile: &'a mut [[Texel; MOST_LANES]; TILE],
}

impl<S: Simd> Sink<S> for Packer<'_, S> {
    const NORMALS: bool = true;

    #[inline(always)]
    fn point(&mut self, _: usize, position: Vector<S>) {
        // The bounds came from these very numbers, so nothing needs clamping.
        let steps = (position - self.origin) * self.steps;
        self.xy = (steps.x + 0.5).to_int::<S::i32s>() | (steps.y + 0.5).to_int::<S::i32s>() << 16;
        self.z = (steps.z + 0.5).to_int();
    }

    #[inline(always)]
    fn column(&mut self, column: usize, normal: Vector<S>) {
        // Keeps the reciprocal finite for a normal of zero.
        const SHORTEST: f32 = 1e-36;
        let (x, y, z) = (normal.x.abs(), normal.y.abs(), normal.z.abs());
        let scale = splat(x.token(), NORMAL_ONE) / (x + y + z).max(SHORTEST);
        // Folding the lower half outwards, 1 - |y| is |x| + |z| on the octahedron.
        let below = (-normal.z).max(0.0);
        let u = ((x + below) * scale).copysign(normal.x + 0.0) + (NORMAL_ZERO + 0.5);
        let v = ((y + below) * scale).copysign(normal.y + 0.0) + (NORMAL_ZERO + 0.5);
        let (first, second) = self.xy.interleave(self.z | u.to_int::<S::i32s>() << 24 | v.to_int::<S::i32s>() << 16);

        let half = Floats::<S>::LEN / 2;
        let texels = &mut self.tile[(column - self.first_column) % TILE];
        texels[..half].copy_from_slice(bytemuck::cast_slice(first.as_slice()));
        texels[half..2 * half].copy_from_slice(bytemuck::cast_slice(second.as_slice()));
    }
}
