//! Poses a rig at several moments at once, one in each SIMD lane.

use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

use super::keys::Place;
use super::lanes::{Floats, MOST_LANES, Matrix, Vector, splat};
use super::mirror;
use super::motion::{Channel, Slot};
use super::rig::{Rig, RigBone};
use crate::format::RootPose;
use crate::import::scene::Interpolation;

/// A point in time in a clip.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// The rest pose if absent.
    pub clip: Option<u32>,
    pub time: f64,
    /// Whether a jump at exactly this time is still to come.
    pub before: bool,
    /// Taken out of the pose.
    pub root: RootPose,
}

/// What vertices need to know of some moments.
pub struct Poses<S: Simd> {
    pub bones: Vec<Matrix<S>>,
    /// Morph weights and switches.
    pub scalars: Vec<Floats<S>>,
    /// Whether each scalar is other than zero in any lane.
    pub active: Vec<bool>,
}

impl<S: Simd> Default for Poses<S> {
    fn default() -> Self {
        Poses { bones: Vec::new(), scalars: Vec::new(), active: Vec::new() }
    }
}

/// A link's transform relative to its parent, with its rotation still between two keys.
#[derive(Clone, Copy)]
struct Local<S: Simd> {
    translation: Vector<S>,
    scale: Vector<S>,
    from: [Floats<S>; 4],
    to: [Floats<S>; 4],
    share: Floats<S>,
}

/// Scratch space for posing, to be used many times.
pub struct Sampler<'a, S: Simd> {
    simd: S,
    rig: &'a Rig<'a>,
    locals: Vec<Local<S>>,
    links: Vec<Matrix<S>>,
}

impl<'a, S: Simd> Sampler<'a, S> {
    pub const LANES: usize = Floats::<S>::LEN;

    pub fn new(simd: S, rig: &'a Rig<'a>) -> Self {
        Sampler { simd, rig, locals: Vec::with_capacity(rig.links.len()), links: Vec::with_capacity(rig.links.len()) }
    }

