//! The characters: where each stands, what it plays and what it wears.

use std::time::Duration;

use vat_core::format::{Appearance, Bounds, Clip};
use vat_core::glam::{Vec3, Vec4, vec3};
use vat_runtime::{Crowd, Instance, InstanceId, Model, Play, Result, Stage};

use super::{corners, size};

pub const MOST_CHARACTERS: u32 = 100_000;
const TEAMS: [[f32; 4]; 5] =
    [[1.0; 4], [0.12, 0.42, 0.95, 1.0], [1.0, 0.72, 0.1, 1.0], [0.1, 0.68, 0.45, 1.0], [0.9, 0.12, 0.14, 1.0]];

/// Who is in the crowd.
#[derive(Clone, Copy, PartialEq)]
pub struct Cast {
    pub count: usize,
    /// The clips are mixed if there is none.
    pub clip: Option<usize>,
    pub timing: Timing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// Out of step, at mixed speeds.
    Free,
    /// Standing still, this many seconds into the clip.
    Held(f64),
    /// Out of step, at speeds that bring everyone back to the same pose after this many seconds.
    Repeating(f64),
}

pub struct Member {
    pub id: InstanceId,
    pub speed: f32,
    pub place: Vec3,
    tint: [f32; 4],
    /// Whether it was given a clip that a clock set back would take away again.
    redirected: bool,
}

pub struct Troupe {
    pub crowd: Crowd,
    pub members: Vec<Member>,
    /// Points round all that the characters do.
    pub hull: Vec<Vec3>,
    /// From one character to the next in a row.
    pub spacing: f32,
    /// The height of the floor.
    pub ground: f32,
    cast: Cast,
    /// The clips of a mixed crowd. Single poses, such as a T-pose, are left out unless there is nothing else.
    mix: Vec<usize>,
    stage: Stage,
    /// How much of a team's colour a character takes.
    dye: f32,
    tinted: bool,
}

impl Troupe {
    pub fn new(stage: &Stage, model: &Model, appearance: &Appearance, cast: Cast) -> Result<Troupe> {
        let team_material = team_material(appearance);
        team_material.map(|name| model.tint_only(&[name])).transpose()?;
        let clips = &model.animation().clips;
        let any_moves = clips.iter().any(|clip| clip.frames > 1);
        let mut troupe = Troupe {
            crowd: Crowd::new(model),
            members: Vec::new(),
            hull: Vec::new(),
            spacing: 0.0,
            ground: 0.0,
            cast,
            mix: (0..clips.len()).filter(|&clip| clips[clip].frames > 1 || !any_moves).collect(),
            stage: stage.clone(),
            // At full strength a tint would muddy a painted model.
            dye: if team_material.is_some() { 1.0 } else { 0.4 },
            tinted: true,
        };
        troupe.recast(cast)?;
        Ok(troupe)
    }

    pub fn cast(&self) -> Cast {
        self.cast
    }

    pub fn clips(&self) -> &[Clip] {
        &self.crowd.model().animation().clips
    }

    /// If only the count changes, those who stay play on.
    pub(super) fn recast(&mut self, cast: Cast) -> Result<()> {
        let staying = if (Cast { count: cast.count, ..self.cast }) == cast { cast.count } else { 0 };
        for member in self.members.drain(staying.min(self.members.len())..).rev() {
            self.crowd.remove(member.id)?;
        }
        self.cast = cast;
        (self.members.len()..cast.count).try_for_each(|index| self.spawn(index))?;
        self.line_up()
    }

    /// Crossfades one character to a clip, or with no `index` everyone. With no `clip` each gets its own again.
    pub fn direct(&mut self, index: Option<usize>, clip: Option<usize>, fade: Duration) -> Result<()> {
        if index.is_none() {
            self.cast.clip = clip;
        }
        for index in index.map_or(0..self.members.len(), |index| index..index + 1) {
            let clip = clip.unwrap_or_else(|| self.clip_of(index));
            let member = &mut self.members[index];
            member.redirected = true;
            self.crowd.play(member.id, Play::looping(clip).speed(member.speed).fade(fade))?;
            self.crowd.set_user(member.id, user_numbers(clip))?;
        }
        Ok(())
    }

    /// Ends all crossfades and dates every clip from the clock's zero, so that the clock can be set back.
    pub fn settle(&mut self) -> Result<()> {
        let now = self.stage.now().as_secs_f64();
        for member in self.members.iter_mut().filter(|member| member.redirected) {
            let shown = self.crowd.current(member.id)?;
            let duration = self.crowd.model().animation().clips[shown.clip].duration;
            let at_zero = (shown.time - now * f64::from(member.speed)).rem_euclid(duration.max(f64::MIN_POSITIVE));
            self.crowd.play(member.id, since_zero(shown.clip, at_zero, member.speed).fade(Duration::ZERO))?;
            member.redirected = false;
        }
        Ok(())
    }

