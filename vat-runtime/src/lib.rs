//! Draws crowds of baked characters in a game's own wgpu renderer.
//!
//! A [`Stage`] holds the clock, a [`Model`] is a bake on the GPU, and a [`Crowd`] is any number of instances of one.
//! Draw crowds with the ready `Renderer`, or with your own shaders through [`Stage::wgsl`] and [`Crowd::batches`].
//! A `Culler` draws only what a view shows, a `Picker` finds what is under a pixel, and a `Budget` fits the device.
//! The device, the passes and the submit stay the game's. Axes and units are those of [`vat_core`].
//!
//! ```
//! use std::time::Duration;
//! use vat_runtime::glam::Vec3;
//! use vat_runtime::{Crowd, Instance, Model, Play, Stage};
//! # use vat_runtime::vat_core::{Progress, Scene};
//! # let gpu = vat_runtime::offscreen::Gpu::new()?;
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let scene = Scene::open("../testdata/robot.glb", &Default::default())?;
//! # let bake = scene.bake(&Default::default(), Progress::NONE)?.bake;
//!
//! let stage = Stage::new(device, queue);
//! let model = Model::new(&stage, &bake)?;
//! let (walk, wave) = (model.clip("walk")?, model.clip("wave")?);
//! let mut crowd = Crowd::new(&model);
//! let robot = crowd.spawn(Instance::new(Vec3::ZERO, Play::looping(walk)))?;
//! crowd.play(robot, Play::once(wave).then(walk))?;
//!
//! stage.advance(Duration::from_secs(60));
//! crowd.prepare();
//! assert!(crowd.has_finished(robot)?);
//! assert_eq!(crowd.current(robot)?.clip, walk);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The browser's GPU handles belong to one thread; everywhere else these values are shared between threads.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

#[cfg(all(feature = "bake", not(target_arch = "wasm32")))]
mod baking;
#[cfg(feature = "budget")]
mod budget;
mod changes;
mod constants;
mod crowd;
#[cfg(feature = "culling")]
mod culling;
mod error;
mod geometry;
mod gpu;
mod layer;
mod model;
#[cfg(feature = "offscreen")]
pub mod offscreen;
mod paged;
#[cfg(feature = "picking")]
mod picking;
#[cfg(feature = "culling")]
mod readback;
#[cfg(feature = "renderer")]
mod renderer;
mod roster;
mod stage;
mod table;
mod transform;

#[cfg(all(feature = "bake", not(target_arch = "wasm32")))]
pub use baking::Baking;
#[cfg(feature = "budget")]
pub use budget::{Budget, DeviceClass, Governor, GovernorOptions, Hints, Limit, Memory, Profile, Quality};
pub use crowd::{Crowd, Instance};
#[cfg(feature = "culling")]
pub use culling::{Culler, Sight, Statistics};
pub use error::{Error, Result};
pub use geometry::{Part, VERTEX_LAYOUTS};
pub use layer::Batch;
pub use model::Model;
#[cfg(feature = "picking")]
pub use picking::{Hit, Pick, Picker};
#[cfg(feature = "renderer")]
pub use renderer::{Light, MaterialWarning, Renderer, Target, View};
pub use roster::InstanceId;
pub use stage::{Stage, StageOptions};
pub use transform::Transform;
pub use vat_core::format::{Mode, Play};
pub use vat_core::{self, Bake, glam};
pub use wgpu;
