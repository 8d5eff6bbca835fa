//! Culling where there are no compute shaders.

use super::choice::STEPS;
use super::job::Job;
use crate::{Crowd, Stage};

/// Fills the jobs' lists and counts, and gives the step that the budget took.
pub fn cull(stage: &Stage, crowds: &[&Crowd], jobs: &mut [Job], may_exceed: bool) -> usize {
    let in_sight = |job: &Job| -> Vec<(u32, f32)> {
        let crowd = crowds[job.crowd];
        let judge = |&number: &u32| {
            let bounds = crowd.shown_box(number as usize, &job.boxes);
            Some((number, job.rule.pixels_per_unit(crowd.transforms.values[number as usize], bounds)?))
        };
        let source = job.source(crowds);
        source.numbers.iter().take(source.uploaded as usize).filter_map(judge).collect()
    };
    let seen: Vec<_> = jobs.iter().map(in_sight).collect();

    let mut savings = [0; STEPS];
    for (job, seen) in jobs.iter().zip(&seen).filter(|_| may_exceed) {
        seen.iter().for_each(|&(_, pixels)| job.rule.weigh(pixels, &mut savings));
    }
    let step = jobs.first().map_or(0, |job| job.rule.settle(&savings));

    for (job, seen) in jobs.iter_mut().zip(seen) {
        let mut lists = vec![Vec::new(); job.levels.len()];
        seen.into_iter().for_each(|(number, pixels)| lists[job.rule.level(pixels, step)].push(number));
        for (level, list) in lists.iter().enumerate() {
            job.counts[level] = list.len() as u32;
            stage.queue.write_buffer(&job.lists, job.offset(level), bytemuck::cast_slice(list));
        }
    }
    step
}
