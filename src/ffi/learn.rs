//! Learning a model from labelled documents.

use safer_ffi::prelude::*;

use super::arguments::{give, required, utf8};
use super::batch::Batch;
use super::error::Error;
use super::guard::guard;
use super::model::Model;
use super::options::Options;
use crate::learn::{Examples, fit};

/// Learns the labels of `examples` in closed form, on the frozen encoder in the folder `encoder`.
/// Fails, listing them, if any documents are bad. Options: graph, no-types, negatives, none-label,
/// shots, seed, layers, lowercase, and those of `relgraph_model_open`.
#[ffi_export]
pub extern "C" fn relgraph_fit(
    encoder: Option<char_p::Ref<'_>>,
    examples: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Model>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let encoder = options.encoder(utf8(encoder, "encoder")?);
        let batch = required(examples, "examples")?;
        let model = Examples::select(&batch.entries, &options.examples).and_then(|examples| {
            fit(&examples, &encoder, &options.runtime, &mut |at| options.watch.observe(at))
        });
        give(out, Model::from(model.map_err(|error| batch.blame(error))?))
    })
}
