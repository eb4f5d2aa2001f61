//! A document's graphs of one kind, tied to its text.

use std::ops::Range;
use std::sync::OnceLock;

use super::Span;
use super::locate::Locator;
use crate::graph::lines::{excerpt, in_record};
use crate::graph::{Edge, Graph, Node, NodeKind, Token, conllu};
use crate::{Error, Result};

/// One sentence's graph, and where its tokens are in the text.
#[derive(Clone, Debug)]
pub struct LocatedGraph {
    pub(super) graph: Graph,
    pub(super) span: Span,
    pub(super) token_spans: Vec<Span>,
}

impl LocatedGraph {
    /// It has no nodes if the sentence's graph is missing or a parser failure.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// From the first token to the last.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The span of each token. One that is whitespace, or that the text lacks, has an empty span.
    pub fn token_spans(&self) -> &[Span] {
        &self.token_spans
    }

    pub(super) fn unplaced(graph: Graph) -> Self {
        Self { graph, span: Span::default(), token_spans: Vec::new() }
    }

    /// Finds the graph's tokens at or after the locator's cursor.
    pub(super) fn locate_tokens(&mut self, locator: &mut Locator<'_>, text: &str) -> Option<Span> {
        let (graph, spans) = (&self.graph, &mut self.token_spans);
        spans.reserve(graph.tokens().len());
        let span = locator.locate(graph.surface_tokens().map(|token| token.1), spans)?;
        if spans.len() < graph.tokens().len() {
            for ((words, _), span) in graph.surface_tokens().zip(std::mem::take(spans)) {
                // Words that spell their multiword token divide it; others each cover all of it.
                let forms = words.map(|word| graph.token(word).form());
                let spelt = forms.clone().flat_map(str::bytes).eq(text[span.range()].bytes());
                let mut end = span.start;
                spans.extend(forms.map(|form| {
                    end += form.len();
                    if spelt { Span::new(end - form.len(), end) } else { span }
                }));
            }
        }
        Some(span)
    }

    /// Finds the graph's sentence, if it has one, at or after the locator's cursor.
    pub(super) fn locate_sentence(&self, locator: &mut Locator<'_>) -> Option<Span> {
        let sentence = self.graph.sentence()?;
        locator
            .exactly(sentence)
            .or_else(|| locator.locate(sentence.split_whitespace(), &mut Vec::new()))
    }

    /// The error for a graph whose words are not in `text` from byte `cursor` on.
    pub(super) fn mismatch(&self, text: &str, cursor: usize) -> Error {
        let forms: Vec<_> = self.graph.surface_tokens().take(80).map(|token| token.1).collect();
        let forms = forms.join(" ");
        let is_amr = self.graph.kind() == super::GraphKind::Amr;
        let words = self.graph.sentence().filter(|_| is_amr || forms.is_empty()).unwrap_or(&forms);
        let found = match text[cursor..].trim() {
            "" => "the text has no more sentences".into(),
            rest => format!(
                "the text {} {:?}",
                if text[..cursor].trim().is_empty() { "is" } else { "goes on" },
                excerpt(rest)
            ),
        };
        Error::input(format_args!(
            "it belongs to another sentence: its words are {:?}, but {found}",
            excerpt(words)
        ))
    }
}

/// Reads and locates CoNLL-U, with its trees or only its words.
pub(super) fn read_conllu(source: &str, text: &str, with_trees: bool) -> Result<Vec<LocatedGraph>> {
    let mut locator = Locator::new(text, Span::new(0, text.len()));
    let read = |record: conllu::Record<'_>| {
        let mut located = LocatedGraph::unplaced(if with_trees {
            record.parse()
        } else {
            record.parse_tokens()
        }?);
        let words = located.graph.tokens().len();
        let span = match words {
            0 if located.graph.sentence().is_some() => located.locate_sentence(&mut locator),
            _ => located.locate_tokens(&mut locator, text),
        };
        located.span = span.ok_or_else(|| {
            let error = located.mismatch(text, locator.cursor());
            in_record(&error, "sentence", record.number(), record.id(), record.line())
        })?;
        Ok(located)
    };
    conllu::records(source).map(read).collect()
}

