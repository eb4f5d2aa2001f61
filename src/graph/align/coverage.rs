//! How much of some graphs and their entities is aligned.

use std::fmt;
use std::ops::AddAssign;

use foldhash::HashSet;

use super::candidates::Search;
use super::concepts::{Class, Concepts};
use super::links::Links;
use super::morphology::HINT;
use super::sentence::Sentence;
use crate::graph::{Graph, NodeKind};

/// Concepts of AMR's own that need no word, apart from `amr-*` and the `-91` frames.
const WORDLESS: [&str; 9] = [
    "multi-sentence",
    "et-cetera",
    "at-least",
    "sum-of",
    "product-of",
    "date-interval",
    "value-interval",
    "relative-position",
    "you",
];

/// The counts behind the two coverage statistics of Gururaja et al. (2023). Coverage says how much
/// is aligned, not whether it is aligned rightly. Add several with `+=`; `Display` gives a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Penman records read.
    pub graphs: usize,
    /// Of those, the ones that hold no graph or a parser's placeholder.
    pub absent_graphs: usize,
    /// Of those, the ones whose given marks did not fit their tokens and were replaced.
    pub distrusted_graphs: usize,
    /// Concepts and constants that have tokens.
    pub aligned_nodes: usize,
    /// Concepts and constants that should have tokens and have none.
    pub unaligned_nodes: usize,
    /// Pairs of entities. Penman alone has none.
    pub pairs: usize,
    /// Pairs with an entity that has no node, for any reason.
    pub pairs_without_node: usize,
    /// Of those, the ones where each such entity is in a sentence that has no graph.
    pub pairs_without_graph: usize,
    /// Of the others, the ones where the parser left each such entity out of the graph.
    pub pairs_dropped_by_parser: usize,
}

impl Coverage {
    /// The counts for one AMR, as it is aligned now.
    pub fn of_graph(graph: &Graph) -> Self {
        let concepts = Concepts::new(graph, &Links::new(graph));
        let mut coverage = Self {
            graphs: 1,
            absent_graphs: usize::from(graph.absence().is_some()),
            distrusted_graphs: usize::from(graph.distrust().is_some()),
            ..Self::default()
        };
        for (node, concept) in graph.nodes().zip(&concepts.list) {
            let is_own_concept = node.kind() == NodeKind::Variable
                && (concept.sense == Some(91)
                    || concept.name.starts_with("amr-")
                    || WORDLESS.contains(&concept.name));
            let is_exempt = is_own_concept
                || matches!(
                    concept.class,
                    Class::Unspoken
                        | Class::Mood
                        | Class::Name
                        | Class::Named
                        | Class::Measure
                        | Class::Unit
                );
            if !node.tokens().is_empty() {
                coverage.aligned_nodes += 1;
            } else if !is_exempt {
                coverage.unaligned_nodes += 1;
            }
        }
        coverage
    }

    /// The first statistic: of the nodes that are aligned or should be, the share that is.
    pub fn aligned_share(&self) -> Option<f64> {
        share(self.aligned_nodes, self.aligned_nodes + self.unaligned_nodes)
    }

    /// The second statistic: the share of pairs with an entity that has no node.
    pub fn without_node_share(&self) -> Option<f64> {
        share(self.pairs_without_node, self.pairs)
    }

    /// The pairs without a node that are not the parser's doing.
    pub fn pairs_unmatched(&self) -> usize {
        self.pairs_without_node - self.pairs_without_graph - self.pairs_dropped_by_parser
    }
}

/// For each token, whether the graph bears any trace of it: a word of some label begins with the
/// same three characters, or some node could be aligned to it. The parser dropped the others.
pub(crate) fn traces(graph: &Graph) -> Vec<bool> {
    let links = Links::new(graph);
    let concepts = Concepts::new(graph, &links);
    let sentence = Sentence::new(graph, concepts.has_numbers());
    let stems: HashSet<_> =
        (0..concepts.pieces.list().len()).map(|piece| stem(concepts.pieces.text(piece))).collect();
    let is_spelt = |token| {
        sentence.pieces_of(token).any(|piece| stems.contains(stem(sentence.pieces.text(piece))))
    };
    let mut traces: Vec<_> = (0..sentence.token_count()).map(is_spelt).collect();
    let found =
        graph.nodes().flat_map(|node| Search::new(&sentence, &concepts, &links, node).run());
    for token in found.filter(|candidate| candidate.score > HINT).flat_map(|it| it.span.tokens()) {
        traces[token as usize] = true;
    }
    traces
}

fn stem(word: &[u8]) -> &[u8] {
    &word[..word.len().min(3)]
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.graphs += other.graphs;
        self.absent_graphs += other.absent_graphs;
        self.distrusted_graphs += other.distrusted_graphs;
        self.aligned_nodes += other.aligned_nodes;
        self.unaligned_nodes += other.unaligned_nodes;
        self.pairs += other.pairs;
        self.pairs_without_node += other.pairs_without_node;
        self.pairs_without_graph += other.pairs_without_graph;
        self.pairs_dropped_by_parser += other.pairs_dropped_by_parser;
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |part, whole| 100.0 * share(part, whole).unwrap_or(0.0);
        write!(f, "graphs: {}", self.graphs)?;
        if self.absent_graphs > 0 {
            write!(f, "\n  missing, or a parser's placeholder: {}", self.absent_graphs)?;
        }
        if self.distrusted_graphs > 0 {
            write!(f, "\n  given marks did not fit and were replaced: {}", self.distrusted_graphs)?;
        }
        let (aligned, nodes) = (self.aligned_nodes, self.aligned_nodes + self.unaligned_nodes);
        write!(f, "\nnodes aligned: {aligned} of {nodes} ({:.1}%)", percent(aligned, nodes))?;
        if self.pairs == 0 {
            return Ok(());
        }
        let (missing, pairs) = (self.pairs_without_node, self.pairs);
        let overall = percent(missing, pairs);
        write!(f, "\npairs with an entity that has no node: {missing} of {pairs} ({overall:.1}%)")?;
        for (cause, count) in [
            ("its sentence has no graph", self.pairs_without_graph),
            ("the parser dropped it", self.pairs_dropped_by_parser),
            ("no match was found", self.pairs_unmatched()),
        ] {
            write!(f, "\n  {cause}: {count} ({:.1}%)", percent(count, pairs))?;
        }
        Ok(())
    }
}
