//! What a caller can choose about gradient training.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::network::Architecture;
use crate::{Error, Result};

/// How an embedder learns from graphs without labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Objective {
    /// Each graph finds a second view of itself among those of its batch.
    InBatch,
    /// Contrastive Tension (Carlsson et al. 2021), which the papers use.
    Tension,
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "in-batch" => Ok(Self::InBatch),
            "tension" => Ok(Self::Tension),
            _ => {
                Err(Error::argument(format!("unknown objective {name:?}: use in-batch or tension")))
            }
        }
    }
}

/// How to train. A field left as `None` takes its default, or the paper's value under `paper`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainOptions {
    /// By default that of the model being trained further, or else `Pooled`.
    pub architecture: Option<Architecture>,
    /// The model and optimiser of Gururaja et al. (2023) or, for an embedder, of Shou and Lin (2023).
    pub paper: bool,
    /// For an embedder only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// The most passes over the examples.
    pub epochs: Option<NonZeroUsize>,
    /// Pairs or graphs in a step. Pairs of one context are never split up, so a step may have more.
    pub batch_size: Option<NonZeroUsize>,
    /// The encoder's peak learning rate.
    pub learning_rate: Option<f32>,
    /// Stop after this many epochs without a better dev score.
    pub patience: Option<NonZeroUsize>,
    /// Whether the graph network also sends along each edge backwards.
    pub inverse_edges: Option<bool>,
    /// How many shared matrices the graph network's edge types mix; 0 gives each type its own.
    pub bases: Option<usize>,
    /// Seeds the new weights, the order of the examples and dropout.
    pub seed: u64,
    /// A folder to keep progress in and to resume from. Remove it once the model is saved.
    #[serde(skip)]
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints; five minutes by default.
    #[serde(skip)]
    pub checkpoint_interval: Option<Duration>,
}

impl TrainOptions {
    pub(super) fn objective(&self) -> Objective {
        self.objective.unwrap_or(if self.paper { Objective::Tension } else { Objective::InBatch })
    }
}
