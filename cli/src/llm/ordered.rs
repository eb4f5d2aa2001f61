//! Slow work on many threads, with its results in order and its memory bounded.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use anyhow::Result;

/// How many items each worker may get ahead of a slow one.
const LEAD: usize = 16;

/// Gives each result to `write` as soon as those before it are done, even while `items` waits.
pub fn map_in_order<T: Send, U: Send>(
    items: impl Iterator<Item = T>,
    workers: usize,
    work: impl Fn(T) -> U + Sync,
    mut write: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    let (jobs, queue) = mpsc::channel::<(T, SyncSender<U>)>();
    let (slots, in_order) = mpsc::sync_channel::<Receiver<U>>(LEAD * workers);
    let queue = Mutex::new(queue);
    let next = || queue.lock().ok()?.recv().ok();
    let serve = || {
        while let Some((item, slot)) = next() {
            let _ = slot.send(work(item));
        }
    };
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(serve);
        }
        let writer = scope.spawn(move || in_order.iter().try_for_each(|slot| write(slot.recv()?)));
        for item in items {
            let (slot, result) = mpsc::sync_channel(1);
            if slots.send(result).is_err() || jobs.send((item, slot)).is_err() {
                break;
            }
        }
        drop((jobs, slots));
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
