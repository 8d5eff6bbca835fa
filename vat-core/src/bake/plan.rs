//! Everything about a bake but its texels: which moments become rows, their ranges, and the error that results.

use std::ops::Range;

use rayon::prelude::*;

use super::bones::BoneTable;
use super::deviation::{Care, Gauge, Worst};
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

/// Frames are chosen as if each socket held something this long, as a share of the diagonal of the largest pose.
const SOCKET_REACH: f32 = 0.25;

pub struct Plan {
    pub clips: Vec<Clip>,
    /// A moment for each row.
    pub moments: Vec<Moment>,
    /// The pose that the mesh is stored in.
    pub base: Pose,
    pub bones: Option<BoneTable>,
    /// For each clip, the most that storing moves a vertex.
    pub rounding: Vec<f32>,
}

struct Planner<'a> {
    model: &'a Model<'a>,
    options: &'a BakeOptions,
    gauge: Gauge<'a>,
    rates: Vec<Rate>,
    roots: Vec<RootPath>,
    sockets: &'a [usize],
    progress: Progress<'a>,
}

/// `root` is the node to take root motion from.
pub fn plan(
    model: &Model,
    options: &BakeOptions,
    root: Option<usize>,
    sockets: &[usize],
    progress: Progress,
) -> Result<Plan> {
    let motions = &model.rig.motions;
    let rates = clip_rates(model, options)?;
    let expected = motions.iter().zip(&rates).map(|(motion, rate)| match rate {
        Rate::Fps(fps) => frames_at(motion.duration, f64::from(*fps).max(if root.is_some() { PATH_RATE } else { 0.0 })),
        _ if motion.is_still() && root.is_none() => frames_at(motion.duration, options.least_fps.into()),
        _ => frames_at(motion.duration, AUTO_CAP.max(options.least_fps.into())),
    });
    model.check_frames(expected.fold(0, u64::saturating_add))?;

    let path = |clip| root.map(|node| RootPath::trace(model, node, clip)).unwrap_or_default();
    let roots = (0..motions.len()).into_par_iter().map(path).collect();
    let (gauge, base) = rayon::join(|| Gauge::new(model, options.encoding), || model.pose(Moment::default()));
    Planner { model, options, gauge, rates, roots, sockets, progress }.plan(base?)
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

    fn plan(&self, mut base: Pose) -> Result<Plan> {
        let clips = 0..self.rates.len();
        if self.rates.iter().all(|rate| matches!(rate, Rate::Fps(_))) {
            return self.tabulate(&self.choose(&self.gauge, &vec![0.0; clips.len()])?.0, base);
        }

        // A few poses of each clip tell how large the model is, before its frames are known.
        let glances = if self.options.rate == Rate::Auto { 2 } else { 8 };
        let mut moments = Vec::new();
        for timeline in clips.clone().map(|clip| self.timeline(clip, glances)) {
            moments.extend((0..glances).map(|frame| timeline.moment(timeline.frame_time(frame), false)));
        }
        let extents = self.model.extents(&moments, &base.positions, &self.progress.stage(0.0..0.0, 1))?;
        // The rest pose counts because a model may start and end every clip as nothing.
        let poses = extents.iter().map(|extent| extent.bounds).chain([Bounds::around(base.positions.iter().copied())]);
        let size = poses.map(Bounds::diagonal).fold(0.0, f32::max);
        let gauge = self.gauge.with_sockets(self.sockets, SOCKET_REACH * size);
        let Rate::MaxError(tolerance) = self.options.rate else {
            return self.tabulate(&self.choose(&gauge, &vec![AUTO_ERROR * size; clips.len()])?.0, base);
        };

        // Rounding takes its share of the limit first. It depends on the frames, so a low guess means another round.
        const HEADROOM: f32 = 1.25;
        let limit = tolerance.length(union(&extents).bounds.diagonal());
        let bones = self.bone_table(&moments)?;
        let rows = |clip: usize| clip * glances as usize..(clip + 1) * glances as usize;
        let guess = |clip| HEADROOM * self.rounding(&extents, bones.as_ref(), rows(clip));
        let mut rounding: Vec<_> = clips.clone().map(guess).collect();
        loop {
            let (timelines, unmet) =
                self.choose(&gauge, &rounding.iter().map(|own| limit - own).collect::<Vec<_>>())?;
            if !unmet.is_empty() {
                return Err(self.not_met(&gauge, &unmet, &rounding, limit)?);
            }
            let plan = self.tabulate(&timelines, base)?;
            let over = |&clip: &usize| plan.clips[clip].error > limit && self.rates[clip] == self.options.rate;
            if !clips.clone().any(|clip| over(&clip)) {
                return Ok(plan);
            }
            for clip in clips.clone().filter(over) {
                rounding[clip] = HEADROOM * plan.rounding[clip].max(rounding[clip]).max(limit * 1e-6);
            }
            base = plan.base;
        }
    }

    /// Each clip's frames, given how much error blending may add to it, and the clips that cannot keep a stated limit.
    fn choose(&self, gauge: &Gauge, budgets: &[f32]) -> Result<(Vec<Timeline<'_>>, Vec<usize>)> {
        let stage = self.progress.stage(0.0..PLANNING / 5.0, budgets.len());
        let choose = |clip: usize| {
            let motion = &self.model.rig.motions[clip];
            let first = |candidates: &[u32]| {
                rates::search(gauge, self.timeline(clip, 1), candidates, self.care(), budgets[clip], &stage)
            };
            stage.advance(1)?;
            Ok(match self.rates[clip] {
                Rate::Fps(fps) => Some(frames_at(motion.duration, fps.into()) as u32),
                Rate::MaxError(_) => first(&rates::all_candidates(motion, self.options.least_fps.into()))?,
                Rate::Auto => {
                    let mut candidates = rates::auto_candidates(motion);
                    let most = candidates.pop();
                    first(&candidates)?.or(most)
                }
            })
        };
        let frames: Vec<_> = (0..budgets.len()).into_par_iter().map(choose).collect::<Result<_>>()?;
        let timelines = frames.iter().enumerate().map(|(clip, frames)| self.timeline(clip, frames.unwrap_or(1)));
        Ok((timelines.collect(), (0..frames.len()).filter(|&clip| frames[clip].is_none()).collect()))
    }

    /// Names the worst of some clips, with a limit that all of them can keep.
    fn not_met(&self, gauge: &Gauge, clips: &[usize], rounding: &[f32], limit: f32) -> Result<Error> {
        let stage = self.progress.stage(PLANNING / 5.0..1.0, 1);
        let best = |&clip: &usize| {
            let mut best = Worst { error: f32::INFINITY, time: 0.0 };
            for frames in rates::finest_candidates(&self.model.rig.motions[clip], self.options.least_fps.into()) {
                let worst = rates::measure(gauge, self.timeline(clip, frames), self.care(), 0.0, &stage)?;
                best = if worst.error < best.error { worst } else { best };
            }
            Ok((clip, best.error + rounding[clip], best.time))
        };
        let bests: Vec<_> = clips.par_iter().map(best).collect::<Result<_>>()?;
        let (clip, best, time) = bests.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        // Up to three digits, so that the figure in the message is one that works.
        let best = format!("{:.2e}", best * 1.006).parse().unwrap_or(best);
        Ok(Error::ToleranceNotMet { clip: self.model.scene.clips[clip].name.clone(), time, limit, best })
    }

    fn care(&self) -> Care {
        if matches!(self.options.rate, Rate::MaxError(_)) { Care::Close } else { Care::Quick }
    }

    fn bone_table(&self, moments: &[Moment]) -> Result<Option<BoneTable>> {
        (self.options.encoding == Encoding::Bones).then(|| BoneTable::new(self.model, &self.gauge, moments)).transpose()
    }

    /// The most that storing moves a vertex in a clip with these rows. The runtime packs float bakes too, so packing
    /// counts for every format.
    fn rounding(&self, extents: &[Extent], bones: Option<&BoneTable>, rows: Range<usize>) -> f32 {
        const HALF_FLOAT: f32 = 1.0 / 2048.0;
        let Extent { bounds, displacement } = union(&extents[rows.clone()]);
        let half = if self.options.format == TextureFormat::ExrHalf { displacement * HALF_FLOAT } else { 0.0 };
        let packing = bones.map_or(bounds.diagonal() / (2.0 * FULL), |table| table.rounding(rows));
        // Posing in 32-bit floats is off by a few steps of the largest coordinate.
        packing + half + bounds.min.abs().max(bounds.max.abs()).max_element() * 4.0 * f32::EPSILON
    }

    fn tabulate(&self, timelines: &[Timeline], mut base: Pose) -> Result<Plan> {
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
        let bones = self.bone_table(&moments)?;

        let describe = |(timeline, (rows, jumps)): (&Timeline, (Range<usize>, _))| {
            let extent = union(&extents[rows.clone()]);
            let bone_bounds = bones.as_ref().map(|table| table.bounds(rows.clone()));
            let rounding = self.rounding(&extents, bones.as_ref(), rows.clone());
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
            Ok((clip, rounding))
        };
        let (clips, rounding) = timelines.par_iter().zip(rows).map(describe).collect::<Result<_>>()?;
        Ok(Plan { clips, moments, base, bones, rounding })
    }
}

fn union(extents: &[Extent]) -> Extent {
    extents.iter().copied().fold(Extent::EMPTY, Extent::union)
}
