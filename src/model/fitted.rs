//! The linear heads that `fit` solves for.
//!
//! There is a head for each subset of the optional sources. A pair that lacks one of them is scored
//! by the head that never saw it.

use foldhash::HashMap;

use super::{Block, Features, Settings, Source, Sources, blocks};
use crate::Result;
use crate::compute::{Matrix, add_scaled, dot};
use crate::document::Note;
use crate::network::{Checkpoint, Tensors};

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

pub(crate) struct FittedHeads {
    weights: Weights,
    blocks: Vec<Block>,
    heads: Vec<Sources>,
    symbol_rows: HashMap<u64, usize>,
}

impl FittedHeads {
    pub fn new(weights: Weights, blocks: Vec<Block>, sources: Sources, symbols: &[u64]) -> Self {
        Self {
            weights,
            blocks,
            heads: sources.subsets(),
            symbol_rows: symbols.iter().copied().zip(0..).collect(),
        }
    }

    pub(super) fn scores(&self, features: &mut Features) -> Vec<f32> {
        let known: Vec<_> = (features.symbols.iter())
            .filter_map(|symbol| Some((symbol, *self.symbol_rows.get(&symbol.hash)?)))
            .collect();
        // Types that the examples never had say as little as no types.
        let knows_types = known.iter().any(|(symbol, _)| symbol.source == Source::Types);
        if features.present.contains(Source::Types) && !knows_types {
            features.present = features.present.without(Source::Types);
            features.notes.push(Note::NoTypes);
        }

        let Weights { centres, vectors, symbols, bias } = &self.weights;
        let labels = bias.len() / self.heads.len();
        let head = self.heads.iter().position(|&head| head == features.present);
        let first = labels * head.expect("every subset of the sources has a head");
        Features::standardize(&mut features.vectors, &self.blocks, centres);
        let score = |column| dot(vectors.row(column), &features.vectors) + bias[column];
        let mut scores: Vec<f32> = (first..first + labels).map(score).collect();
        for (symbol, row) in known {
            add_scaled(&mut scores, symbol.value, &symbols.row(row)[first..]);
        }
        scores
    }

    pub(super) fn write(&self, tensors: &mut Tensors) {
        let Weights { centres, vectors, symbols, bias } = &self.weights;
        for (name, matrix) in [("centres", centres), ("vectors", vectors), ("symbols", symbols)] {
            tensors.insert_matrix(name, matrix.clone());
        }
        tensors.insert("bias", vec![bias.len()], bias.clone());
    }

    pub(super) fn read(
        settings: &Settings,
        symbols: &[u64],
        tensors: &Tensors,
        checkpoint: &Checkpoint,
    ) -> Result<Self> {
        let (blocks, width) = (blocks(settings.sources, checkpoint), checkpoint.config.width);
        let columns = settings.labels.len() * settings.sources.subsets().len();
        let weights = Weights {
            centres: tensors.matrix("centres", blocks.len(), width)?,
            vectors: tensors.matrix("vectors", columns, blocks.len() * width)?,
            symbols: tensors.matrix("symbols", symbols.len(), columns)?,
            bias: tensors.values("bias", &[columns])?,
        };
        Ok(Self::new(weights, blocks, settings.sources, symbols))
    }
}
