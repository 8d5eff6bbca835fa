//! From a scene and some moments to the matrices of its bones and the weights of its morph targets.

pub mod keys;
pub mod lanes;
mod mirror;
mod motion;
mod poser;
mod rig;

pub use motion::{Motion, Step};
pub use poser::{Moment, Poses, Sampler};
pub use rig::{Anchor, Gate, Rig, RigBone};
