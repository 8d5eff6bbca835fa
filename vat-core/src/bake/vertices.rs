//! Every drawn vertex of a scene in one list, bound to the rig's bones.

use foldhash::HashMap;
use glam::{Affine3A, DAffine3, Mat3A, Vec3};

use crate::animate::{Anchor, Gate, Rig, RigBone};
use crate::format::{Influence, MorphOffset, Skinning, normal_matrix};
use crate::import::scene::{Part, Scene};
use crate::{Result, limits};

/// A part as it is baked. One that a clip turns inside out has two.
pub struct Piece {
    pub part: usize,
    pub first_vertex: usize,
    /// Whether its triangles must be reversed to stay counter-clockwise.
    pub mirrored: bool,
}

pub struct Vertices {
    /// An entry for each vertex. Its own list of bones is empty, and its morph weights are the rig's scalars.
    pub skinning: Skinning,
    pub bones: Vec<RigBone>,
    pub pieces: Vec<Piece>,
}

/// The bits of a bone: two joints with the same ones are one bone.
type BoneKey = (usize, Option<[u32; 12]>, Option<usize>);

pub fn gather(scene: &Scene, rig: &Rig) -> Result<Vertices> {
    let (mut count, mut influences, mut morphs) = (0, 0, 0);
    for part in &scene.parts {
        let (surface, copies) = (&scene.surfaces[part.surface], 1 + u64::from(rig.states[part.node].flips));
        count += copies * surface.positions.len() as u64;
        influences +=
            copies * surface.influences.as_ref().map_or(surface.positions.len(), |lists| lists.items.len()) as u64;
        morphs += copies * surface.morphs.as_ref().map_or(0, |lists| lists.items.len()) as u64;
    }
    limits::VERTICES.check(count)?;
    limits::DECODED_BYTES
        .check(influences * size_of::<Influence>() as u64 + morphs * size_of::<MorphOffset>() as u64)?;

    let skinning = Skinning::with_capacity(count as usize, influences as usize, morphs as usize);
    let mut all = Vertices { skinning, bones: Vec::new(), pieces: Vec::new() };
    let mut known = HashMap::default();
    for (index, part) in scene.parts.iter().enumerate() {
        let state = rig.states[part.node];
        let sign = state.sign * if part.instance.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let ways = if sign == 0.0 { 0 } else { 1 + usize::from(state.flips) };
        for open in [1.0, -1.0].into_iter().take(ways) {
            let first_vertex = all.skinning.positions.len();
            all.pieces.push(Piece { part: index, first_vertex, mirrored: sign * open < 0.0 });
            all.add(scene, rig, part, state.switch.map(|switch| (switch, open)), &mut known);
        }
    }
    Ok(all)
}

impl Vertices {
    fn add(
        &mut self,
        scene: &Scene,
        rig: &Rig,
        part: &Part,
        switch: Option<(usize, f32)>,
        known: &mut HashMap<BoneKey, u32>,
    ) {
        let (surface, anchor) = (&scene.surfaces[part.surface], rig.anchors[part.node]);
        // A rigid part's place under its link goes into its vertices, so all parts under one link share a bone.
        let folded = if part.skin.is_some() { part.instance } else { anchor.offset * part.instance };
        let joint = |joint: u32| match part.skin {
            Some(skin) => {
                let joint = scene.skins[skin][joint as usize];
                let anchor = rig.anchors[joint.node];
                Anchor { offset: anchor.offset * joint.inverse_bind, ..anchor }
            }
            None => Anchor { offset: DAffine3::IDENTITY, ..anchor },
        };
        let rigid = [Influence { bone: 0, weight: 1.0 }];
        let skin = surface.influences.as_ref().filter(|_| part.skin.is_some());
        let influences = |vertex: usize| skin.map_or(&rigid[..], |lists| lists.get(vertex));
        let gate = switch.map(|(switch, open)| {
            let Anchor { link, offset } = joint(influences(0)[0].bone);
            let point = (offset * folded).transform_point3(surface.positions[0].as_dvec3()).as_vec3();
            Gate { switch, open, collapse_to: (link, point) }
        });

        let (piece, Vertices { skinning, bones, .. }) = (self.pieces.len(), self);
        let mut bone_of_joint = vec![None; part.skin.map_or(1, |skin| scene.skins[skin].len())];
        let mut bone = |number: u32| {
            *bone_of_joint[number as usize].get_or_insert_with(|| {
                let bone = RigBone { gate, ..joint(number).bone() };
                let bits = bone.offset.map(|offset| offset.to_cols_array().map(f32::to_bits));
                *known.entry((bone.link, bits, gate.map(|_| piece))).or_insert_with(|| {
                    bones.push(bone);
                    bones.len() as u32 - 1
                })
            })
        };

        let matrix = folded.as_affine3a();
        let normals = unit_normal_matrix(matrix);
        let (weights, first_weight) = (&scene.nodes[part.node].weights, rig.first_weights[part.node]);
        for (vertex, &position) in surface.positions.iter().enumerate() {
            let (mut position, mut normal) = (position, surface.normals.as_ref().map_or(Vec3::ZERO, |all| all[vertex]));
            let offsets = surface.morphs.as_ref().map_or(&[][..], |lists| lists.get(vertex));
            skinning.morphs.push(offsets.iter().filter_map(|offset| {
                let target = offset.weight as usize;
                let scalar = first_weight.map(|first| first + target).filter(|&scalar| rig.animated[scalar]);
                if scalar.is_none() {
                    position += offset.position * weights[target];
                    normal += offset.normal * weights[target];
                }
                let (position, normal) = (matrix.transform_vector3(offset.position), normals * offset.normal);
                scalar.map(|scalar| MorphOffset { weight: scalar as u32, position, normal })
            }));
            skinning.positions.push(matrix.transform_point3(position));
            skinning.normals.push(normals * normal);
            skinning.influences.push(influences(vertex).iter().map(|own| Influence { bone: bone(own.bone), ..*own }));
        }
    }
}

/// The normal matrix, scaled so that a tiny or huge part's normals stay near unit length.
fn unit_normal_matrix(matrix: Affine3A) -> Mat3A {
    let largest = |matrix: Mat3A| matrix.abs().to_cols_array().into_iter().fold(f32::MIN_POSITIVE, f32::max);
    normal_matrix(matrix.matrix3 / largest(matrix.matrix3))
}
