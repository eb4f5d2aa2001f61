//! The documents that one call works on.

use std::ffi::c_char;
use std::fs::File;
use std::io::{BufRead, BufReader};

use safer_ffi::prelude::*;

use super::arguments::{array, give, item, required, to_json, utf8};
use super::document::Document;
use super::error::Error;
use super::guard::guard;
use super::text::Text;
use crate::document::{BadDocument, Reader};
use crate::{ErrorKind, Result};

/// A document, or what stands in its place.
pub(super) type Entry = Result<crate::Document, BadDocument>;

/// Documents in order. One that cannot be read keeps its place. Threads may share it once it is
/// filled.
#[derive_ReprC]
#[repr(opaque)]
#[derive(Default)]
pub struct Batch {
    pub(super) entries: Vec<Entry>,
    /// The file that every entry came from.
    pub(super) file: Option<String>,
}

impl Batch {
    /// Names the batch's file in an error that is about its documents.
    pub(super) fn blame(&self, error: crate::Error) -> crate::Error {
        match (&self.file, error.kind()) {
            (Some(file), ErrorKind::Input | ErrorKind::Limit) => error.in_file(file),
            _ => error,
        }
    }

    pub(super) fn error(&self, bad: &BadDocument) -> crate::Error {
        self.blame(bad.error.clone().at_line(bad.line))
    }

    /// A read that fails loses the documents after it, so it fails the whole.
    fn read(input: impl BufRead) -> Result<Vec<Entry>> {
        let entries: Vec<Entry> = Reader::new(input).collect();
        match entries.last() {
            Some(Err(bad)) if bad.error.kind() == ErrorKind::Io => Err(bad.error.clone()),
            _ => Ok(entries),
        }
    }
}

/// Makes an empty batch.
#[ffi_export]
pub extern "C" fn relgraph_batch_new(
    out: Option<Out<'_, repr_c::Box<Batch>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| give(required(out, "out")?, Batch::default()))
}

/// Reads documents from JSON Lines, whose offsets count code points. A bad line is no failure
/// here: its error comes in its place when the batch is used.
#[ffi_export]
pub unsafe extern "C" fn relgraph_batch_from_jsonl(
    jsonl: *const c_char,
    length: usize,
    out: Option<Out<'_, repr_c::Box<Batch>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        // SAFETY: the caller gives the length.
        let jsonl: &[u8] = unsafe { array(jsonl.cast(), length, "jsonl") }?;
        give(required(out, "out")?, Batch { entries: Batch::read(jsonl)?, file: None })
    })
}

/// Like `relgraph_batch_from_jsonl`, for a whole file.
#[ffi_export]
pub extern "C" fn relgraph_batch_open(
    path: Option<char_p::Ref<'_>>,
    out: Option<Out<'_, repr_c::Box<Batch>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (path, out) = (utf8(path, "path")?, required(out, "out")?);
        let file = File::open(path).map_err(|cause| crate::Error::new(ErrorKind::Io, cause));
        let entries = file.and_then(|file| Batch::read(BufReader::new(file)));
        let entries = entries.map_err(|error| error.in_file(path))?;
        give(out, Batch { entries, file: Some(path.into()) })
    })
}

/// Appends a copy of `document`. Messages give its place, counted from 1, as its line.
#[ffi_export]
pub extern "C" fn relgraph_batch_add(
    batch: Option<&mut Batch>,
    document: Option<&Document>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let batch = required(batch, "batch")?;
        let mut document = required(document, "document")?.0.clone();
        document.set_line(batch.entries.len() + 1);
        batch.entries.push(Ok(document));
        batch.file = None;
        Ok(())
    })
}

/// The number of documents, bad ones included.
#[ffi_export]
pub extern "C" fn relgraph_batch_count(batch: Option<&Batch>) -> usize {
    batch.map_or(0, |batch| batch.entries.len())
}

/// Copies out the document at `index`, or returns the error that stands in its place.
#[ffi_export]
pub extern "C" fn relgraph_batch_document(
    batch: Option<&Batch>,
    index: usize,
    out: Option<Out<'_, repr_c::Box<Document>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (batch, out) = (required(batch, "batch")?, required(out, "out")?);
        let entry = item(&batch.entries, index, "document")?.as_ref();
        give(out, Document(entry.map_err(|bad| batch.error(bad))?.clone()))
    })
}

/// Writes the documents as JSON Lines, with `{"id", "line", "error"}` for a bad one.
#[ffi_export]
pub extern "C" fn relgraph_batch_to_jsonl(
    batch: Option<&Batch>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (batch, out) = (required(batch, "batch")?, required(out, "out")?);
        let line = |entry: &Entry| entry.as_ref().map_or_else(to_json, to_json) + "\n";
        give(out, Text::new(batch.entries.iter().map(line).collect::<String>()))
    })
}

#[ffi_export]
pub extern "C" fn relgraph_batch_free(batch: Option<repr_c::Box<Batch>>) {
    drop(batch);
}