    /// Poses `bones` at up to [`Self::LANES`] moments. Lanes that are left over hold the rest pose.
    pub fn pose(&mut self, moments: &[Moment], bones: &[RigBone], out: &mut Poses<S>) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                self.sample(moments, &mut out.scalars);
                self.chain(moments);
                out.active.clear();
                for scalar in &out.scalars {
                    out.active.push(scalar.simd_ne(0.0).any_true());
                }
                out.bones.clear();
                for bone in bones {
                    out.bones.push(self.bone(bone, &out.scalars));
                }
            },
        );
    }

    #[inline(always)]
    fn sample(&mut self, moments: &[Moment], scalars: &mut Vec<Floats<S>>) {
        let (simd, rig) = (self.simd, self.rig);
        self.locals.clear();
        for link in &rig.links {
            let [x, y, z, w] = link.rotation.to_array();
            let from = [splat(simd, x), splat(simd, y), splat(simd, z), splat(simd, w)];
            let (translation, scale) = (Vector::splat(simd, link.translation), Vector::splat(simd, link.scale));
            self.locals.push(Local { translation, scale, from, to: from, share: splat(simd, 0.0) });
        }
        scalars.clear();
        for &rest in &rig.scalars {
            scalars.push(splat(simd, rest));
        }

        let mut first_lane = 0;
        for run in moments.chunk_by(|a, b| a.clip == b.clip) {
            let mut places = [Place::default(); MOST_LANES];
            for channel in run[0].clip.map_or(&[][..], |clip| &rig.motions[clip as usize].channels) {
                if channel.moves && channel.new_times {
                    let mut hint = Place::default();
                    for (place, moment) in places.iter_mut().zip(run) {
                        hint = channel.keys.locate(moment.time, moment.before, hint);
                        *place = hint;
                    }
                }
                let places = if channel.moves { &places } else { &[Place { key: 0, next: 0, share: 0.0 }; MOST_LANES] };
                self.write(channel, first_lane, &places[..run.len()], scalars);
            }
            first_lane += run.len();
        }
        for (local, link) in self.locals.iter_mut().zip(&rig.links) {
            let Vector { x, y, z } = &mut local.scale;
            for (scale, rest) in [(x, link.scale.x), (y, link.scale.y), (z, link.scale.z)] {
                *scale = not_quite_zero::<S>(*scale, rest);
            }
        }
        for &(link, switch) in &rig.mirrors {
            let scale = &mut self.locals[link].scale;
            for (lane, &sign) in scalars[switch].as_slice().iter().enumerate() {
                scale.set_lane(lane, mirror::on_side(scale.lane(lane), sign));
            }
        }
        for &(switch, above) in &rig.nested_switches {
            scalars[switch] = scalars[switch] * scalars[above];
        }
    }

    #[inline(always)]
    fn write(&mut self, channel: &Channel, first_lane: usize, places: &[Place], scalars: &mut [Floats<S>]) {
        let keys = &*channel.keys;
        let lanes = (first_lane..Self::LANES).zip(places.iter().copied());
        match channel.slot {
            Slot::Translation(link) | Slot::Scale(link) => {
                let local = &mut self.locals[link];
                let out =
                    if matches!(channel.slot, Slot::Scale(_)) { &mut local.scale } else { &mut local.translation };
                for (lane, at) in lanes {
                    out.set_lane(lane, Vec3::new(keys.component(at, 0), keys.component(at, 1), keys.component(at, 2)));
                }
            }
            Slot::Rotation(link) if keys.interpolation == Interpolation::Linear => {
                let (local, values) = (&mut self.locals[link], keys.values.as_chunks::<4>().0);
                for (lane, place) in lanes {
                    for (axis, ends) in values[place.key].into_iter().zip(values[place.next]).enumerate() {
                        (local.from[axis][lane], local.to[axis][lane]) = ends;
                    }
                    local.share[lane] = place.share;
                }
            }
            Slot::Rotation(link) => {
                let local = &mut self.locals[link];
                for (lane, place) in lanes {
                    for axis in 0..4 {
                        local.from[axis][lane] = keys.component(place, axis);
                    }
                    local.share[lane] = 0.0;
                }
            }
            Slot::Scalars(first, count) => {
                for (lane, place) in lanes {
                    for (component, scalar) in scalars[first..first + count].iter_mut().enumerate() {
                        scalar[lane] = keys.component(place, component);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn chain(&mut self, moments: &[Moment]) {
        let mut scene = Matrix::splat(self.simd, &Affine3A::IDENTITY);
        for (lane, moment) in moments.iter().enumerate().filter(|(_, moment)| moment.root != RootPose::default()) {
            scene.set_lane(lane, &moment.root.transform().inverse());
        }
        self.links.clear();
        self.links.push(scene);
        for (link, local) in self.rig.links.iter().zip(&self.locals).skip(1) {
            let mut matrix = local.matrix();
            if let Some(between) = &link.between {
                matrix = Matrix::splat(self.simd, between).after(&matrix);
            }
            self.links.push(self.links[link.parent].after(&matrix));
        }
    }

    #[inline(always)]
    fn bone(&self, bone: &RigBone, scalars: &[Floats<S>]) -> Matrix<S> {
        let simd = self.simd;
        let mut matrix = self.links[bone.link];
        if let Some(offset) = &bone.offset {
            matrix = matrix.after(&Matrix::splat(simd, offset));
        }
        if let Some(gate) = &bone.gate {
            let open = scalars[gate.switch].simd_eq(gate.open).select(splat(simd, 1.0), splat(simd, 0.0));
            let point = self.links[gate.collapse_to.0].point(Vector::splat(simd, gate.collapse_to.1));
            matrix = matrix.scaled(open);
            matrix.translation = matrix.translation + point.scaled(splat(simd, 1.0) - open);
        }
        matrix
    }
}

impl<S: Simd> Local<S> {
    #[inline(always)]
    fn matrix(&self) -> Matrix<S> {
        let [x, y, z, w] = self.slerp();
        let one = splat(x.token(), 1.0);
        // Dividing by the squared length makes any quaternion a pure rotation, and zero none at all.
        let twice = (one + one) / (x * x + y * y + z * z + w * w).max(f32::MIN_POSITIVE);
        let (x2, y2, z2) = (x * twice, y * twice, z * twice);
        let (xx, yy, zz, xy, xz, yz) = (x * x2, y * y2, z * z2, x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        Matrix {
            x: Vector { x: one - (yy + zz), y: xy + wz, z: xz - wy }.scaled(self.scale.x),
            y: Vector { x: xy - wz, y: one - (xx + zz), z: yz + wx }.scaled(self.scale.y),
            z: Vector { x: xz + wy, y: yz - wx, z: one - (xx + yy) }.scaled(self.scale.z),
            translation: self.translation,
        }
    }

    /// A true slerp the short way round, from the series for sin(tθ)/sin θ in cos θ - 1. It needs no trigonometry, so
    /// it is the same on every platform. Eberly, "A Fast and Accurate Algorithm for Computing SLERP", 2011.
    #[inline(always)]
    fn slerp(&self) -> [Floats<S>; 4] {
        // Each term is under half the one before, and 16 leave 1e-6 between keys that are half a turn apart.
        const TERMS: u32 = 16;
        let (from, to, share) = (&self.from, &self.to, self.share);
        let one = splat(share.token(), 1.0);
        let dot = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3];
        let (gap, rest) = (dot.abs().min(one) - one, one - share);
        let (mut of_from, mut of_to) = (one, one);
        for term in (1..=TERMS).rev() {
            let (squared, step) = ((term * term) as f32, gap * (1.0 / (term * (2 * term + 1)) as f32));
            of_from = one + of_from * ((rest * rest - squared) * step);
            of_to = one + of_to * ((share * share - squared) * step);
        }
        let (a, b) = (of_from * rest, (of_to * share).copysign(dot));
        [from[0] * a + to[0] * b, from[1] * a + to[1] * b, from[2] * a + to[2] * b, from[3] * a + to[3] * b]
    }
}

/// A part that grows from nothing then has its true normals in the first frame, to blend from, mirrored too.
#[inline(always)]
fn not_quite_zero<S: Simd>(scale: Floats<S>, rest: f32) -> Floats<S> {
    const SMALLEST: f32 = 1e-9;
    scale.abs().simd_lt(SMALLEST).select(splat(scale.token(), SMALLEST.copysign(rest)), scale)
}
