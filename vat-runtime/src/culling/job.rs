//! One list of a crowd's instances, as one view sorts it into levels.

use std::sync::Arc;

use vat_core::format::Bounds;

use super::Sight;
use super::choice::Rule;
use crate::error::check_limit;
use crate::geometry::Level;
use crate::layer::Layer;
use crate::roster::{self, List};
use crate::{Batch, Crowd, Result, Stage};

/// Covers the rounding of texels and of arithmetic, as a share of a box's diagonal.
const SLACK: f32 = 1e-3;

#[derive(Debug)]
pub struct Job {
    /// The crowd's place among those that were culled.
    pub crowd: usize,
    pub mirrored: bool,
    pub layers: Arc<Vec<Layer>>,
    /// An instance with its attachments at each level.
    pub levels: Vec<Level>,
    /// And in each clip.
    pub boxes: Vec<Bounds>,
    pub rule: Rule,
    /// The instances at each level; all of them, where only the GPU knows better.
    pub counts: Vec<u32>,
    /// The numbers of those instances, with `room` for each level.
    pub lists: wgpu::Buffer,
    pub room: usize,
    /// Where the GPU writes the arguments of the first draw.
    pub indirect: Option<(wgpu::Buffer, u64)>,
}

impl Job {
    /// `spare` is the last frame's buffer, which is kept if it is large enough.
    pub fn new(
        stage: &Stage,
        sight: &Sight,
        (number, crowd): (usize, &Crowd),
        mirrored: bool,
        spare: Option<wgpu::Buffer>,
    ) -> Result<Job> {
        let layers = crowd.layers.clone();
        let whole = |(at, owner): (usize, &Level)| {
            let own = || layers.iter().map(|layer| layer.model.data.geometry.levels[layer.levels[at]]);
            let (vertices, triangles) = (own().map(|own| own.vertices).sum(), own().map(|own| own.triangles).sum());
            Level { error: owner.error, vertices, triangles }
        };
        let levels: Vec<_> = crowd.model().data.geometry.levels.iter().enumerate().map(whole).collect();
        let widen = |&all: &Bounds| {
            let margin = all.diagonal() * SLACK + sight.margin;
            Bounds { min: all.min - margin, max: all.max + margin }
        };
        let boxes = crowd.boxes.iter().map(widen).collect();

        let instances = crowd.roster.lists[usize::from(mirrored)].uploaded;
        let (room, limits) = (instances.next_power_of_two() as usize, stage.device.limits());
        let bytes = (room * levels.len() * size_of::<u32>()) as u64;
        let limit = if stage.computes { limits.max_storage_buffer_binding_size } else { u64::MAX };
        check_limit("bytes of culled instances", bytes, limit.min(limits.max_buffer_size), "use several crowds")?;
        let lists = spare.filter(|spare| spare.size() >= bytes);
        let lists = lists.unwrap_or_else(|| roster::allocate(stage, room * levels.len()));
        let (rule, counts) = (Rule::new(sight, &levels), vec![instances; levels.len()]);
        Ok(Job { crowd: number, mirrored, layers, levels, boxes, rule, counts, lists, room, indirect: None })
    }

    pub fn source<'a>(&self, crowds: &[&'a Crowd]) -> &'a List {
        &crowds[self.crowd].roster.lists[usize::from(self.mirrored)]
    }

    /// Where a level's numbers begin in `lists`.
    pub fn offset(&self, level: usize) -> u64 {
        (level * self.room * size_of::<u32>()) as u64
    }

    /// From the finest level to the coarsest, which is roughly from front to back.
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        let all = self.counts.iter().enumerate().flat_map(move |(level, &count)| {
            let numbers = self.lists.slice(self.offset(level)..self.offset(level + 1));
            self.layers.iter().filter_map(move |layer| layer.batch(numbers, count, self.mirrored, level))
        });
        all.scan(0, |draws, mut batch| {
            let skipped = *draws * size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;
            *draws += batch.model.parts().len() as u64;
            batch.indirect = self.indirect.as_ref().map(|(buffer, first)| (buffer, first + skipped));
            Some(batch)
        })
    }
}
