//! What computes on threads of its own, which `fork` does not copy.

use std::mem::ManuallyDrop;
use std::process;

use super::arguments::invalid;
use crate::Result;

/// In a forked child, work would wait for those threads for ever, so it is refused there.
pub(super) struct Pooled<T> {
    inner: ManuallyDrop<T>,
    process: u32,
}

impl<T> Pooled<T> {
    pub(super) fn new(inner: T) -> Self {
        Self { inner: ManuallyDrop::new(inner), process: process::id() }
    }

    /// For reading what needs no thread.
    pub(super) fn idle(&self) -> &T {
        &self.inner
    }

    pub(super) fn get(&self) -> Result<&T> {
        self.check().map(|()| &*self.inner)
    }

    pub(super) fn get_mut(&mut self) -> Result<&mut T> {
        self.check().map(|()| &mut *self.inner)
    }

    fn check(&self) -> Result<()> {
        if self.process == process::id() {
            return Ok(());
        }
        Err(invalid("the handle's threads did not survive `fork`: open it after forking"))
    }
}

impl<T> Drop for Pooled<T> {
    fn drop(&mut self) {
        // Stopping the threads takes locks, which they may have held at the `fork`.
        if self.check().is_ok() {
            // SAFETY: nothing uses the field after this.
            unsafe { ManuallyDrop::drop(&mut self.inner) }
        }
    }
}
