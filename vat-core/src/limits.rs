//! The largest inputs that vat accepts. Each is checked before the memory for it is taken.

use crate::{Error, Result};

/// One stated limit.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest accepted count.
    pub most: u64,
    /// What is counted.
    pub what: &'static str,
    advice: &'static str,
}

impl Limit {
    pub(crate) fn check(self, found: u64) -> Result<()> {
        if found > self.most {
            return Err(Error::OverLimit { what: self.what, found, limit: self.most, advice: self.advice });
        }
        Ok(())
    }
}

const SIMPLIFY: &str = "simplify the model, or leave parts out with --exclude";
const SHORTEN: &str = "give a lower --fps, or choose fewer clips with --clip";

/// A model, or one file that it names.
pub const SOURCE_BYTES: Limit = Limit { most: 1 << 31, what: "bytes in one file", advice: "split the model" };
/// A bake's manifest.
pub const MANIFEST_BYTES: Limit = Limit { most: 1 << 28, what: "bytes of manifest", advice: "name a .vat.json file" };
/// Geometry and keys after decompression, as 32-bit numbers.
pub const DECODED_BYTES: Limit = Limit { most: 1 << 31, what: "bytes of accessor data", advice: SIMPLIFY };
/// Nodes in one file.
pub const NODES: Limit = Limit { most: 1 << 20, what: "nodes", advice: "split the model" };
/// Vertices as drawn: a mesh that is used twice counts twice.
pub const VERTICES: Limit = Limit { most: 1 << 23, what: "vertices", advice: SIMPLIFY };
/// Triangles as drawn.
pub const TRIANGLES: Limit = Limit { most: 1 << 24, what: "triangles", advice: SIMPLIFY };
/// Clips in one bake.
pub const CLIPS: Limit = Limit { most: 1 << 16, what: "clips", advice: "choose fewer with --clip" };
/// Frames of all clips together: over nine hours at 30 a second.
pub const FRAMES: Limit = Limit { most: 1 << 20, what: "frames", advice: SHORTEN };
/// Columns times frames: 16 GiB of texture.
pub const TEXELS: Limit = Limit { most: 1 << 31, what: "texels", advice: SHORTEN };
/// Moving nodes, joint influences and morph offsets, times frames: a few minutes of work.
pub const WORK: Limit = Limit { most: 1 << 37, what: "joint and morph evaluations", advice: SHORTEN };
/// Texture pages in one bake.
pub const PAGES: Limit = Limit { most: 1 << 12, what: "texture pages", advice: "raise --max-texture-size" };
