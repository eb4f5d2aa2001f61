//! Scoring a model, or answers from anywhere.

use std::ffi::c_char;

use safer_ffi::prelude::*;

use super::arguments::{array, give, invalid, optional_utf8, required, utf8};
use super::batch::Batch;
use super::error::Error;
use super::guard::guard;
use super::model::Model;
use super::options::Options;
use super::report::Report;
use crate::learn::{self, Evaluation};
use crate::{ErrorKind, Result};

fn figures(
    evaluation: &Evaluation,
    options: &Options,
    models_none_label: Option<&str>,
) -> Result<learn::Report> {
    let given = options.examples.none_label.as_deref();
    let figures = evaluation.report(given.or(models_none_label));
    if figures.pairs == 0 {
        return Err(crate::Error::new(ErrorKind::Input, "there are no labelled pairs"));
    }
    match given.filter(|name| figures.labels.iter().all(|row| row.label != *name)) {
        Some(name) => Err(invalid(format_args!("no pair has the \"no relation\" label {name:?}"))),
        None => Ok(figures),
    }
}

/// Tests a model on labelled documents. The report is that of `relgraph evaluate --json`, with an
/// error for each bad document. Options: none-label, listed-only.
#[ffi_export]
pub extern "C" fn relgraph_evaluate(
    model: Option<&Model>,
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (model, batch) = (required(model, "model")?.inner.get()?, required(batch, "batch")?);
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let (mut evaluation, mut errors) = (Evaluation::default(), Vec::new());
        options.watch.each_chunk(&batch.entries, |_, chunk| {
            let faults = evaluation.add_documents(model, chunk, options.listed_only);
            errors.extend(faults.iter().map(|bad| batch.error(bad)));
            Ok(())
        })?;
        let explain = |error: crate::Error| match errors.first() {
            // With nothing to score, the first bad document is the likely cause.
            Some(first) if error.kind() == ErrorKind::Input => first.clone(),
            _ => batch.blame(error),
        };
        let figures = figures(&evaluation, &options, model.none_label()).map_err(explain)?;
        give(out, Report::new(&figures, errors))
    })
}

/// Makes the same report from the right and the predicted labels of `count` pairs. An item of
/// `predicted` may be NULL, for a pair that got no answer. Options: none-label.
#[ffi_export]
pub unsafe extern "C" fn relgraph_evaluate_labels(
    gold: *const *const c_char,
    predicted: *const *const c_char,
    count: usize,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        // SAFETY: the caller gives the count, and a `char_p::Ref` in an `Option` is a `char *`.
        let (gold, predicted) = unsafe {
            (array(gold.cast(), count, "gold")?, array(predicted.cast(), count, "predicted")?)
        };
        let mut evaluation = Evaluation::default();
        for (index, (&gold, &predicted)) in gold.iter().zip(predicted).enumerate() {
            let in_pair = |error: crate::Error| error.within(format_args!("pair {index}"));
            let predicted = optional_utf8(predicted, "predicted").map_err(in_pair)?;
            evaluation.add(utf8(gold, "gold").map_err(in_pair)?, predicted);
        }
        let figures = figures(&evaluation, &options, None)?;
        give(out, Report::new(&figures, []))
    })
}
