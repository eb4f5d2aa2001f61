//! Checks what C passes in, and prepares what it gets back.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::{ptr, slice};

use safer_ffi::prelude::*;

use crate::{ErrorKind, Result};

/// What `RELGRAPH_NONE` stands for in the header.
pub(super) const NONE: usize = usize::MAX;

pub(super) fn invalid(cause: impl Display) -> crate::Error {
    crate::Error::new(ErrorKind::Argument, cause)
}

pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| invalid(format_args!("`{name}` is NULL")))
}

pub(super) fn item<'a, T>(items: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    let missing = || invalid(format_args!("there is no {name} {index} among {}", items.len()));
    items.get(index).ok_or_else(missing)
}

/// A required string that ends with a NUL.
pub(super) fn utf8<'a>(string: Option<char_p::Ref<'a>>, name: &str) -> Result<&'a str> {
    checked(required(string, name)?.to_bytes(), name)
}

pub(super) fn optional_utf8<'a>(
    string: Option<char_p::Ref<'a>>,
    name: &str,
) -> Result<Option<&'a str>> {
    string.map(|string| checked(string.to_bytes(), name)).transpose()
}

/// # Safety
/// As for [`array`].
pub(super) unsafe fn contents<'a>(
    start: *const c_char,
    length: usize,
    name: &str,
) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    checked(unsafe { array(start.cast(), length, name) }?, name)
}

/// An empty array may be NULL, as it is in C++ and Go.
///
/// # Safety
/// Unless it is NULL, `start` points to `length` items that nothing changes during `'a`.
pub(super) unsafe fn array<'a, T>(start: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    required((!start.is_null()).then_some(()), name)?;
    if length > isize::MAX as usize / size_of::<T>() {
        return Err(invalid(format_args!("`{name}` cannot have the length {length}")));
    }
    // SAFETY: not NULL, of a possible size, and otherwise the caller's promise.
    Ok(unsafe { slice::from_raw_parts(start, length) })
}

fn checked<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str> {
    std::str::from_utf8(bytes).map_err(|cause| {
        let cause = format!("`{name}` is not valid UTF-8 at byte {}", cause.valid_up_to());
        crate::Error::new(ErrorKind::Input, cause)
    })
}

/// Passes a new handle to the caller.
pub(super) fn give<T>(out: Out<'_, repr_c::Box<T>>, handle: T) -> Result<()> {
    out.write(Box::new(handle).into());
    Ok(())
}

/// A NUL would cut the string short, so it is written as `\0`.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text).or_else(|_| CString::new(text.replace('\0', "\\0"))).unwrap_or_default()
}

pub(super) fn lend(string: Option<&CString>) -> *const c_char {
    string.map_or(ptr::null(), |string| string.as_ptr())
}

pub(super) fn to_json(record: &impl serde::Serialize) -> String {
    serde_json::to_string(record).expect("a record's keys are strings")
}
