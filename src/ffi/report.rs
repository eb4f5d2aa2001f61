//! Figures about a whole call, looked up by name so that there can be more of them.

use std::ffi::{CString, c_char};

use safer_ffi::prelude::*;
use serde_json::Value;

use super::arguments::{c_string, give, invalid, lend, required, to_json, utf8};
use super::error::Error;
use super::guard::guard;
use super::text::Text;
use crate::Result;

/// A call's figures as a JSON object, and the errors that it went on after. A `key` names a value
/// in it, such as "macro_f1" or "labels/0/recall". It never changes, so threads may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Report {
    json: CString,
    figures: Value,
    errors: Vec<Error>,
}

impl Report {
    pub(super) fn new(
        figures: &impl serde::Serialize,
        errors: impl IntoIterator<Item = crate::Error>,
    ) -> Self {
        Self {
            json: c_string(&to_json(figures)),
            figures: serde_json::json!(figures),
            errors: errors.into_iter().map(Error::from).collect(),
        }
    }
}

/// The value at `key`, if `read` finds it to be of the `expected` kind.
fn look_up<'r, T>(
    report: Option<&'r Report>,
    key: Option<char_p::Ref<'_>>,
    expected: &str,
    read: fn(&'r Value) -> Option<T>,
) -> Result<T> {
    let (report, key) = (required(report, "report")?, utf8(key, "key")?);
    let value = report.figures.pointer(&format!("/{key}"));
    value
        .and_then(read)
        .ok_or_else(|| invalid(format_args!("the report has no {expected} {key:?}")))
}

/// The whole object on one line.
#[ffi_export]
pub extern "C" fn relgraph_report_json(report: Option<&Report>) -> *const c_char {
    lend(report.map(|report| &report.json))
}

/// Reads a number. False is 0, true is 1, and null is NaN.
#[ffi_export]
pub extern "C" fn relgraph_report_number(
    report: Option<&Report>,
    key: Option<char_p::Ref<'_>>,
    out: Option<Out<'_, f64>>,
) -> Option<repr_c::Box<Error>> {
    let read = |value: &Value| match value {
        Value::Null => Some(f64::NAN),
        Value::Bool(flag) => Some(f64::from(*flag)),
        _ => value.as_f64(),
    };
    guard(|| {
        required(out, "out")?.write(look_up(report, key, "number", read)?);
        Ok(())
    })
}

/// Reads a string. Null is an empty text.
#[ffi_export]
pub extern "C" fn relgraph_report_text(
    report: Option<&Report>,
    key: Option<char_p::Ref<'_>>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    let read = |value: &Value| value.as_str().or(value.as_null().map(|()| "")).map(Text::new);
    guard(|| give(required(out, "out")?, look_up(report, key, "text", read)?))
}

/// Reads the length of a list.
#[ffi_export]
pub extern "C" fn relgraph_report_length(
    report: Option<&Report>,
    key: Option<char_p::Ref<'_>>,
    out: Option<Out<'_, usize>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        required(out, "out")?.write(look_up(report, key, "list", Value::as_array)?.len());
        Ok(())
    })
}

/// The errors for which the command line would exit with status 1, and NULL past the last.
/// Do not free them.
#[ffi_export]
pub extern "C" fn relgraph_report_error(report: Option<&Report>, index: usize) -> Option<&Error> {
    report?.errors.get(index)
}

#[ffi_export]
pub extern "C" fn relgraph_report_free(report: Option<repr_c::Box<Report>>) {
    drop(report);
}
