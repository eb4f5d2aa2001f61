//! The examples' features as a matrix: dense vectors, then sparse symbols.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use rten_simd::f16;
use rten_tensor::prelude::*;

use crate::compute::{Matrix, add_scaled, narrow, product, widen};
use crate::model::{Block, Features, Source, Symbol};

/// Rows widened to f32 at a time.
const CHUNK: usize = 256;
/// Sums over the examples are split this many ways whatever the thread count, to round alike.
const STRIPES: usize = 8;

/// One example. Half precision halves the memory of a large fit.
pub(super) struct Row {
    vectors: Vec<f16>,
    symbols: Vec<Symbol>,
}

impl From<Features> for Row {
    fn from(features: Features) -> Self {
        Self { vectors: narrow(&features.vectors), symbols: features.symbols }
    }
}

pub(super) struct Design {
    dense: Vec<Vec<f16>>,
    /// Each example's feature indices and values.
    sparse: Vec<Vec<(u32, f32)>>,
    pub dense_width: usize,
    pub centres: Matrix,
    /// The hash of each sparse feature.
    pub symbols: Vec<u64>,
    pub feature_sources: Vec<Source>,
}

impl Design {
    /// Symbols of fewer than `least_count` examples are dropped.
    pub fn new(rows: Vec<Row>, blocks: &[Block], least_count: usize) -> Self {
        let width = rows[0].vectors.len() / blocks.len();
        let mut feature_sources: Vec<_> =
            blocks.iter().flat_map(|block| vec![block.source; width]).collect();
        let dense_width = feature_sources.len();

        let mut counts = HashMap::new();
        for symbol in rows.iter().flat_map(|row| &row.symbols) {
            *counts.entry(symbol.hash).or_insert(0) += 1;
        }
        let (mut symbols, mut indices) = (Vec::new(), HashMap::new());
        let mut entry = |symbol: Symbol| {
            let index = indices.entry(symbol.hash).or_insert_with(|| {
                symbols.push(symbol.hash);
                feature_sources.push(symbol.source);
                feature_sources.len() as u32 - 1
            });
            (*index, symbol.value)
        };
        let split = |row: Row| {
            let kept = row.symbols.into_iter().filter(|symbol| counts[&symbol.hash] >= least_count);
            (row.vectors, kept.map(&mut entry).collect())
        };
        let (mut dense, sparse): (Vec<_>, _) = rows.into_iter().map(split).unzip();

        let centres = centres(&dense, width, dense_width / width);
        dense.par_iter_mut().for_each(|row| {
            let mut vectors = widened(row);
            Features::standardize(&mut vectors, blocks, &centres);
            *row = narrow(&vectors);
        });
        Self { dense, sparse, dense_width, centres, symbols, feature_sources }
    }

    pub fn height(&self) -> usize {
        self.dense.len()
    }

    fn widen(&self, examples: Range<usize>, into: &mut Matrix) {
        into.width = self.dense_width;
        into.values.resize(examples.len() * self.dense_width, 0.0);
        for (index, row) in self.dense[examples].iter().enumerate() {
            widen(row, into.row_mut(index));
        }
    }

    /// The inner products of the first `count` examples over the features of one source.
    pub fn gram(&self, source: Source, count: usize) -> Matrix {
        let mut gram = Matrix::zeros(count, count);
        let dense_sources = &self.feature_sources[..self.dense_width];
        if let Some(start) = dense_sources.iter().position(|&own| own == source) {
            let length = dense_sources[start..].iter().take_while(|&&own| own == source).count();
            let values =
                self.dense[..count].iter().flat_map(|row| widened(&row[start..][..length]));
            let vectors = Matrix { width: length, values: values.collect() };
            product(&mut gram.values, 1.0, vectors.view(), vectors.view().transposed());
        }

        let mut holders = vec![Vec::new(); self.feature_sources.len()];
        for (example, row) in self.sparse[..count].iter().enumerate() {
            for &(feature, value) in row {
                if self.feature_sources[feature as usize] == source {
                    holders[feature as usize].push((example, value));
                }
            }
        }
        for holders in &holders {
            for &(example, value) in holders {
                let row = gram.row_mut(example);
                holders.iter().for_each(|&(other, other_value)| row[other] += value * other_value);
            }
        }
        gram
    }

