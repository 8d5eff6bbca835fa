//! Measures a finished bake against its source: every vertex, through the same decoder that playback is tested against.

mod compare;
mod tally;

use std::path::{Component, Path};

use fearless_simd::dispatch;
use rayon::prelude::*;
use serde::Serialize;

use self::compare::{Errors, Job, Pair, Sample};
use self::tally::{ColumnErrors, Tally};
use super::classes::group_by;
use super::deviation::{Care, probe_times};
use super::mesh;
use super::model::Model;
use super::root_motion::RootPath;
use super::timeline::Timeline;
use crate::animate::Moment;
use crate::animate::keys::ROUNDING;
use crate::error::ensure;
use crate::format::{Clip, Lists};
use crate::{Bake, Error, ImportOptions, Instructions, Progress, Result, Scene};

/// How far one clip's playback is from the source.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClipAccuracy {
    /// The clip.
    pub name: String,
    /// In the model's units.
    pub position: Accuracy,
    /// In degrees. Flat primitives have no normals, and do not count.
    pub normal: Accuracy,
}

/// One kind of error over all of a clip's vertices and times.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Accuracy {
    /// The largest.
    pub max: f32,
    /// The 99th percentile, to within 1%.
    pub p99: f32,
    /// When the largest occurs.
    pub time: f64,
    /// The node that moves the vertex where it occurs: its heaviest joint, or else the node that draws it.
    pub node: String,
}

impl Bake {
    /// The options that turn `model` into the scene that this was baked from.
    pub fn import_options(&self, model: &Path) -> ImportOptions {
        let recipe = self.animation.source.clone();
        // By name, as the path was made: through a linked folder, `..` would lead somewhere else.
        let locate = |file: &String| {
            let mut path = std::path::absolute(model).unwrap_or_default();
            path.pop();
            for step in Path::new(file).components() {
                match step {
                    Component::ParentDir => _ = path.pop(),
                    Component::Normal(name) => path.push(name),
                    // A manifest may not name a root, a drive or another machine.
                    _ => {}
                }
            }
            path
        };
        ImportOptions {
            clips_from: recipe.clips_from.iter().map(locate).collect(),
            clips: self.animation.clips.iter().map(|clip| clip.name.clone()).collect(),
            exclude: recipe.exclude,
            root: recipe.root,
        }
    }

    /// Measures every clip against the scene, at its frames and between them.
    pub fn verify(&self, scene: &Scene, progress: Progress) -> Result<Vec<ClipAccuracy>> {
        let model = Model::new(scene, &[], Instructions::Best.level())?;
        let degrees = |chord: f32| (2.0 * (chord / 2.0).min(1.0).asin()).to_degrees();
        let summarize = |clip: &Clip, [position, normal]: [Tally; 2]| ClipAccuracy {
            name: clip.name.clone(),
            position: position.summary(&model, |length| length),
            normal: normal.summary(&model, degrees),
        };
        self.measure(&model, progress, || [Tally::new(), Tally::new()], summarize)
    }

    /// For each clip, the farthest that each of [`Primitive::columns`](crate::format::Primitive::columns) gets from
    /// the scene, at the times that [`Bake::verify`] measures.
    pub fn column_errors(&self, scene: &Scene, progress: Progress) -> Result<Vec<Vec<f32>>> {
        let columns = self.mesh().primitives.iter().flat_map(|own| &own.columns).max().map_or(0, |last| last + 1);
        let model = Model::new(scene, &[], Instructions::Best.level())?;
        let roots = |_: &Clip, ColumnErrors(squares)| squares.into_iter().map(f32::sqrt).collect();
        self.measure(&model, progress, || ColumnErrors(vec![0.0; columns as usize]), roots)
    }

