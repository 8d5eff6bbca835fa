//! Draws on real adapters. A missing adapter fails these tests; it never skips them.

mod budgets;
#[path = "../../../vat-core/examples/playback_cases/cases.rs"]
mod cases;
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
mod playback_table;
mod probe;
mod rigs;
mod sockets;
