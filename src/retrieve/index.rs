//! Labelled pairs with their vectors, and the embedder that made them.

use std::sync::Arc;

use super::Vectors;
use super::pool::Pool;
use crate::{Embedder, Error, Result};

/// Labelled pairs to retrieve from. Threads may share it.
pub struct Index {
    pub(super) embedder: Arc<Embedder>,
    pub(super) pool: Pool,
    pub(super) vectors: Vectors,
    /// One of the pool's labels.
    pub(super) none_label: Option<String>,
    pub(super) negatives: bool,
}

impl Index {
    /// An empty index, which computes on the embedder's device and threads.
    pub fn new(embedder: Arc<Embedder>) -> Self {
        let vectors = Vectors::new(embedder.width(), embedder.runtime().device);
        Self { embedder, pool: Pool::default(), vectors, none_label: None, negatives: false }
    }

    /// What makes the vectors of both the examples and the queries.
    pub fn embedder(&self) -> &Arc<Embedder> {
        &self.embedder
    }

    /// Fails unless `other` makes the vectors that the index's own embedder does.
    pub fn check_embedder(&self, other: &Embedder) -> Result<()> {
        let (own, by) = (&self.embedder, other.by());
        let made = if own.checkpoint().fingerprint()? != other.checkpoint().fingerprint()? {
            "with another model".into()
        } else if own.by() != by {
            format!("by {}, not by {by}", own.by())
        } else {
            return Ok(());
        };
        Err(Error::argument(format!("the index was made {made}, and their vectors do not compare")))
    }

    /// How many labelled pairs it holds.
    pub fn len(&self) -> usize {
        self.pool.examples.len()
    }

    pub fn is_empty(&self) -> bool {
        self.pool.examples.is_empty()
    }

    /// The labels in sorted order.
    pub fn labels(&self) -> &[Arc<str>] {
        &self.pool.labels
    }

    /// The label that means "no relation", if there is one.
    pub fn none_label(&self) -> Option<&str> {
        self.none_label.as_deref()
    }

    /// Whether it holds unlisted pairs as unrelated, and so can be given unlisted ones.
    pub fn has_negatives(&self) -> bool {
        self.negatives
    }
}