/// The words of `sentences` that start at or after byte `start`, with their spans.
pub(super) fn words_from(
    sentences: &[LocatedGraph],
    start: usize,
) -> impl Iterator<Item = (Span, Token<'_>)> {
    let first = sentences.partition_point(|sentence| sentence.span.end <= start);
    sentences[first..].iter().flat_map(move |sentence| {
        let first = sentence.token_spans.partition_point(|span| span.start < start);
        (first..sentence.token_spans.len())
            .map(|word| (sentence.token_spans[word], sentence.graph.token(word)))
    })
}

/// A piece of text that a node is aligned to, directly or through a constant or a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    start: u32,
    end: u32,
    pub graph: u32,
    pub node: u32,
}

impl Link {
    fn span(&self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }
}

#[derive(Debug, Default)]
pub(super) struct Layer {
    pub graphs: Vec<LocatedGraph>,
    /// In text order.
    links: Vec<Link>,
    links_by_node: OnceLock<Vec<Link>>,
}

impl Layer {
    pub fn new(graphs: Vec<LocatedGraph>) -> Self {
        let mut links =
            Vec::with_capacity(graphs.iter().map(|located| located.graph.nodes().len()).sum());
        for (graph, located) in graphs.iter().enumerate() {
            let mut link = |node: Node<'_>, tokens: &[u32], edge: Option<Edge<'_>>| {
                if tokens.is_empty() || is_implicit_subject(node, tokens, edge) {
                    return;
                }
                let (graph, node) = (graph as u32, node.owner().index() as u32);
                let spans =
                    tokens.iter().filter_map(|&token| located.token_spans.get(token as usize));
                for span in spans.filter(|span| !span.is_empty()) {
                    links.push(Link {
                        start: span.start as u32,
                        end: span.end as u32,
                        graph,
                        node,
                    });
                }
            };
            located.graph.nodes().for_each(|node| link(node, node.tokens(), node.parent_edge()));
            located
                .graph
                .edges()
                .for_each(|edge| link(edge.child(), edge.mention_tokens(), Some(edge)));
        }
        links.sort_unstable();
        links.dedup();
        Self { graphs, links, links_by_node: OnceLock::new() }
    }

    pub fn node(&self, link: &Link) -> Node<'_> {
        self.graphs[link.graph as usize].graph.node(link.node as usize)
    }

    /// The links of the tokens that overlap `span`, grouped by graph.
    pub fn links_in(&self, span: Span) -> &[Link] {
        &self.links[overlapping(&self.links, span, Link::span)]
    }

    /// Whether a graph that has nodes covers any of `span`.
    pub fn covers(&self, span: Span) -> bool {
        let graphs = &self.graphs[overlapping(&self.graphs, span, LocatedGraph::span)];
        graphs.iter().any(|located| located.graph.absence().is_none())
    }

    /// The text that a node covers, token by token.
    pub fn spans_of(&self, graph: u32, node: Node<'_>) -> impl Iterator<Item = Span> + use<'_> {
        let (word, links) = if node.kind() == NodeKind::Word {
            (Some(self.graphs[graph as usize].token_spans[node.index()]), &[][..])
        } else {
            let links = self.links_by_node.get_or_init(|| {
                let mut links = self.links.clone();
                links.sort_by_key(|link| (link.graph, link.node));
                links
            });
            let key = (graph, node.index() as u32);
            let links = &links[links.partition_point(|link| (link.graph, link.node) < key)..];
            (None, &links[..links.partition_point(|link| (link.graph, link.node) == key)])
        };
        word.into_iter().filter(|span| !span.is_empty()).chain(links.iter().map(Link::span))
    }
}

/// Aligners give an imperative's `you` the verb's token. All the verbs of a sentence share that
/// node, so counting it as part of each would make a shortcut between them.
fn is_implicit_subject(node: Node<'_>, tokens: &[u32], edge: Option<Edge<'_>>) -> bool {
    node.kind() == NodeKind::Variable
        && node.label() == "you"
        && edge.is_some_and(|edge| edge.parent().tokens().binary_search(&tokens[0]).is_ok())
}

/// Which of `items`, whose spans are in text order, overlap `span`.
pub(super) fn overlapping<T>(
    items: &[T],
    span: Span,
    span_of: impl Fn(&T) -> Span,
) -> Range<usize> {
    let first = items.partition_point(|item| span_of(item).end <= span.start);
    first..first + items[first..].partition_point(|item| span_of(item).start < span.end)
}
