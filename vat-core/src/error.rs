//! What can go wrong, worded for the person who has to fix it.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be baked or a bake could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("cannot write it: {0}")]
    Write(io::Error),
    #[error("not a regular file; devices, pipes and folders are not read")]
    NotAFile,
    #[error("not UTF-8 text (see byte {}); save it again as UTF-8", .0.valid_up_to())]
    NotUtf8(std::str::Utf8Error),
    #[error("{0}")]
    NotGltf(String),
    #[error("{0}; export the model again, or look at it with the Khronos glTF validator")]
    InvalidGltf(String),
    #[error("the model requires the extension {0:?}, which vat does not support; export it without that extension")]
    UnsupportedExtension(String),
    #[error("refusing to read {uri:?}: {reason}")]
    RefusedUri { uri: String, reason: &'static str },
    #[error("too large: {found} {what}, and the limit is {limit}; {advice}")]
    OverLimit { what: &'static str, found: u64, limit: u64, advice: &'static str },
    #[error("no mesh with triangles to bake; if this file holds only clips, pass it with --clips-from")]
    NoMesh,
    #[error("no animation clips to bake; if they are in another file, name it with --clips-from")]
    NoClips,
    #[error("no {kind} matches {wanted:?}{}", nearest_names(nearest))]
    UnknownName { kind: &'static str, wanted: String, nearest: Vec<String> },
    #[error(
        "clip {clip:?} does not fit the model: {matched} of its {animated} animated nodes match by name, and these \
         match none or several: {}; rename the nodes or retarget the clip",
        quoted(unmatched)
    )]
    ClipDoesNotFit { clip: String, matched: usize, animated: usize, unmatched: Vec<String> },
    #[error("{0}")]
    InvalidOption(String),
    #[error("{0}; choose another output folder")]
    WouldOverwrite(String),
    #[error("the bake has format version {found}, and this vat reads up to {supported}; update vat")]
    NewerVersion { found: u64, supported: u32 },
    #[error("does not match its manifest: it is damaged or belongs to another bake; bake the model again")]
    Mismatched,
    #[error("not a valid bake: {0}; bake the model again")]
    InvalidBake(String),
    #[error("the bake is stored as EXR; turn on the `exr` feature, or bake it as PNG")]
    ExrDisabled,
    #[error(
        "clip {clip:?} cannot be kept within {limit}: at {time:.3} s the best that can be had is {best}; \
         allow that much with --max-error, or give the clip a rate with --clip-fps"
    )]
    ToleranceNotMet { clip: String, time: f64, limit: f32, best: f32 },
    #[error("the bake was not made from this model: {0}")]
    DifferentModel(String),
    #[error("the texture needs {bytes} bytes of memory, and there is not that much; bake fewer frames, or bones")]
    OutOfMemory { bytes: u64 },
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// The error itself, without the names of the files that it was found in.
    pub fn cause(&self) -> &Error {
        match self {
            Error::InFile { cause, .. } => cause.cause(),
            other => other,
        }
    }

    pub(crate) fn unknown_name<'a>(kind: &'static str, wanted: &str, names: impl Iterator<Item = &'a str>) -> Error {
        const SHOWN: usize = 5;
        let lower = wanted.trim_matches(['*', '?']).to_lowercase();
        let likeness = |name: &str| {
            let name = name.to_lowercase();
            strsim::jaro(&lower, &name) + f64::from(name.contains(&lower))
        };
        let mut ranked: Vec<_> = names.filter(|name| !name.is_empty()).map(|name| (likeness(name), name)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        ranked.dedup();
        let nearest = ranked.iter().take(SHOWN).map(|(_, name)| name.to_string()).collect();
        Error::UnknownName { kind, wanted: wanted.into(), nearest }
    }

    pub(crate) fn in_file(self, path: impl AsRef<Path>) -> Error {
        Error::InFile { path: path.as_ref().to_owned(), cause: Box::new(self) }
    }
}

/// Names for a message: quoted, escaped, and cut off where a list stops being readable.
pub(crate) fn quoted(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let list = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

fn nearest_names(names: &[String]) -> String {
    if names.is_empty() {
        "; there are none with a name".into()
    } else {
        format!("; the nearest are {}", quoted(names))
    }
}

/// Returns the error `Error::$variant(message)` unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $variant:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::$variant(format!($($message)+))),
        }
    };
}
pub(crate) use ensure;
