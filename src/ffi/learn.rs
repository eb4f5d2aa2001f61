//! Learning a model from labelled documents, and an embedder from graphs.

use std::ffi::c_char;

use safer_ffi::prelude::*;

use super::arguments::{contents, give, required, utf8};
use super::batch::Batch;
use super::embedder::Embedder;
use super::error::Error;
use super::guard::guard;
use super::model::Model;
use super::options::Options;
use crate::Result;
use crate::graph::penman;
use crate::learn::{Examples, GraphCorpus, all_or_list, fit, train, train_embedder};
use crate::model::AsDocument;

fn select<'a>(batch: &'a Batch, options: &Options) -> Result<Examples<'a>> {
    Examples::select(&batch.entries, &options.examples).map_err(|error| batch.blame(error))
}

/// With two batches in a call, an error has to say which it is about.
fn blame_second(batch: &Batch, name: &str, error: crate::Error) -> crate::Error {
    batch.blame(error).within(format_args!("`{name}`"))
}

/// Learns the labels of `examples` in closed form, on the frozen encoder in the folder `encoder`.
/// Fails, listing them, if any documents are bad. The pairs of `unlabelled`, which may be NULL,
/// show how common each relation is. Options: graph, no-types, negatives, none-label, shots, seed,
/// no-unlabelled, layers, lowercase, and those of `relgraph_model_open`.
#[ffi_export]
pub extern "C" fn relgraph_fit(
    encoder: Option<char_p::Ref<'_>>,
    examples: Option<&Batch>,
    unlabelled: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Model>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let encoder = options.encoder(utf8(encoder, "encoder")?);
        let batch = required(examples, "examples")?;
        let mut examples = select(batch, &options)?;
        if let Some(unlabelled) = unlabelled {
            let added = examples.add_unlabelled(&unlabelled.entries);
            added.map_err(|error| blame_second(unlabelled, "unlabelled", error))?;
        }
        let model = fit(&examples, &encoder, &options.runtime, &mut |at| options.watch.observe(at));
        give(out, Model::from(model.map_err(|error| batch.blame(error))?))
    })
}

/// Trains the encoder, a graph network and a head by gradient descent. `encoder` may hold a model
/// to train further. `dev`, which may be NULL, chooses the best epoch and calibrates the scores.
/// Options: arch, paper, epochs, batch-size, learning-rate, patience, inverse-edges, bases,
/// checkpoint, checkpoint-interval, and those of `relgraph_fit`.
#[ffi_export]
pub extern "C" fn relgraph_train(
    encoder: Option<char_p::Ref<'_>>,
    examples: Option<&Batch>,
    dev: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Model>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let encoder = options.encoder(utf8(encoder, "encoder")?);
        let batch = required(examples, "examples")?;
        let examples = select(batch, &options)?;
        let dev = dev.map(|dev| {
            examples.for_testing(&dev.entries).map_err(|error| blame_second(dev, "dev", error))
        });
        let Options { training, runtime, watch, .. } = &*options;
        let observer = &mut |at| watch.observe(at);
        let model =
            train(&examples, dev.transpose()?.as_ref(), &encoder, training, runtime, observer);
        give(out, Model::from(model.map_err(|error| batch.blame(error))?))
    })
}

fn learn_graphs(encoder: &str, corpus: &GraphCorpus, options: &Options) -> Result<Embedder> {
    let Options { training, runtime, watch, .. } = options;
    let observer = &mut |at| watch.observe(at);
    train_embedder(corpus, &options.encoder(encoder), training, runtime, observer).map(Into::into)
}

/// Trains an embedder on the AMR graphs of documents, and reads no labels. "arch" is "tagsim", the
/// default, for the paths between entities, or "amrsim" for whole graphs. `encoder` may hold an
/// embedder to train further. Fails, listing them, if any documents are bad. Options: arch,
/// objective, paper, epochs, batch-size, learning-rate, seed, checkpoint, checkpoint-interval,
/// layers, lowercase, and those of `relgraph_model_open`.
#[ffi_export]
pub extern "C" fn relgraph_train_embedder(
    encoder: Option<char_p::Ref<'_>>,
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Embedder>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let (encoder, batch) = (utf8(encoder, "encoder")?, required(batch, "batch")?);
        let embedder = all_or_list(batch.entries.iter().map(AsDocument::as_document))
            .and_then(|all| learn_graphs(encoder, &GraphCorpus::Documents(&all), &options));
        give(out, embedder.map_err(|error| batch.blame(error))?)
    })
}

/// Likewise on the whole graphs of a Penman text. Fails at the first that cannot be read.
#[ffi_export]
pub unsafe extern "C" fn relgraph_train_embedder_penman(
    encoder: Option<char_p::Ref<'_>>,
    penman: *const c_char,
    length: usize,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Embedder>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let encoder = utf8(encoder, "encoder")?;
        // SAFETY: the caller gives the length.
        let records = penman::records(unsafe { contents(penman, length, "penman") }?);
        let graphs: Vec<_> = records.map(|record| record.parse()).collect::<Result<_>>()?;
        give(out, learn_graphs(encoder, &GraphCorpus::Graphs(&graphs), &options)?)
    })
}
