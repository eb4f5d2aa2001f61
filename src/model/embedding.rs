//! The kinds of vector that an embedder makes, and its results.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::document::{Document, Id, Note, Span};
use crate::{Error, Result};

/// What a pair's vector is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum By {
    /// The AMR path between its entities: the trimmed graph.
    Path,
    /// The whole AMR graph of its sentence.
    Graph,
    /// The text of its context.
    Sentence,
    /// A phrase that names both entities, then the context.
    Entities,
    /// A trained classifier's states of both entities.
    Relation,
}

impl By {
    const ALL: [Self; 5] =
        [Self::Path, Self::Graph, Self::Sentence, Self::Entities, Self::Relation];

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Graph => "graph",
            Self::Sentence => "sentence",
            Self::Entities => "entities",
            Self::Relation => "relation",
        }
    }
}

impl fmt::Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for By {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|by| by.as_str().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::argument(format!(
                "cannot embed by {name:?}: use path, graph, sentence, entities or relation"
            ))
        })
    }
}

/// The vector of a pair.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Embedding {
    pub head: usize,
    pub tail: usize,
    /// The label that the document gives the pair. The vector does not depend on it.
    pub label: Option<String>,
    pub context: Span,
    /// Of length 1, so that a dot product is a cosine.
    pub vector: Vec<f32>,
    /// What was missing for this pair.
    pub notes: Vec<Note>,
}

impl Embedding {
    /// The result line for this pair of `document`, ready to serialise.
    pub fn record<'a>(&'a self, document: &'a Document) -> impl Serialize + 'a {
        self.record_with_id(document.id())
    }

    /// The same line, for a caller that has kept only the document's id.
    pub fn record_with_id<'a>(&'a self, id: Option<&'a Id>) -> impl Serialize + 'a {
        #[derive(Serialize)]
        struct Record<'a> {
            id: Option<&'a Id>,
            head: usize,
            tail: usize,
            vector: &'a [f32],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [Note],
        }

        let Self { head, tail, vector, notes, .. } = self;
        Record { id, head: *head, tail: *tail, vector, notes }
    }
}

/// The vector of a graph that came without a document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphEmbedding {
    /// Of length 1. A record that has no graph has none.
    pub vector: Option<Vec<f32>>,
    /// `NoGraph`, or `ContextCut` for a graph that is longer than the encoder reads.
    pub note: Option<Note>,
}
