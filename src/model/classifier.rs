//! The linear heads that turn a pair's features into probabilities.
//!
//! There is a head for each subset of the optional sources. A pair that lacks one of them is scored
//! by the head that never saw it.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Features, Source, Sources, blocks};
use crate::compute::{Matrix, add_scaled, dot, softmax};
use crate::document::Note;
use crate::network::Tensors;
use crate::{Error, Result};

/// What `classifier.json` holds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Settings {
    pub labels: Vec<String>,
    pub none_label: Option<String>,
    /// Whether unlisted pairs were learned as unrelated.
    pub negatives: bool,
    pub sources: Sources,
    pub averaged_layers: usize,
    /// The hash of each symbol that has weights, in the order of their rows.
    pub symbols: Vec<u64>,
}

/// The weights of all heads side by side: a column for each head and label.
pub(crate) struct Weights {
    /// The mean of each pooled vector over the examples.
    pub centres: Matrix,
    /// A row for each column, so that a score is one dot product.
    pub vectors: Matrix,
    /// A row for each symbol.
    pub symbols: Matrix,
    pub bias: Vec<f32>,
}

pub(crate) struct Classifier {
    pub settings: Settings,
    weights: Weights,
    heads: Vec<Sources>,
    symbol_rows: HashMap<u64, usize>,
}

impl Classifier {
    pub fn new(settings: Settings, weights: Weights) -> Self {
        let symbol_rows = settings.symbols.iter().copied().zip(0..).collect();
        Self { heads: settings.sources.subsets(), settings, weights, symbol_rows }
    }

    /// The probability of each label, and what was missing.
    pub fn score(&self, mut features: Features) -> (Vec<f32>, Vec<Note>) {
        let known: Vec<_> = (features.symbols.iter())
            .filter_map(|symbol| Some((symbol, *self.symbol_rows.get(&symbol.hash)?)))
            .collect();
        // Types that the examples never had say as little as no types.
        let knows_types = known.iter().any(|(symbol, _)| symbol.source == Source::Types);
        if features.present.contains(Source::Types) && !knows_types {
            features.present = features.present.without(Source::Types);
            features.notes.push(Note::NoTypes);
        }

        let labels = self.settings.labels.len();
        let head = self.heads.iter().position(|&head| head == features.present);
        let first = labels * head.expect("every subset of the sources has a head");
        Features::standardize(&mut features.vectors, self.settings.sources, &self.weights.centres);
        let mut scores: Vec<f32> = (first..first + labels)
            .map(|column| {
                dot(self.weights.vectors.row(column), &features.vectors) + self.weights.bias[column]
            })
            .collect();
        for (symbol, row) in known {
            add_scaled(&mut scores, symbol.value, &self.weights.symbols.row(row)[first..]);
        }
        softmax(&mut scores);
        (scores, features.notes)
    }

    pub fn tensors(&self) -> Tensors {
        let Weights { centres, vectors, symbols, bias } = &self.weights;
        let mut tensors = Tensors::default();
        for (name, matrix) in [("centres", centres), ("vectors", vectors), ("symbols", symbols)] {
            tensors.insert(name, vec![matrix.height(), matrix.width], matrix.values.clone());
        }
        tensors.insert("bias", vec![bias.len()], bias.clone());
        tensors
    }

    pub fn read(settings: Settings, tensors: &Tensors, width: usize) -> Result<Self> {
        let Settings { labels, none_label, .. } = &settings;
        if labels.is_empty() || none_label.as_ref().is_some_and(|none| !labels.contains(none)) {
            return Err(Error::model("the list of labels is incomplete"));
        }
        let columns = labels.len() * settings.sources.subsets().len();
        let blocks = blocks(settings.sources).count();
        let weights = Weights {
            centres: tensors.matrix("centres", blocks, width)?,
            vectors: tensors.matrix("vectors", columns, blocks * width)?,
            symbols: tensors.matrix("symbols", settings.symbols.len(), columns)?,
            bias: tensors.values("bias", &[columns])?,
        };
        Ok(Self::new(settings, weights))
    }
}
