//! The importer, the baker and the reader, against answers that are known without them.
//!
//! No test depends on the order of a bake's vertices or triangles, or on which vertices are welded.

mod accuracy;
mod appearance;
mod bones;
mod clips_from;
mod extensions;
mod frozen;
mod gameplay;
mod geometry;
mod layout;
mod levels;
mod properties;
mod rates;
mod reading;
mod reference;
mod refusals;
mod rigs;
mod selection;
mod specification;
mod support;
mod uris;
mod validator;
mod writing;
