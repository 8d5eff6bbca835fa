//! Measures a finished bake against its source: every vertex, through the same decoder that playback is tested against.

use std::path::Path;

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;

use super::deviation::{Care, probe_times};
use super::mesh;
use super::model::Model;
use super::root_motion::RootPath;
use super::timeline::Timeline;
use crate::animate::Moment;
use crate::animate::keys::ROUNDING;
use crate::animate::lanes::MOST_LANES;
use crate::error::ensure;
use crate::format::{Clip, Pose};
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

/// A column of the source and the column that plays it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    source: u32,
    baked: u32,
    smooth: bool,
}

/// Squared errors: the largest, and how many fell in each of 64 steps an octave.
#[derive(Clone)]
struct Tally {
    max: f32,
    time: f64,
    column: u32,
    counts: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Sample {
    time: f64,
    /// Evenly spaced samples give the percentile. The others are where a peak is likely.
    even: bool,
}

impl Bake {
    /// The options that turn `model` into the scene that this was baked from.
    pub fn import_options(&self, model: &Path) -> ImportOptions {
        let recipe = self.animation.source.clone();
        // By name, as the path was made: through a linked folder, `..` would lead somewhere else.
        let locate = |file: &String| {
            let mut path = std::path::absolute(model).unwrap_or_default();
            for step in ["..", file].join("/").split('/') {
                if step == ".." { _ = path.pop() } else { path.push(step) }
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
        let merge = |[a, b]: [Tally; 2], [c, d]: [Tally; 2]| [a.merge(&c), b.merge(&d)];
        let tallies = self.fold_poses(&model, progress, |_| [Tally::new(), Tally::new()], compare, merge)?;
        let degrees = |chord: f32| (2.0 * (chord / 2.0).min(1.0).asin()).to_degrees();
        let summarize = |(clip, [position, normal]): (&Clip, [Tally; 2])| ClipAccuracy {
            name: clip.name.clone(),
            position: position.summary(&model, |length| length),
            normal: normal.summary(&model, degrees),
        };
        Ok(self.animation.clips.iter().zip(tallies).map(summarize).collect())
    }

    /// For each clip, the farthest that each of [`Primitive::columns`](crate::format::Primitive::columns) gets from
    /// the scene, at the times that [`Bake::verify`] measures.
    pub fn column_errors(&self, scene: &Scene, progress: Progress) -> Result<Vec<Vec<f32>>> {
        let empty = |pairs: &[Pair]| vec![0.0; pairs.iter().map(|pair| pair.baked as usize + 1).max().unwrap_or(0)];
        let add = |worst: &mut Vec<f32>, wanted: &Pose, played: &Pose, pairs: &[Pair], _| {
            for &Pair { source, baked, .. } in pairs {
                let distance = wanted.positions[source as usize].distance(played.positions[baked as usize]);
                worst[baked as usize] = worst[baked as usize].max(distance);
            }
        };
        let merge = |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
        self.fold_poses(&Model::new(scene, &[], Instructions::Best.level())?, progress, empty, add, merge)
    }

    /// Folds each clip's samples into a value. `add` gets the source's pose, and then the one that is played.
    fn fold_poses<T: Send>(
        &self,
        model: &Model,
        progress: Progress,
        empty: impl Fn(&[Pair]) -> T + Sync,
        add: impl Fn(&mut T, &Pose, &Pose, &[Pair], Sample) + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<Vec<T>> {
        model.check_frames(self.animation.rows.into())?;
        let pairs = self.pair_columns(model)?;
        let plans = self.animation.clips.iter().map(|clip| samples(model, clip)).collect::<Result<Vec<_>>>()?;
        let stage = progress.stage(0.0..1.0, plans.iter().map(|(_, samples)| samples.len()).sum());

        let measure_clip = |(index, (source, samples)): (usize, &(u32, Vec<Sample>))| {
            let clip = &self.animation.clips[index];
            let empty = || (empty(&pairs), Vec::new());
            let measure = |(mut sum, mut poses): (T, Vec<Pose>), samples: &[Sample]| {
                let moment = |&Sample { time, .. }: &Sample| Moment {
                    clip: Some(*source),
                    time,
                    before: false,
                    root: self.tracks().root(clip.blend(time)),
                };
                model.poses(&samples.iter().map(moment).collect::<Vec<_>>(), 0..model.columns.len(), &mut poses);
                for (sample, wanted) in samples.iter().zip(&poses) {
                    add(&mut sum, wanted, &self.decode(index, sample.time, Vec3::ZERO), &pairs, *sample);
                }
                stage.advance(samples.len()).map(|()| (sum, poses))
            };
            let merge = |(a, poses), (b, _)| Ok((merge(a, b), poses));
            Ok(samples.par_chunks(MOST_LANES).try_fold(empty, measure).try_reduce(empty, merge)?.0)
        };
        plans.par_iter().enumerate().map(measure_clip).collect()
    }

    /// Goes by the corners of triangles, because which vertices share a column depends on the clips.
    fn pair_columns(&self, model: &Model) -> Result<Vec<Pair>> {
        let (source, baked) = (mesh::merge(model, &model.pose(Moment::default())?), self.mesh());
        let (wanted, found) = (source.triangle_count(), baked.triangle_count());
        ensure!(wanted == found, DifferentModel, "it has {found} triangles and the model {wanted}");
        let mut pairs = Vec::with_capacity(3 * wanted);
        for (source, baked) in source.primitives.iter().zip(&baked.primitives) {
            let alike =
                source.indices.len() == baked.indices.len() && source.normals.is_some() == baked.normals.is_some();
            ensure!(alike, DifferentModel, "its triangles have other materials");
            pairs.extend(source.indices.iter().zip(&baked.indices).map(|(&from, &to)| Pair {
                source: source.columns[from as usize],
                baked: baked.columns[to as usize],
                smooth: source.normals.is_some(),
            }));
        }
        pairs.par_sort_unstable();
        pairs.dedup();
        Ok(pairs)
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
    Ok((source as u32, even.chain(peaks).collect()))
}

fn compare([positions, normals]: &mut [Tally; 2], wanted: &Pose, played: &Pose, pairs: &[Pair], sample: Sample) {
    for pair in pairs {
        let (source, baked) = (pair.source as usize, pair.baked as usize);
        positions.add(wanted.positions[source].distance_squared(played.positions[baked]), sample, pair.source);
        // A part that has shrunk to nothing faces nowhere.
        if pair.smooth && wanted.normals[source] != Vec3::ZERO && played.normals[baked] != Vec3::ZERO {
            normals.add(wanted.normals[source].distance_squared(played.normals[baked]), sample, pair.source);
        }
    }
}

impl Tally {
    /// Leaves a float's exponent and six bits of its fraction.
    const DROPPED_BITS: u32 = 17;

    fn new() -> Tally {
        Tally { max: 0.0, time: 0.0, column: 0, counts: vec![0; 1 << (31 - Tally::DROPPED_BITS)] }
    }

    fn add(&mut self, squared: f32, sample: Sample, column: u32) {
        // A bake that decodes to NaN must not pass for a perfect one.
        let squared = if squared <= f32::MAX { squared } else { f32::MAX };
        self.counts[(squared.to_bits() >> Tally::DROPPED_BITS) as usize] += u64::from(sample.even);
        if squared > self.max {
            (self.max, self.time, self.column) = (squared, sample.time, column);
        }
    }

    fn merge(mut self, later: &Tally) -> Tally {
        self.counts.iter_mut().zip(&later.counts).for_each(|(count, more)| *count += more);
        if later.max > self.max { Tally { counts: self.counts, ..*later } } else { self }
    }

    fn summary(&self, model: &Model, unit: impl Fn(f32) -> f32) -> Accuracy {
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
