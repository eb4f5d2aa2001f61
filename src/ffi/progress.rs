//! Watching a long call, and stopping it.

use std::ffi::c_void;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use safer_ffi::prelude::*;

use super::arguments::{give, required};
use super::error::Error;
use super::guard::guard;
use super::options::Options;
use crate::{ErrorKind, Result, learn};

/// Documents between two reports of progress.
pub(super) const CHUNK: usize = 1024;

/// How far a call has come. Only the library makes one, and later versions may add fields.
#[derive_ReprC]
#[repr(C)]
pub struct Progress {
    /// Pairs or graphs when learning or indexing, counting each once an epoch; runs in an
    /// experiment; else documents.
    pub done: usize,
    /// What `done` will reach unless training stops early, or 0 if that is not known.
    pub total: usize,
    /// The epoch of gradient training, counted from 1; otherwise 0.
    pub epoch: usize,
    /// 1 in the report that ends an epoch; otherwise 0.
    pub ends_epoch: u32,
    /// The mean loss of this epoch so far, or NaN.
    pub loss: f32,
    /// Macro-F1 on the dev examples, in the report that ends an epoch; otherwise NaN.
    pub dev_f1: f32,
}

/// Called between batches, on the thread that made the call. It must return: no exception or
/// `longjmp`. `progress` is valid until it does.
pub type Observer = Option<unsafe extern "C" fn(user: *mut c_void, progress: *const Progress)>;

/// A request to stop, which any thread may make at any time.
#[derive_ReprC]
#[repr(opaque)]
#[derive(Clone, Default)]
pub struct Cancel {
    is_triggered: Arc<AtomicBool>,
}

/// Who hears of a call's progress, and who may stop it.
#[derive(Clone, Default)]
pub(super) struct Watch {
    observer: Observer,
    user: *mut c_void,
    cancel: Cancel,
}

impl Watch {
    pub(super) fn observe(&self, progress: learn::Progress) -> ControlFlow<()> {
        if let Some(observer) = self.observer {
            let learn::Progress { done, total, epoch, loss, dev_f1, .. } = progress;
            let [loss, dev_f1] = [loss, dev_f1].map(|figure| figure.unwrap_or(f32::NAN));
            let ends_epoch = progress.ends_epoch.into();
            let progress = Progress { done, total, epoch, ends_epoch, loss, dev_f1 };
            // SAFETY: promised to `relgraph_options_set_observer`.
            unsafe { observer(self.user, &progress) };
        }
        let is_triggered = self.cancel.is_triggered.load(Ordering::Relaxed);
        if is_triggered { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Calls `work` on each run of `items`, with the index of its first.
    pub(super) fn each_chunk<T>(
        &self,
        items: &[T],
        mut work: impl FnMut(usize, &[T]) -> Result<()>,
    ) -> Result<()> {
        for (first, chunk) in (0..).step_by(CHUNK).zip(items.chunks(CHUNK)) {
            self.reach(first, items.len())?;
            work(first, chunk)?;
        }
        self.reach(items.len(), items.len())
    }

    /// For work that counts documents.
    pub(super) fn reach(&self, done: usize, total: usize) -> Result<()> {
        let flow = self.observe(learn::Progress { done, total, ..Default::default() });
        flow.continue_value().ok_or_else(|| crate::Error::new(ErrorKind::Cancelled, "cancelled"))
    }
}

/// Reports the progress of calls that get these options. `user` is passed on unread, and must be
/// valid during those calls. Either may be NULL.
#[ffi_export]
pub unsafe extern "C" fn relgraph_options_set_observer(
    options: Option<&mut Options>,
    observer: Observer,
    user: *mut c_void,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let watch = &mut required(options, "options")?.watch;
        (watch.observer, watch.user) = (observer, user);
        Ok(())
    })
}

/// Lets `cancel` stop the calls that get these options. NULL takes that back.
#[ffi_export]
pub extern "C" fn relgraph_options_set_cancel(
    options: Option<&mut Options>,
    cancel: Option<&Cancel>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        required(options, "options")?.watch.cancel = cancel.cloned().unwrap_or_default();
        Ok(())
    })
}

#[ffi_export]
pub extern "C" fn relgraph_cancel_new(
    out: Option<Out<'_, repr_c::Box<Cancel>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| give(required(out, "out")?, Cancel::default()))
}

/// From now on, calls under this handle fail with `RELGRAPH_ERROR_CANCELLED` within one
/// batch. It only sets a flag, so an observer or a signal handler may call it.
#[ffi_export]
pub extern "C" fn relgraph_cancel_trigger(cancel: Option<&Cancel>) {
    if let Some(cancel) = cancel {
        cancel.is_triggered.store(true, Ordering::Relaxed);
    }
}

#[ffi_export]
pub extern "C" fn relgraph_cancel_free(cancel: Option<repr_c::Box<Cancel>>) {
    drop(cancel);
}
