//! What a picture shows of a pair, apart from where things go.

use std::collections::{BTreeSet, HashSet};

use relgraph::document::{Analysis, GraphKind, LocatedGraph, Span};
use relgraph::graph::{self, NodeKind};

use super::canvas::{self, Paint};

const LONGEST_LABEL: usize = 40;

/// What a word or a node is to the pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Head,
    Tail,
    /// Both entities at once.
    Shared,
    Path,
    Other,
}

impl Part {
    fn new(is_head: bool, is_tail: bool, on_path: bool) -> Self {
        match (is_head, is_tail) {
            (true, true) => Self::Shared,
            (true, false) => Self::Head,
            (false, true) => Self::Tail,
            _ if on_path => Self::Path,
            _ => Self::Other,
        }
    }

    pub fn is_entity(self) -> bool {
        !matches!(self, Self::Path | Self::Other)
    }

    pub fn paint(self) -> Paint {
        match self {
            Self::Head => canvas::HEAD,
            Self::Tail => canvas::TAIL,
            Self::Shared => Paint { line: canvas::HEAD.line, fill: canvas::TAIL.fill },
            Self::Path => canvas::PATH,
            Self::Other => canvas::PLAIN,
        }
    }
}

pub struct Word {
    pub text: String,
    pub part: Part,
}

pub struct Node {
    pub label: String,
    pub constant: bool,
    pub words: Vec<usize>,
    pub part: Part,
}

/// Joins two nodes of an AMR, or two words of a dependency tree.
pub struct Edge {
    pub parent: usize,
    pub child: usize,
    pub role: String,
    pub reentrant: bool,
    pub on_path: bool,
}

#[derive(Default)]
pub struct Scene {
    pub words: Vec<Word>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// The pair's place in the document's graphs. Nodes and edges are known by graph and index.
pub struct Focus<'a> {
    analysis: &'a Analysis<'a>,
    kind: GraphKind,
    spans: [Span; 2],
    entity_nodes: [HashSet<(usize, usize)>; 2],
    path_nodes: HashSet<(usize, usize)>,
    path_edges: HashSet<(usize, usize)>,
}

impl<'a> Focus<'a> {
    pub fn new(analysis: &'a Analysis<'a>, kind: GraphKind, head: usize, tail: usize) -> Self {
        let key = |node: relgraph::document::PathNode| (node.graph_index(), node.node().index());
        let nodes_of =
            |entity| analysis.entity_nodes(kind, entity).into_iter().flatten().map(key).collect();
        let (mut path_nodes, mut path_edges) = (HashSet::new(), HashSet::new());
        if let Ok(path) = analysis.path(kind, head, tail) {
            path_nodes.extend(path.nodes().map(key));
            let steps = path.nodes().zip(path.steps());
            path_edges.extend(steps.map(|(node, step)| (node.graph_index(), step.edge.index())));
        }
        let spans = [head, tail].map(|entity| analysis.document().entities()[entity].span);
        Self {
            analysis,
            kind,
            spans,
            entity_nodes: [head, tail].map(nodes_of),
            path_nodes,
            path_edges,
        }
    }

    /// The sentences of the two entities, or `None` if they have more than `most` words and nodes.
    pub fn scene(&self, most: usize) -> Option<Scene> {
        let (graphs, sentences) = (self.analysis.graphs(self.kind), self.analysis.sentences());
        // What to draw, by its start and end in the text: a graph, or a sentence without one.
        let mut stretches = BTreeSet::new();
        for span in self.spans {
            let has_nodes = |&index: &usize| graphs[index].graph().absence().is_none();
            let mut found =
                overlapping(graphs, span, LocatedGraph::span).filter(has_nodes).peekable();
            if found.peek().is_none() {
                stretches
                    .extend(overlapping(sentences, span, |s| *s).map(|s| (sentences[s], None)));
            }
            stretches.extend(found.map(|index| (graphs[index].span(), Some(index))));
        }

        let text = self.analysis.document().text();
        let (mut scene, mut end) = (Scene::default(), None);
        for (span, graph) in stretches {
            let skipped = end.replace(span.end).and_then(|end| text.get(end..span.start));
            if skipped.is_some_and(|skipped| skipped.contains(char::is_alphanumeric)) {
                scene.words.push(Word { text: "[…]".into(), part: Part::Other });
            }
            match graph {
                Some(index)
                    if graphs[index].token_spans().len() + graphs[index].graph().nodes().len()
                        > most =>
                {
                    return None;
                }
                Some(index) => self.add_graph(&mut scene, index),
                None => scene.words.extend(self.bare_words(span).take(most + 1)),
            }
            if scene.words.len() + scene.edges.len() > most {
                return None;
            }
        }
        Some(scene)
    }

