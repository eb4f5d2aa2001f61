//! Text that is made for the caller to keep.

use std::ffi::c_char;

use safer_ffi::prelude::*;

/// A string of any length. It never changes, so threads may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Text {
    terminated: String,
}

impl Text {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { terminated: text.into() + "\0" }
    }
}

/// The bytes, followed by a NUL.
#[ffi_export]
pub extern "C" fn relgraph_text_data(text: Option<&Text>) -> *const c_char {
    text.map_or(std::ptr::null(), |text| text.terminated.as_ptr().cast())
}

/// The number of bytes, without the final NUL.
#[ffi_export]
pub extern "C" fn relgraph_text_length(text: Option<&Text>) -> usize {
    text.map_or(0, |text| text.terminated.len() - 1)
}

#[ffi_export]
pub extern "C" fn relgraph_text_free(text: Option<repr_c::Box<Text>>) {
    drop(text);
}
