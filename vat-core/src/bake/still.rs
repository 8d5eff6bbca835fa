//! Baking a model that does not move by itself, for props that are attached to a character.

use crate::import::scene::SourceClip;
use crate::{Bake, BakeOptions, Progress, Result, Scene};

impl Scene {
    /// The rest pose as a bake of one frame, with levels of detail. The model need have no clips.
    pub fn into_still(mut self) -> Result<Bake> {
        self.clips = vec![SourceClip { name: "still".into(), duration: 0.0, tracks: Vec::new(), events: Vec::new() }];
        Ok(self.bake(&BakeOptions::default(), Progress::NONE)?.bake)
    }
}
