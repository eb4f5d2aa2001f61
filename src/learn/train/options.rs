//! What a caller can choose about gradient training, and the values that follow from it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::network::Architecture;
use crate::{Error, Result};

/// Even a handful of examples gets about this many steps.
const FEWEST_STEPS: usize = 150;
/// And this many to improve on their best dev score.
const PATIENT_STEPS: usize = 50;
const MOST_BASES: usize = 256;

/// How to train. A field left as `None` takes its default, or the paper's value under `paper`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainOptions {
    /// By default that of the model being trained further, or else `Pooled`.
    pub architecture: Option<Architecture>,
    /// The model and optimiser of Gururaja et al. (2023).
    pub paper: bool,
    /// The most passes over the examples.
    pub epochs: Option<NonZeroUsize>,
    /// Pairs in a step. Those of one context are never split up, so a step may have more.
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

/// The options with nothing left open.
#[derive(Debug)]
pub(super) struct Recipe {
    pub paper: bool,
    pub epochs: usize,
    pub batch_size: usize,
    pub learning_rate: f32,
    pub patience: usize,
    pub seed: u64,
}

impl Recipe {
    pub fn new(options: &TrainOptions, pairs: usize, width: usize) -> Result<Self> {
        if options.learning_rate.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
            return Err(Error::argument("the learning rate must be a number above 0"));
        }
        if options.bases.is_some_and(|bases| bases > MOST_BASES) {
            return Err(Error::limit(format!("the limit is {MOST_BASES} bases")));
        }
        let paper = options.paper;
        let or = |given: Option<NonZeroUsize>, default| given.map_or(default, NonZeroUsize::get);
        let batch_size = or(options.batch_size, (pairs / 64).clamp(4, if paper { 16 } else { 32 }));
        let enough_epochs = FEWEST_STEPS.div_ceil(pairs.div_ceil(batch_size)).max(8);
        let patience =
            if paper { 5 } else { PATIENT_STEPS.div_ceil(pairs.div_ceil(batch_size)).max(5) };
        Ok(Self {
            paper,
            epochs: or(options.epochs, if paper { 30 } else { enough_epochs }),
            batch_size,
            // Narrower encoders take larger steps.
            learning_rate: options.learning_rate.unwrap_or(if paper {
                2e-5
            } else {
                5e-5 * (768.0 / width as f32).powf(1.5)
            }),
            patience: or(options.patience, patience),
            seed: options.seed,
        })
    }

    /// The encoder's learning rate when this share of the training is done: up, then down to 0.
    pub fn rate(&self, done: f32) -> f32 {
        const WARM_UP: f32 = 0.1;
        let share =
            if self.paper { 1.0 } else { (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP)) };
        self.learning_rate * share
    }
}
