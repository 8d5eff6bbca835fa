//! From a [`Scene`] and options to a bake.

mod bones;
mod classes;
mod columns;
mod deviation;
mod kernel;
mod lod;
mod mesh;
mod model;
pub mod options;
mod pack;
mod plan;
mod rates;
mod root_motion;
pub mod stages;
mod still;
mod timeline;
pub mod verify;
mod vertices;

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use self::bones::BoneTable;
pub use self::mesh::gather;
use self::model::Model;
use self::options::{BakeOptions, Rate, RootMotion};
use self::plan::{PLANNING, Plan};
use crate::animate::Moment;
use crate::error::ensure;
use crate::format::{Animation, Bounds, Clip, Geometry, Lod, Pose, Texel, Texels, Tracks};
use crate::import::names;
use crate::memory::Buffer;
use crate::progress::Stage;
use crate::{Bake, Error, Progress, Result, Scene, Warning, limits};

/// An error of this share of the diagonal is plain to see, so the user hears of it if the rate was not their choice.
const COARSE: f32 = 0.05;

/// A bake in memory, and what the user should know about it.
#[derive(Debug)]
pub struct Baked {
    /// Ready to upload or decode.
    pub bake: Bake,
    /// From importing and from baking.
    pub warnings: Vec<Warning>,
}

/// A planned bake, which makes any of its rows on demand.
pub struct Baker<'a> {
    model: Model<'a>,
    moments: Vec<Moment>,
    base: Pose,
    bones: Option<BoneTable>,
    sockets: Vec<usize>,
    lods: u32,
    rounding: f32,
    pub animation: Animation,
    pub warnings: Vec<Warning>,
}

/// What a float image holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    Offsets,
    Normals,
    Bones,
}

impl Scene {
    /// Bakes into memory, on rayon's current pool, or on this thread where there are no others.
    pub fn bake(&self, options: &BakeOptions, progress: Progress) -> Result<Baked> {
        let baker = Baker::new(self, options, progress)?;
        Ok(Baked { bake: baker.bake(progress)?, warnings: baker.warnings })
    }
}

