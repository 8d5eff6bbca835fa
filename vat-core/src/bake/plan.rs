//! Everything about a bake but its texels: which moments become rows, their ranges, and the error that results.

use rayon::prelude::*;

use super::bones::BoneTable;
use super::deviation::{Care, Gauge};
use super::model::{Extent, Model};
use super::options::{BakeOptions, Rate};
use super::rates::{self, AUTO_CAP, AUTO_ERROR};
use super::root_motion::{PATH_RATE, RootPath};
use super::timeline::{Timeline, frames_at};
use crate::animate::Moment;
use crate::error::ensure;
use crate::format::texel::FULL;
use crate::format::{Bounds, Clip, Encoding, Pose, TextureFormat};
use crate::import::names;
use crate::{Error, Progress, Result, limits};

/// The share of a bake's time that planning takes, roughly.
pub const PLANNING: f32 = 0.25;

pub struct Plan {
    pub clips: Vec<Clip>,
    /// A moment for each row.
    pub moments: Vec<Moment>,
    /// The pose that the mesh is stored in.
    pub base: Pose,
    pub bones: Option<BoneTable>,
    /// The most that storing moves a vertex, in any clip.
    pub rounding: f32,
}

struct Planner<'a> {
    model: &'a Model<'a>,
    options: &'a BakeOptions,
    gauge: Gauge<'a>,
    rates: Vec<Rate>,
    roots: Vec<RootPath>,
    progress: Progress<'a>,
}

/// `root` is the node to take root motion from.
pub fn plan(model: &Model, options: &BakeOptions, root: Option<usize>, progress: Progress) -> Result<Plan> {
    let motions = &model.rig.motions;
    let rates = clip_rates(model, options)?;
    let expected = motions.iter().zip(&rates).map(|(motion, rate)| match rate {
        Rate::Fps(fps) => frames_at(motion.duration, f64::from(*fps).max(if root.is_some() { PATH_RATE } else { 0.0 })),
        _ if motion.is_still() && root.is_none() => 1,
        _ => frames_at(motion.duration, AUTO_CAP),
    });
    model.check_frames(expected.fold(0, u64::saturating_add))?;

    let path = |clip| root.map(|node| RootPath::trace(model, node, clip)).unwrap_or_default();
    let roots = (0..motions.len()).into_par_iter().map(path).collect();
    let (gauge, base) = rayon::join(|| Gauge::new(model, options.encoding), || model.pose(Moment::default()));
    Planner { model, options, gauge, rates, roots, progress }.plan(base?)
}

fn clip_rates(model: &Model, options: &BakeOptions) -> Result<Vec<Rate>> {
    let clips: Vec<_> = model.scene.clips.iter().map(|clip| clip.name.as_str()).collect();
    let mut rates = vec![options.rate; clips.len()];
    for (pattern, fps) in &options.clip_rates {
        let chosen = names::matching("clip", std::slice::from_ref(pattern), &clips)?;
        rates.iter_mut().zip(chosen).filter(|(_, chosen)| *chosen).for_each(|(rate, _)| *rate = Rate::Fps(*fps));
    }
    Ok(rates)
}

