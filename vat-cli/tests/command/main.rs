//! The `vat` command, run as users and build tools run it.

mod bake;
mod batches;
#[cfg(unix)]
mod depfile;
mod help;
mod inspect;
#[cfg(unix)]
mod interruptions;
mod pose;
#[cfg(feature = "gpu")]
mod preview;
mod support;
mod systems;
mod targets;
mod terminal;
mod verify;
