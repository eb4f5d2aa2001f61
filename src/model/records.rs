//! Vectors of the records of a Penman file.

use rayon::prelude::*;
use serde::Serialize;

use super::{Embedder, GraphEmbedding};
use crate::Result;
use crate::document::{BadDocument, Id, Note};
use crate::graph::penman::Record;

/// The vector of a Penman record. It serialises as its result line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RecordEmbedding {
    /// Its `# ::id`, or else its position in the file, counted from 1.
    pub id: Id,
    /// Of length 1. A record that has no graph has none.
    pub vector: Option<Vec<f32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

impl Embedder {
    /// Embeds the whole graph of each record that can be read. Fails unless it embeds by graph.
    pub fn embed_records(
        &self,
        records: &[Record],
    ) -> Result<Vec<Result<RecordEmbedding, BadDocument>>> {
        let parsed: Vec<_> =
            self.pool().install(|| records.par_iter().map(Record::parse).collect());
        let mut graphs = Vec::new();
        let outcomes =
            Vec::from_iter(parsed.into_iter().map(|graph| graph.map(|graph| graphs.push(graph))));
        let mut embeddings = self.embed_graphs(&graphs)?.into_iter();
        let answer = |(record, outcome): (&Record, Result<()>)| {
            let id = record.id().map_or_else(|| record.number().into(), Id::from);
            if let Err(error) = outcome {
                return Err(BadDocument { id, line: error.line().unwrap_or(record.line()), error });
            }
            let GraphEmbedding { vector, note } = embeddings.next().expect("each graph has one");
            Ok(RecordEmbedding { id, vector, notes: Vec::from_iter(note) })
        };
        Ok(records.iter().zip(outcomes).map(answer).collect())
    }
}
