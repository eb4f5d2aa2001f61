//! Loading, saving and using a model.

use std::ffi::{CString, c_char};

use safer_ffi::prelude::*;
use serde_json::json;

use super::arguments::{c_string, give, lend, required, utf8};
use super::batch::{Batch, Entry};
use super::error::Error;
use super::guard::{guard, release};
use super::options::Options;
use super::pooled::Pooled;
use super::report::Report;
use super::results::Results;
use super::row::Row;

/// A loaded model, with its own pool of threads. It never changes, so threads may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Model {
    pub(super) inner: Pooled<crate::Model>,
    labels: Vec<CString>,
}

impl From<crate::Model> for Model {
    fn from(inner: crate::Model) -> Self {
        let labels = inner.labels().iter().map(|label| c_string(label)).collect();
        Self { labels, inner: Pooled::new(inner) }
    }
}

/// Loads a saved model. Options: device, precision, threads.
#[ffi_export]
pub extern "C" fn relgraph_model_open(
    folder: Option<char_p::Ref<'_>>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Model>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (folder, out) = (utf8(folder, "folder")?, required(out, "out")?);
        give(out, Model::from(crate::Model::open(folder, &Options::or_default(options).runtime)?))
    })
}

/// Saves to a new or empty folder, or in place of an earlier model, which a failure leaves whole.
#[ffi_export]
pub extern "C" fn relgraph_model_save(
    model: Option<&Model>,
    folder: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| required(model, "model")?.inner.get()?.save(utf8(folder, "folder")?))
}

/// Fails if saving a model or an embedder would refuse the folder. Worth asking before a long run.
#[ffi_export]
pub extern "C" fn relgraph_model_check_destination(
    folder: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| crate::Model::check_destination(utf8(folder, "folder")?))
}

#[ffi_export]
pub extern "C" fn relgraph_model_label_count(model: Option<&Model>) -> usize {
    model.map_or(0, |model| model.labels.len())
}

/// The labels in sorted order, and NULL past the last.
#[ffi_export]
pub extern "C" fn relgraph_model_label(model: Option<&Model>, index: usize) -> *const c_char {
    lend(model.and_then(|model| model.labels.get(index)))
}

/// Reports `labels`, `none_label`, `negatives`, `sources`, `layers` and `lowercase`.
#[ffi_export]
pub extern "C" fn relgraph_model_describe(
    model: Option<&Model>,
    out: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let model = required(model, "model")?.inner.idle();
        let description = json!({
            "labels": model.labels(),
            "none_label": model.none_label(),
            "negatives": model.learned_negatives(),
            "sources": model.sources(),
            "layers": model.layers(),
            "lowercase": model.lowercases(),
        });
        give(required(out, "out")?, Report::new(&description, []))
    })
}

#[ffi_export]
pub extern "C" fn relgraph_model_free(model: Option<repr_c::Box<Model>>) {
    release(model);
}

/// Names the relation of each pair. A bad document gets a row with its error, and the rest are
/// answered. Options: top.
#[ffi_export]
pub extern "C" fn relgraph_classify(
    model: Option<&Model>,
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Results>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (model, batch) = (required(model, "model")?.inner.get()?, required(batch, "batch")?);
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let classify = |chunk: &[Entry]| model.classify(chunk, options.top);
        give(out, Results::of(batch, &options.watch, classify, Row::classified)?)
    })
}
