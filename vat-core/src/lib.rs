//! Bakes animated glTF models into vertex animation textures, and reads the bakes.
//!
//! Everything is in glTF's scene space: right-handed, Y up, in the model's own units (metres, if its exporter
//! follows the specification). Times are seconds. Matrices multiply column vectors.

mod error;
mod files;
pub mod format;
mod glb;
pub mod limits;
mod memory;

pub use error::{Error, Result};
pub use format::Bake;
pub use glam;

#[cfg(feature = "bake")]
mod animate;
#[cfg(feature = "bake")]
mod bake;
#[cfg(feature = "bake")]
pub mod build;
#[cfg(feature = "bake")]
mod export;
#[cfg(feature = "bake")]
mod import;
#[cfg(feature = "bake")]
mod output;
#[cfg(feature = "bake")]
mod progress;
#[cfg(feature = "bake")]
mod warning;

#[cfg(feature = "bake")]
#[doc(hidden)]
pub use bake::stages::StageTimes;
#[cfg(feature = "bake")]
pub use {
    bake::Baked,
    bake::options::{BakeOptions, Instructions, Rate, RootMotion, Tolerance},
    bake::verify::{Accuracy, ClipAccuracy},
    export::{OpenVatPlayer, PlayerFile, Target},
    import::ImportOptions,
    import::scene::{ClipSummary, Scene, SceneSummary},
    output::{Output, Written, real_path},
    progress::Progress,
    warning::Warning,
};
