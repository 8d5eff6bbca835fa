//! A scene reduced to what moves. Nodes that no clip moves are folded into their neighbours, in double precision.

use std::borrow::Cow;

use glam::{Affine3A, DAffine3, Quat, Vec3};
use rayon::prelude::*;

use super::keys::differ;
use super::mirror::{handedness, mirror_keys};
use super::motion::{Channel, Motion, Slot};
use crate::import::scene::{Interpolation, Node, Property, Scene, Track};

/// A node that some clip moves. Link 0 is the scene itself.
pub struct Link {
    pub node: usize,
    pub parent: usize,
    /// The still nodes between the parent and this one.
    pub between: Option<Affine3A>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// Where a node is, relative to the nearest link at or above it.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub link: usize,
    pub offset: DAffine3,
}

/// How a node is drawn: `sign` times the value of `switch`, if it has one, is 0 when it is hidden and -1 when it is
/// mirrored. A switch is a scalar that changes in steps, multiplied by the switches above it.
#[derive(Clone, Copy)]
pub struct State {
    pub sign: f32,
    pub switch: Option<usize>,
    /// Whether the switch can be -1.
    pub flips: bool,
}

/// Collapses a bone to a point unless a switch has a given value. No index buffer can hide a part or turn it inside
/// out, so such a part is baked once for each way that it is drawn.
#[derive(Clone, Copy)]
pub struct Gate {
    pub switch: usize,
    pub open: f32,
    /// The point, which all bones of the part share: a link and a position relative to it.
    pub collapse_to: (usize, Vec3),
}

/// A matrix that vertices follow.
#[derive(Clone, Copy)]
pub struct RigBone {
    pub link: usize,
    pub offset: Option<Affine3A>,
    pub gate: Option<Gate>,
}

pub struct Rig<'a> {
    pub links: Vec<Link>,
    /// Morph weights and switches, at rest.
    pub scalars: Vec<f32>,
    /// Whether any clip changes each scalar.
    pub animated: Vec<bool>,
    /// Each switch that has one above it, and that one, from the top down.
    pub nested_switches: Vec<(usize, usize)>,
    /// Each link that a clip mirrors, and its own switch.
    pub mirrors: Vec<(usize, usize)>,
    pub motions: Vec<Motion<'a>>,
    /// The rest are for each node of the scene.
    pub anchors: Vec<Anchor>,
    pub states: Vec<State>,
    pub first_weights: Vec<Option<usize>>,
}

/// What the clips do to one node.
#[derive(Clone, Default)]
struct Usage {
    placed: bool,
    drawn: bool,
    morphed: bool,
    moved: bool,
    weighted: bool,
    toggled: bool,
    flipped: bool,
    visibility_switch: usize,
    mirror_switch: usize,
}

