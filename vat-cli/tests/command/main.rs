//! The `vat` command, run as users and build tools run it.

mod bake;
mod batches;
#[cfg(unix)]
mod depfile;
mod inspect;
#[cfg(unix)]
mod interruptions;
mod pose;
mod support;
mod targets;
mod terminal;
mod verify;
