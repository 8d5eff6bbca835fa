//! Aiming the clips of another file at a model's nodes, by name.

use std::collections::{BTreeSet, HashMap};

use glam::DMat3;
use serde_json::Value;

use super::document::Document;
use super::names::without_namespace;
use super::scene::{Keys, Node, Part, Property, SourceClip, Track};
use crate::{Error, Result};

/// A file's nodes, as far as matching needs them.
#[derive(Clone, Copy)]
pub struct Skeleton<'a> {
    pub document: &'a Document,
    pub nodes: &'a [Node],
}

pub struct Retargeter<'a> {
    model: Skeleton<'a>,
    other: Skeleton<'a>,
    /// For each of the model's nodes, whether a drawn skin uses it.
    joints: &'a [bool],
    /// For each of the model's nodes, whether it moves anything that is drawn.
    followed: Vec<bool>,
    /// For each of the other file's nodes, the model's.
    matches: Vec<Option<usize>>,
    /// The animated nodes that had no match, over all clips.
    pub unmatched: BTreeSet<String>,
    /// The other file's nodes that some clip moves in the model.
    animated: BTreeSet<usize>,
}

impl<'a> Retargeter<'a> {
    /// `order` has each of the other file's nodes after its parent.
    pub fn new(
        model: Skeleton<'a>,
        joints: &'a [bool],
        parts: &[Part],
        other: Skeleton<'a>,
        order: &[usize],
    ) -> Retargeter<'a> {
        let (exact, bare) = (by_name(model.nodes, |name| name), by_name(model.nodes, without_namespace));
        let other_bare = by_name(other.nodes, without_namespace);
        let mut matches = vec![None; other.nodes.len()];
        for &node in order {
            let Node { name, parent, .. } = &other.nodes[node];
            let short = without_namespace(name);
            // With two rigs in the other file, dropping namespaces would aim both at one node.
            let alone =
                other_bare.get(short).is_some_and(|same| same.iter().all(|&twin| other.nodes[twin].name == *name));
            let Some(candidates) = exact.get(name.as_str()).or(bare.get(short).filter(|_| alone)) else { continue };
            // A mesh is often named after its bone. Then the parent, or having a mesh, tells them apart.
            let parent = parent.and_then(|parent| matches[parent]);
            let has_mesh = |side: Skeleton, node: usize| side.document.nodes[node].mesh.is_some();
            matches[node] = only(candidates, |_| true)
                .or_else(|| only(candidates, |found| parent.is_some() && model.nodes[found].parent == parent))
                .or_else(|| only(candidates, |found| has_mesh(model, found) == has_mesh(other, node)));
        }

        let mut followed = vec![false; model.nodes.len()];
        for node in (0..joints.len()).filter(|&node| joints[node]).chain(parts.iter().map(|part| part.node)) {
            let mut above = Some(node);
            while let Some(node) = above.filter(|&node| !followed[node]) {
                (followed[node], above) = (true, model.nodes[node].parent);
            }
        }
        Retargeter { model, other, joints, followed, matches, unmatched: BTreeSet::new(), animated: BTreeSet::new() }
    }

    /// A topmost animated node whose keys mean something else in the model, because the nodes above it differ.
    pub fn misplaced(&self) -> Option<String> {
        const ALIKE: f64 = 0.05;
        fn above(nodes: &[Node], node: usize) -> impl Iterator<Item = usize> {
            std::iter::successors(nodes[node].parent, |&node| nodes[node].parent)
        }
        let frame =
            |nodes: &[Node], node| above(nodes, node).fold(DMat3::IDENTITY, |m, up| nodes[up].matrix.matrix3 * m);
        let tops =
            self.animated.iter().filter(|&&node| !above(self.other.nodes, node).any(|up| self.animated.contains(&up)));
        // One for each rig is enough, and each takes a walk to the root.
        let differs = tops.take(8).find(|&&node| {
            let (own, model) =
                (frame(self.other.nodes, node), self.matches[node].map(|at| frame(self.model.nodes, at)));
            model.is_some_and(|model| !model.abs_diff_eq(own, ALIKE * own.x_axis.length()))
        });
        differs.map(|&node| self.other.nodes[node].name_or_number(node))
    }

    pub fn retarget(&mut self, mut clip: SourceClip) -> Result<SourceClip> {
        let (mut matched, mut unmatched, mut lost_motion) = (BTreeSet::new(), BTreeSet::new(), false);
        for track in std::mem::take(&mut clip.tracks) {
            let (node, moves) = (track.node, track.keys.moves());
            match self.matches[node].and_then(|target| self.aim(track, target)) {
                Some(tracks) => {
                    matched.insert(node);
                    clip.tracks.extend(tracks);
                }
                None => {
                    unmatched.insert(node);
                    lost_motion |= moves;
                }
            }
        }

        let names: Vec<_> = unmatched.iter().map(|&node| self.other.nodes[node].name_or_number(node)).collect();
        // A clip for a rig with fingers fits a model without them, although most of its nodes have no match.
        let joints = self.joints.iter().filter(|&&joint| joint).count();
        let driven = matched.iter().filter_map(|&node| self.matches[node]).filter(|&node| self.joints[node]).count();
        let fits = unmatched.is_empty() || matched.len() > unmatched.len() || 4 * driven > 3 * joints;
        let frozen = lost_motion && !clip.tracks.iter().any(|track| self.followed[track.node] && track.keys.moves());
        if !fits || frozen {
            let (matched, animated) = (matched.len(), matched.union(&unmatched).count());
            return Err(Error::ClipDoesNotFit { clip: clip.name, matched, animated, unmatched: names });
        }
        self.unmatched.extend(names);
        self.animated.extend(matched);
        Ok(clip)
    }

    /// Morph weights are matched by the targets' names where both files have them, and otherwise by number.
    fn aim(&self, track: Track, node: usize) -> Option<Vec<Track>> {
        let Property::Weights(first) = track.property else { return Some(vec![Track { node, ..track }]) };
        let (from, to) = (target_names(self.other, track.node), target_names(self.model, node));
        if from.is_empty() || to.is_empty() || from == to {
            let fits = first + track.keys.width <= self.model.nodes[node].weights.len();
            return fits.then(|| vec![Track { node, ..track }]);
        }
        let one_weight = |(offset, name): (usize, &Value)| {
            let target = to.iter().position(|other| other == name)?;
            let Keys { interpolation, width, times, values } = &track.keys;
            let values = values.iter().skip(offset).step_by(*width).copied().collect();
            let keys = Keys { interpolation: *interpolation, width: 1, times: times.clone(), values };
            Some(Track { node, property: Property::Weights(target), keys })
        };
        let tracks: Vec<_> =
            from.iter().skip(first).take(track.keys.width).enumerate().filter_map(one_weight).collect();
        (!tracks.is_empty()).then_some(tracks)
    }
}

fn by_name<'a>(nodes: &'a [Node], key: impl Fn(&'a str) -> &'a str) -> HashMap<&'a str, Vec<usize>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| !node.name.is_empty()) {
        groups.entry(key(&node.name)).or_default().push(index);
    }
    groups
}

fn only(candidates: &[usize], test: impl Fn(usize) -> bool) -> Option<usize> {
    let mut passing = candidates.iter().copied().filter(|&candidate| test(candidate));
    passing.next().filter(|_| passing.next().is_none())
}

fn target_names<'a>(side: Skeleton<'a>, node: usize) -> &'a [Value] {
    side.document.nodes[node].mesh.map_or(&[], |mesh| side.document.meshes[mesh.0].target_names())
}
