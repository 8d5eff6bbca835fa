//! What a user should know about a bake that succeeded.

use std::fmt;

use crate::error::quoted;

/// Something that did not stop the bake.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Kinds of things in the model that a bake cannot carry.
    LeftOut(Vec<String>),
    /// An image could not be used, so materials do without it.
    UnusableImage {
        /// Its URI or number.
        image: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A file of clips animates nodes that the model lacks.
    UnmatchedNodes {
        /// The file's name.
        file: String,
        /// The nodes whose keys were dropped.
        nodes: Vec<String>,
    },
    /// Clips in which nothing that is drawn moves.
    StillClips(Vec<String>),
    /// Clips that move too fast for the highest rate that is chosen unasked.
    CoarseClips(Vec<String>),
    /// A file of clips holds its skeleton at another size or angle than the model does.
    OtherRestPose {
        /// The file's name.
        file: String,
        /// The animated node whose parent differs.
        node: String,
    },
    /// Clips that change pose at once, which the target can only blend between two frames.
    SmoothedJumps(Vec<String>),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Warning::LeftOut(kinds) => write!(f, "left out what cannot be baked: {}", kinds.join(", ")),
            Warning::UnusableImage { image, reason } => write!(f, "baked without the image {image}: {reason}"),
            Warning::UnmatchedNodes { file, nodes } => {
                write!(f, "{file:?} animates nodes that match none or several of the model's: {}", quoted(nodes))
            }
            Warning::CoarseClips(clips) => write!(
                f,
                "between frames, {} can be off by over a twentieth of the model's size; set a limit with --max-error",
                quoted(clips)
            ),
            Warning::OtherRestPose { file, node } => write!(
                f,
                "the parent of {node:?} has another scale or rotation in {file:?} than in the model, so those clips \
                 will be turned or out of scale; export both with the same settings"
            ),
            Warning::SmoothedJumps(clips) => {
                write!(f, "OpenVAT has no instant changes of pose, so each takes a frame in {}", quoted(clips))
            }
            Warning::StillClips(clips) => {
                let names: Vec<_> = clips.iter().map(|name| format!("{name:?}")).collect();
                write!(f, "nothing moves in {} {}", if clips.len() == 1 { "clip" } else { "clips" }, names.join(", "))
            }
        }
    }
}