    /// Each feature's weighted sum of squares.
    pub fn squared_lengths(&self, weights: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.feature_sources.len()];
        for ((dense, sparse), weight) in self.dense.iter().zip(&self.sparse).zip(weights) {
            for (feature, value) in (0..).zip(widened(dense)).chain(sparse.iter().copied()) {
                sums[feature as usize] += weight * value * value;
            }
        }
        sums
    }

    /// The examples' scores under `coefficients`, which has a row for each feature.
    pub fn times(&self, coefficients: &Matrix) -> Matrix {
        let columns = coefficients.width;
        let mut scores = Matrix::zeros(self.dense.len(), columns);
        let chunks = scores.values.par_chunks_mut(CHUNK * columns).enumerate();
        chunks.for_each_init(
            || Matrix::zeros(0, 1),
            |dense, (chunk, scores)| {
                let examples = chunk * CHUNK..chunk * CHUNK + scores.len() / columns;
                self.widen(examples.clone(), dense);
                product(scores, 1.0, dense.view(), coefficients.view_rows(0..self.dense_width));
                for (scores, row) in scores.chunks_mut(columns).zip(&self.sparse[examples]) {
                    for &(feature, value) in row {
                        add_scaled(scores, value, coefficients.row(feature as usize));
                    }
                }
            },
        );
        scores
    }

    /// Sums `scores`, which has a row for each of the first examples, onto the features.
    pub fn transposed_times(&self, scores: &Matrix) -> Matrix {
        let (count, columns) = (scores.height(), scores.width);
        let stripe = |stripe: usize| {
            // Transposed, so that the wide matrix is read along its rows.
            let mut sum = Matrix::zeros(columns, self.dense_width);
            let (mut dense, mut term) = (Matrix::zeros(0, 1), sum.clone());
            for start in (stripe * CHUNK..count).step_by(STRIPES * CHUNK) {
                let examples = start..count.min(start + CHUNK);
                self.widen(examples.clone(), &mut dense);
                product(
                    &mut term.values,
                    1.0,
                    scores.view_rows(examples).transposed(),
                    dense.view(),
                );
                add_scaled(&mut sum.values, 1.0, &term.values);
            }
            sum
        };
        let stripes: Vec<_> =
            (0..STRIPES.min(count.div_ceil(CHUNK))).into_par_iter().map(stripe).collect();
        let mut dense = Matrix::zeros(columns, self.dense_width);
        stripes.iter().for_each(|stripe| add_scaled(&mut dense.values, 1.0, &stripe.values));

        let mut sums = Matrix { width: columns, values: dense.view().transposed().to_vec() };
        sums.values.resize(self.feature_sources.len() * columns, 0.0);
        for (row, scores) in self.sparse.iter().zip(scores.rows()) {
            for &(feature, value) in row {
                add_scaled(sums.row_mut(feature as usize), value, scores);
            }
        }
        sums
    }
}

fn widened(halves: &[f16]) -> Vec<f32> {
    let mut values = vec![0.0; halves.len()];
    widen(halves, &mut values);
    values
}

/// The mean of each block over the examples that have it.
fn centres(rows: &[Vec<f16>], width: usize, blocks: usize) -> Matrix {
    let mut centres = Matrix::zeros(blocks, width);
    // Starting above zero keeps a lone example from being its own centre, and so from vanishing.
    let mut counts = vec![0.01; blocks];
    for row in rows {
        for (block, vector) in widened(row).chunks(width).enumerate() {
            if Features::is_filled(vector) {
                add_scaled(centres.row_mut(block), 1.0, vector);
                counts[block] += 1.0;
            }
        }
    }
    for (block, count) in counts.into_iter().enumerate() {
        centres.row_mut(block).iter_mut().for_each(|sum| *sum /= count);
    }
    centres
}