impl<'a> Baker<'a> {
    pub fn new(scene: &'a Scene, options: &BakeOptions, progress: Progress) -> Result<Baker<'a>> {
        options.validate()?;
        let mut sockets = Vec::new();
        for name in &options.sockets {
            let node = names::find_node(scene, name)?;
            if !sockets.contains(&node) {
                sockets.push(node);
            }
        }
        let named_root = match &options.root_motion {
            RootMotion::Node(name) => Some(names::find_node(scene, name)?),
            _ => None,
        };
        let extra_nodes: Vec<_> = sockets.iter().copied().chain(named_root).collect();
        let model = Model::new(scene, &extra_nodes, options.instructions.level())?;
        let root = if options.root_motion == RootMotion::Auto { root_motion::find_root(&model) } else { named_root };
        let found = root.is_some() || options.root_motion == RootMotion::Keep;
        ensure!(found, InvalidOption, "no moving node carries most of the mesh; name one with --root-motion-node");

        let Plan { mut clips, moments, base, bones, rounding } = plan::plan(&model, options, root, &sockets, progress)?;
        let rounding = rounding.into_iter().fold(0.0, f32::max);
        add_events(&mut clips, scene, options)?;
        limits::DECODED_BYTES
            .check(sockets.len() as u64 * moments.len() as u64 * size_of::<glam::Affine3A>() as u64)?;
        let name = |node: usize| scene.node_name(node);
        let animation = Animation {
            encoding: options.encoding,
            columns: bones.as_ref().map_or(model.columns.len(), |table| table.header.texture_columns()) as u32,
            rows: moments.len() as u32,
            bounds: clips.iter().map(|clip| clip.bounds).fold(Bounds::EMPTY, Bounds::union),
            clips,
            lods: Vec::new(),
            sockets: sockets.iter().copied().map(name).collect(),
            root_motion: root.map(name),
            source: scene.recipe.clone(),
        };
        // Whatever is written can be read again.
        animation.validate()?;

        let still = scene.clips.iter().zip(&model.rig.motions).filter(|(_, motion)| motion.is_still());
        let still: Vec<_> = still.map(|(clip, _)| clip.name.clone()).collect();
        let mut warnings = scene.warnings.clone();
        warnings.extend((!still.is_empty()).then_some(Warning::StillClips(still)));
        let limit = COARSE * animation.bounds.diagonal();
        let coarse = animation.clips.iter().filter(|clip| options.rate == Rate::Auto && clip.error > limit);
        let coarse: Vec<_> = coarse.map(|clip| clip.name.clone()).collect();
        warnings.extend((!coarse.is_empty()).then_some(Warning::CoarseClips(coarse)));
        Ok(Baker { model, moments, base, bones, sockets, lods: options.lods, rounding, animation, warnings })
    }

    /// The size that the texture would have in the bone encoding, give or take its morph weights.
    pub fn bone_texture_bytes(&self) -> u64 {
        let columns = 3 * self.model.bones.len() + self.model.rig.scalars.len().div_ceil(4);
        (columns * size_of::<Texel>()) as u64 * u64::from(self.animation.rows)
    }

    pub fn level(&self) -> fearless_simd::Level {
        self.model.level
    }

    /// The rows in a task that is worth handing to another thread.
    pub fn task_rows(&self, width: u32) -> usize {
        self.model.task_rows(width as usize)
    }

    pub fn texture_stage<'p>(&self, progress: Progress<'p>, steps: usize) -> Stage<'p> {
        progress.stage(PLANNING..1.0, steps)
    }

    /// The mesh with its levels of detail, and the tracks. None of it depends on the texture, so the two are made at once.
    pub fn geometry(&self, progress: Progress) -> Result<(Geometry, Vec<Lod>)> {
        let bones: Vec<_> = self.sockets.iter().map(|&node| self.model.rig.anchors[node].bone()).collect();
        let mut sockets = vec![Vec::new(); bones.len()];
        if !bones.is_empty() {
            self.model.matrices(&self.moments, &bones, &mut |_, matrices, _| {
                sockets.iter_mut().zip(matrices).for_each(|(socket, matrix)| socket.push(*matrix));
            });
        }
        if !sockets.iter().flatten().all(|matrix| matrix.is_finite()) {
            return Err(model::overflow());
        }
        let moments = self.moments.iter().filter(|_| self.animation.root_motion.is_some());
        let (mut mesh, stage) = (mesh::merge(&self.model, &self.base), progress.stage(PLANNING..PLANNING, 1));
        let lods =
            lod::add_levels(&self.model, &self.moments, &self.base, &mut mesh, self.lods, self.rounding, &stage)?;
        let geometry = Geometry {
            mesh,
            copyright: self.model.scene.copyright.clone(),
            tracks: Tracks { sockets, root: moments.map(|moment| moment.root).collect() },
            skinning: self.bones.as_ref().map(|table| table.skinning(&self.model)),
        };
        Ok((geometry, lods))
    }

    /// Packs some columns of some rows into `out`, whose rows are `stride` texels apart.
    pub fn pack(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [Texel], stride: usize) {
        let (moments, clips) = (&self.moments[rows], &self.animation.clips);
        let Some(table) = &self.bones else {
            return pack::pack_rows(&self.model, clips, moments, columns, out, stride);
        };
        table.rows(&self.model, moments, |row, numbers| {
            let clip = &clips[moments[row].clip.unwrap_or(0) as usize];
            for (texel, column) in out[row * stride..].iter_mut().zip(columns.clone()) {
                *texel = table.header.pack(column, numbers[column], clip.bone_bounds.unwrap_or(clip.bounds));
            }
        });
    }

    /// Calls `visit` with the plain numbers in some columns of each of some rows.
    pub fn floats(
        &self,
        plane: Plane,
        rows: Range<usize>,
        columns: Range<usize>,
        scratch: &mut Vec<Pose>,
        mut visit: impl FnMut(&[f32]),
    ) {
        let moments = &self.moments[rows];
        if let Some(table) = &self.bones {
            return table
                .rows(&self.model, moments, |_, numbers| visit(bytemuck::cast_slice(&numbers[columns.clone()])));
        }
        self.model.poses(moments, columns.clone(), scratch);
        for Pose { positions, normals } in scratch {
            if plane == Plane::Offsets {
                positions
                    .iter_mut()
                    .zip(&self.base.positions[columns.clone()])
                    .for_each(|(position, base)| *position -= *base);
            } else {
                normals.iter_mut().filter(|normal| **normal == Vec3::ZERO).for_each(|normal| *normal = Vec3::Z);
            }
            visit(bytemuck::cast_slice(if plane == Plane::Offsets { positions } else { normals }));
        }
    }

    pub fn bake(&self, progress: Progress) -> Result<Bake> {
        let (geometry, texels) = rayon::join(|| self.geometry(progress), || self.all_texels(progress));
        let (geometry, lods) = geometry?;
        Ok(Bake::new(Animation { lods, ..self.animation.clone() }, geometry, Texels::Packed(texels?)))
    }

    fn all_texels(&self, progress: Progress) -> Result<Buffer<Texel>> {
        let (columns, rows) = (self.animation.columns as usize, self.task_rows(self.animation.columns));
        let mut texels = Buffer::zeroed(self.animation.texel_count())?;
        let stage = self.texture_stage(progress, self.moments.len());
        texels.par_chunks_mut(rows * columns).enumerate().try_for_each(|(task, out)| {
            let count = out.len() / columns;
            self.pack(task * rows..task * rows + count, 0..columns, out, columns);
            stage.advance(count)
        })?;
        Ok(texels)
    }
}

fn add_events(clips: &mut [Clip], scene: &Scene, options: &BakeOptions) -> Result<()> {
    let names: Vec<_> = scene.clips.iter().map(|clip| clip.name.as_str()).collect();
    clips.iter_mut().zip(&scene.clips).for_each(|(clip, source)| clip.events.clone_from(&source.events));
    for (pattern, event) in &options.events {
        let chosen = names::matching("clip", std::slice::from_ref(pattern), &names)?;
        for (Clip { name, duration, events, .. }, _) in clips.iter_mut().zip(chosen).filter(|(_, chosen)| *chosen) {
            let (event_name, time) = (&event.name, event.time);
            let outside =
                format!("event {event_name:?} at {time} s is outside clip {name:?}, which lasts {duration} s");
            events.push(event.clone().inside(*duration).ok_or(Error::InvalidOption(outside))?);
        }
    }
    for Clip { events, .. } in clips {
        events.sort_by(|a, b| a.time.total_cmp(&b.time).then_with(|| a.name.cmp(&b.name)));
        events.dedup();
    }
    Ok(())
}
