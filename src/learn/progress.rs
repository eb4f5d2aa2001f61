//! How a long call reports on itself, and is stopped.

use std::ops::ControlFlow;

use crate::{Error, ErrorKind, Result};

/// How far learning has come.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// Pairs done so far, counting each once an epoch.
    pub done: usize,
    /// Pairs to do, unless training stops early.
    pub total: usize,
    /// The epoch of gradient training, counted from 1; 0 in a closed-form fit.
    pub epoch: usize,
    /// The mean loss of this epoch so far.
    pub loss: Option<f32>,
    /// Whether this report ends an epoch.
    pub ends_epoch: bool,
    /// Macro-F1 on the dev examples, in the report that ends an epoch.
    pub dev_f1: Option<f32>,
}

/// Called between batches, on the calling thread. `Break` cancels the work.
pub type Observer<'a> = dyn FnMut(Progress) -> ControlFlow<()> + 'a;

impl Progress {
    pub(crate) fn report(self, observer: &mut Observer) -> Result<()> {
        observer(self).continue_value().ok_or_else(|| Error::new(ErrorKind::Cancelled, "cancelled"))
    }
}
