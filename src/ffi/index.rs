//! Keeping labelled pairs, and finding those most like another.

use safer_ffi::prelude::*;
use serde_json::json;

use super::arguments::{give, required, utf8};
use super::batch::Batch;
use super::embedder::Embedder;
use super::error::Error;
use super::guard::{guard, release};
use super::options::Options;
use super::pooled::Pooled;
use super::report::Report;
use super::results::Results;
use super::row::Row;
use crate::retrieve;

/// Labelled pairs, their vectors, and the embedder that made them. Threads may share it while none
/// is adding to it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Index {
    pub(super) inner: Pooled<retrieve::Index>,
}

/// Makes an empty index, which shares the embedder and its threads, and may outlive the handle.
#[ffi_export]
pub extern "C" fn relgraph_index_new(
    embedder: Option<&Embedder>,
    out: Option<Out<'_, repr_c::Box<Index>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let index = retrieve::Index::new(required(embedder, "embedder")?.inner.get()?.clone());
        give(required(out, "out")?, Index { inner: Pooled::new(index) })
    })
}

/// Embeds and keeps the labelled pairs of `examples` that it does not have yet. Fails, listing
/// them, if any documents are bad. Options: negatives, none-label, shots, seed.
#[ffi_export]
pub extern "C" fn relgraph_index_add(
    index: Option<&mut Index>,
    examples: Option<&Batch>,
    options: Option<&Options>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let index = required(index, "index")?.inner.get_mut()?;
        let (batch, options) = (required(examples, "examples")?, Options::or_default(options));
        let added = index.select(&batch.entries, &options.examples).and_then(|examples| {
            index.add(&examples, &mut |progress| options.watch.observe(progress))
        });
        added.map(drop).map_err(|error| batch.blame(error))
    })
}

/// Loads a saved index. Options: those of `relgraph_model_open`.
#[ffi_export]
pub extern "C" fn relgraph_index_open(
    folder: Option<char_p::Ref<'_>>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Index>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (folder, out) = (utf8(folder, "folder")?, required(out, "out")?);
        let index = retrieve::Index::open(folder, &Options::or_default(options).runtime)?;
        give(out, Index { inner: Pooled::new(index) })
    })
}

/// Saves to a new or empty folder, or in place of an earlier index, which a failure leaves whole.
#[ffi_export]
pub extern "C" fn relgraph_index_save(
    index: Option<&Index>,
    folder: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| required(index, "index")?.inner.get()?.save(utf8(folder, "folder")?))
}

/// Fails if `relgraph_index_save` would refuse the folder.
#[ffi_export]
pub extern "C" fn relgraph_index_check_destination(
    folder: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| retrieve::Index::check_destination(utf8(folder, "folder")?))
}

/// The number of labelled pairs.
#[ffi_export]
pub extern "C" fn relgraph_index_count(index: Option<&Index>) -> usize {
    index.map_or(0, |index| index.inner.idle().len())
}

/// Reports `pairs`, `labels`, `none_label`, `negatives`, `by` and `width`.
#[ffi_export]
pub extern "C" fn relgraph_index_describe(
    index: Option<&Index>,
    out: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let index = required(index, "index")?.inner.idle();
        let description = json!({
            "pairs": index.len(),
            "labels": index.labels(),
            "none_label": index.none_label(),
            "negatives": index.has_negatives(),
            "by": index.embedder().by(),
            "width": index.embedder().width(),
        });
        give(required(out, "out")?, Report::new(&description, []))
    })
}

#[ffi_export]
pub extern "C" fn relgraph_index_free(index: Option<repr_c::Box<Index>>) {
    release(index);
}

/// Finds the neighbours of each pair, and labels it by their vote. A pair is never its own
/// neighbour. A bad document gets a row with its error. Options: k, random, seed.
#[ffi_export]
pub extern "C" fn relgraph_retrieve(
    index: Option<&Index>,
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Results>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (index, batch) = (required(index, "index")?.inner.get()?, required(batch, "batch")?);
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let results = Results::of(
            batch,
            &options.watch,
            |chunk| index.retrieve(chunk, &options.retrieving),
            |place, document, pair| Row::retrieved(place, document, &pair),
        );
        give(out, results?)
    })
}
