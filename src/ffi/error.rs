//! Errors as a code and a message.

use std::ffi::{CStr, CString, c_char};

use safer_ffi::prelude::*;

use super::arguments::c_string;
use crate::ErrorKind;

/// The code of a NULL error.
pub const RELGRAPH_OK: u32 = 0;
/// An option or argument that cannot work, such as a NULL pointer.
pub const RELGRAPH_ERROR_ARGUMENT: u32 = 1;
/// Text, a document, a graph or a corpus file that cannot be read or used.
pub const RELGRAPH_ERROR_INPUT: u32 = 2;
/// Input past one of the stated limits.
pub const RELGRAPH_ERROR_LIMIT: u32 = 3;
/// A model, index or encoder folder that is damaged or unsupported.
pub const RELGRAPH_ERROR_MODEL: u32 = 4;
/// The requested device cannot be used.
pub const RELGRAPH_ERROR_DEVICE: u32 = 5;
/// The operating system refused a read or a write.
pub const RELGRAPH_ERROR_IO: u32 = 6;
/// The caller asked for the work to stop.
pub const RELGRAPH_ERROR_CANCELLED: u32 = 7;
/// A fault in relgraph itself.
pub const RELGRAPH_ERROR_INTERNAL: u32 = 8;

const NO_ERROR: &CStr = c"no error";

/// A failure. It never changes, so threads may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Error {
    code: u32,
    message: CString,
    line: usize,
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Argument => RELGRAPH_ERROR_ARGUMENT,
            ErrorKind::Input => RELGRAPH_ERROR_INPUT,
            ErrorKind::Limit => RELGRAPH_ERROR_LIMIT,
            ErrorKind::Model => RELGRAPH_ERROR_MODEL,
            ErrorKind::Device => RELGRAPH_ERROR_DEVICE,
            ErrorKind::Io => RELGRAPH_ERROR_IO,
            ErrorKind::Cancelled => RELGRAPH_ERROR_CANCELLED,
            ErrorKind::Internal => RELGRAPH_ERROR_INTERNAL,
        };
        Self { code, message: c_string(&error.to_string()), line: error.line().unwrap_or(0) }
    }
}

/// One of the `RELGRAPH_ERROR_` codes, to which later versions may add; `RELGRAPH_OK` for NULL.
#[ffi_export]
pub extern "C" fn relgraph_error_code(error: Option<&Error>) -> u32 {
    error.map_or(RELGRAPH_OK, |error| error.code)
}

/// The cause, after the file and line where those are known. Never NULL.
#[ffi_export]
pub extern "C" fn relgraph_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(NO_ERROR, |error| &error.message).as_ptr()
}

/// The line at fault, counted from 1, or 0 if the error is not about one line.
#[ffi_export]
pub extern "C" fn relgraph_error_line(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.line)
}

#[ffi_export]
pub extern "C" fn relgraph_error_free(error: Option<repr_c::Box<Error>>) {
    drop(error);
}
