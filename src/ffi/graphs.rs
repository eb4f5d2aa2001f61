//! Aligning and trimming graphs, which needs no model.

use std::ffi::c_char;

use safer_ffi::prelude::*;
use serde_json::{Value, json};

use super::arguments::{contents, give, invalid, required};
use super::batch::{Batch, Entry};
use super::error::Error;
use super::guard::guard;
use super::options::Options;
use super::report::Report;
use super::results::Results;
use super::row::Row;
use super::text::Text;
use crate::document::{BadDocument, GraphKind};
use crate::graph::align::{Coverage, align_penman};
use crate::learn::Graphs;

fn figures(coverage: &Coverage) -> Value {
    json!({
        "graphs": coverage.graphs,
        "absent_graphs": coverage.absent_graphs,
        "distrusted_graphs": coverage.distrusted_graphs,
        "aligned_nodes": coverage.aligned_nodes,
        "unaligned_nodes": coverage.unaligned_nodes,
        "aligned_share": coverage.aligned_share(),
        "pairs": coverage.pairs,
        "pairs_without_node": coverage.pairs_without_node,
        "pairs_without_graph": coverage.pairs_without_graph,
        "pairs_dropped_by_parser": coverage.pairs_dropped_by_parser,
        "pairs_unmatched": coverage.pairs_unmatched(),
        "without_node_share": coverage.without_node_share(),
    })
}

/// Gives each graph of a Penman text `# ::tok` and 0-based `~e.N` marks; given marks stay.
/// The report has the coverage, and an error for each bad record, which is copied as it was.
#[ffi_export]
pub unsafe extern "C" fn relgraph_align_penman(
    penman: *const c_char,
    length: usize,
    out: Option<Out<'_, repr_c::Box<Text>>>,
    report: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (out, report) = (required(out, "out")?, required(report, "report")?);
        // SAFETY: the caller gives the length.
        let aligned = align_penman(unsafe { contents(penman, length, "penman") }?);
        give(report, Report::new(&figures(&aligned.coverage), aligned.errors))?;
        give(out, Text::new(aligned.text))
    })
}

/// Copies a batch, with each document's AMR graphs aligned likewise. The report has the coverage,
/// and an error for each bad document.
#[ffi_export]
pub extern "C" fn relgraph_align(
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Batch>>>,
    report: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let batch = required(batch, "batch")?;
        let (out, report) = (required(out, "out")?, required(report, "report")?);
        let (mut entries, mut coverage) = (Vec::new(), Coverage::default());
        let mut align = |entry: &Entry| {
            let mut document = entry.clone()?;
            coverage += document.align().map_err(|error| BadDocument::new(&document, error))?;
            Ok(document)
        };
        Options::or_default(options).watch.each_chunk(&batch.entries, |_, chunk| {
            entries.extend(chunk.iter().map(&mut align));
            Ok(())
        })?;
        let aligned = Batch { entries, file: batch.file.clone() };
        let faults = aligned.entries.iter().filter_map(|entry| entry.as_ref().err());
        give(report, Report::new(&figures(&coverage), faults.map(|bad| batch.error(bad))))?;
        give(out, aligned)
    })
}

fn trim(index: usize, entry: &Entry, kind: Option<GraphKind>) -> Result<Vec<Row>, BadDocument> {
    let document = entry.as_ref().map_err(Clone::clone)?;
    let kind = kind.unwrap_or_else(|| document.main_graph());
    let bad = |error| BadDocument::new(document, error);
    let analysis = document.analyze(&[kind]).map_err(bad)?;
    let pairs = analysis.pairs().map_err(bad)?.into_iter();
    Ok(pairs
        .map(|pair| Row::trimmed(index, document, &analysis.trim(kind, pair.head, pair.tail)))
        .collect())
}

/// Finds the path between the entities of each pair. A bad document gets a row with its error.
/// Options: graph; "auto" is a document's AMR if it has one, and otherwise its dependencies.
#[ffi_export]
pub extern "C" fn relgraph_trim(
    batch: Option<&Batch>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Results>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (batch, out) = (required(batch, "batch")?, required(out, "out")?);
        let options = Options::or_default(options);
        let kind = match options.examples.graphs {
            Graphs::Auto => None,
            Graphs::Only(kind) => Some(kind),
            Graphs::None => return Err(invalid("trimming needs a graph: use auto, dep or amr")),
        };
        let mut rows = Vec::new();
        options.watch.each_chunk(&batch.entries, |first, chunk| {
            for (index, entry) in (first..).zip(chunk) {
                let failed = |bad| vec![Row::failed(index, batch, &bad)];
                rows.extend(trim(index, entry, kind).unwrap_or_else(failed));
            }
            Ok(())
        })?;
        give(out, Results { rows })
    })
}
