//! Many instances of one model.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use vat_core::format::{Bounds, Event, Play, Playback, Playheads, RootPose, Shown};
use vat_core::glam::{Affine3A, Mat4, Vec4};

use crate::error::check_limit;
use crate::layer::Layer;
use crate::roster::Roster;
use crate::table::{self, Table};
use crate::transform::{affine, is_mirrored, moved};
use crate::{Batch, Error, InstanceId, Model, Result, Transform};

/// A prime above the size of any usual crowd.
const SEEDS_APART: u32 = 1_000_003;

/// What a new instance is like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// From the model's space to the world's. It may scale unevenly, shear and mirror.
    pub transform: Affine3A,
    /// What it plays.
    pub play: Play,
    /// Linear RGBA that multiplies the base colour.
    pub tint: [f32; 4],
    /// Four numbers for the game's own shaders.
    pub user: [f32; 4],
}

impl Instance {
    /// An instance with no tint.
    pub fn new(transform: impl Transform, play: Play) -> Instance {
        Instance { transform: affine(transform.rows()), play, tint: [1.0; 4], user: [0.0; 4] }
    }
}

/// Instances of one model. They play on the GPU, so one that is left alone costs the CPU nothing.
///
/// Changes take effect at the stage's clock, and reach the GPU in [`Crowd::prepare`].
#[derive(Debug)]
pub struct Crowd {
    model: Model,
    /// Shared with the views that cull it.
    pub(crate) layers: Arc<Vec<Layer>>,
    /// Holds an instance and its attachments in each clip.
    pub(crate) boxes: Vec<Bounds>,
    pub(crate) roster: Roster,
    pub(crate) transforms: Table<[Vec4; 3]>,
    playheads: Table<Playheads>,
    /// The tint and the game's numbers.
    looks: Table<[[f32; 4]; 2]>,
    playbacks: Vec<Playback>,
    capacity: usize,
    /// Counts requests to play, so that each loop begins somewhere else.
    seed: u32,
}

impl Crowd {
    /// A crowd with no instances.
    pub fn new(model: &Model) -> Crowd {
        let stage = &model.data.stage;
        Crowd {
            model: model.clone(),
            layers: Arc::new(vec![Layer::own(model)]),
            boxes: model.clips().iter().map(|clip| clip.bounds).collect(),
            roster: Roster::new(stage),
            transforms: Table::new(stage, "vat transforms", stage.options.motion_vectors),
            playheads: Table::new(stage, "vat playheads", stage.options.motion_vectors),
            looks: Table::new(stage, "vat looks", false),
            playbacks: Vec::new(),
            capacity: table::capacity(stage),
            seed: (stage.crowds.fetch_add(1, Relaxed) as u32).wrapping_mul(SEEDS_APART),
        }
    }

    /// What those tables take for each instance.
    #[cfg(feature = "budget")]
    pub(crate) fn table_bytes(options: crate::StageOptions) -> usize {
        ((size_of::<[Vec4; 3]>() + size_of::<Playheads>()) << u32::from(options.motion_vectors))
            + size_of::<[Vec4; 2]>()
    }

    /// The model that every instance shows.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Draws a [still](Model::still) model at a socket of every instance. `offset` places it in the socket's space.
    pub fn attach(&mut self, socket: usize, model: &Model, offset: impl Transform) -> Result<()> {
        let layer = Layer::attached(&self.model, socket, model, affine(offset.rows()), &mut self.boxes)?;
        Arc::make_mut(&mut self.layers).push(layer);
        Ok(())
    }

    /// Removes all that was attached.
    pub fn detach_all(&mut self) {
        Arc::make_mut(&mut self.layers).truncate(1);
        self.boxes = self.model.clips().iter().map(|clip| clip.bounds).collect();
    }

    /// Adds an instance, in constant time.
    pub fn spawn(&mut self, instance: Instance) -> Result<InstanceId> {
        check_limit("instances in one crowd", self.len() as u64 + 1, self.capacity as u64, "use several crowds")?;
        let playback = Playback::new(self.model.clips(), instance.play, self.now(), self.seed)?;
        self.seed = self.seed.wrapping_add(1);
        let rows = instance.transform.rows();
        let id = self.roster.add(is_mirrored(rows));
        self.transforms.insert(id.number, rows);
        self.playheads.insert(id.number, *playback.playheads());
        self.looks.insert(id.number, [instance.tint, instance.user]);
        self.playbacks.resize(self.slots(), playback);
        self.playbacks[id.number()] = playback;
        Ok(id)
    }

    /// Removes an instance, in constant time. No other instance's handle or number changes.
    pub fn remove(&mut self, id: InstanceId) -> Result<()> {
        self.roster.find(id).map(|_| self.roster.remove(id.number))
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.roster.len()
    }

    /// Whether there are no instances.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the highest [number](InstanceId::number) that an instance has had.
    pub fn slots(&self) -> usize {
        self.transforms.values.len()
    }

    /// Every instance, in order of number.
    pub fn ids(&self) -> impl Iterator<Item = InstanceId> {
        self.roster.ids()
    }

    /// Moves one instance.
    pub fn set_transform(&mut self, id: InstanceId, transform: impl Transform) -> Result<()> {
        self.roster.find(id)?;
        let rows = transform.rows();
        *self.transforms.get_mut(id.number) = rows;
        self.roster.set_mirrored(id.number, is_mirrored(rows));
        Ok(())
    }

