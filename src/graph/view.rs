//! Borrowed views of a graph's nodes, edges and tokens.

use super::store::{EdgeData, NO_EDGE, NodeData};
use super::{Graph, NodeKind};

/// A variable, a constant or a word.
#[derive(Clone, Copy)]
pub struct Node<'g> {
    pub(super) graph: &'g Graph,
    pub(super) index: usize,
}

impl<'g> Node<'g> {
    #[inline]
    fn data(self) -> &'g NodeData {
        &self.graph.nodes[self.index]
    }

    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub fn kind(self) -> NodeKind {
        self.data().kind
    }

    /// The concept, the constant without its quotes, or the word's lemma (failing that, its form).
    #[inline]
    pub fn label(self) -> &'g str {
        self.graph.text(self.data().label)
    }

    /// The label as Penman has it, with any quotes.
    #[inline]
    pub fn written(self) -> &'g str {
        self.graph.text(self.data().written)
    }

    #[inline]
    pub fn is_quoted(self) -> bool {
        self.data().written != self.data().label
    }

    #[inline]
    pub fn variable(self) -> Option<&'g str> {
        self.graph.optional(self.data().variable)
    }

    /// A word's universal part of speech.
    pub fn tag(self) -> Option<&'g str> {
        (self.kind() == NodeKind::Word).then(|| self.graph.token(self.index).upos())?
    }

    /// The indices of the tokens that the node is aligned to, in ascending order.
    #[inline]
    pub fn tokens(self) -> &'g [u32] {
        &self.graph.marks[self.data().tokens.range()]
    }

    /// The edge under which the node is written, or from a word's head. The root has none.
    #[inline]
    pub fn parent_edge(self) -> Option<Edge<'g>> {
        self.edge_at(self.data().parent_edge)
    }

    /// How many parent edges lie between the node and the root.
    #[inline]
    pub fn depth(self) -> usize {
        self.data().depth as usize
    }

    /// The node that this one only describes: a constant's variable, or what a name names.
    /// Any other node is its own owner.
    pub fn owner(self) -> Self {
        let edge = self.parent_edge().filter(|_| self.kind() == NodeKind::Constant);
        let variable = edge.map_or(self, Edge::parent);
        let naming = variable.parent_edge().filter(|edge| {
            variable.kind() == NodeKind::Variable && edge.role() == "name" && !edge.is_inverted()
        });
        naming.map_or(variable, Edge::parent)
    }

    /// Every edge that touches the node, in written order.
    #[inline]
    pub fn edges(self) -> impl Iterator<Item = Edge<'g>> + Clone {
        std::iter::successors(self.edge_at(self.data().first_edge), move |edge| {
            let data = edge.data();
            let is_parent = data.parent as usize == self.index;
            self.edge_at(if is_parent { data.next_of_parent } else { data.next_of_child })
        })
    }

    /// The edges written under the node, or to a word's dependents.
    #[inline]
    pub fn child_edges(self) -> impl Iterator<Item = Edge<'g>> + Clone {
        self.edges().filter(move |edge| edge.parent().index == self.index)
    }

    #[inline]
    fn edge_at(self, index: u32) -> Option<Edge<'g>> {
        (index != NO_EDGE).then(|| self.graph.edge(index as usize))
    }
}

/// A role between two nodes. `parent` and `child` are its ends as written; `source` and `target`
/// are its ends once `-of` is undone. A dependency runs from the head to the dependent.
#[derive(Clone, Copy)]
pub struct Edge<'g> {
    pub(super) graph: &'g Graph,
    pub(super) index: usize,
}

impl<'g> Edge<'g> {
    #[inline]
    fn data(self) -> &'g EdgeData {
        &self.graph.edges[self.index]
    }

    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// The role without its colon and without an inverting `-of`.
    #[inline]
    pub fn role(self) -> &'g str {
        self.graph.text(self.data().role)
    }

    /// Whether the role was written with an inverting `-of`.
    #[inline]
    pub fn is_inverted(self) -> bool {
        self.data().inverted
    }

    /// Whether the child is a variable that is declared elsewhere.
    #[inline]
    pub fn is_reentrant(self) -> bool {
        self.child().data().parent_edge as usize != self.index
    }

    #[inline]
    pub fn parent(self) -> Node<'g> {
        self.graph.node(self.data().parent as usize)
    }

    #[inline]
    pub fn child(self) -> Node<'g> {
        self.graph.node(self.data().child as usize)
    }

    #[inline]
    pub fn source(self) -> Node<'g> {
        if self.is_inverted() { self.child() } else { self.parent() }
    }

    #[inline]
    pub fn target(self) -> Node<'g> {
        if self.is_inverted() { self.parent() } else { self.child() }
    }

    /// The end that is not `node`.
    #[inline]
    pub fn opposite(self, node: Node<'_>) -> Node<'g> {
        if self.parent().index == node.index { self.child() } else { self.parent() }
    }

    /// The tokens that the role is aligned to.
    #[inline]
    pub fn role_tokens(self) -> &'g [u32] {
        &self.graph.marks[self.data().role_tokens.range()]
    }

    /// The tokens that this mention of a re-entrant variable is aligned to, such as a pronoun.
    #[inline]
    pub fn mention_tokens(self) -> &'g [u32] {
        &self.graph.marks[self.data().mention_tokens.range()]
    }
}

/// A token of the graph's sentence.
#[derive(Clone, Copy)]
pub struct Token<'g> {
    pub(super) graph: &'g Graph,
    pub(super) index: usize,
}

impl<'g> Token<'g> {
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub fn form(self) -> &'g str {
        self.graph.text(self.graph.tokens[self.index].form)
    }

    #[inline]
    pub fn lemma(self) -> Option<&'g str> {
        self.graph.optional(self.graph.tokens[self.index].lemma)
    }

    #[inline]
    pub fn upos(self) -> Option<&'g str> {
        self.graph.optional(self.graph.tokens[self.index].upos)
    }

    #[inline]
    pub fn xpos(self) -> Option<&'g str> {
        self.graph.optional(self.graph.tokens[self.index].xpos)
    }
}
