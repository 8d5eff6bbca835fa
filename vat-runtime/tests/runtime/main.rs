//! Draws on real adapters. A missing adapter fails these tests; it never skips them.

mod budgets;
mod culling;
mod decoding;
mod devices;
mod embedding;
mod instances;
mod levels;
mod likeness;
mod loading;
mod materials;
mod picking;
mod pictures;
mod probe;
mod rigs;
mod sockets;
