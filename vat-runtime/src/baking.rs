//! Baking on a background thread while the game goes on.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use vat_core::{BakeOptions, Baked, Progress, Scene};

use crate::Result;

/// A bake under way on another thread. Dropping it cancels it.
#[derive(Debug)]
pub struct Baking {
    thread: JoinHandle<vat_core::Result<Baked>>,
    shared: CancelOnDrop,
}

#[derive(Debug, Default)]
struct Shared {
    /// The bits of an `f32` that is not negative, which sort as the numbers do.
    done: AtomicU32,
    cancelled: AtomicBool,
}

#[derive(Debug)]
struct CancelOnDrop(Arc<Shared>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancelled.store(true, Relaxed);
    }
}

impl Baking {
    /// Calls `import` and bakes its scene, both on a new thread.
    pub fn start(import: impl FnOnce() -> vat_core::Result<Scene> + Send + 'static, options: BakeOptions) -> Baking {
        let shared = Arc::new(Shared::default());
        let theirs = Arc::clone(&shared);
        let report = move |done: f32| {
            theirs.done.fetch_max(done.to_bits(), Relaxed);
            if theirs.cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let thread = thread::spawn(move || import()?.bake(&options, Progress::new(&report)));
        Baking { thread, shared: CancelOnDrop(shared) }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        f32::from_bits(self.shared.0.done.load(Relaxed))
    }

    /// Asks the bake to stop. Unless it was all but done, [`Baking::finish`] then gives `Cancelled`.
    pub fn cancel(&self) {
        self.shared.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`Baking::finish`] would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the bake.
    pub fn finish(self) -> Result<Baked> {
        Ok(self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }
}
