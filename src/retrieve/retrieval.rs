//! What an index says about a pair.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::Example;
use crate::document::{Document, Id, Note, Span};

/// An example that was retrieved for a pair.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    pub example: Arc<Example>,
    /// The cosine of the two pairs' vectors; 0 if the example was drawn at random.
    pub similarity: f32,
}

/// The examples retrieved for two entities of a document, and their vote.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retrieval {
    pub head: usize,
    pub tail: usize,
    /// The sentences of the document that hold both entities.
    pub context: Span,
    /// The commonest label of the neighbours. A tie goes to the label with the nearest one.
    pub label: Arc<str>,
    /// The share of the neighbours that have `label`.
    pub score: f32,
    /// Nearest first. There is at least one.
    pub neighbours: Vec<Neighbour>,
    /// Whether the neighbours were drawn at random.
    pub random: bool,
    /// What was missing for this pair.
    pub notes: Vec<Note>,
}

/// The winning label and its share, if there is a neighbour.
pub(super) fn vote(neighbours: &[Neighbour]) -> Option<(Arc<str>, f32)> {
    let labels = || neighbours.iter().map(|neighbour| &neighbour.example.label);
    let mut votes: HashMap<_, usize> = HashMap::default();
    labels().for_each(|label| *votes.entry(label).or_default() += 1);
    // Of equal maxima, the last is taken.
    let label = labels().rev().max_by_key(|label| votes[label])?;
    Some((label.clone(), votes[label] as f32 / neighbours.len() as f32))
}

impl Retrieval {
    /// The result line for this pair of `document`, ready to serialise.
    pub fn record<'a>(&'a self, document: &'a Document) -> impl Serialize + 'a {
        #[derive(Serialize)]
        struct Record<'a> {
            id: Option<&'a Id>,
            head: usize,
            tail: usize,
            head_text: &'a str,
            tail_text: &'a str,
            label: &'a str,
            score: f32,
            neighbours: Vec<NeighbourRecord<'a>>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [Note],
        }

        #[derive(Serialize)]
        struct NeighbourRecord<'a> {
            id: Option<&'a Id>,
            head: usize,
            tail: usize,
            label: &'a str,
            similarity: Option<f32>,
        }

        let neighbour = |Neighbour { example, similarity }: &'a Neighbour| NeighbourRecord {
            id: example.id.as_ref(),
            head: example.head,
            tail: example.tail,
            label: &example.label,
            similarity: (!self.random).then_some(*similarity),
        };
        Record {
            id: document.id(),
            head: self.head,
            tail: self.tail,
            head_text: document.entity_text(self.head),
            tail_text: document.entity_text(self.tail),
            label: &self.label,
            score: self.score,
            neighbours: self.neighbours.iter().map(neighbour).collect(),
            notes: &self.notes,
        }
    }
}
