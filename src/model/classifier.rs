//! The last step of every model: from a pair's features to the probability of each label.

use serde::{Deserialize, Serialize};

use super::fitted::FittedHeads;
use super::{Features, Request, Sources};
use crate::compute::{Matrix, dot, softmax};
use crate::document::Note;
use crate::network::{Checkpoint, Tensors};
use crate::{Error, Result};

/// What `classifier.json` holds.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub labels: Vec<String>,
    pub none_label: Option<String>,
    /// Whether unlisted pairs were learned as unrelated.
    pub negatives: bool,
    pub sources: Sources,
    /// For closed-form heads, the hash of each symbol that has weights, in the order of their rows.
    pub symbols: Option<Vec<u64>>,
}

pub(crate) enum Head {
    Fitted(FittedHeads),
    /// Has a row of weights for each label.
    Trained {
        weights: Matrix,
        bias: Vec<f32>,
    },
}

pub(crate) struct Classifier {
    pub settings: Settings,
    pub head: Head,
}

impl Classifier {
    /// A head that gradient descent learned, named `head.weight` and `head.bias` in `tensors`.
    pub const TRAINED: &str = "head";

    pub fn request(&self) -> Request {
        Request {
            sources: self.settings.sources,
            pair_vector_only: matches!(self.head, Head::Trained { .. }),
        }
    }

    /// The probability of each label, and what was missing.
    pub fn score(&self, mut features: Features) -> (Vec<f32>, Vec<Note>) {
        let mut scores: Vec<f32> = match &self.head {
            Head::Fitted(heads) => heads.scores(&mut features),
            Head::Trained { weights, bias } => weights
                .rows()
                .zip(bias)
                .map(|(weights, bias)| dot(weights, &features.vectors) + bias)
                .collect(),
        };
        softmax(&mut scores);
        (scores, features.notes)
    }

    pub fn tensors(&self) -> Tensors {
        let mut tensors = Tensors::default();
        match &self.head {
            Head::Fitted(heads) => heads.write(&mut tensors),
            Head::Trained { weights, bias } => {
                tensors.insert_matrix("head.weight", weights.clone());
                tensors.insert("head.bias", vec![bias.len()], bias.clone());
            }
        }
        tensors
    }

    pub fn read(settings: Settings, tensors: &Tensors, checkpoint: &Checkpoint) -> Result<Self> {
        let Settings { labels, none_label, .. } = &settings;
        if labels.is_empty() || none_label.as_ref().is_some_and(|none| !labels.contains(none)) {
            return Err(Error::model("the list of labels is incomplete"));
        }
        let head = match (&settings.symbols, checkpoint.config.pairs()) {
            (Some(symbols), _) => {
                Head::Fitted(FittedHeads::read(&settings, symbols, tensors, checkpoint)?)
            }
            (None, Some(pairs)) => Head::Trained {
                weights: tensors.matrix(
                    "head.weight",
                    labels.len(),
                    pairs.vector_blocks() * checkpoint.config.width,
                )?,
                bias: tensors.values("head.bias", &[labels.len()])?,
            },
            (None, None) => return Err(Error::model("a trained head has no pair network to read")),
        };
        Ok(Self { settings, head })
    }
}
