//! Writes a document's alignments into its AMRs, and counts how much they cover.

use std::cell::OnceCell;

use super::layer::overlapping;
use super::{Analysis, Document, GraphKind, LocatedGraph, Note};
use crate::Result;
use crate::graph::align::{self, Coverage};

impl Document {
    /// Rewrites `amr` with `# ::tok` and 0-based `~e.N` marks. Given marks stay.
    ///
    /// Fails, and changes nothing, if a graph is malformed or belongs to another sentence.
    pub fn align(&mut self) -> Result<Coverage> {
        let analysis = self.analyze(&[GraphKind::Amr])?;
        let coverage = analysis.coverage()?;
        let mut amr = String::new();
        for located in analysis.graphs(GraphKind::Amr) {
            amr.push_str(if amr.is_empty() { "" } else { "\n\n" });
            located.graph().write_penman(&mut amr);
        }
        if !amr.is_empty() {
            self.set_amr(amr)?;
        }
        Ok(coverage)
    }
}

/// Why an entity has no node. A pair is counted under the later of its entities' causes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    NoGraph,
    Dropped,
    Unmatched,
}

impl Analysis<'_> {
    /// How much of the AMRs is aligned, and how many of the [`pairs`](Self::pairs) lack a node.
    pub fn coverage(&self) -> Result<Coverage> {
        let graphs = self.graphs(GraphKind::Amr);
        let mut coverage = Coverage::default();
        for located in graphs {
            coverage += Coverage::of_graph(located.graph());
        }
        let traces = vec![OnceCell::new(); graphs.len()];
        let causes = vec![OnceCell::new(); self.document().entities().len()];
        let cause = |entity: usize| *causes[entity].get_or_init(|| self.cause(entity, &traces));
        for pair in self.pairs()? {
            let cause = cause(pair.head).max(cause(pair.tail));
            coverage.pairs += 1;
            coverage.pairs_without_node += usize::from(cause.is_some());
            coverage.pairs_without_graph += usize::from(cause == Some(Cause::NoGraph));
            coverage.pairs_dropped_by_parser += usize::from(cause == Some(Cause::Dropped));
        }
        Ok(coverage)
    }

    /// `traces` caches [`align::traces`] for each graph.
    fn cause(&self, entity: usize, traces: &[OnceCell<Vec<bool>>]) -> Option<Cause> {
        if self.entity_nodes(GraphKind::Amr, entity).err()? == Note::NoGraph {
            return Some(Cause::NoGraph);
        }
        let span = self.document().entities()[entity].span;
        let graphs = self.graphs(GraphKind::Amr);
        let has_trace = overlapping(graphs, span, LocatedGraph::span).any(|index| {
            let traces = traces[index].get_or_init(|| align::traces(graphs[index].graph()));
            let tokens = overlapping(graphs[index].token_spans(), span, |token| *token);
            traces.get(tokens).is_some_and(|traces| traces.contains(&true))
        });
        Some(if has_trace { Cause::Unmatched } else { Cause::Dropped })
    }
}
