//! Turning pairs and graphs into vectors.

use std::ffi::c_char;
use std::sync::Arc;

use safer_ffi::prelude::*;
use serde_json::json;

use super::arguments::{contents, give, required, utf8};
use super::batch::Batch;
use super::error::Error;
use super::guard::{guard, release};
use super::options::Options;
use super::pooled::Pooled;
use super::report::Report;
use super::results::Results;
use super::row::Row;
use crate::graph::penman;
use crate::model;

/// An encoder that makes vectors, with its own pool of threads. It never changes, so threads may
/// share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Embedder {
    pub(super) inner: Pooled<Arc<model::Embedder>>,
}

impl From<model::Embedder> for Embedder {
    fn from(inner: model::Embedder) -> Self {
        Self { inner: Pooled::new(inner.into()) }
    }
}

/// Loads a Hugging Face checkpoint or any relgraph model. Options: by, layers, lowercase, and
/// those of `relgraph_model_open`.
#[ffi_export]
pub extern "C" fn relgraph_embedder_open(
    folder: Option<char_p::Ref<'_>>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Embedder>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let encoder = options.encoder(utf8(folder, "folder")?);
        give(out, Embedder::from(model::Embedder::open(&encoder, options.by, &options.runtime)?))
    })
}

/// Saves it as `relgraph_model_save` does a model.
#[ffi_export]
pub extern "C" fn relgraph_embedder_save(
    embedder: Option<&Embedder>,
    folder: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| required(embedder, "embedder")?.inner.get()?.save(utf8(folder, "folder")?))
}

/// The length of each of its vectors.
#[ffi_export]
pub extern "C" fn relgraph_embedder_width(embedder: Option<&Embedder>) -> usize {
    embedder.map_or(0, |embedder| embedder.inner.idle().width())
}

/// Reports `by` and `width`.
#[ffi_export]
pub extern "C" fn relgraph_embedder_describe(
    embedder: Option<&Embedder>,
    out: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let embedder = required(embedder, "embedder")?.inner.idle();
        let description = json!({ "by": embedder.by(), "width": embedder.width() });
        give(required(out, "out")?, Report::new(&description, []))
    })
}

#[ffi_export]
pub extern "C" fn relgraph_embedder_free(embedder: Option<repr_c::Box<Embedder>>) {
    release(embedder);
}

/// Gives each pair a vector. A bad document gets a row with its error.
#[ffi_export]
pub extern "C" fn relgraph_embed(
    embedder: Option<&Embedder>,
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Results>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let embedder = required(embedder, "embedder")?.inner.get()?;
        let (batch, out) = (required(batch, "batch")?, required(out, "out")?);
        let watch = &Options::or_default(options).watch;
        give(out, Results::of(batch, watch, |chunk| embedder.embed(chunk), Row::embedded)?)
    })
}

/// Gives each graph of a Penman text a row with its vector or its error. The embedder's "by" must
/// be "graph".
#[ffi_export]
pub unsafe extern "C" fn relgraph_embed_penman(
    embedder: Option<&Embedder>,
    penman: *const c_char,
    length: usize,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Results>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let embedder = required(embedder, "embedder")?.inner.get()?;
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        // SAFETY: the caller gives the length.
        let records =
            Vec::from_iter(penman::records(unsafe { contents(penman, length, "penman") }?));
        let mut rows = Vec::new();
        options.watch.each_chunk(&records, |first, chunk| {
            let graphs = (first..).zip(embedder.embed_records(chunk)?);
            rows.extend(graphs.map(|(index, graph)| Row::graph(index, graph)));
            Ok(())
        })?;
        give(out, Results { rows })
    })
}