    pub fn is_tinted(&self) -> bool {
        self.tinted
    }

    pub fn set_tinted(&mut self, tinted: bool) -> Result<()> {
        self.tinted = tinted;
        let tint = |member: &Member| if tinted { member.tint } else { [1.0; 4] };
        self.members.iter().try_for_each(|member| self.crowd.set_tint(member.id, tint(member)))
    }

    /// The first characters show every clip once, and the rest are shuffled so that no stripes form.
    fn clip_of(&self, index: usize) -> usize {
        let shuffled = || self.mix[fastrand::Rng::with_seed(!index as u64).usize(..self.mix.len())];
        let mixed = || self.mix.get(index).copied().unwrap_or_else(shuffled);
        self.cast.clip.unwrap_or_else(mixed)
    }

    /// The first character is as its artist made it: untinted, from the start of its clip, at the source's pace.
    fn spawn(&mut self, index: usize) -> Result<()> {
        let (clip, mut dice) = (self.clip_of(index), fastrand::Rng::with_seed(index as u64));
        let duration = self.clips()[clip].duration;
        let (phase, pace, team) =
            if index == 0 { (0.0, 1.0, 0) } else { (dice.f64(), 0.8 + 0.4 * dice.f64(), dice.usize(..TEAMS.len())) };
        let play = match self.cast.timing {
            Timing::Free => since_zero(clip, phase * duration, pace as f32),
            Timing::Held(time) => Play::once(clip).time(time.clamp(0.0, duration)).speed(0.0),
            Timing::Repeating(period) => {
                let laps = (pace * period / duration).round().clamp(1.0, f32::MAX.into());
                since_zero(clip, phase * duration, (laps * duration / period) as f32)
            }
        };
        let tint = Vec4::ONE.lerp(TEAMS[team].into(), self.dye).to_array();
        let worn = if self.tinted { tint } else { [1.0; 4] };
        let instance = Instance { tint: worn, user: user_numbers(clip), ..Instance::new(Vec3::ZERO, play) };
        let id = self.crowd.spawn(instance)?;
        self.members.push(Member { id, speed: play.speed, place: Vec3::ZERO, tint, redirected: false });
        Ok(())
    }

    /// Puts everyone in staggered rows.
    fn line_up(&mut self) -> Result<()> {
        let (count, clips) = (self.members.len(), self.clips());
        // The median, so that one clip that leaps or sinks does not set the scale for all.
        let typical = |measure: &dyn Fn(Bounds) -> f32| {
            let mut all: Vec<_> =
                (0..count.min(clips.len())).map(|at| measure(clips[self.clip_of(at)].bounds)).collect();
            all.sort_by(f32::total_cmp);
            all[(all.len() - 1) / 2]
        };
        let across = typical(&|bounds| bounds.size().x.max(size(bounds) * 0.55)) * 1.1;
        let along = typical(&|bounds| bounds.size().z.max(size(bounds) * 0.65)) * 1.1;
        (self.ground, self.spacing) = (typical(&|bounds| bounds.min.y - size(bounds) * 1e-3), across);
        let columns = ((count as f32 * 1.15 * along / across).sqrt().round() as usize).clamp(1, count);
        let middle = vec3((columns / 2) as f32 * across, 0.0, (count / columns / 2) as f32 * -along);
        self.hull.clear();
        for (index, member) in self.members.iter_mut().enumerate() {
            let (column, row) = (index % columns, index / columns);
            member.place = vec3((column as f32 + (row % 2) as f32 / 2.0) * across, 0.0, row as f32 * -along) - middle;
            self.crowd.set_transform(member.id, member.place)?;
            if row == 0 || column == 0 || column + 1 == columns || index + columns >= count {
                self.hull.extend(corners(self.crowd.bounds(member.id)?));
            }
        }
        Ok(())
    }
}

fn since_zero(clip: usize, time: f64, speed: f32) -> Play {
    Play::looping(clip).start(Duration::ZERO).time(time).speed(speed)
}

/// Tells the viewer's own shaders which clip a character plays.
fn user_numbers(clip: usize) -> [f32; 4] {
    [clip as f32, 0.0, 0.0, 0.0]
}

/// A pale material with no map takes a team's colour well.
fn team_material(appearance: &Appearance) -> Option<&str> {
    let pale = appearance.materials.iter().find(|material| {
        let pbr = &material["pbrMetallicRoughness"];
        pbr["baseColorTexture"].is_null() && (0..3).all(|channel| pbr["baseColorFactor"][channel].as_f64() > Some(0.75))
    });
    pale?["name"].as_str()
}
