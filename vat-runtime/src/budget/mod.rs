//! Fitting crowds to a device. Nothing here needs a GPU.

mod governor;
mod memory;
mod profile;

pub use governor::{Governor, GovernorOptions, Quality};
pub use memory::Memory;
pub use profile::{Budget, DeviceClass, Hints, Limit, Profile};
