//! What a model says about a pair.

use std::sync::Arc;

use serde::Serialize;

use crate::document::{Document, Id, Note};

/// A label and its probability.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelScore {
    pub label: Arc<str>,
    pub score: f32,
}

/// The relation found between two entities of a document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    pub head: usize,
    pub tail: usize,
    pub label: Arc<str>,
    /// The probability of `label`.
    pub score: f32,
    /// As many of the likeliest labels as were asked for, best first.
    pub top: Vec<LabelScore>,
    /// What was missing for this pair.
    pub notes: Vec<Note>,
}

impl Prediction {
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
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            top: &'a [LabelScore],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [Note],
        }

        Record {
            id: document.id(),
            head: self.head,
            tail: self.tail,
            head_text: document.entity_text(self.head),
            tail_text: document.entity_text(self.tail),
            label: &self.label,
            score: self.score,
            top: &self.top,
            notes: &self.notes,
        }
    }
}
