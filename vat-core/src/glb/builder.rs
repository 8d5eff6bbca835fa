//! Writing a `.glb`.
