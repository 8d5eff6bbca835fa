//! A scene made ready for the kernel, and the simple things that can be asked of it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::columns::Columns;
use super::kernel::{self, Sink};
use super::vertices::{self, Piece, Vertices};
use crate::animate::lanes::{Floats, MOST_LANES, Vector, splat};
use crate::animate::{Moment, Poses, Rig, RigBone, Sampler};
use crate::format::{Bounds, Pose};
use crate::import::scene::Scene;
use crate::progress::Stage;
use crate::{Error, Result, limits};

pub struct Model<'a> {
    pub scene: &'a Scene,
    pub level: Level,
    pub rig: Rig<'a>,
    pub bones: Vec<RigBone>,
    pub columns: Columns,
    pub pieces: Vec<Piece>,
}

type VisitMatrices<'a> = dyn FnMut(usize, &[Affine3A], &[f32]) + 'a;

/// How far the mesh reaches at one moment.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bounds: Bounds,
    /// The farthest that a vertex is from its place in the base pose.
    pub displacement: f32,
}

impl Extent {
    pub const EMPTY: Extent = Extent { bounds: Bounds::EMPTY, displacement: 0.0 };

    pub fn union(self, other: Extent) -> Extent {
        Extent { bounds: self.bounds.union(other.bounds), displacement: self.displacement.max(other.displacement) }
    }
}

impl<'a> Model<'a> {
    /// `extra_nodes` are those whose transforms are wanted although no vertex may follow them.
    pub fn new(scene: &'a Scene, extra_nodes: &[usize], level: Level) -> Result<Model<'a>> {
        let rig = Rig::new(scene, extra_nodes);
        let Vertices { skinning, bones, pieces } = vertices::gather(scene, &rig)?;
        if pieces.is_empty() {
            return Err(Error::NoMesh);
        }
        if scene.clips.is_empty() {
            return Err(Error::NoClips);
        }
        Ok(Model { scene, level, rig, bones, columns: Columns::weld(&skinning), pieces })
    }

    /// Refuses a number of frames that would take too long or too much space.
    pub fn check_frames(&self, frames: u64) -> Result<()> {
        // Posing a link or a bone takes about as long as this many influences.
        const LINK: usize = 64;
        let skinning = &self.columns.skinning;
        let posing = LINK * (self.rig.links.len() + self.bones.len()) + self.rig.scalars.len();
        limits::FRAMES.check(frames)?;
        limits::WORK.check(frames * (posing + skinning.influences.items.len() + skinning.morphs.items.len()) as u64)
    }

    /// The moments in a task that is worth handing to another thread, for a row of so many columns.
    pub fn task_rows(&self, columns: usize) -> usize {
        const TEXELS: usize = 1 << 16;
        const LINK: usize = 16;
        (TEXELS / (columns + LINK * self.rig.links.len())).max(1).next_multiple_of(MOST_LANES)
    }

    /// Every column's position and unit normal at each moment. Normals that have no direction are zero.
    pub fn poses(&self, moments: &[Moment], columns: Range<usize>, poses: &mut Vec<Pose>) {
        poses.resize_with(moments.len(), Pose::default);
        for pose in poses.iter_mut() {
            pose.positions.resize(columns.len(), Vec3::ZERO);
            pose.normals.resize(columns.len(), Vec3::ZERO);
        }
        dispatch!(self.level, simd => self.poses_with(simd, moments, columns, poses));
    }

    #[inline(always)]
    fn poses_with<S: Simd>(&self, simd: S, moments: &[Moment], columns: Range<usize>, out: &mut [Pose]) {
        let (mut sampler, mut poses) = (Sampler::new(simd, &self.rig), Poses::default());
        for (moments, out) in moments.chunks(Floats::<S>::LEN).zip(out.chunks_mut(Floats::<S>::LEN)) {
            sampler.pose(moments, &self.bones, &mut poses);
            let mut sink = Scatter { out, first_column: columns.start, position: Vector::splat(simd, Vec3::ZERO) };
            kernel::skin(simd, &self.columns, columns.clone(), &poses, &mut sink);
        }
    }

    /// The mesh at one moment.
    pub fn pose(&self, moment: Moment) -> Result<Pose> {
        let mut poses = Vec::new();
        self.poses(&[moment], 0..self.columns.len(), &mut poses);
        let pose = poses.swap_remove(0);
        if pose.positions.iter().all(|position| position.is_finite()) { Ok(pose) } else { Err(overflow()) }
    }

    /// Calls `visit` with the number of each moment, its matrices for `bones`, and the rig's scalars.
    pub fn matrices(&self, moments: &[Moment], bones: &[RigBone], visit: &mut VisitMatrices) {
        dispatch!(self.level, simd => self.matrices_with(simd, moments, bones, visit));
    }

    #[inline(always)]
    fn matrices_with<S: Simd>(&self, simd: S, moments: &[Moment], bones: &[RigBone], visit: &mut VisitMatrices) {
        let (mut sampler, mut poses) = (Sampler::new(simd, &self.rig), Poses::default());
        let (mut matrices, mut scalars) = (Vec::new(), Vec::new());
        for (block, moments) in moments.chunks(Floats::<S>::LEN).enumerate() {
            sampler.pose(moments, bones, &mut poses);
            for lane in 0..moments.len() {
                matrices.clear();
                matrices.extend(poses.bones.iter().map(|bone| bone.lane(lane)));
                scalars.clear();
                scalars.extend(poses.scalars.iter().map(|scalar| scalar[lane]));
                visit(block * Floats::<S>::LEN + lane, &matrices, &scalars);
            }
        }
    }

    /// The exact extent at each moment, from a pass over positions alone.
    pub fn extents(&self, moments: &[Moment], base: &[Vec3], stage: &Stage) -> Result<Vec<Extent>> {
        let mut extents = vec![Extent::EMPTY; moments.len()];
        let rows = self.task_rows(self.columns.len());
        extents.par_chunks_mut(rows).zip(moments.par_chunks(rows)).try_for_each(|(extents, moments)| {
            dispatch!(self.level, simd => self.extents_with(simd, moments, base, extents))?;
            stage.advance(moments.len())
        })?;
        Ok(extents)
    }

    #[inline(always)]
    fn extents_with<S: Simd>(&self, simd: S, moments: &[Moment], base: &[Vec3], out: &mut [Extent]) -> Result<()> {
        let (mut sampler, mut poses) = (Sampler::new(simd, &self.rig), Poses::default());
        for (moments, out) in moments.chunks(Floats::<S>::LEN).zip(out.chunks_mut(Floats::<S>::LEN)) {
            sampler.pose(moments, &self.bones, &mut poses);
            let (min, max) = (Vector::splat(simd, Bounds::EMPTY.min), Vector::splat(simd, Bounds::EMPTY.max));
            let mut reach = Reach { base, min, max, farthest: splat(simd, 0.0), total: splat(simd, 0.0) };
            kernel::skin(simd, &self.columns, 0..self.columns.len(), &poses, &mut reach);
            for (lane, extent) in out.iter_mut().enumerate() {
                // Adding zero turns -0 into 0: which of the two a minimum picks depends on the instruction.
                let bounds = Bounds { min: reach.min.lane(lane) + 0.0, max: reach.max.lane(lane) + 0.0 };
                let in_range = bounds.min.length_squared() + bounds.max.length_squared() < 1e36;
                if !(in_range && reach.total[lane].is_finite()) {
                    return Err(overflow());
                }
                *extent = Extent { bounds, displacement: reach.farthest[lane].sqrt() };
            }
        }
        Ok(())
    }
}

pub fn overflow() -> Error {
    Error::InvalidGltf("its transforms are so large that positions are not finite as 32-bit floats".into())
}

struct Scatter<'a, S: Simd> {
    out: &'a mut [Pose],
    first_column: usize,
    position: Vector<S>,
}

