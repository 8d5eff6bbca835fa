//! Builds small glTF models for tests. It shares no code with vat, so it cannot share a mistake.
//!
//! ```
//! use vat_testkit::{Model, Shape, glam::Vec3, json};
//!
//! let mut model = Model::new();
//! let node = model.part("box", &Shape::cube());
//! model.node_mut(node)["scale"] = json!([1, 2, 1]);
//! model.clip("slide").translate(node, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)]);
//! assert!(model.glb().starts_with(b"glTF"));
//! ```

mod clip;
#[cfg(feature = "compression")]
mod compression;
mod folder;
mod model;
pub mod random;
mod shape;
pub mod stock;

pub use clip::Clip;
pub use folder::Folder;
pub use glam;
pub use model::{Component, Model, data_uri};
pub use serde_json::{Value, json};
pub use shape::Shape;

/// Asserts that a message has all the words.
#[track_caller]
pub fn assert_says(message: impl ToString, words: &[&str]) {
    let text = message.to_string();
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} lacks one of {words:?}");
}
