//! Ties the nodes of an AMR to the tokens of its sentence.
//!
//! Each node first gets its candidates, by spelling and from a lexicon. The graph's structure then
//! chooses among them, and the nodes that AMR adds to the words borrow their neighbours' tokens.
//! A node with no evidence stays unaligned. [`Graph::align`] does this for one graph.

mod assign;
mod candidates;
mod concepts;
mod coverage;
mod lexicon;
mod links;
mod mentions;
mod morphology;
mod numbers;
mod penman;
mod pieces;
mod sentence;
mod span;
mod structure;

pub use coverage::Coverage;
pub(crate) use coverage::traces;
pub use penman::{AlignedPenman, align_penman, align_record};

use super::Graph;
use candidates::Search;
use concepts::{Class, Concepts};
use links::Links;
use morphology::{INFLECTED, SIMILAR, STRONG};
use sentence::{Candidate, Sentence};
use span::Span;

/// Passes repeat until one adds nothing, so that aligning the output again changes nothing.
/// Real graphs need two or three; the limit keeps a contrived one linear.
const MOST_PASSES: usize = 12;

/// Marks the nodes that have no marks. The graph is an AMR with nodes and tokens.
pub(super) fn align(graph: &mut Graph) {
    if graph.nodes().all(|node| !node.tokens().is_empty()) {
        return;
    }
    let mut aligner = Aligner::new(graph);
    aligner.run();
    // Whoever gave marks has had their say on the mentions.
    let mentions = if graph.has_marks() { Vec::new() } else { aligner.mentions() };
    let Aligner { spans, .. } = aligner;
    graph.marks.reserve(2 * spans.len());
    for (node, span) in spans.into_iter().enumerate() {
        if let Some(span) = span.filter(|_| graph.node(node).tokens().is_empty()) {
            graph.nodes[node].tokens = graph.add_marks(span.tokens());
        }
    }
    for (edge, span) in mentions {
        graph.edges[edge].mention_tokens = graph.add_marks(span.tokens());
    }
}

/// The node that has a token.
#[derive(Clone, Copy)]
struct Holder {
    node: u32,
    /// Whether it lets other nodes have the token too.
    shared: bool,
}

struct Aligner<'g> {
    graph: &'g Graph,
    sentence: Sentence<'g>,
    concepts: Concepts<'g>,
    links: Links,
    /// Every node's candidates, end to end.
    candidates: Vec<Candidate>,
    candidate_starts: Vec<usize>,
    /// For each node, its tokens so far.
    spans: Vec<Option<Span>>,
    /// For each node, the candidate that it holds while it may still be moved.
    choice: Vec<Option<Candidate>>,
    /// For each token, its node.
    holders: Vec<Option<Holder>>,
    /// For each token, how many nodes want it.
    demand: Vec<u8>,
}

impl<'g> Aligner<'g> {
    fn new(graph: &'g Graph) -> Self {
        let (nodes, tokens) = (graph.nodes().len(), graph.tokens().len());
        let links = Links::new(graph);
        let concepts = Concepts::new(graph, &links);
        let sentence = Sentence::new(graph, concepts.has_numbers());
        let mut candidates = Vec::with_capacity(2 * nodes);
        let mut candidate_starts = Vec::with_capacity(nodes + 1);
        let mut spans = Vec::with_capacity(nodes);
        for node in graph.nodes() {
            candidate_starts.push(candidates.len());
            spans.push(Span::first_run(node.tokens()));
            if node.tokens().is_empty() {
                candidates.extend(Search::new(&sentence, &concepts, &links, node).run());
            }
        }
        candidate_starts.push(candidates.len());
        let (choice, holders, demand) = (vec![None; nodes], vec![None; tokens], vec![0; tokens]);
        Self {
            graph,
            sentence,
            concepts,
            links,
            candidates,
            candidate_starts,
            spans,
            choice,
            holders,
            demand,
        }
    }

    fn run(&mut self) {
        let mut open: Vec<u32> = (0..self.spans.len() as u32).collect();
        let mut batch = Vec::with_capacity(open.len());
        open.retain(|&node| self.concepts.get(node).class != Class::Unspoken);
        let mut before = usize::MAX;
        for _ in 0..MOST_PASSES {
            open.retain(|&node| self.span(node).is_none());
            if open.is_empty() || open.len() == before {
                break;
            }
            before = open.len();
            self.pass(&mut open, &mut batch);
        }
    }

    /// Works from the strongest evidence to the weakest. It depends on nothing but the marks so far.
    fn pass(&mut self, open: &mut Vec<u32>, batch: &mut Vec<u32>) {
        self.recall_holders();
        batch.clear();
        batch.extend(open.iter().filter(|&&node| self.has_own_word(node)));
        self.assign(batch, STRONG);
        batch.clear();
        batch.extend(
            open.iter().filter(|&&node| self.span(node).is_none() && self.has_own_word(node)),
        );
        self.assign(batch, SIMILAR);
        self.apply(open, Self::implied);
        batch.clone_from(open);
        self.assign(batch, 0);
        self.apply(open, |this, node| this.implied(node).or_else(|| this.borrowed(node)));
        self.apply(open, |this, node| this.implied(node).or_else(|| this.repeated(node)));
    }

    /// Whether a node looks for its word before its neighbours are asked.
    fn has_own_word(&self, node: u32) -> bool {
        let concept = self.concepts.get(node);
        match concept.class {
            Class::Word => concept.name != "possible",
            Class::Number(_) | Class::Clock(..) | Class::Unit => true,
            _ => false,
        }
    }

    /// A word that the graph has more often than the sentence, as in "red and green apples".
    fn repeated(&self, node: u32) -> Option<Span> {
        self.best_of(node, self.choices(node, INFLECTED).filter(|_| self.has_own_word(node)))
            .map(|it| it.span)
    }

    /// Tries a rule on the open nodes from the leaves up, and drops the aligned ones from `open`.
    fn apply(&mut self, open: &mut Vec<u32>, rule: impl Fn(&Self, u32) -> Option<Span>) {
        for &node in open.iter().rev() {
            if self.span(node).is_none()
                && let Some(span) = rule(self, node)
            {
                self.mark(node, span, false);
            }
        }
        open.retain(|&node| self.span(node).is_none());
    }

    fn recall_holders(&mut self) {
        self.holders.fill(None);
        for node in self.graph.nodes() {
            let holder = Some(Holder { node: node.index() as u32, shared: false });
            let found = self.spans[node.index()].into_iter().flat_map(Span::tokens);
            for token in found.chain(node.tokens().iter().copied()) {
                if let Some(slot) = self.holders.get_mut(token as usize) {
                    *slot = holder;
                }
            }
        }
    }

    fn span(&self, node: u32) -> Option<Span> {
        self.spans[node as usize]
    }

    fn mark(&mut self, node: u32, span: Span, shared: bool) {
        self.spans[node as usize] = Some(span);
        self.occupy(node, span, shared);
    }

    fn occupy(&mut self, node: u32, span: Span, shared: bool) {
        for token in span.tokens() {
            if let Some(slot) = self.holders.get_mut(token as usize)
                && slot.is_none_or(|holder| holder.shared && !shared)
            {
                *slot = Some(Holder { node, shared });
            }
        }
    }
}
