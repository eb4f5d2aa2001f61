//! The trained networks that turn encoder states into a vector for each pair.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::rgcn::Rgcn;
use super::{AMR_PREFIX, AmrEncoder, Batch, GraphConfig, Loader};
use crate::compute::{Activation, Compute, Pooling};
use crate::{Error, Result};

/// Starts the name of each of their tensors.
pub(crate) const PAIR_PREFIX: &str = "pairs.";

/// The network to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Architecture {
    /// Gururaja et al. (2023): the context's state and both entities' pooled states, through a
    /// hidden layer. Pairs of one context share a forward pass.
    #[default]
    Pooled,
    /// Zhong and Chen (2021): the states of markers put before both entities. A pass for each pair.
    /// With AMR it is FTSim (Han et al. 2024), which adds a graph encoder's states of both.
    Markers,
    /// FTSim without its text encoder.
    Graph,
    /// Shou and Lin (2023): an embedder of whole graphs, trained without labels.
    Amrsim,
    /// Han et al. (2024): an embedder of the paths between entities, trained without labels.
    Tagsim,
}

impl Architecture {
    /// Whether it learns from unlabelled graphs, and so gives an embedder and no classifier.
    pub fn is_unsupervised(self) -> bool {
        matches!(self, Self::Amrsim | Self::Tagsim)
    }
}

impl FromStr for Architecture {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "pooled" => Ok(Self::Pooled),
            "markers" => Ok(Self::Markers),
            "graph" => Ok(Self::Graph),
            "amrsim" => Ok(Self::Amrsim),
            "tagsim" => Ok(Self::Tagsim),
            _ => Err(Error::argument(format!(
                "unknown architecture {name:?}: use pooled, markers, graph, amrsim or tagsim"
            ))),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PairConfig {
    pub architecture: Architecture,
    pub graph: Option<GraphConfig>,
    /// The entity types that have tags, in lower case.
    pub types: Vec<String>,
    /// Whether it adds the graph encoder's states of the entities.
    #[serde(default)]
    pub reads_amr: bool,
    /// How many ReLU layers follow the entities' normalised states.
    #[serde(default)]
    pub hidden_layers: usize,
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
        if self.architecture == Architecture::Pooled || self.hidden_layers > 0 { 1 } else { 2 }
    }
}

pub(super) struct PairNetwork<C: Compute> {
    tags: Option<C::Table>,
    graph: Option<Rgcn<C>>,
    amr: Option<AmrEncoder<C>>,
    top: Top<C>,
}

enum Top<C: Compute> {
    Pooled(C::Linear),
    Entities(C::Norm, Vec<C::Linear>),
}

impl<C: Compute> PairNetwork<C> {
    pub fn load(loader: &Loader<C>, config: &PairConfig) -> Result<Self> {
        let width = loader.checkpoint.config.width;
        let name = |part: &str| format!("{PAIR_PREFIX}{part}");
        let tags = || {
            loader.table(&name("tags"), PairConfig::FIRST_TYPE_TAG + 2 * config.types.len(), width)
        };
        let amr = || {
            let lacking = || Error::model("the pair network has no graph encoder to read");
            AmrEncoder::load(
                loader,
                loader.checkpoint.config.amr().ok_or_else(lacking)?,
                AMR_PREFIX,
            )
        };
        let hidden = |index| {
            let inputs = if index == 0 { 2 * width } else { width };
            loader.linear(&name(&format!("hidden.{index}")), width, inputs)
        };
        Ok(Self {
            amr: config.reads_amr.then(amr).transpose()?,
            tags: (config.has_markers() || !config.types.is_empty()).then(tags).transpose()?,
            graph: config.graph.as_ref().map(|graph| Rgcn::load(loader, graph)).transpose()?,
            top: match config.architecture {
                Architecture::Pooled => {
                    Top::Pooled(loader.linear(&name("hidden"), width, 3 * width)?)
                }
                _ => Top::Entities(
                    loader.norm(&name("LayerNorm"), 2 * width)?,
                    (0..config.hidden_layers).map(hidden).collect::<Result<_>>()?,
                ),
            },
        })
    }

    /// What the markers add to the embeddings of the batch's rows.
    pub fn embed_markers(&self, compute: &C, batch: &Batch) -> Option<C::Rows> {
        let table = self.tags.as_ref().filter(|_| !batch.markers.is_empty())?;
        let tags: Vec<u32> = batch.markers.iter().flat_map(|&(_, tags)| tags).collect();
        let mut by_row = vec![0..0; batch.texts.ids.len()];
        for (index, &(row, _)) in batch.markers.iter().enumerate() {
            by_row[row] = 2 * index..2 * index + 2;
        }
        Some(compute.pool(
            &compute.look_up(table, &tags),
            &by_row.into_iter().collect(),
            Pooling::Sum,
        ))
    }

    /// `states` are the text encoder's at `rows`, if it was run.
    pub fn run(
        &self,
        compute: &C,
        batch: &Batch,
        states: Option<&C::Rows>,
        rows: &[u32],
    ) -> C::Rows {
        let states = states.filter(|_| batch.parts.len() > 0);
        let of_text = states.map(|states| self.read_text(compute, batch, states, rows));
        let of_amr = self.amr.as_ref().filter(|_| !batch.amr.sequences.ids.is_empty());
        let of_amr = of_amr.map(|encoder| encoder.run(compute, &batch.amr));
        let parts = of_text.into_iter().chain(of_amr).reduce(|sum, part| compute.add(sum, &part));
        let parts = parts.expect("a batch has text or graphs");
        let tagged = |parts| match self.tags.as_ref().filter(|_| !batch.part_tags.is_empty()) {
            Some(table) => compute.add(parts, &compute.look_up(table, &batch.part_tags)),
            None => parts,
        };
        match &self.top {
            Top::Pooled(hidden) => {
                let parts = compute.dropout(compute.join(tagged(parts), 3));
                compute.linear(&parts, hidden, Activation::Tanh)
            }
            Top::Entities(norm, hidden) => {
                let fused = compute.normalize(compute.join(tagged(parts), 2), norm);
                let step = |x, layer| compute.linear(&compute.dropout(x), layer, Activation::Relu);
                hidden.iter().fold(fused, step)
            }
        }
    }

    fn read_text(&self, compute: &C, batch: &Batch, states: &C::Rows, rows: &[u32]) -> C::Rows {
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
        parts
    }
}
