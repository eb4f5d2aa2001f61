//! The trimmed graph of a pair: all that is left when only the path between the two is kept.

use serde::Serialize;

use super::{Analysis, GraphKind, Id, Note};

/// A pair's trimmed graph. It serialises as a line of `relgraph trim`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trimmed<'d> {
    pub id: Option<&'d Id>,
    pub head: usize,
    pub tail: usize,
    pub head_text: &'d str,
    pub tail_text: &'d str,
    pub graph: GraphKind,
    /// Penman on one line, rooted at the head.
    pub path: Option<String>,
    /// The length of the path.
    pub edges: Option<usize>,
    /// Why there is no path, or that it has no edges.
    #[serde(rename = "notes", skip_serializing_if = "Option::is_none", serialize_with = "as_list")]
    pub note: Option<Note>,
}

fn as_list<S: serde::Serializer>(note: &Option<Note>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(note)
}

impl<'d> Analysis<'d> {
    /// Trims a graph to the [`path`](Self::path) between two entities.
    pub fn trim(&self, kind: GraphKind, head: usize, tail: usize) -> Trimmed<'d> {
        let document = self.document();
        let path = self.path(kind, head, tail);
        let edges = path.as_ref().ok().map(|path| path.steps().len());
        Trimmed {
            id: document.id(),
            head,
            tail,
            head_text: document.entity_text(head),
            tail_text: document.entity_text(tail),
            graph: kind,
            path: path.as_ref().ok().map(|path| path.to_penman()),
            edges,
            note: path.err().or((edges == Some(0)).then_some(Note::SameNode)),
        }
    }
}
