//! The C ABI: conversion to and from the public Rust API, and nothing else.
//!
//! `build.rs` makes the header from these files. A doc comment on anything `pub` is copied to it,
//! and `pub struct Name` becomes `relgraph_name`. Every pointer is an `Option`, and every body that
//! can fail or panic is inside `guard`.

mod arguments;
mod guard;
mod pooled;

// In the order of the header.
mod error;

mod text;

mod options;

mod progress;

mod document;

mod parts;

mod batch;

mod model;

mod embedder;

mod learn;

mod index;

mod prompter;

mod row;

mod results;

mod report;

mod evaluate;

mod graphs;

mod corpus;

mod experiment;

use std::ffi::c_char;

use safer_ffi::ffi_export;

/// The version of the library that is running, to compare with `RELGRAPH_VERSION`.
#[ffi_export]
pub extern "C" fn relgraph_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
