//! Everything but the animation that the decoder looks up: clips, jumps, sockets and skinning, in one list.

use bytemuck::cast;
use vat_core::format::{Clip, Skinning, Tracks, clip_table};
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

fn with_word(vector: Vec3, word: u32) -> Words {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

impl Constants {
    pub fn new(clips: &[Clip], tracks: &Tracks, skinning: Option<&Skinning>) -> Constants {
        let mut all = Constants { words: clip_table(clips), ..Constants::default() };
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
