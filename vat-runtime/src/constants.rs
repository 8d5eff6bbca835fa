//! Everything but the animation that the decoder looks up: clips, jumps, sockets and skinning, in one list.

use bytemuck::cast;
use vat_core::format::{Clip, Skinning, Tracks};
use vat_core::glam::{Affine3A, Vec3};

use crate::Transform;

pub type Words = [u32; 4];

/// The list, and where its parts begin. The clip table is first. `decode.wgsl` reads all this.
#[derive(Debug, Default)]
pub struct Constants {
    pub words: Vec<Words>,
    pub sockets: u32,
    pub columns: u32,
}

const CLIP_TEXELS: usize = 3;

fn with_word(vector: Vec3, word: u32) -> Words {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

impl Constants {
    pub fn new(clips: &[Clip], tracks: &Tracks, skinning: Option<&Skinning>) -> Constants {
        let mut all = Constants { words: vec![[0; 4]; clips.len() * CLIP_TEXELS], ..Constants::default() };
        for (index, clip) in clips.iter().enumerate() {
            let (first_span, range) = (all.end(), clip.bone_bounds.unwrap_or(clip.bounds));
            all.words.extend(spans(clip));
            let entry = [
                with_word(range.min, clip.first_frame),
                with_word(range.size(), clip.frames - 1),
                [first_span, all.end(), 0, 0],
            ];
            all.words[index * CLIP_TEXELS..][..CLIP_TEXELS].copy_from_slice(&entry);
        }
        all.sockets = all.end();
        all.words.extend(tracks.sockets.iter().flatten().flat_map(|row: &Affine3A| cast::<_, [Words; 3]>(row.rows())));
        all.columns = all.end();
        if let Some(skinning) = skinning {
            all.add_skinning(skinning);
        }
        all
    }

    fn end(&self) -> u32 {
        self.words.len() as u32
    }

    /// Two texels for each column, which point to its morph offsets and then its influences.
    fn add_skinning(&mut self, skinning: &Skinning) {
        let (first, count) = (self.words.len(), skinning.positions.len());
        self.words.resize(first + 2 * count, [0; 4]);
        let first_weight = skinning.first_weight_column() as u32 * 4;
        for column in 0..count {
            let (morphs, influences) = (skinning.morphs.get(column), skinning.influences.get(column));
            for offset in morphs {
                let texels = [with_word(offset.position, first_weight + offset.weight), with_word(offset.normal, 0)];
                self.words.extend(texels);
            }
            self.words[first + 2 * column] = with_word(skinning.positions[column], self.end());
            self.words[first + 2 * column + 1] = with_word(skinning.normals[column], morphs.len() as u32);
            for (index, influence) in influences.iter().enumerate() {
                let (bone, more) = (skinning.bones[influence.bone as usize], index + 1 < influences.len());
                let share = [influence.bone * 3, influence.weight.to_bits(), more.into(), 0];
                self.words.extend([share, with_word(bone.pivot, bone.scale.to_bits())]);
            }
        }
    }
}

/// A clip with jumps as spans of phase that each blend two rows, so that shaders need not know the rule for jumps.
fn spans(clip: &Clip) -> Vec<Words> {
    if clip.jumps.is_empty() || clip.frames == 1 {
        return Vec::new();
    }
    let frames = (0..clip.frames).map(|frame| f64::from(frame) / f64::from(clip.frames - 1) * clip.duration);
    let times = frames.chain(clip.jumps.iter().map(|jump| jump.time));
    let mut knots: Vec<u32> = times.map(|time| clip.phase_at(time)).collect();
    knots.sort_unstable();
    knots.dedup();
    let span = |pair: &[u32]| {
        let blend = clip.blend(clip.time_at(pair[0].midpoint(pair[1])));
        [pair[0], pair[1] - pair[0], blend.from, blend.to]
    };
    let end = clip.blend(clip.duration);
    let last = if end.weight > 0.5 { end.to } else { end.from };
    knots.windows(2).map(span).chain([[u32::MAX, 1, last, last]]).collect()
}
