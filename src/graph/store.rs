//! How a graph is stored: flat arrays that point into one string, so reading allocates little.

use std::ops::Range;

use super::{Graph, GraphKind, NodeKind};

pub(super) const NO_EDGE: u32 = u32::MAX;

/// A run of a graph's string pool or of its marks. The limit on a record keeps it within 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    start: u32,
    end: u32,
}

pub(super) type Text = Run;
pub(super) type Marks = Run;

impl Run {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    /// Where `part`, a slice of `whole`, lies in it.
    pub fn of(part: &str, whole: &str) -> Self {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        Self::new(start..start + part.len())
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeData {
    pub kind: NodeKind,
    pub variable: Text,
    pub label: Text,
    /// The label with its quotes and escapes.
    pub written: Text,
    pub tokens: Marks,
    pub first_edge: u32,
    pub degree: u32,
    pub depth: u32,
    /// The edge under which the node is written.
    pub parent_edge: u32,
}

impl NodeData {
    pub fn new(kind: NodeKind, label: Text, tokens: Marks) -> Self {
        let (first_edge, parent_edge) = (NO_EDGE, NO_EDGE);
        let variable = Text::default();
        Self {
            kind,
            variable,
            label,
            written: label,
            tokens,
            first_edge,
            parent_edge,
            degree: 0,
            depth: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct EdgeData {
    pub parent: u32,
    pub child: u32,
    pub role: Text,
    pub inverted: bool,
    pub role_tokens: Marks,
    pub mention_tokens: Marks,
    pub next_of_parent: u32,
    pub next_of_child: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TokenData {
    pub form: Text,
    pub lemma: Text,
    pub upos: Text,
    pub xpos: Text,
}

impl TokenData {
    pub fn new(form: Text) -> Self {
        Self { form, ..Self::default() }
    }
}

impl Graph {
    /// A graph with no nodes yet, whose strings may point into `record`.
    pub(super) fn over(kind: GraphKind, record: &str) -> Self {
        Self {
            kind,
            pool: record.to_owned(),
            nodes: Vec::new(),
            edges: Vec::new(),
            tokens: Vec::new(),
            multiwords: Vec::new(),
            marks: Vec::new(),
            root: 0,
            comments: Text::default(),
            sentence: Text::default(),
            placeholder: Text::default(),
            distrust: None,
        }
    }

    #[inline]
    pub(super) fn text(&self, text: Text) -> &str {
        &self.pool[text.range()]
    }

    #[inline]
    pub(super) fn optional(&self, text: Text) -> Option<&str> {
        (!text.is_empty()).then(|| self.text(text))
    }

    pub(super) fn add_text(&mut self, text: &str) -> Text {
        let start = self.pool.len();
        self.pool.push_str(text);
        Text::new(start..self.pool.len())
    }

    pub(super) fn add_marks(&mut self, tokens: impl IntoIterator<Item = u32>) -> Marks {
        let start = self.marks.len();
        self.marks.extend(tokens);
        Marks::new(start..self.marks.len())
    }
}
