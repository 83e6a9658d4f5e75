//! Work spread over the cores. Results come in the order of the input, whichever thread was first.
//!
//! There is no pool. A small input starts no thread, which keeps hooks fast, and the calling thread
//! does the work where the system refuses one. A thread never picks up other work while it waits,
//! so calls may nest under a lock.
//!
//! Internal to `cargo-accord`: this API changes without notice.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

/// Enough items to pay for a thread's start, and few enough for all threads to end together.
const BATCH: usize = 16;
/// Each thread holds a document of up to the size limit, and all share libgit2's locks.
const MAX_THREADS: usize = 8;
/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Calls `work` on `items` in batches. Returns each batch's result, or the first error.
pub fn in_batches<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let batches: Vec<&[T]> = items.chunks(BATCH).collect();
    if batches.len() <= 2 {
        return batches.into_iter().map(work).collect();
    }
    one_by_one(&batches, |batch| work(batch))
}

/// Like [`each`], for items so costly that each is worth a thread.
pub fn one_by_one<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut done = Vec::new();
        loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(place) else { return done };
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((place, result));
        }
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut done = thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads.min(items.len())).filter_map(|_| spawn(scope, &take_turns)).collect();
        let mut done = take_turns();
        done.extend(others.into_iter().flat_map(join));
        done
    });
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Calls `work` on each item. Returns the results, or the first error.
pub fn each<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<impl Iterator<Item = R>, E> {
    let batches = in_batches(items, |batch| batch.iter().map(&work).collect::<Result<Vec<R>, E>>());
    Ok(batches?.into_iter().flatten())
}

/// Runs `one` and `other` at the same time, and returns both results.
pub fn both<A, B: Send>(one: impl FnOnce() -> A, other: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let started = spawn(scope, &other);
        (one(), started.map_or_else(&other, join))
    })
}

/// Locks a mutex, even a poisoned one. Use it only for values that are never left half written.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `None` where the system allows no more threads; the caller's own then does the work.
fn spawn<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: &'scope (impl Fn() -> R + Sync),
) -> Option<ScopedJoinHandle<'scope, R>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()
}

fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
