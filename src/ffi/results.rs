//! What is said about each pair, as the rows that the command line would print.

use std::ffi::{CString, c_char};

use safer_ffi::prelude::*;

use super::arguments::{NONE, c_string, lend, to_json};
use super::batch::Batch;
use super::error::Error;
use crate::document::{BadDocument, Id, Note, Trimmed};
use crate::model::Prediction;

/// A row for each pair, and one for each bad document, in input order. It never changes, so threads
/// may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Results {
    pub(super) rows: Vec<Row>,
}

/// One line of results. It belongs to its `relgraph_results`. What it lacks, such as the label of
/// a bad document, reads as it does for a NULL row.
#[derive_ReprC]
#[repr(opaque)]
#[derive(Default)]
pub struct Row {
    document: usize,
    id: Option<CString>,
    json: CString,
    error: Option<Error>,
    head: Option<(usize, CString)>,
    tail: Option<(usize, CString)>,
    best: Option<(CString, f32)>,
    top: Vec<(CString, f32)>,
    path: Option<CString>,
    edges: Option<usize>,
    notes: Vec<CString>,
}

impl Row {
    pub(super) fn failed(index: usize, batch: &Batch, bad: &BadDocument) -> Self {
        Self { error: Some(batch.error(bad).into()), ..Self::new(index, Some(&bad.id), bad) }
    }

    pub(super) fn classified(index: usize, document: &crate::Document, pair: &Prediction) -> Self {
        let entity = |entity| Some((entity, c_string(document.entity_text(entity))));
        Self {
            head: entity(pair.head),
            tail: entity(pair.tail),
            best: Some((c_string(&pair.label), pair.score)),
            top: pair.top.iter().map(|it| (c_string(&it.label), it.score)).collect(),
            notes: names(&pair.notes),
            ..Self::new(index, document.id(), &pair.record(document))
        }
    }

    pub(super) fn trimmed(index: usize, pair: &Trimmed) -> Self {
        Self {
            head: Some((pair.head, c_string(pair.head_text))),
            tail: Some((pair.tail, c_string(pair.tail_text))),
            path: pair.path.as_deref().map(c_string),
            edges: pair.edges,
            notes: names(pair.note.as_slice()),
            ..Self::new(index, pair.id, pair)
        }
    }

    fn new(document: usize, id: Option<&Id>, record: &impl serde::Serialize) -> Self {
        let id = id.map(|id| c_string(id.as_str()));
        Self { document, id, json: c_string(&to_json(record)), ..Self::default() }
    }
}

fn names(notes: &[Note]) -> Vec<CString> {
    notes.iter().map(|note| c_string(note.as_str())).collect()
}

#[ffi_export]
pub extern "C" fn relgraph_results_count(results: Option<&Results>) -> usize {
    results.map_or(0, |results| results.rows.len())
}

/// The row at `index`, and NULL past the last.
#[ffi_export]
pub extern "C" fn relgraph_results_row(results: Option<&Results>, index: usize) -> Option<&Row> {
    results?.rows.get(index)
}

#[ffi_export]
pub extern "C" fn relgraph_results_free(results: Option<repr_c::Box<Results>>) {
    drop(results);
}

/// Why the row's document has no answers, or NULL if the row is a pair. Do not free it.
#[ffi_export]
pub extern "C" fn relgraph_row_error(row: Option<&Row>) -> Option<&Error> {
    row?.error.as_ref()
}

/// The line that the command line prints, without its newline.
#[ffi_export]
pub extern "C" fn relgraph_row_json(row: Option<&Row>) -> *const c_char {
    lend(row.map(|row| &row.json))
}

/// The index of the row's document in its batch.
#[ffi_export]
pub extern "C" fn relgraph_row_document(row: Option<&Row>) -> usize {
    row.map_or(NONE, |row| row.document)
}

/// The id of the row's document.
#[ffi_export]
pub extern "C" fn relgraph_row_id(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.id.as_ref()))
}

/// The index of the pair's first entity.
#[ffi_export]
pub extern "C" fn relgraph_row_head(row: Option<&Row>) -> usize {
    row.and_then(|row| row.head.as_ref()).map_or(NONE, |(entity, _)| *entity)
}

/// The index of the pair's second entity.
#[ffi_export]
pub extern "C" fn relgraph_row_tail(row: Option<&Row>) -> usize {
    row.and_then(|row| row.tail.as_ref()).map_or(NONE, |(entity, _)| *entity)
}

#[ffi_export]
pub extern "C" fn relgraph_row_head_text(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.head.as_ref()).map(|(_, text)| text))
}

#[ffi_export]
pub extern "C" fn relgraph_row_tail_text(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.tail.as_ref()).map(|(_, text)| text))
}

/// The likeliest label of a classified pair.
#[ffi_export]
pub extern "C" fn relgraph_row_label(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.best.as_ref()).map(|(label, _)| label))
}

/// The probability of that label.
#[ffi_export]
pub extern "C" fn relgraph_row_score(row: Option<&Row>) -> f32 {
    row.and_then(|row| row.best.as_ref()).map_or(f32::NAN, |(_, score)| *score)
}

/// The labels that the option "top" asked for, best first, and NULL past the last.
#[ffi_export]
pub extern "C" fn relgraph_row_top_label(row: Option<&Row>, rank: usize) -> *const c_char {
    lend(row.and_then(|row| row.top.get(rank)).map(|(label, _)| label))
}

#[ffi_export]
pub extern "C" fn relgraph_row_top_score(row: Option<&Row>, rank: usize) -> f32 {
    row.and_then(|row| row.top.get(rank)).map_or(f32::NAN, |(_, score)| *score)
}

/// What was missing for the pair, such as "no_path", and NULL past the last.
#[ffi_export]
pub extern "C" fn relgraph_row_note(row: Option<&Row>, index: usize) -> *const c_char {
    lend(row.and_then(|row| row.notes.get(index)))
}

/// The path of a trimmed pair, as Penman rooted at the head; NULL if a note says why it has none.
#[ffi_export]
pub extern "C" fn relgraph_row_path(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.path.as_ref()))
}

/// The length of that path.
#[ffi_export]
pub extern "C" fn relgraph_row_edges(row: Option<&Row>) -> usize {
    row.and_then(|row| row.edges).unwrap_or(NONE)
}