    fn word(&self, span: Span, form: &str, on_path: bool) -> Word {
        let [is_head, is_tail] = self.spans.map(|entity| entity.overlaps(span));
        Word { text: shortened(form), part: Part::new(is_head, is_tail, on_path) }
    }

    fn bare_words(&self, sentence: Span) -> impl Iterator<Item = Word> {
        let mut end = sentence.start;
        let pieces =
            self.analysis.document().text()[sentence.range()].split_inclusive(char::is_whitespace);
        pieces.filter_map(move |piece| {
            let (start, form) = (end, piece.trim_end());
            end += piece.len();
            (!form.is_empty()).then(|| self.word(Span::new(start, start + form.len()), form, false))
        })
    }

    fn add_graph(&self, scene: &mut Scene, index: usize) {
        let located = &self.analysis.graphs(self.kind)[index];
        let (graph, first_word) = (located.graph(), scene.words.len());
        let is_tree = self.kind == GraphKind::Dependency;
        for (token, &span) in graph.tokens().zip(located.token_spans()) {
            // The text's own spelling, unless the word is one of several that share it, as in "du".
            let written = &self.analysis.document().text()[span.range()];
            let neighbours = [token.index().wrapping_sub(1), token.index() + 1];
            let is_shared =
                neighbours.iter().any(|&other| located.token_spans().get(other) == Some(&span));
            let form = if written.is_empty() || is_shared { token.form() } else { written };
            let on_path = is_tree && self.path_nodes.contains(&(index, token.index()));
            scene.words.push(self.word(span, form, on_path));
        }

        let places = match is_tree {
            true => (first_word..scene.words.len()).collect(),
            false => self.add_amr_nodes(scene, index, first_word),
        };
        for edge in graph.edges().filter(|edge| !is_name_part(edge.child())) {
            let (colon, inverse) =
                (if is_tree { "" } else { ":" }, if edge.is_inverted() { "-of" } else { "" });
            scene.edges.push(Edge {
                parent: places[edge.parent().index()],
                child: places[edge.child().index()],
                role: format!("{colon}{}{inverse}", shortened(edge.role())),
                reentrant: edge.is_reentrant(),
                on_path: self.path_edges.contains(&(index, edge.index())),
            });
        }
    }

    /// Returns where each node went. A name and its strings are drawn as one.
    fn add_amr_nodes(&self, scene: &mut Scene, index: usize, first_word: usize) -> Vec<usize> {
        let add = |node: graph::Node| {
            if is_name_part(node) {
                return usize::MAX;
            }
            let strings: Vec<_> = node
                .child_edges()
                .map(graph::Edge::child)
                .filter(|&child| is_name_part(child))
                .collect();
            let name: Vec<&str> = strings.iter().map(|string| string.label()).collect();
            let label = match name.is_empty() {
                true => shortened(node.written()),
                false => format!("\"{}\"", shortened(&name.join(" "))),
            };
            let tokens = strings.iter().chain([&node]).flat_map(|node| node.tokens());
            let words: BTreeSet<usize> = tokens.map(|&token| first_word + token as usize).collect();
            let in_entity = |entity: usize| {
                let owned = self.entity_nodes[entity].contains(&(index, node.owner().index()));
                let part = [Part::Head, Part::Tail][entity];
                let is_named = words
                    .iter()
                    .any(|&word| [part, Part::Shared].contains(&scene.words[word].part));
                owned && (is_named || node.owner().index() == node.index())
            };
            let part = Part::new(
                in_entity(0),
                in_entity(1),
                self.path_nodes.contains(&(index, node.index())),
            );
            let constant = node.kind() == NodeKind::Constant || !name.is_empty();
            scene.nodes.push(Node { label, constant, words: words.into_iter().collect(), part });
            scene.nodes.len() - 1
        };
        self.analysis.graphs(self.kind)[index].graph().nodes().map(add).collect()
    }
}

fn is_name_part(node: graph::Node) -> bool {
    let is_op =
        |edge: graph::Edge| edge.parent().label() == "name" && edge.role().starts_with("op");
    node.kind() == NodeKind::Constant && node.parent_edge().is_some_and(is_op)
}

/// Which of `items`, whose spans are in text order, overlap `span`.
fn overlapping<T>(items: &[T], span: Span, span_of: fn(&T) -> Span) -> impl Iterator<Item = usize> {
    let first = items.partition_point(|item| span_of(item).end <= span.start);
    (first..items.len()).take_while(move |&index| span_of(&items[index]).start < span.end)
}

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
