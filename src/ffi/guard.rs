//! Keeps a panic from reaching the host, or its standard error.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use safer_ffi::prelude::*;

use super::error::Error;
use crate::{ErrorKind, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of an export, and returns its error or its panic.
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> Option<repr_c::Box<Error>> {
    static QUIET: Once = Once::new();
    // Changing the hook is itself a panic on a thread that is unwinding.
    if !std::thread::panicking() {
        QUIET.call_once(silence_own_panics);
    }
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    IS_GUARDED.set(was_guarded);
    let error = outcome.unwrap_or_else(|payload| Err(explain(&*payload))).err()?;
    Some(Box::new(Error::from(error)).into())
}

/// Frees a handle that holds threads or a device's memory, whose libraries might panic.
pub(super) fn release<T>(handle: T) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// Other Rust code in a statically linked host may share the hook, and its panics are not ours.
fn silence_own_panics() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let thread = std::thread::current();
        if !IS_GUARDED.get() && !thread.name().is_some_and(|name| name.starts_with("relgraph-")) {
            earlier(info);
        }
    }));
}

fn explain(payload: &(dyn Any + Send)) -> crate::Error {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
    crate::Error::new(ErrorKind::Internal, format_args!("a fault in relgraph itself: {cause}"))
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::process::Command;

    use super::super::error::*;
    use super::*;

    #[test]
    fn a_panic_on_either_side_of_the_pool_becomes_an_error() {
        let pool = crate::Runtime::default().thread_pool().unwrap();
        let fail = || panic!("secret\0{}", 7);
        for error in [guard(fail), guard(|| pool.install(fail))] {
            assert_eq!(relgraph_error_code(error.as_deref()), RELGRAPH_ERROR_INTERNAL);
            // SAFETY: the message lives as long as `error`.
            let message = unsafe { CStr::from_ptr(relgraph_error_message(error.as_deref())) };
            assert_eq!(message, c"a fault in relgraph itself: secret\\07");
        }
        assert!(panic::catch_unwind(|| panic!("the host's own")).is_err());
    }

    #[test]
    fn only_the_hosts_panics_are_printed() {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_on_either_side_of_the_pool", "--nocapture"])
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(printed.contains("the host's own") && !printed.contains("secret"), "{printed}");
    }
}
