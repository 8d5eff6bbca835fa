//! Drawing only the instances that a view shows, each at the coarsest level of detail that looks the same.

mod choice;
mod job;
mod on_cpu;
mod on_gpu;

pub(crate) use on_gpu::Kernels;
use vat_core::glam::Mat4;

use crate::error::check_setting;
use crate::geometry::Level;
use crate::readback::Readback;
use crate::{Batch, Crowd, Result, Stage};
use choice::{LEVELS, Rule};
use job::Job;

/// What a view sees, and how much detail it may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// The projection times the view matrix, with depths from 0 to 1. Perspective or not, of either hand.
    pub world_to_clip: Mat4,
    /// The width and height that are drawn, in pixels.
    pub size: [u32; 2],
    /// Whether greater depths are nearer. Only picking needs to know.
    pub reversed_depth: bool,
    /// The error that a level must be under, in pixels. 0 draws everything in full.
    pub pixel_error: f32,
    /// The vertices that all the view's crowds may have together. Detail falls to meet it, but no instance is left out.
    pub max_vertices: u64,
    /// How far the game's own shaders may move a vertex, in the model's units.
    pub margin: f32,
}

impl Sight {
    /// Errors under a pixel, with no budget.
    pub fn new(world_to_clip: Mat4, size: [u32; 2]) -> Sight {
        Sight { world_to_clip, size, reversed_depth: false, pixel_error: 1.0, max_vertices: u64::MAX, margin: 0.0 }
    }

    fn validate(&self) -> Result<()> {
        for (what, length) in [("the pixel error", self.pixel_error), ("the margin", self.margin)] {
            check_setting((0.0..=f32::MAX).contains(&length), what, length, "finite and not negative")?;
        }
        check_setting(self.world_to_clip.is_finite(), "the camera", self.world_to_clip, "finite")?;
        check_setting(self.max_vertices > 0, "the vertex budget", self.max_vertices, "at least 1")
    }
}

/// What one view drew in one frame, as counted by whichever processor culled it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    /// Draw calls in one pass. Where the GPU culls, those of levels that no instance has count too.
    pub draws: usize,
    /// The instances at each level of detail, from the full mesh on.
    pub instances: [u32; LEVELS],
    /// The instances that were out of sight.
    pub culled: u32,
    /// With those of attachments.
    pub triangles: u64,
    /// The vertices that those triangles use: what the budget limits.
    pub vertices: u64,
    /// The error that was allowed, in pixels. It is more than was asked for when the view is over budget.
    pub pixel_error: f32,
}

/// All of a frame's statistics that is known before its instances are counted.
#[derive(Debug)]
struct Tally {
    draws: usize,
    instances: u32,
    rule: Rule,
    levels: Vec<Vec<Level>>,
}

impl Tally {
    fn statistics<'a>(&self, step: usize, counts: impl Iterator<Item = &'a [u32]>) -> Statistics {
        let (draws, culled, pixel_error) = (self.draws, self.instances, self.rule.error_at(step));
        let mut all = Statistics { draws, culled, pixel_error, ..Statistics::default() };
        for (levels, counts) in self.levels.iter().zip(counts) {
            for ((level, &count), instances) in levels.iter().zip(counts).zip(&mut all.instances) {
                *instances += count;
                all.culled = all.culled.saturating_sub(count);
                all.triangles += u64::from(count) * u64::from(level.triangles);
                all.vertices += u64::from(count) * u64::from(level.vertices);
            }
        }
        all
    }
}

/// Culls crowds for one view. Use one for each camera, eye and shadow map in a frame.
///
/// It works on the GPU, and the draws are indirect. On a device with no compute shaders it works on the CPU.
#[derive(Debug)]
pub struct Culler {
    stage: Stage,
    jobs: Vec<Job>,
    scratch: on_gpu::Scratch,
    counts: Readback<(Tally, Vec<usize>)>,
    statistics: Option<Statistics>,
}

impl Culler {
    /// A culler with nothing to draw yet.
    pub fn new(stage: &Stage) -> Culler {
        let (scratch, counts) = (Default::default(), Readback::new());
        Culler { stage: stage.clone(), jobs: Vec::new(), scratch, counts, statistics: None }
    }

    /// Whether compute shaders do the work.
    pub fn is_on_gpu(&self) -> bool {
        self.stage.computes
    }

    /// Chooses what to draw. Call it once for each submit, after [`Crowd::prepare`] and before the view's passes.
    pub fn cull(&mut self, encoder: &mut wgpu::CommandEncoder, sight: &Sight, crowds: &[&Crowd]) -> Result<()> {
        sight.validate()?;
        // Frees a buffer for this frame's counts.
        self.statistics();
        let mut spares = std::mem::take(&mut self.jobs).into_iter().map(|job| job.lists);
        let lists = crowds.iter().copied().enumerate().flat_map(|crowd| [(crowd, false), (crowd, true)]);
        let filled = lists.filter(|&((_, crowd), mirrored)| crowd.roster.lists[usize::from(mirrored)].uploaded > 0);
        let jobs = filled.map(|(crowd, mirrored)| Job::new(&self.stage, sight, crowd, mirrored, spares.next()));
        self.jobs = jobs.collect::<Result<_>>()?;

        let in_full = |job: &Job| u64::from(job.counts[0]) * u64::from(job.levels[0].vertices);
        let may_exceed = self.jobs.iter().map(in_full).sum::<u64>() > sight.max_vertices;
        let instances = self.jobs.iter().map(|job| job.counts[0]).sum();
        let tally = |jobs: &[Job]| {
            let draws =
                |batch: Batch| batch.model.parts().iter().filter(|part| !batch.indices(part).is_empty()).count();
            let (draws, rule) = (jobs.iter().flat_map(Job::batches).map(draws).sum(), Rule::new(sight, &[]));
            Tally { draws, instances, rule, levels: jobs.iter().map(|job| job.levels.clone()).collect() }
        };
        if self.stage.computes && !self.jobs.is_empty() {
            let (work, places) = self.scratch.cull(&self.stage, encoder, crowds, &mut self.jobs, may_exceed);
            let (note, bytes) = ((tally(&self.jobs), places), work.size() - on_gpu::RESULTS);
            self.counts.request(&self.stage.device, encoder, bytes as usize, note, |encoder, copy| {
                encoder.copy_buffer_to_buffer(work, on_gpu::RESULTS, copy, 0, bytes);
            });
        } else {
            let step = on_cpu::cull(&self.stage, crowds, &mut self.jobs, may_exceed);
            let statistics = tally(&self.jobs).statistics(step, self.jobs.iter().map(|job| &job.counts[..]));
            (self.statistics, self.counts) = (Some(statistics), Readback::new());
        }
        Ok(())
    }

    /// What to draw, in place of each crowd's [`Crowd::batches`].
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        self.jobs.iter().flat_map(Job::batches)
    }

    /// The batches of one crowd, by its place in the list that was culled.
    pub fn batches_of(&self, crowd: usize) -> impl Iterator<Item = Batch<'_>> {
        self.jobs.iter().filter(move |job| job.crowd == crowd).flat_map(Job::batches)
    }

    /// The newest frame that has been counted. It never waits, so it may be a few frames old, or none at first.
    pub fn statistics(&mut self) -> Option<Statistics> {
        if let Some(((tally, places), results)) = self.counts.newest(&self.stage.device) {
            self.statistics = Some(tally.statistics(results[0] as usize, places.iter().map(|&at| &results[at..])));
        }
        self.statistics
    }
}
