//! Learning a model from labelled documents.

use safer_ffi::prelude::*;

use super::arguments::{give, required, utf8};
use super::batch::Batch;
use super::error::Error;
use super::guard::guard;
use super::model::Model;
use super::options::Options;
use crate::Result;
use crate::learn::{Examples, fit, train};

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
