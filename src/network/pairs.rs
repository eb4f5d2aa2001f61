//! The trained networks that turn encoder states into a vector for each pair.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::rgcn::Rgcn;
use super::{Batch, GraphConfig, Loader};
use crate::compute::{Activation, Compute, Pooling};
use crate::{Error, Result};

/// Starts the name of each of their tensors.
pub(crate) const PAIR_PREFIX: &str = "pairs.";

/// How a trained model reads a pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Architecture {
    /// Gururaja et al. (2023): the context's state and both entities' pooled states, through a
    /// hidden layer. Pairs of one context share a forward pass.
    #[default]
    Pooled,
    /// Zhong and Chen (2021): the states of markers put before both entities. A pass for each pair.
    Markers,
}

impl FromStr for Architecture {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "pooled" => Ok(Self::Pooled),
            "markers" => Ok(Self::Markers),
            _ => Err(Error::argument(format!(
                "unknown architecture {name:?}: use pooled or markers"
            ))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PairConfig {
    pub architecture: Architecture,
    pub graph: Option<GraphConfig>,
    /// The entity types that have tags, in lower case.
    pub types: Vec<String>,
}

/// Tags are learned vectors. Tag 0 marks nothing, 1 to 4 are the markers at the start and end of
/// the head and of the tail, and each entity type has one as a head and one as a tail.
impl PairConfig {
    const FIRST_TYPE_TAG: usize = 5;

    /// `end` is 0 for a head and 1 for a tail.
    pub fn type_tag(&self, name: &str, end: usize) -> u32 {
        let index = self.types.iter().position(|known| known == name);
        index.map_or(0, |index| Self::FIRST_TYPE_TAG + 2 * index + end) as u32
    }

    pub fn has_markers(&self) -> bool {
        self.architecture == Architecture::Markers
    }

    /// A pair's vector is this many times as wide as the encoder.
    pub fn vector_blocks(&self) -> usize {
        if self.has_markers() { 2 } else { 1 }
    }
}

pub(super) struct PairNetwork<C: Compute> {
    tags: Option<C::Table>,
    graph: Option<Rgcn<C>>,
    top: Top<C>,
}

enum Top<C: Compute> {
    Pooled(C::Linear),
    Markers(C::Norm),
}

impl<C: Compute> PairNetwork<C> {
    pub fn load(loader: &Loader<C>, config: &PairConfig) -> Result<Self> {
        let width = loader.checkpoint.config.width;
        let name = |part: &str| format!("{PAIR_PREFIX}{part}");
        let tags = || {
            loader.table(&name("tags"), PairConfig::FIRST_TYPE_TAG + 2 * config.types.len(), width)
        };
        Ok(Self {
            tags: (config.has_markers() || !config.types.is_empty()).then(tags).transpose()?,
            graph: config.graph.as_ref().map(|graph| Rgcn::load(loader, graph)).transpose()?,
            top: match config.architecture {
                Architecture::Pooled => {
                    Top::Pooled(loader.linear(&name("hidden"), width, 3 * width)?)
                }
                Architecture::Markers => Top::Markers(loader.norm(&name("LayerNorm"), 2 * width)?),
            },
        })
    }

    /// What the markers add to the embeddings of the batch's rows.
    pub fn embed_markers(&self, compute: &C, batch: &Batch) -> Option<C::Rows> {
        let table = self.tags.as_ref().filter(|_| !batch.markers.is_empty())?;
        let tags: Vec<u32> = batch.markers.iter().flat_map(|&(_, tags)| tags).collect();
        let mut by_row = vec![0..0; batch.ids.len()];
        for (index, &(row, _)) in batch.markers.iter().enumerate() {
            by_row[row] = 2 * index..2 * index + 2;
        }
        Some(compute.pool(
            &compute.look_up(table, &tags),
            &by_row.into_iter().collect(),
            Pooling::Sum,
        ))
    }

    /// `states` are the encoder's at `rows`.
    pub fn run(&self, compute: &C, batch: &Batch, states: &C::Rows, rows: &[u32]) -> C::Rows {
        let mut parts = compute.pool(states, &batch.parts.among(rows), Pooling::Max);
        let mut wanted = batch.part_nodes.rows.clone();
        wanted.sort_unstable();
        wanted.dedup();
        if let Some(graph) = self.graph.as_ref().filter(|_| !wanted.is_empty()) {
            let nodes = compute.pool(states, &batch.nodes.among(rows), Pooling::Max);
            let nodes = graph.run(compute, &nodes, &batch.messages, &wanted);
            parts = compute
                .add(parts, &compute.pool(&nodes, &batch.part_nodes.among(&wanted), Pooling::Mean));
        }
        match &self.top {
            Top::Pooled(hidden) => {
                let tags = self.tags.as_ref().map(|table| compute.look_up(table, &batch.part_tags));
                let parts = tags.iter().fold(parts, |parts, tags| compute.add(parts, tags));
                compute.linear(&compute.dropout(compute.join(parts, 3)), hidden, Activation::Tanh)
            }
            Top::Markers(norm) => compute.normalize(compute.join(parts, 2), norm),
        }
    }
}