impl<S: Simd> Sink<S> for Scatter<'_, S> {
    const NORMALS: bool = true;

    #[inline(always)]
    fn point(&mut self, _: usize, position: Vector<S>) {
        self.position = position;
    }

    #[inline(always)]
    fn column(&mut self, column: usize, normal: Vector<S>) {
        let normal = normal.unit();
        for (lane, pose) in (0..Floats::<S>::LEN).zip(self.out.iter_mut()) {
            let normal = normal.lane(lane);
            pose.positions[column - self.first_column] = self.position.lane(lane) + 0.0;
            pose.normals[column - self.first_column] = if normal.is_finite() { normal + 0.0 } else { Vec3::ZERO };
        }
    }
}

struct Reach<'a, S: Simd> {
    base: &'a [Vec3],
    min: Vector<S>,
    max: Vector<S>,
    farthest: Floats<S>,
    /// A sum keeps a NaN that a maximum may drop.
    total: Floats<S>,
}

impl<S: Simd> Sink<S> for Reach<'_, S> {
    const NORMALS: bool = false;

    #[inline(always)]
    fn point(&mut self, column: usize, position: Vector<S>) {
        let offset = position - Vector::splat(position.x.token(), self.base[column]);
        let squared = offset.dot(offset);
        (self.min, self.max) = (self.min.min(position), self.max.max(position));
        (self.farthest, self.total) = (self.farthest.max(squared), self.total + squared);
    }
}
