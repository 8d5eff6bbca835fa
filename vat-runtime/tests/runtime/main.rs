//! Draws on real adapters. A missing adapter fails these tests; it never skips them.

mod decoding;
mod devices;
mod embedding;
mod instances;
mod loading;
mod materials;
mod pictures;
mod probe;
mod rigs;
mod sockets;