impl Planner<'_> {
    fn timeline(&self, clip: usize, frames: u32) -> Timeline<'_> {
        Timeline { clip: clip as u32, motion: &self.model.rig.motions[clip], root: &self.roots[clip], frames }
    }

    fn plan(&self, base: Pose) -> Result<Plan> {
        let clips = 0..self.rates.len();
        if self.rates.iter().all(|rate| matches!(rate, Rate::Fps(_))) {
            return Ok(self.tabulate(&self.choose(&vec![0.0; clips.len()])?, base)?.0);
        }

        // A few poses of each clip tell how large the model is, before its frames are known.
        let glances = if self.options.rate == Rate::Auto { 2 } else { 8 };
        let timelines: Vec<_> = clips.clone().map(|clip| self.timeline(clip, glances)).collect();
        let glance = |timeline: Timeline<'_>| {
            (0..glances).map(|k| timeline.moment(timeline.frame_time(k), false)).collect::<Vec<_>>()
        };
        let moments: Vec<_> = timelines.into_iter().flat_map(glance).collect();
        let extents = self.model.extents(&moments, &base.positions, &self.progress.stage(0.0..0.0, 1))?;
        let Rate::MaxError(tolerance) = self.options.rate else {
            // A part that every clip starts and ends without would leave nothing to compare with.
            let sizes =
                extents.iter().map(|extent| extent.bounds).chain([Bounds::around(base.positions.iter().copied())]);
            let budget = AUTO_ERROR * sizes.map(Bounds::diagonal).fold(0.0, f32::max);
            return Ok(self.tabulate(&self.choose(&vec![budget; clips.len()])?, base)?.0);
        };

        // Rounding takes its share of the limit first. It depends on the frames, so a low guess means another round.
        const ROUNDS: usize = 3;
        const HEADROOM: f32 = 1.25;
        let limit = tolerance.length(union(&extents).bounds.diagonal());
        let mut rounding: Vec<_> =
            extents.chunks(glances as usize).map(|clip| self.vertex_rounding(union(clip))).collect();
        if self.options.encoding == Encoding::Bones {
            let table = BoneTable::new(self.model, &self.gauge, &moments)?;
            let around = |bounds: &[Bounds]| table.rounding(bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union));
            rounding = table.bounds.chunks(glances as usize).map(around).collect();
        }
        let mut base = base;
        for round in 1.. {
            let budget = |&rounding: &f32| (limit - HEADROOM * rounding).max((limit - rounding) / 2.0);
            let (plan, misses) =
                self.tabulate(&self.choose(&rounding.iter().map(budget).collect::<Vec<_>>())?, base)?;
            let over = |&clip: &usize| plan.clips[clip].error > limit && self.rates[clip] == self.options.rate;
            let Some(clip) = clips.clone().find(over) else { return Ok(plan) };
            if round == ROUNDS || misses[clip].rounding <= rounding[clip] || misses[clip].rounding >= limit {
                let Clip { name, error, .. } = plan.clips[clip].clone();
                return Err(Error::ToleranceNotMet { clip: name, time: misses[clip].time, limit, best: error });
            }
            (rounding, base) = (misses.iter().map(|miss| miss.rounding).collect(), plan.base);
        }
        unreachable!("the last round returns")
    }

    /// Each clip's frames, given how much error blending may add to it.
    fn choose(&self, budgets: &[f32]) -> Result<Vec<Timeline<'_>>> {
        let stage = self.progress.stage(0.0..PLANNING / 5.0, budgets.len());
        let choose = |clip: usize| {
            let timeline = self.timeline(clip, 1);
            let motion = timeline.motion;
            let candidates = match self.rates[clip] {
                Rate::Fps(fps) => vec![frames_at(motion.duration, fps.into()) as u32],
                Rate::Auto => rates::auto_candidates(motion),
                Rate::MaxError(_) if motion.is_still() => vec![1],
                // No number of frames can help, so the quick answer will do for the message.
                Rate::MaxError(_) if budgets[clip] <= 0.0 => rates::auto_candidates(motion),
                Rate::MaxError(_) => rates::all_candidates(motion),
            };
            stage.advance(1)?;
            rates::search(&self.gauge, timeline, &candidates, self.care(), budgets[clip], &stage)
        };
        (0..budgets.len()).into_par_iter().map(choose).collect()
    }

    fn care(&self) -> Care {
        if matches!(self.options.rate, Rate::MaxError(_)) { Care::Close } else { Care::Quick }
    }

    /// The most that storing moves a vertex. The runtime packs float bakes too, so that counts for every format.
    fn vertex_rounding(&self, Extent { bounds, displacement }: Extent) -> f32 {
        const HALF_FLOAT: f32 = 1.0 / 2048.0;
        let half = if self.options.format == TextureFormat::ExrHalf { displacement * HALF_FLOAT } else { 0.0 };
        bounds.diagonal() / (2.0 * FULL) + half
    }

    fn tabulate(&self, timelines: &[Timeline], mut base: Pose) -> Result<(Plan, Vec<Miss>)> {
        let model = self.model;
        model.check_frames(timelines.iter().map(|timeline| u64::from(timeline.frames)).sum())?;
        let mut moments = Vec::new();
        let mut rows = Vec::new();
        for timeline in timelines {
            let (first, jumps) = (moments.len(), timeline.add_rows(&mut moments));
            rows.push((first..moments.len(), jumps));
            model.check_frames(moments.len() as u64)?;
        }
        let with_bones = self.options.encoding == Encoding::Bones;
        let columns = if with_bones { 3 * model.bones.len() } else { model.columns.len() };
        limits::TEXELS.check(columns as u64 * moments.len() as u64)?;

        let stage = self.progress.stage(PLANNING / 5.0..PLANNING, 2 * moments.len());
        let mut extents = model.extents(&moments, &base.positions, &stage)?;
        if self.options.format == TextureFormat::ExrHalf {
            // Half floats are coarse far from zero, so offsets do not start from a rest pose that lies elsewhere.
            if union(&extents).displacement > union(&extents).bounds.diagonal() {
                base = model.pose(moments[0])?;
                extents = model.extents(&moments, &base.positions, &stage)?;
            }
            let farthest = union(&extents).displacement;
            let fits = farthest <= half::f16::MAX.to_f32();
            ensure!(fits, InvalidOption, "a vertex moves {farthest} units, too far for a half float; use --format exr");
        }
        let bones = with_bones.then(|| BoneTable::new(model, &self.gauge, &moments)).transpose()?;

        let describe = |(timeline, (rows, jumps)): (&Timeline, (std::ops::Range<usize>, _))| {
            let extent = union(&extents[rows.clone()]);
            let around =
                |table: &BoneTable| table.bounds[rows.clone()].iter().copied().fold(Bounds::EMPTY, Bounds::union);
            let bone_bounds = bones.as_ref().map(around);
            let stored =
                bones.as_ref().zip(bone_bounds).map_or(self.vertex_rounding(extent), |(table, at)| table.rounding(at));
            // Posing in 32-bit floats is off by a few steps of the largest coordinate.
            let noise = extent.bounds.min.abs().max(extent.bounds.max.abs()).max_element() * 4.0 * f32::EPSILON;
            let rounding = stored + noise;
            let worst = rates::measure(&self.gauge, *timeline, self.care(), rounding / 8.0, &stage)?;
            let error = worst.error + rounding;
            if !error.is_finite() {
                return Err(super::model::overflow());
            }
            // Skinned in the shader, a vertex is not held to the box; morphed, not even to a straight line.
            let stray =
                bones.as_ref().map_or(0.0, |table| if table.header.morph_weights > 0 { 2.0 * error } else { rounding });
            let (source, frames) = (&model.scene.clips[timeline.clip as usize], timeline.frames);
            let clip = Clip {
                name: source.name.clone(),
                first_frame: rows.start as u32,
                frames,
                jump_rows: rows.len() as u32 - frames,
                fps: if frames > 1 {
                    (f64::from(frames - 1) / source.duration).min(f32::MAX.into()) as f32
                } else {
                    0.0
                },
                duration: source.duration,
                bounds: Bounds { min: extent.bounds.min - stray, max: extent.bounds.max + stray },
                max_displacement: extent.displacement,
                error,
                bone_bounds,
                jumps,
                events: Vec::new(),
            };
            Ok((clip, Miss { rounding, time: worst.time }))
        };
        let (clips, misses): (_, Vec<Miss>) = timelines.par_iter().zip(rows).map(describe).collect::<Result<_>>()?;
        let rounding = misses.iter().map(|miss| miss.rounding).fold(0.0, f32::max);
        Ok((Plan { clips, moments, base, bones, rounding }, misses))
    }
}

/// What a clip's error is made of, beyond the figure itself.
struct Miss {
    rounding: f32,
    /// When blending is at its worst.
    time: f64,
}

fn union(extents: &[Extent]) -> Extent {
    extents.iter().copied().fold(Extent::EMPTY, Extent::union)
}
