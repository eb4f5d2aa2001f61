//! The nodes of an entity, and the shortest path between two entities.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::layer::{Layer, Link, LocatedGraph};
use super::{Analysis, GraphKind, Note, Span};
use crate::graph::{GraphPath, Node, NodeKind, Step};

/// A node of one of a document's graphs.
#[derive(Clone, Copy)]
pub struct PathNode<'a> {
    layer: &'a Layer,
    graph: u32,
    node: Node<'a>,
}

impl<'a> PathNode<'a> {
    /// The concept, or the word's lemma.
    pub fn label(&self) -> &'a str {
        self.node.label()
    }

    /// A word's universal part of speech.
    pub fn tag(&self) -> Option<&'a str> {
        self.node.tag()
    }

    /// The text that the node covers, token by token, with that of its name and its constants.
    pub fn spans(&self) -> impl Iterator<Item = Span> + use<'a> {
        self.layer.spans_of(self.graph, self.node)
    }

    pub fn node(&self) -> Node<'a> {
        self.node
    }

    /// Which of [`Analysis::graphs`] the node is in.
    pub fn graph_index(&self) -> usize {
        self.graph as usize
    }
}

/// An entity's head node, and how it hangs from its parent.
#[derive(Clone, Copy)]
pub struct Anchor<'a> {
    pub node: PathNode<'a>,
    /// The role of the edge from the parent, without `-of`; `root` if there is no parent.
    pub role: &'a str,
    /// Whether that role was written with `-of`.
    pub inverted: bool,
}

/// The shortest path from one entity to another.
#[derive(Clone)]
pub struct Path<'a> {
    layer: &'a Layer,
    graph: u32,
    path: GraphPath<'a>,
}

impl<'a> Path<'a> {
    /// The nodes from the head to the tail: one more than the steps.
    pub fn nodes(&self) -> impl Iterator<Item = PathNode<'a>> {
        self.path.nodes().map(|node| PathNode { layer: self.layer, graph: self.graph, node })
    }

    /// The edges from the head to the tail; none if both are one node.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'a>> {
        self.path.steps()
    }

    /// The path on one line, rooted at the head, with `-of` on the edges walked backwards.
    pub fn to_penman(&self) -> String {
        self.path.to_penman()
    }

    /// The graph that the path runs through.
    pub fn graph(&self) -> &'a LocatedGraph {
        &self.layer.graphs[self.graph as usize]
    }
}

impl Analysis<'_> {
    /// The nodes aligned to an entity, graph by graph and its head node first in each. A constant
    /// or a name counts as the node it describes. The error is `NoGraph` or `UnalignedEntity`.
    pub fn entity_nodes(&self, kind: GraphKind, entity: usize) -> Result<Vec<PathNode<'_>>, Note> {
        let layer = self.layer(kind);
        let by_graph = self.links(kind, entity)?.chunk_by(|a, b| a.graph == b.graph);
        let nodes = by_graph.flat_map(|links| {
            let graph = links[0].graph;
            let node = move |node| layer.graphs[graph as usize].graph.node(node);
            ranked_nodes(layer, links).into_iter().map(move |index| PathNode {
                layer,
                graph,
                node: node(index),
            })
        });
        Ok(nodes.collect())
    }

    /// An entity's head node: of its nodes, the one nearest the root.
    pub fn anchor(&self, kind: GraphKind, entity: usize) -> Option<Anchor<'_>> {
        let layer = self.layer(kind);
        let link =
            self.links(kind, entity).ok()?.iter().min_by_key(|link| rank(layer.node(link)))?;
        let node = layer.node(link);
        let edge = node.parent_edge();
        Some(Anchor {
            node: PathNode { layer, graph: link.graph, node },
            role: edge.map_or("root", |edge| edge.role()),
            inverted: edge.is_some_and(|edge| edge.is_inverted()),
        })
    }

    /// The shortest path between the entities' closest nodes, or between their head nodes if they
    /// share a node. The error is `NoGraph`, `UnalignedEntity` or `NoPath`.
    pub fn path(&self, kind: GraphKind, head: usize, tail: usize) -> Result<Path<'_>, Note> {
        let layer = self.layer(kind);
        let (head, tail) = match (self.links(kind, head), self.links(kind, tail)) {
            (Ok(head), Ok(tail)) => (head, tail),
            (Err(first), Err(second)) => return Err(first.min(second)),
            (Err(note), _) | (_, Err(note)) => return Err(note),
        };
        // An entity that a sentence boundary cuts has nodes in both graphs; the shared one is used.
        let graph = head[0].graph.max(tail[0].graph);
        let [from, to] = [head, tail].map(|links| {
            let links = &links[links.partition_point(|link| link.graph < graph)..];
            ranked_nodes(layer, &links[..links.partition_point(|link| link.graph == graph)])
        });
        let search = |from, to| {
            layer.graphs[graph as usize].graph.shortest_path(from, to).ok_or(Note::NoPath)
        };
        let mut path = search(&from, &to)?;
        if path.steps().len() == 0 {
            path = search(&from[..1], &to[..1])?;
        }
        Ok(Path { layer, graph, path })
    }

    /// At least one link.
    fn links(&self, kind: GraphKind, entity: usize) -> Result<&[Link], Note> {
        let (layer, span) = (self.layer(kind), self.document().entities[entity].span);
        match layer.links_in(span) {
            [] if layer.covers(span) => Err(Note::UnalignedEntity),
            [] => Err(Note::NoGraph),
            links => Ok(links),
        }
    }
}

/// The distinct nodes of `links`, which are in one graph, best head first. Punctuation counts only
/// if there is nothing else, because parsers hang it far from its neighbours.
fn ranked_nodes(layer: &Layer, links: &[Link]) -> SmallVec<[usize; 4]> {
    let mut nodes: SmallVec<[_; 4]> =
        links.iter().map(|link| (rank(layer.node(link)), link.node as usize)).collect();
    nodes.sort_unstable();
    nodes.dedup();
    let only_punctuation = nodes.first().is_some_and(|(rank, _)| rank.0);
    nodes.iter().filter(|(rank, _)| rank.0 == only_punctuation).map(|node| node.1).collect()
}

/// Least for the best head: no punctuation, nearest the root, then the last word or first variable.
fn rank(node: Node<'_>) -> (bool, usize, Reverse<usize>) {
    let is_word = node.kind() == NodeKind::Word;
    let is_punctuation = is_word && node.parent_edge().is_some_and(|edge| edge.role() == "punct");
    (is_punctuation, node.depth(), Reverse(if is_word { node.index() } else { !node.index() }))
}
