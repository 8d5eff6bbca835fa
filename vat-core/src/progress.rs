//! Reporting progress, and being told to stop.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Result};

/// Hears how much of a job is done, from 0 to 1, and may cancel it.
#[derive(Clone, Copy)]
pub struct Progress<'a>(Option<&'a (dyn Fn(f32) -> ControlFlow<()> + Sync)>);

impl<'a> Progress<'a> {
    /// Hears nothing and never cancels.
    pub const NONE: Progress<'static> = Progress(None);

    /// `callback` is called about every millisecond, from any thread, so its figures can arrive out of order.
    /// If it breaks, the job ends with [`Error::Cancelled`].
    pub fn new(callback: &'a (dyn Fn(f32) -> ControlFlow<()> + Sync)) -> Progress<'a> {
        Progress(Some(callback))
    }

    /// A part of the job that takes `steps` equal steps.
    pub(crate) fn stage(self, span: Range<f32>, steps: usize) -> Stage<'a> {
        Stage { progress: self, span, steps, done: AtomicUsize::new(0) }
    }
}

pub struct Stage<'a> {
    progress: Progress<'a>,
    span: Range<f32>,
    steps: usize,
    done: AtomicUsize,
}

impl Stage<'_> {
    pub fn advance(&self, steps: usize) -> Result<()> {
        let Some(callback) = self.progress.0 else { return Ok(()) };
        let share = (self.done.fetch_add(steps, Ordering::Relaxed) + steps) as f32 / self.steps.max(1) as f32;
        match callback(self.span.end - (self.span.end - self.span.start) * (1.0 - share.min(1.0))) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}
