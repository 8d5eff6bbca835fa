//! What can go wrong between a bake and the GPU.

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be uploaded or a crowd could not be changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] vat_core::Error),
    #[error("too large for this device: {needed} {what}, and it holds {limit}; {advice}")]
    OverDeviceLimit { what: &'static str, needed: u64, limit: u64, advice: &'static str },
    #[error("no such instance: it was removed, or belongs to another crowd")]
    NoSuchInstance,
    #[error("{given} transforms for {needed} instance numbers; give one for each number below Crowd::slots()")]
    TooFewTransforms { given: usize, needed: usize },
    #[error("there is no socket {socket}: the bake has {count}; name its node with --socket when baking")]
    NoSuchSocket { socket: usize, count: usize },
    #[error("only a still model can be attached; make one from its mesh")]
    AttachedAnimation,
    #[error("not a valid mesh: {0}")]
    InvalidMesh(&'static str),
    #[error("no material is named {wanted:?}; the model has {available:?}")]
    UnknownMaterial { wanted: String, available: Vec<String> },
    #[error("{what} cannot be {value}: it must be {wanted}")]
    InvalidSetting { what: &'static str, value: String, wanted: &'static str },
    #[error("over budget: {needed} bytes of GPU memory, of {budget}; bake with --encoding bones or fewer clips")]
    OverBudget { needed: u64, budget: u64 },
    #[error("cannot draw: {0}")]
    Gpu(String),
}

#[cfg(any(feature = "budget", feature = "culling"))]
pub(crate) fn check_setting(
    valid: bool,
    what: &'static str,
    value: impl std::fmt::Debug,
    wanted: &'static str,
) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::InvalidSetting { what, value: format!("{value:?}"), wanted }) }
}

pub(crate) fn check_limit(what: &'static str, needed: u64, limit: u64, advice: &'static str) -> Result<()> {
    if needed > limit {
        return Err(Error::OverDeviceLimit { what, needed, limit, advice });
    }
    Ok(())
}
