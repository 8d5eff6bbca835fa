//! Bakes animated glTF models into vertex animation textures, and reads the bakes.
//!
//! Everything is in glTF's scene space: right-handed, Y up, in the model's own units (metres, if its exporter
//! follows the specification). Times are seconds. Matrices multiply column vectors.

mod error;
mod files;
pub mod format;
mod glb;
pub mod limits;

pub use error::{Error, Result};
pub use format::Bake;
pub use glam;
