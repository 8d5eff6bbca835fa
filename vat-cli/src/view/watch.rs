//! Loads a file on another thread, and again whenever it or a file that it uses changes.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::Result;
use vat_core::Progress;

/// Polling sees the renames that editors save with, and works on network drives.
const POLL: Duration = Duration::from_millis(150);

/// Dropping it cancels the work and ends the watch.
pub struct Watch<T> {
    results: mpsc::Receiver<Result<T>>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    idle: AtomicBool,
    /// The bits of an `f32` that is not negative, which sort as the numbers do.
    done: AtomicU32,
    cancelled: AtomicBool,
}

impl<T: Send + 'static> Watch<T> {
    /// `load` adds to the list of files to watch. With none, it runs only once.
    pub fn start(
        mut files: Vec<PathBuf>,
        load: impl Fn(&mut Vec<PathBuf>, Progress) -> Result<T> + Send + 'static,
    ) -> Watch<T> {
        let ((sender, results), shared) = (mpsc::channel(), Arc::new(Shared::default()));
        let watch = Watch { results, shared: Arc::clone(&shared) };
        thread::spawn(move || {
            loop {
                // Taken before the files are read, so that a save during the work is not missed.
                let mut seen: Vec<_> = files.iter().map(stamp).collect();
                _ = sender.send(load(&mut files, Progress::new(&|done| shared.report(done))));
                shared.idle.store(true, Relaxed);
                seen.extend(files[seen.len()..].iter().map(stamp));
                if files.is_empty() || shared.wait_for_change(&files, seen).is_break() {
                    return;
                }
                shared.done.store(0, Relaxed);
                shared.idle.store(false, Relaxed);
            }
        });
        watch
    }

    /// The oldest result that has not been taken.
    pub fn take(&self) -> Option<Result<T>> {
        self.results.try_recv().ok()
    }

    /// From 0 to 1, while there is work.
    pub fn progress(&self) -> Option<f32> {
        (!self.shared.idle.load(Relaxed)).then(|| f32::from_bits(self.shared.done.load(Relaxed)))
    }
}

impl<T> Drop for Watch<T> {
    fn drop(&mut self) {
        self.shared.cancelled.store(true, Relaxed);
    }
}

impl Shared {
    fn report(&self, done: f32) -> ControlFlow<()> {
        self.done.fetch_max(done.to_bits(), Relaxed);
        if self.cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Returns once the files have changed and then stayed the same for a moment, as they do when a save is over.
    fn wait_for_change(&self, files: &[PathBuf], mut seen: Vec<Stamp>) -> ControlFlow<()> {
        let mut changed = false;
        while !self.cancelled.load(Relaxed) {
            thread::sleep(POLL);
            let now: Vec<_> = files.iter().map(stamp).collect();
            if changed && now == seen {
                return ControlFlow::Continue(());
            }
            (changed, seen) = (now != seen, now);
        }
        ControlFlow::Break(())
    }
}

type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(file: &PathBuf) -> Stamp {
    fs::metadata(file).ok().map(|found| (found.modified().ok(), found.len()))
}
