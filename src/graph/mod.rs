//! One graph type for AMR and dependency trees, and the formats they come in.

pub mod align;
pub mod conllu;
pub(crate) mod lines;
mod path;
pub mod penman;
mod store;
pub(crate) mod tokenize;
mod view;

pub use lines::MAX_BYTES;
pub use path::{GraphPath, Step};
pub use view::{Edge, Node, Token};

use store::{EdgeData, NO_EDGE, NodeData, Text, TokenData};

/// The formalism of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum GraphKind {
    #[serde(rename = "dep")]
    Dependency,
    #[serde(rename = "amr")]
    Amr,
}

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// An AMR variable, labelled with its concept.
    Variable,
    /// One occurrence of an AMR constant: a string, a number, `-` or `imperative`.
    Constant,
    /// A word of a dependency tree. Word `i` is token `i`.
    Word,
}

/// Why a record has no nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    /// The record is comments alone.
    Missing,
    /// The record holds what a parser prints when it gives up.
    ParserFailure,
}

/// The graph of one sentence, with the sentence's tokens and the marks that tie the two together.
///
/// AMR variables are numbered in written order, then the constants; edges are in written order.
#[derive(Clone, Debug)]
pub struct Graph {
    kind: GraphKind,
    /// The record as it was read, then every string added since.
    pool: String,
    nodes: Vec<NodeData>,
    edges: Vec<EdgeData>,
    tokens: Vec<TokenData>,
    /// The words of each CoNLL-U multiword token, and how the text spells it.
    multiwords: Vec<(std::ops::Range<usize>, Text)>,
    /// The token indices of every node and edge, end to end.
    marks: Vec<u32>,
    root: u32,
    comments: Text,
    sentence: Text,
    /// The graph's own text, if it is a parser's placeholder.
    placeholder: Text,
    distrust: Option<String>,
}

impl Graph {
    pub fn kind(&self) -> GraphKind {
        self.kind
    }

    /// The top node, unless the graph is [absent](Self::absence).
    pub fn root(&self) -> Option<Node<'_>> {
        (!self.nodes.is_empty()).then(|| self.node(self.root as usize))
    }

    /// Why there are no nodes, if there are none. The sentence and comments are kept all the same.
    pub fn absence(&self) -> Option<Absence> {
        let failed = !self.placeholder.is_empty();
        let absence = if failed { Absence::ParserFailure } else { Absence::Missing };
        self.nodes.is_empty().then_some(absence)
    }

    /// The node of that index. Its methods panic if there is none.
    pub fn node(&self, index: usize) -> Node<'_> {
        Node { graph: self, index }
    }

    /// The edge of that index. Its methods panic if there is none.
    pub fn edge(&self, index: usize) -> Edge<'_> {
        Edge { graph: self, index }
    }

    /// The token of that index. Its methods panic if there is none.
    pub fn token(&self, index: usize) -> Token<'_> {
        Token { graph: self, index }
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + DoubleEndedIterator + Clone {
        (0..self.nodes.len()).map(|index| self.node(index))
    }

    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge<'_>> + DoubleEndedIterator + Clone {
        (0..self.edges.len()).map(|index| self.edge(index))
    }

    /// Empty for an AMR that came without tokens, until it is [tokenized](Self::tokenize).
    pub fn tokens(&self) -> impl ExactSizeIterator<Item = Token<'_>> + DoubleEndedIterator + Clone {
        (0..self.tokens.len()).map(|index| self.token(index))
    }

    /// The sentence, from `# ::snt` or `# text`.
    pub fn sentence(&self) -> Option<&str> {
        self.optional(self.sentence)
    }

    /// The value of a Penman comment's `::key`.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        penman::metadata::find(self.text(self.comments), key)
    }

    /// Whether any node or role is tied to a token.
    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// Why the marks that came with the graph were dropped, if they were.
    pub fn distrust(&self) -> Option<&str> {
        self.distrust.as_deref()
    }

    /// Ties the nodes of an AMR that have no marks to the sentence's tokens. Given marks stay.
    pub fn align(&mut self) {
        self.tokenize();
        if self.kind == GraphKind::Amr && !self.nodes.is_empty() && !self.tokens.is_empty() {
            align::align(self);
        }
    }

    /// Replaces a node's marks. `tokens` are token indices in ascending order.
    pub fn set_node_tokens(&mut self, node: usize, tokens: &[u32]) {
        self.nodes[node].tokens = self.add_marks(tokens.iter().copied());
    }

    /// Replaces the marks on an edge's role. `tokens` are token indices in ascending order.
    pub fn set_role_tokens(&mut self, edge: usize, tokens: &[u32]) {
        self.edges[edge].role_tokens = self.add_marks(tokens.iter().copied());
    }

    /// Drops every mark.
    pub fn clear_marks(&mut self) {
        self.marks.clear();
        for node in &mut self.nodes {
            node.tokens = Default::default();
        }
        for edge in &mut self.edges {
            (edge.role_tokens, edge.mention_tokens) = Default::default();
        }
    }

    /// Threads each node's edges into a list, in written order.
    fn link_edges(&mut self) {
        for (index, edge) in self.edges.iter_mut().enumerate().rev() {
            let mut prepend = |node: u32| {
                let node = &mut self.nodes[node as usize];
                node.degree += 1;
                std::mem::replace(&mut node.first_edge, index as u32)
            };
            edge.next_of_parent = prepend(edge.parent);
            edge.next_of_child =
                if edge.child == edge.parent { NO_EDGE } else { prepend(edge.child) };
        }
    }
}
