//! Makes pieces on every thread and hands them over in order, with only a few alive at a time.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

struct Queue<Piece, Take> {
    started: usize,
    taken: usize,
    ready: BTreeMap<usize, Piece>,
    /// Pieces that have been taken, kept for their memory: a fresh page costs more than baking into it.
    spare: Vec<Piece>,
    /// Absent while some thread is using it.
    take: Option<Take>,
    failure: Option<Error>,
}

struct Shared<Piece, Take> {
    queue: Mutex<Queue<Piece, Take>>,
    changed: Condvar,
}

impl<Piece, Take> Shared<Piece, Take> {
    fn lock(&self) -> MutexGuard<'_, Queue<Piece, Take>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, error: Error) {
        self.lock().failure.get_or_insert(error);
        self.changed.notify_all();
    }
}

/// Releases the other threads if this one panics, so that the panic reaches the caller.
struct Bell<'a, Piece, Take>(&'a Shared<Piece, Take>);

impl<Piece, Take> Drop for Bell<'_, Piece, Take> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.fail(Error::Cancelled);
        }
    }
}

/// Calls `make` for each number below `count` in parallel, and `take` with the results in order.
///
/// `make` must not use rayon. Then the earliest piece is always being worked on, and waiting for it cannot deadlock.
pub fn for_each<Scratch: Default, Piece: Default + Send>(
    count: usize,
    make: impl Fn(usize, &mut Scratch, &mut Piece) -> Result<()> + Sync,
    take: impl FnMut(usize, &Piece) -> Result<()> + Send,
) -> Result<()> {
    let workers = rayon::current_num_threads().min(count);
    let queue =
        Queue { started: 0, taken: 0, ready: BTreeMap::new(), spare: Vec::new(), take: Some(take), failure: None };
    let shared = Shared { queue: Mutex::new(queue), changed: Condvar::new() };
    let work = || -> Result<()> {
        let (_bell, mut scratch) = (Bell(&shared), Scratch::default());
        loop {
            let too_far_ahead =
                |queue: &mut Queue<_, _>| queue.failure.is_none() && queue.started > queue.taken + workers;
            let mut queue =
                shared.changed.wait_while(shared.lock(), too_far_ahead).unwrap_or_else(PoisonError::into_inner);
            if queue.failure.is_some() || queue.started == count {
                return Ok(());
            }
            let (index, mut piece) = (queue.started, queue.spare.pop().unwrap_or_default());
            queue.started += 1;
            drop(queue);
            make(index, &mut scratch, &mut piece)?;

            let mut queue = shared.lock();
            queue.ready.insert(index, piece);
            let Some(mut take) = queue.take.take() else { continue };
            while let (next, Some(piece)) = (queue.taken, {
                let next = queue.taken;
                queue.ready.remove(&next)
            }) {
                drop(queue);
                take(next, &piece)?;
                queue = shared.lock();
                queue.taken += 1;
                queue.spare.push(piece);
                shared.changed.notify_all();
            }
            queue.take = Some(take);
        }
    };
    let worker = || work().unwrap_or_else(|error| shared.fail(error));
    rayon::scope(|scope| (0..workers).for_each(|_| scope.spawn(|_| worker())));
    shared.lock().failure.take().map_or(Ok(()), Err)
}
