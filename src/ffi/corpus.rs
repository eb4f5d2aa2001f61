//! Reading a corpus in another format as documents.

use safer_ffi::prelude::*;
use serde_json::json;

use super::arguments::{give, required, utf8};
use super::batch::Batch;
use super::error::Error;
use super::guard::guard;
use super::options::Options;
use super::progress::CHUNK;
use super::report::Report;
use crate::document::corpus::{Item, convert};

/// Reads the corpus at `path`, whose `format` is "brat", "semeval", "scierc", "opennre", "tacred",
/// "efgc" or "documents". The report lists `notices` of what was changed or left out, and has an
/// error for each bad document or graph. Options: conllu, amr, pair-by, labels, direction,
/// negatives, ids.
#[ffi_export]
pub extern "C" fn relgraph_convert(
    format: Option<char_p::Ref<'_>>,
    path: Option<char_p::Ref<'_>>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Batch>>>,
    report: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (format, path) = (utf8(format, "format")?.parse()?, utf8(path, "path")?);
        let (out, report) = (required(out, "out")?, required(report, "report")?);
        let options = Options::or_default(options);
        let (mut entries, mut notices, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for (step, item) in convert(format, path, &options.corpus)?.enumerate() {
            if step.is_multiple_of(CHUNK) {
                options.watch.reach(entries.len(), 0)?;
            }
            match item {
                Item::Document(document) => entries.push(Ok(document)),
                Item::BadDocument(bad) => {
                    errors.push(bad.error.clone());
                    entries.push(Err(bad));
                }
                Item::Fault(error) => errors.push(error),
                Item::Notice(notice) => notices.push(notice),
            }
        }
        give(report, Report::new(&json!({ "notices": notices }), errors))?;
        give(out, Batch { entries, file: None })
    })
}
