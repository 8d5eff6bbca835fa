//! For benchmarks only: the stages of a bake timed apart, and the mesh before it is ordered.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::Baker;
use super::bones::BoneTable;
use super::deviation::{Care, Gauge};
use super::plan;
use super::rates;
use super::root_motion::RootPath;
use super::timeline::Timeline;
use crate::format::Primitive;
use crate::{BakeOptions, Progress, Result, Scene};

impl Scene {
    /// Indices and columns as the source has them, neither welded nor ordered: what other bakers draw.
    #[doc(hidden)]
    pub fn source_primitives(&self) -> Result<Vec<Primitive>> {
        let baker = Baker::new(self, &BakeOptions::default(), Progress::NONE)?;
        Ok(super::mesh::concatenate(&baker.model).map(|(primitive, _)| primitive).collect())
    }
}

/// How long each stage took.
pub struct StageTimes {
    /// Posing, exact bounds, skinning and packing into a reused strip; or for bones, sampling and packing them.
    pub kernel: Duration,
    /// Bounding each clip's error.
    pub error: Duration,
    /// Choosing frames, with bounds and errors.
    pub plan: Duration,
}

impl StageTimes {
    /// The fastest of some runs, on rayon's current pool.
    pub fn measure(scene: &Scene, options: &BakeOptions, runs: u32) -> Result<StageTimes> {
        let baker = Baker::new(scene, options, Progress::NONE)?;
        let (model, stage) = (&baker.model, Progress::NONE.stage(0.0..1.0, 1));
        let gauge = Gauge::new(model, options.encoding);
        let fastest = |work: &mut dyn FnMut() -> Result<()>| {
            (0..runs).try_fold(Duration::MAX, |fastest, _| {
                let start = Instant::now();
                work().map(|()| fastest.min(start.elapsed()))
            })
        };

        let (columns, rows) = (baker.animation.columns as usize, baker.task_rows(baker.animation.columns));
        let mut strip = vec![[0; 4]; columns * rows];
        let kernel = fastest(&mut || {
            match baker.bones {
                Some(_) => _ = black_box(BoneTable::new(model, &gauge, &baker.moments)?),
                None => _ = black_box(model.extents(&baker.moments, &baker.base.positions, &stage)?),
            }
            for first in (0..baker.moments.len()).step_by(rows) {
                baker.pack(first..baker.moments.len().min(first + rows), 0..columns, black_box(&mut strip), columns);
            }
            Ok(())
        })?;
        let error = fastest(&mut || {
            let (gauge, root) = (Gauge::new(model, options.encoding), &RootPath::default());
            for (clip, (motion, baked)) in (0..).zip(model.rig.motions.iter().zip(&baker.animation.clips)) {
                let timeline = Timeline { clip, motion, root, frames: baked.frames };
                black_box(rates::measure(&gauge, timeline, Care::Quick, baker.rounding / 8.0, &stage)?);
            }
            Ok(())
        })?;
        let plan = fastest(&mut || plan::plan(model, options, None, &[], Progress::NONE).map(drop))?;
        Ok(StageTimes { kernel, error, plan })
    }
}