impl<'a> Rig<'a> {
    /// `extra_nodes` are those whose transforms are wanted although no vertex may follow them.
    pub fn new(scene: &'a Scene, extra_nodes: &[usize]) -> Rig<'a> {
        let mut usages = needed_nodes(scene, extra_nodes);
        let changes: Vec<Vec<(&Track, bool)>> = (scene.clips.par_iter())
            .map(|clip| {
                let tracks = clip.tracks.iter().map(|track| (track, track.keys.moves()));
                tracks.filter(|&(track, moves)| moves || differs_from_rest(track, &scene.nodes[track.node])).collect()
            })
            .collect();
        for (track, _) in changes.iter().flatten() {
            let (usage, node) = (&mut usages[track.node], &scene.nodes[track.node]);
            match track.property {
                Property::Weights(_) => usage.weighted = usage.morphed,
                Property::Visible => usage.toggled = usage.drawn,
                _ => usage.moved = usage.placed,
            }
            if track.property == Property::Scale && usage.drawn {
                let rest = handedness(node.scale).unwrap_or(1.0);
                usage.flipped |=
                    mirror_keys(&track.keys).is_some_and(|keys| keys.values.iter().any(|&sign| sign != rest));
            }
        }

        let mut rig = Rig::without_motions(scene, &mut usages);
        let clips = scene.clips.par_iter().zip(changes);
        rig.motions =
            clips.map(|(clip, tracks)| Motion::new(clip.duration, rig.channels(scene, &usages, tracks))).collect();
        for Channel { slot, keys, .. } in rig.motions.iter().flat_map(|motion| &motion.channels) {
            let Slot::Scalars(first, count) = *slot else { continue };
            for (index, element) in keys.values.chunks_exact(keys.width).enumerate() {
                let is_slope = keys.interpolation == Interpolation::CubicSpline && index % 3 != 1;
                for (scalar, &value) in (first..first + count).zip(element) {
                    rig.animated[scalar] |= value != if is_slope { 0.0 } else { rig.scalars[scalar] };
                }
            }
        }
        rig
    }

    fn without_motions(scene: &Scene, usages: &mut [Usage]) -> Rig<'a> {
        let origin = Anchor { link: 0, offset: DAffine3::IDENTITY };
        let upright = State { sign: 1.0, switch: None, flips: false };
        let (translation, rotation, scale) = (Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
        let mut rig = Rig {
            links: vec![Link { node: 0, parent: 0, between: None, translation, rotation, scale }],
            scalars: Vec::new(),
            animated: Vec::new(),
            nested_switches: Vec::new(),
            mirrors: Vec::new(),
            motions: Vec::new(),
            anchors: vec![origin; scene.nodes.len()],
            states: vec![upright; scene.nodes.len()],
            first_weights: vec![None; scene.nodes.len()],
        };
        for &index in &scene.order {
            let (node, usage) = (&scene.nodes[index], &mut usages[index]);
            let above = node.parent.map_or(origin, |parent| rig.anchors[parent]);
            rig.anchors[index] = if usage.moved {
                let (parent, between) = (above.link, above.bone().offset);
                let Node { translation, rotation, scale, .. } = *node;
                rig.links.push(Link { node: index, parent, between, translation, rotation, scale });
                Anchor { link: rig.links.len() - 1, ..origin }
            } else {
                Anchor { offset: above.offset * node.matrix, ..above }
            };

            let mut state = node.parent.map_or(upright, |parent| rig.states[parent]);
            let (visible, sign) = (f32::from(node.visible), handedness(node.scale).unwrap_or(1.0));
            match usage.toggled {
                true => usage.visibility_switch = rig.add_switch(&mut state, visible),
                false => state.sign *= visible,
            }
            match usage.flipped {
                true => usage.mirror_switch = rig.add_switch(&mut state, sign),
                false => state.sign *= sign,
            }
            if usage.flipped && usage.moved {
                rig.mirrors.push((rig.anchors[index].link, usage.mirror_switch));
            }
            rig.states[index] = State { flips: state.flips || usage.flipped, ..state };

            if usage.weighted {
                rig.first_weights[index] = Some(rig.scalars.len());
                rig.scalars.extend(&node.weights);
            }
        }
        rig.animated = vec![false; rig.scalars.len()];
        rig
    }

    fn add_switch(&mut self, state: &mut State, rest: f32) -> usize {
        let switch = self.scalars.len();
        self.scalars.push(rest);
        self.nested_switches.extend(state.switch.replace(switch).map(|above| (switch, above)));
        switch
    }

    fn channels(&self, scene: &Scene, usages: &[Usage], tracks: Vec<(&'a Track, bool)>) -> Vec<Channel<'a>> {
        let mut channels = Vec::with_capacity(tracks.len());
        for (Track { node, property, keys }, moves) in tracks {
            let (usage, link) = (&usages[*node], self.anchors[*node].link);
            let slot = match *property {
                Property::Translation => usage.moved.then_some(Slot::Translation(link)),
                Property::Rotation => usage.moved.then_some(Slot::Rotation(link)),
                Property::Scale => usage.moved.then_some(Slot::Scale(link)),
                Property::Visible => usage.toggled.then_some(Slot::Scalars(usage.visibility_switch, 1)),
                Property::Weights(target) => {
                    let count = keys.width.min(scene.nodes[*node].weights.len().saturating_sub(target));
                    self.first_weights[*node].filter(|_| count > 0).map(|first| Slot::Scalars(first + target, count))
                }
            };
            channels.extend(slot.map(|slot| Channel { slot, keys: Cow::Borrowed(keys), moves, new_times: true }));
            if let Some(keys) = (*property == Property::Scale && usage.flipped).then(|| mirror_keys(keys)).flatten() {
                let (slot, moves) = (Slot::Scalars(usage.mirror_switch, 1), keys.moves());
                channels.push(Channel { slot, keys: Cow::Owned(keys), moves, new_times: true });
            }
        }
        channels
    }
}

impl Anchor {
    pub fn bone(self) -> RigBone {
        let offset = (self.offset != DAffine3::IDENTITY).then(|| self.offset.as_affine3a());
        RigBone { link: self.link, offset, gate: None }
    }
}

fn needed_nodes(scene: &Scene, extra_nodes: &[usize]) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); scene.nodes.len()];
    let mut weighted: Vec<_> = scene.skins.iter().map(|joints| vec![false; joints.len()]).collect();
    for part in &scene.parts {
        let (usage, surface) = (&mut usages[part.node], &scene.surfaces[part.surface]);
        usage.drawn = true;
        usage.morphed |= surface.morphs.is_some();
        match part.skin.zip(surface.influences.as_ref()) {
            Some((skin, lists)) => {
                lists.items.iter().for_each(|influence| weighted[skin][influence.bone as usize] = true)
            }
            None => usage.placed = true,
        }
    }
    let joints = scene.skins.iter().flatten().zip(weighted.iter().flatten()).filter(|(_, weighted)| **weighted);
    joints.map(|(joint, _)| &joint.node).chain(extra_nodes).for_each(|&node| usages[node].placed = true);
    for &node in scene.order.iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            usages[parent].placed |= usages[node].placed;
            usages[parent].drawn |= usages[node].drawn;
        }
    }
    usages
}

/// Exporters key every property of every joint, and most of those keys only repeat the rest pose.
fn differs_from_rest(track: &Track, node: &Node) -> bool {
    let value = track.keys.value(0);
    match track.property {
        Property::Translation => differ(value, node.translation.as_ref()),
        Property::Rotation => differ(value, node.rotation.as_ref()),
        Property::Scale => differ(value, node.scale.as_ref()),
        Property::Weights(first) => differ(value, node.weights.get(first..).unwrap_or(&[])),
        Property::Visible => (value[0] != 0.0) != node.visible,
    }
}