    /// What `summarize` makes of each clip's errors.
    fn measure<T: Errors, Summary: Send>(
        &self,
        model: &Model,
        progress: Progress,
        empty: impl Fn() -> T + Sync,
        summarize: impl Fn(&Clip, T) -> Summary + Sync,
    ) -> Result<Vec<Summary>> {
        /// A row serves several samples, and a task decodes those at its ends again.
        const TASK: usize = 64;
        model.check_frames(self.animation.rows.into())?;
        let pairs = &self.pair_columns(model)?;
        let plans = self.animation.clips.iter().map(|clip| samples(model, clip)).collect::<Result<Vec<_>>>()?;
        let stage = progress.stage(0.0..1.0, plans.iter().map(|(_, samples)| samples.len()).sum());
        let measure_clip = |(clip, (source, samples)): (usize, &(u32, Vec<Sample>))| {
            let job = Job { bake: self, model, pairs, clip, source: *source };
            let add = |(mut errors, mut decoded), samples: &[Sample]| {
                dispatch!(model.level, simd => job.compare(simd, samples, &mut decoded, &mut errors));
                stage.advance(samples.len()).map(|()| (errors, decoded))
            };
            let parts = samples.par_chunks(TASK).try_fold(|| (empty(), Vec::new()), add);
            let errors: Option<Result<T>> = parts.map(|part| Ok(part?.0)).try_reduce_with(|a, b| Ok(T::merge(a, b)));
            Ok(summarize(&self.animation.clips[clip], errors.transpose()?.unwrap_or_else(&empty)))
        };
        plans.par_iter().enumerate().map(measure_clip).collect()
    }

    /// Goes by the corners of triangles, because which vertices share a column depends on the clips.
    fn pair_columns(&self, model: &Model) -> Result<Lists<Pair>> {
        let (source, baked) = (mesh::merge(model, &model.pose(Moment::default())?), self.mesh());
        let (wanted, found) = (source.triangle_count(), baked.triangle_count());
        ensure!(wanted == found, DifferentModel, "it has {found} triangles and the model {wanted}");
        let mut pairs = Vec::with_capacity(source.vertex_count());
        for (source, baked) in source.primitives.iter().zip(&baked.primitives) {
            let alike =
                source.indices.len() == baked.indices.len() && source.normals.is_some() == baked.normals.is_some();
            ensure!(alike, DifferentModel, "its triangles have other materials");
            let mut last = vec![u32::MAX; source.columns.len()];
            for (&from, &to) in source.indices.iter().zip(&baked.indices) {
                if std::mem::replace(&mut last[from as usize], to) != to {
                    let pair = Pair { baked: baked.columns[to as usize], smooth: source.normals.is_some() };
                    pairs.push((source.columns[from as usize], pair));
                }
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        let starts = group_by(0..pairs.len() as u32, model.columns.len(), |pair| pairs[pair as usize].0).starts;
        Ok(Lists { starts, items: pairs.into_iter().map(|(_, pair)| pair).collect() })
    }
}

/// The source's number for a clip, and the times to compare it at.
fn samples(model: &Model, clip: &Clip) -> Result<(u32, Vec<Sample>)> {
    const FEWEST: u32 = 64;
    let name = &clip.name;
    let source = model.scene.clips.iter().position(|source| source.name == *name);
    let source = source.ok_or_else(|| Error::DifferentModel(format!("the model has no clip {name:?}")))?;
    let (motion, found) = (&model.rig.motions[source], clip.duration);
    let wanted = motion.duration;
    ensure!((wanted - found).abs() <= wanted * 1e-6, DifferentModel, "clip {name:?} lasts {found} s, not {wanted}");

    let timeline = Timeline { clip: source as u32, motion, root: &RootPath::default(), frames: clip.frames };
    let steps =
        if wanted > 0.0 { timeline.intervals() * FEWEST.div_ceil(timeline.intervals()).next_multiple_of(4) } else { 1 };
    let even = (0..=steps).map(|step| Sample { time: wanted * (f64::from(step) / f64::from(steps)), even: true });

    let (mut segments, mut probes, mut peaks) = (Vec::new(), Vec::new(), Vec::new());
    timeline.segments(0..timeline.intervals(), &mut segments);
    for segment in &segments {
        probe_times(motion, segment, Care::Close, &mut probes);
        peaks.extend(&probes);
    }
    peaks
        .extend(motion.steps.iter().flat_map(|step| [step.time() * (1.0 - 4.0 * ROUNDING), step.last_key.min(wanted)]));
    let is_even = |time: f64| (time / wanted * f64::from(steps) + 1e-9).fract() < 2e-9;
    let peaks = peaks.into_iter().filter(|&time| !is_even(time)).map(|time| Sample { time, even: false });
    let mut samples: Vec<_> = even.chain(peaks).collect();
    samples.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok((source as u32, samples))
}
