//! The options of a training run, with nothing left open.

use std::num::NonZeroUsize;

use super::{Objective, TrainOptions};
use crate::{Error, Result};

/// Even a handful of examples gets about this many steps.
const FEWEST_STEPS: usize = 150;
/// And this many to improve on their best dev score.
const PATIENT_STEPS: usize = 50;
const MOST_BASES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Optimiser {
    /// With weight decay and clipping, at a rate that goes up and then down to 0.
    AdamW,
    /// As Gururaja et al. use it: plain, at one rate, and on the word vectors too.
    Adam,
    /// As Contrastive Tension uses it: with clipping, at a rate that goes down to 0.
    RmsProp,
}

#[derive(Debug)]
pub(super) struct Recipe {
    pub paper: bool,
    pub optimiser: Optimiser,
    pub epochs: usize,
    pub batch_size: usize,
    pub learning_rate: f32,
    pub patience: usize,
    pub seed: u64,
}

fn or(given: Option<NonZeroUsize>, default: usize) -> usize {
    given.map_or(default, NonZeroUsize::get)
}

impl Recipe {
    pub fn for_labels(options: &TrainOptions, pairs: usize, width: usize) -> Result<Self> {
        if options.objective.is_some() {
            return Err(Error::argument("an objective is for amrsim and tagsim only"));
        }
        if options.bases.is_some_and(|bases| bases > MOST_BASES) {
            return Err(Error::limit(format!("the limit is {MOST_BASES} bases")));
        }
        let paper = options.paper;
        let batch_size = or(options.batch_size, (pairs / 64).clamp(4, if paper { 16 } else { 32 }));
        let steps = pairs.div_ceil(batch_size);
        // Narrower encoders take larger steps.
        let rate = if paper { 2e-5 } else { 5e-5 * (768.0 / width as f32).powf(1.5) };
        Ok(Self {
            paper,
            optimiser: if paper { Optimiser::Adam } else { Optimiser::AdamW },
            epochs: or(
                options.epochs,
                if paper { 30 } else { FEWEST_STEPS.div_ceil(steps).max(8) },
            ),
            batch_size,
            learning_rate: learning_rate(options, rate)?,
            patience: or(
                options.patience,
                if paper { 5 } else { PATIENT_STEPS.div_ceil(steps).max(5) },
            ),
            seed: options.seed,
        })
    }

    pub fn for_graphs(options: &TrainOptions) -> Result<Self> {
        let (optimiser, batch_size, rate) = match options.objective() {
            Objective::InBatch => (Optimiser::AdamW, 64, 5e-5),
            Objective::Tension => (Optimiser::RmsProp, 16, 1e-5),
        };
        let batch_size = or(options.batch_size, batch_size);
        if batch_size < 2 {
            return Err(Error::argument("graphs are told apart within a batch, so it needs two"));
        }
        Ok(Self {
            paper: options.paper,
            optimiser,
            epochs: or(options.epochs, 1),
            batch_size,
            learning_rate: learning_rate(options, rate)?,
            patience: usize::MAX,
            seed: options.seed,
        })
    }

    /// The encoder's learning rate when this share of the training is done.
    pub fn rate(&self, done: f32) -> f32 {
        const WARM_UP: f32 = 0.1;
        let share = match self.optimiser {
            Optimiser::AdamW => (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP)),
            Optimiser::Adam => 1.0,
            Optimiser::RmsProp => 1.0 - done,
        };
        self.learning_rate * share
    }
}

fn learning_rate(options: &TrainOptions, default: f32) -> Result<f32> {
    Some(options.learning_rate.unwrap_or(default))
        .filter(|rate| rate.is_finite() && *rate > 0.0)
        .ok_or_else(|| Error::argument("the learning rate must be a number above 0"))
}
