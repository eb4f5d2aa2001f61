//! One line of results, with its strings ready to lend.

use std::ffi::CString;
use std::sync::{Arc, OnceLock};

use safer_ffi::prelude::*;
use serde::Serialize;

use super::arguments::{c_string, to_json};
use super::batch::Batch;
use super::error::Error;
use crate::Document;
use crate::document::{BadDocument, Id, Note, Trimmed};
use crate::model::{Embedding, Prediction, RecordEmbedding};
use crate::retrieve::{Neighbour, Retrieval};

/// One line of results, or a neighbour in one. It belongs to its `relgraph_results`. What it lacks,
/// such as the label of a bad document, reads as it does for a NULL row.
#[derive_ReprC]
#[repr(opaque)]
#[derive(Default)]
pub struct Row {
    pub(super) document: Option<usize>,
    pub(super) id: Option<CString>,
    json: OnceLock<CString>,
    pub(super) error: Option<Error>,
    pub(super) head: Option<(usize, CString)>,
    pub(super) tail: Option<(usize, CString)>,
    pub(super) best: Option<(CString, f32)>,
    pub(super) top: Vec<(CString, f32)>,
    pub(super) notes: Vec<CString>,
    pub(super) path: Option<CString>,
    pub(super) edges: Option<usize>,
    embedded: Option<Box<Embedded>>,
    pub(super) neighbours: Vec<Row>,
    /// Copied only when it is read, since one long context may be near many pairs.
    pub(super) context: Option<(Arc<str>, OnceLock<CString>)>,
    pub(super) prompt: Option<CString>,
    pub(super) system_prompt: Option<CString>,
}

/// Becomes JSON only on request, since a vector is slow to write and three times as large as text.
enum Embedded {
    Pair(Option<Id>, Embedding),
    Graph(RecordEmbedding),
}

impl Row {
    pub(super) fn json(&self) -> Option<&CString> {
        let Some(embedded) = self.embedded.as_deref() else { return self.json.get() };
        Some(self.json.get_or_init(|| match embedded {
            Embedded::Pair(id, pair) => c_string(&to_json(&pair.record_with_id(id.as_ref()))),
            Embedded::Graph(graph) => c_string(&to_json(graph)),
        }))
    }

    pub(super) fn vector(&self) -> Option<&[f32]> {
        match self.embedded.as_deref()? {
            Embedded::Pair(_, pair) => Some(&pair.vector),
            Embedded::Graph(graph) => graph.vector.as_deref(),
        }
    }

    fn new(index: usize, id: Option<&Id>, record: &impl Serialize) -> Self {
        Self { json: c_string(&to_json(record)).into(), ..Self::at(index, id) }
    }

    fn at(index: usize, id: Option<&Id>) -> Self {
        Self { document: Some(index), id: id.map(|id| c_string(id.as_str())), ..Self::default() }
    }

    pub(super) fn failed(index: usize, batch: &Batch, bad: &BadDocument) -> Self {
        Self { error: Some(batch.error(bad).into()), ..Self::new(index, Some(&bad.id), bad) }
    }

    pub(super) fn classified(index: usize, document: &Document, pair: Prediction) -> Self {
        let row = Self::new(index, document.id(), &pair.record(document));
        Self {
            best: Some((c_string(&pair.label), pair.score)),
            top: pair.top.iter().map(|it| (c_string(&it.label), it.score)).collect(),
            ..row.about(document, [pair.head, pair.tail], &pair.notes)
        }
    }

    pub(super) fn trimmed(index: usize, document: &Document, pair: &Trimmed) -> Self {
        let row = Self::new(index, pair.id, pair);
        Self {
            path: pair.path.as_deref().map(c_string),
            edges: pair.edges,
            ..row.about(document, [pair.head, pair.tail], pair.note.as_slice())
        }
    }

    pub(super) fn embedded(index: usize, document: &Document, pair: Embedding) -> Self {
        let id = document.id();
        let row = Self::at(index, id).about(document, [pair.head, pair.tail], &pair.notes);
        Self { embedded: Some(Embedded::Pair(id.cloned(), pair).into()), ..row }
    }

    pub(super) fn graph(index: usize, graph: Result<RecordEmbedding, BadDocument>) -> Self {
        match graph {
            Ok(graph) => {
                let row = Self::at(index, Some(&graph.id)).with_notes(&graph.notes);
                Self { embedded: Some(Embedded::Graph(graph).into()), ..row }
            }
            Err(bad) => Self::failed(index, &Batch::default(), &bad),
        }
    }

    pub(super) fn retrieved(index: usize, document: &Document, pair: &Retrieval) -> Self {
        let row = Self::new(index, document.id(), &pair.record(document));
        let neighbour = |near| Self::neighbour(near, pair.random);
        Self {
            best: Some((c_string(&pair.label), pair.score)),
            neighbours: pair.neighbours.iter().map(neighbour).collect(),
            ..row.about(document, [pair.head, pair.tail], &pair.notes)
        }
    }

    fn neighbour(near: &Neighbour, is_random: bool) -> Self {
        let (example, score) = (&near.example, if is_random { f32::NAN } else { near.similarity });
        Self {
            id: example.id.as_ref().map(|id| c_string(id.as_str())),
            head: Some((example.head, c_string(&example.head_text))),
            tail: Some((example.tail, c_string(&example.tail_text))),
            best: Some((c_string(&example.label), score)),
            context: Some((example.context.clone(), OnceLock::new())),
            ..Self::default()
        }
    }

    fn about(self, document: &Document, entities: [usize; 2], notes: &[Note]) -> Self {
        let [head, tail] = entities.map(|at| Some((at, c_string(document.entity_text(at)))));
        Self { head, tail, ..self.with_notes(notes) }
    }

    fn with_notes(self, notes: &[Note]) -> Self {
        Self { notes: notes.iter().map(|note| c_string(note.as_str())).collect(), ..self }
    }
}
