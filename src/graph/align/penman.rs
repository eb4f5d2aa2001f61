//! Penman in, aligned Penman out.

use super::Coverage;
use crate::graph::lines;
use crate::graph::penman::{self, Record};
use crate::{Error, Result};

/// What [`align_penman`] made of a text.
#[derive(Clone, Debug, Default)]
pub struct AlignedPenman {
    /// Every record in its place, each followed by a blank line.
    pub text: String,
    pub coverage: Coverage,
    /// One for each record that could not be aligned. Such a record is copied as it was.
    pub errors: Vec<Error>,
}

/// Aligns every graph of a Penman text, giving each `# ::tok` and 0-based `~e.N` marks.
///
/// ```
/// let aligned = relgraph::graph::align::align_penman("# ::snt Geese flew.\n(f / fly-01 :ARG0 (g / goose))");
/// assert!(aligned.text.contains("(g / goose~e.0)"));
/// assert_eq!(aligned.coverage.aligned_share(), Some(1.0));
/// ```
pub fn align_penman(text: &str) -> AlignedPenman {
    let mut aligned = AlignedPenman::default();
    for record in penman::records(text) {
        match align_record(&record, &mut aligned.text) {
            Ok(coverage) => aligned.coverage += coverage,
            Err(error) => aligned.errors.push(error),
        }
    }
    aligned
}

/// Appends one record to `out`, aligned and followed by a blank line.
///
/// A record that cannot be read, or that has a graph but no sentence, is an error. It is appended
/// all the same, as it was, so that the records after it keep their places.
pub fn align_record(record: &Record<'_>, out: &mut String) -> Result<Coverage> {
    let outcome = record.parse().and_then(|mut graph| {
        graph.align();
        if graph.root().is_some() && graph.tokens().len() == 0 && !graph.has_marks() {
            let error = Error::input("no sentence to align with: add `# ::snt` or `# ::tok`");
            return Err(lines::in_record(
                &error,
                "graph",
                record.number(),
                record.id(),
                record.line(),
            ));
        }
        graph.write_penman(out);
        Ok(Coverage::of_graph(&graph))
    });
    if outcome.is_err() {
        out.push_str(&String::from_utf8_lossy(record.bytes().trim_ascii()).replace("\r\n", "\n"));
    }
    out.push_str("\n\n");
    outcome
}
