//! What is said about each pair, as the rows that the command line would print.

use std::ffi::c_char;
use std::ptr;

use safer_ffi::prelude::*;

use super::arguments::{NONE, c_string, lend};
use super::batch::{Batch, Entry};
use super::error::Error;
use super::progress::Watch;
use super::row::Row;
use crate::document::BadDocument;
use crate::{Document, Result};

/// A row for each pair, and one for each bad document, in input order. It never changes, so threads
/// may share it.
#[derive_ReprC]
#[repr(opaque)]
pub struct Results {
    pub(super) rows: Vec<Row>,
}

impl Results {
    /// `answer` gives the pairs of each document in a run of them, and `row` makes a row of one.
    pub(super) fn of<T>(
        batch: &Batch,
        watch: &Watch,
        answer: impl Fn(&[Entry]) -> Vec<Result<Vec<T>, BadDocument>>,
        row: impl Fn(usize, &Document, T) -> Row,
    ) -> Result<Self> {
        let mut rows = Vec::new();
        watch.each_chunk(&batch.entries, |first, chunk| {
            for ((index, entry), pairs) in (first..).zip(chunk).zip(answer(chunk)) {
                match (entry, pairs) {
                    (Ok(document), Ok(pairs)) => {
                        rows.extend(pairs.into_iter().map(|pair| row(index, document, pair)));
                    }
                    (Err(bad), _) => rows.push(Row::failed(index, batch, bad)),
                    (_, Err(bad)) => rows.push(Row::failed(index, batch, &bad)),
                }
            }
            Ok(())
        })?;
        Ok(Self { rows })
    }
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

/// Why the row has no answer, or NULL if it has one. Do not free it.
#[ffi_export]
pub extern "C" fn relgraph_row_error(row: Option<&Row>) -> Option<&Error> {
    row?.error.as_ref()
}

/// The line that the command line prints, without its newline.
#[ffi_export]
pub extern "C" fn relgraph_row_json(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(Row::json))
}

/// The index of the row's document in its batch, or of its graph in its Penman text.
#[ffi_export]
pub extern "C" fn relgraph_row_document(row: Option<&Row>) -> usize {
    row.and_then(|row| row.document).unwrap_or(NONE)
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

/// A classified pair's likeliest label, a retrieved pair's vote, or a neighbour's own label.
#[ffi_export]
pub extern "C" fn relgraph_row_label(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.best.as_ref()).map(|(label, _)| label))
}

/// That label's probability, its share of the vote, or the neighbour's cosine with the pair, which
/// is NaN if it was drawn at random.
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

/// The vector of an embedded pair or graph. Its norm is 1, so a dot product is a cosine.
#[ffi_export]
pub extern "C" fn relgraph_row_vector(row: Option<&Row>) -> *const f32 {
    row.and_then(Row::vector).map_or(ptr::null(), <[_]>::as_ptr)
}

/// The number of values in that vector.
#[ffi_export]
pub extern "C" fn relgraph_row_vector_length(row: Option<&Row>) -> usize {
    row.and_then(Row::vector).map_or(0, <[_]>::len)
}

/// The neighbours of a retrieved pair, nearest first, and NULL past the last.
#[ffi_export]
pub extern "C" fn relgraph_row_neighbour(row: Option<&Row>, rank: usize) -> Option<&Row> {
    row?.neighbours.get(rank)
}

/// The sentences that hold a neighbour's entities.
#[ffi_export]
pub extern "C" fn relgraph_row_context(row: Option<&Row>) -> *const c_char {
    let context = row.and_then(|row| row.context.as_ref());
    lend(context.map(|(text, copy)| copy.get_or_init(|| c_string(text))))
}

/// The user's message for a prompted pair.
#[ffi_export]
pub extern "C" fn relgraph_row_prompt(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.prompt.as_ref()))
}

/// The system's message, if the option "system" asked for one.
#[ffi_export]
pub extern "C" fn relgraph_row_system_prompt(row: Option<&Row>) -> *const c_char {
    lend(row.and_then(|row| row.system_prompt.as_ref()))
}
