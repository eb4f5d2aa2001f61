//! Prompts for an LLM, and the reading of its answers. The caller talks to the LLM.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::sync::{Arc, LazyLock};

use safer_ffi::prelude::*;

use super::arguments::{c_string, contents, give, invalid, lend, required};
use super::batch::Batch;
use super::error::Error;
use super::guard::guard;
use super::index::Index;
use super::options::Options;
use super::results::Results;
use super::row::Row;
use crate::Document;
use crate::document::BadDocument;
use crate::retrieve::Retrieval;
use crate::retrieve::ask::{self, Found};

/// The wording of prompts for one set of labels. It never changes, so threads may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Prompter {
    inner: ask::Prompter,
    labels: BTreeMap<Arc<str>, CString>,
}

impl Prompter {
    fn row(&self, batch: &Batch, place: usize, document: &Document, pair: &Retrieval) -> Row {
        let mut row = Row::retrieved(place, document, pair);
        match self.inner.should_ask(pair).then(|| self.inner.prompt(document, pair)) {
            Some(Ok(prompt)) => {
                row.prompt = Some(c_string(&prompt.user));
                row.system_prompt = prompt.system.as_deref().map(c_string);
            }
            Some(Err(error)) => {
                row.error = Some(batch.error(&BadDocument::new(document, error)).into());
            }
            None => {}
        }
        row
    }
}

fn name_of(found: Found) -> *const c_char {
    const ALL: [Found; 5] =
        [Found::Exact, Found::Within, Found::Several, Found::NoLabel, Found::NoAnswer];
    static NAMES: LazyLock<BTreeMap<Found, CString>> =
        LazyLock::new(|| ALL.map(|found| (found, c_string(found.as_str()))).into());
    lend(NAMES.get(&found))
}

/// Prepares for the labels that `index` has now. Options: descriptions, template, budget, system,
/// agreement.
#[ffi_export]
pub extern "C" fn relgraph_prompter_new(
    index: Option<&Index>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Prompter>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (index, out) = (required(index, "index")?.inner.idle(), required(out, "out")?);
        let options = &Options::or_default(options).prompting;
        let inner = ask::Prompter::new(index.labels(), index.none_label(), options)?;
        let labels = index.labels().iter().map(|label| (label.clone(), c_string(label))).collect();
        give(out, Prompter { inner, labels })
    })
}

/// Like `relgraph_retrieve`, with a prompt in each row. A pair that does not fit the budget has an
/// error instead, and one whose neighbours reach the "agreement" has neither: its label stands.
/// Unlisted pairs get a row whatever their vote.
#[ffi_export]
pub extern "C" fn relgraph_prompt(
    prompter: Option<&Prompter>,
    index: Option<&Index>,
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Results>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (prompter, batch) = (required(prompter, "prompter")?, required(batch, "batch")?);
        let (index, out) = (required(index, "index")?.inner.get()?, required(out, "out")?);
        if !prompter.labels.keys().eq(index.labels()) {
            return Err(invalid("the prompter was made for other labels than the index has now"));
        }
        let options = Options::or_default(options);
        let mut retrieving = options.retrieving.clone();
        retrieving.keep_unrelated = true;
        let results = Results::of(
            batch,
            &options.watch,
            |chunk| index.retrieve(chunk, &retrieving),
            |place, document, pair| prompter.row(batch, place, document, &pair),
        );
        give(out, results?)
    })
}

/// Finds the label that an LLM's `answer` names. `is_cut_off` is not 0 if the limit on tokens ended
/// it. `label` becomes NULL for a miss, which never means "no relation". `found` becomes "exact",
/// "within", "several", "no_label" or "no_answer". Both live as long as the prompter.
#[ffi_export]
pub unsafe extern "C" fn relgraph_prompter_read(
    prompter: Option<&Prompter>,
    answer: *const c_char,
    length: usize,
    is_cut_off: u32,
    label: Option<Out<'_, *const c_char>>,
    found: Option<Out<'_, *const c_char>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (label, found) = (required(label, "label")?, required(found, "found")?);
        let prompter = required(prompter, "prompter")?;
        // SAFETY: the caller gives the length.
        let answer = unsafe { contents(answer, length, "answer") }?;
        let reading = prompter.inner.read(answer, is_cut_off == 0);
        label.write(lend(reading.label.and_then(|label| prompter.labels.get(&label))));
        found.write(name_of(reading.found));
        Ok(())
    })
}

#[ffi_export]
pub extern "C" fn relgraph_prompter_free(prompter: Option<repr_c::Box<Prompter>>) {
    drop(prompter);
}