    /// Moves every instance to `transforms[id.number()]`. Entries for numbers that are not in use are ignored.
    pub fn set_transforms(&mut self, transforms: &[impl Transform]) -> Result<()> {
        if transforms.len() < self.slots() {
            return Err(Error::TooFewTransforms { given: transforms.len(), needed: self.slots() });
        }
        for (number, (stored, transform)) in self.transforms.all_mut().iter_mut().zip(transforms).enumerate() {
            let rows = transform.rows();
            *stored = rows;
            self.roster.set_mirrored(number as u32, is_mirrored(rows));
        }
        Ok(())
    }

    /// Sets [`Instance::tint`].
    pub fn set_tint(&mut self, id: InstanceId, tint: [f32; 4]) -> Result<()> {
        self.roster.find(id).map(|_| self.looks.get_mut(id.number)[0] = tint)
    }

    /// Sets [`Instance::user`].
    pub fn set_user(&mut self, id: InstanceId, user: [f32; 4]) -> Result<()> {
        self.roster.find(id).map(|_| self.looks.get_mut(id.number)[1] = user)
    }

    /// Crossfades to another clip. A crossfade that is under way gives way to its heavier clip.
    pub fn play(&mut self, id: InstanceId, play: Play) -> Result<()> {
        let (number, now) = (self.roster.find(id)?, self.now());
        self.playbacks[number].play(self.model.clips(), play, now, self.seed)?;
        self.seed = self.seed.wrapping_add(1);
        *self.playheads.get_mut(id.number) = *self.playbacks[number].playheads();
        Ok(())
    }

    /// Goes on from the same pose at another speed.
    pub fn set_speed(&mut self, id: InstanceId, speed: f32) -> Result<()> {
        let (number, now) = (self.roster.find(id)?, self.now());
        self.playbacks[number].set_speed(self.model.clips(), speed, now)?;
        *self.playheads.get_mut(id.number) = *self.playbacks[number].playheads();
        Ok(())
    }

    /// Uploads what has changed, and gives the number of bytes. Call it once a frame, before drawing.
    pub fn prepare(&mut self) -> usize {
        let stage = &self.model.data.stage;
        let grew = self.transforms.grow(stage) | self.playheads.grow(stage) | self.looks.grow(stage);
        let tables = [&self.transforms.view, &self.playheads.view, &self.looks.view];
        if grew || self.layers.iter().any(|layer| layer.bind_groups.is_empty()) {
            Arc::make_mut(&mut self.layers).iter_mut().for_each(|layer| layer.bind(&self.model, tables));
        }
        let queue = &stage.queue;
        self.transforms.upload(queue)
            + self.playheads.upload(queue)
            + self.looks.upload(queue)
            + self.roster.upload(stage)
    }

    /// What to draw, as of the last [`Crowd::prepare`]: one batch, and more for mirrored instances and attachments.
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        let lists = self.roster.lists.iter().zip([false, true]);
        self.layers.iter().flat_map(move |layer| {
            lists.clone().filter_map(|(list, mirrored)| layer.batch(list.buffer.slice(..), list.uploaded, mirrored, 0))
        })
    }

    fn now(&self) -> Duration {
        self.model.data.stage.now()
    }
}

/// Questions that the CPU answers as the GPU draws, without reading anything back.
impl Crowd {
    /// Where an instance stands.
    pub fn transform(&self, id: InstanceId) -> Result<Affine3A> {
        Ok(affine(self.transforms.values[self.roster.find(id)?]))
    }

    /// An instance's playback, to ask about other clock values.
    pub fn playback(&self, id: InstanceId) -> Result<&Playback> {
        Ok(&self.playbacks[self.roster.find(id)?])
    }

    /// The clip that an instance began last, and where it is in it.
    pub fn current(&self, id: InstanceId) -> Result<Shown> {
        Ok(self.playback(id)?.current(self.model.clips(), self.now()))
    }

    /// Whether the last thing that an instance was told to play is a one-shot that has ended.
    pub fn has_finished(&self, id: InstanceId) -> Result<bool> {
        Ok(self.playback(id)?.has_finished(self.now()))
    }

    /// The events that an instance passed between two clock values. See [`Playback::events`].
    pub fn events(&self, id: InstanceId, from: Duration, to: Duration) -> Result<impl Iterator<Item = &Event>> {
        Ok(self.playback(id)?.events(self.model.clips(), from, to).map(|(_, event)| event))
    }

    /// How far root motion moved an instance between two clock values. See [`Playback::travel`].
    pub fn travel(&self, id: InstanceId, from: Duration, to: Duration) -> Result<RootPose> {
        Ok(self.playback(id)?.travel(self.model.clips(), &self.model.data.tracks, from, to))
    }

    /// A socket's transform in the world.
    pub fn socket(&self, id: InstanceId, socket: usize) -> Result<Affine3A> {
        self.model.socket_rows(socket)?;
        let (clips, tracks) = (self.model.clips(), &self.model.data.tracks);
        let part = |shown: Shown| Mat4::from(tracks.socket(socket, clips[shown.clip].blend(shown.time))) * shown.weight;
        let mixed: Mat4 = self.playback(id)?.shown(clips, self.now()).map(part).sum();
        Ok(self.transform(id)? * affine(mixed.rows()))
    }

    /// A box in the world that holds an instance and its attachments in the clips that it shows now.
    pub fn bounds(&self, id: InstanceId) -> Result<Bounds> {
        Ok(moved(self.shown_box(self.roster.find(id)?, &self.boxes), self.transform(id)?))
    }

    /// The union of some boxes, one for each clip, over the clips that an instance shows now.
    pub(crate) fn shown_box(&self, number: usize, boxes: &[Bounds]) -> Bounds {
        let shown = self.playbacks[number].shown(self.model.clips(), self.now());
        shown.map(|shown| boxes[shown.clip]).fold(Bounds::EMPTY, Bounds::union)
    }
}
