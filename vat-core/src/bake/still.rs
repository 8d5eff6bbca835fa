//! Taking only the mesh of a model, for props that are attached to a character.

use crate::format::Mesh;
use crate::import::scene::SourceClip;
use crate::{BakeOptions, Progress, Result, Scene};

impl Scene {
    /// The mesh at rest with its materials, as a bake would hold it. The model need have no clips.
    pub fn into_mesh(mut self) -> Result<Mesh> {
        self.clips = vec![SourceClip { name: "still".into(), duration: 0.0, tracks: Vec::new(), events: Vec::new() }];
        Ok(self.bake(&BakeOptions { lods: 0, ..Default::default() }, Progress::NONE)?.bake.geometry.mesh)
    }
}
