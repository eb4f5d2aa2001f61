//! The transformer that BERT, RoBERTa and DistilBERT share.

use rayon::prelude::*;

use super::Tensors;
use super::config::Config;
use crate::Result;
use crate::compute::{Activation, Compute, Matrix};

pub(super) const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const TOKEN_TYPES: &str = "embeddings.token_type_embeddings.weight";

/// Sequences of piece ids, packed end to end.
#[derive(Default)]
pub(crate) struct Batch {
    pub ids: Vec<u32>,
    pub lengths: Vec<usize>,
}

impl Batch {
    /// Adds a sequence and returns its first row.
    pub fn push(&mut self, ids: &[u32]) -> usize {
        self.lengths.push(ids.len());
        self.ids.extend(ids);
        self.ids.len() - ids.len()
    }
}

/// An encoder on any device.
pub(crate) trait Encode: Send + Sync {
    fn batch_rows(&self) -> usize;

    /// The states of the given rows, summed over the last `summed_layers` layers.
    fn encode(&self, batch: &Batch, rows: &[u32], summed_layers: usize) -> Matrix;
}

pub(super) struct Encoder<C: Compute> {
    compute: C,
    words: C::Table,
    positions: C::Table,
    token_types: Option<C::Table>,
    norm: C::Norm,
    layers: Vec<Layer<C>>,
    first_position: usize,
    heads: usize,
    activation: Activation,
}

struct Layer<C: Compute> {
    query_key_value: C::Linear,
    attention_output: C::Linear,
    attention_norm: C::Norm,
    expand: C::Linear,
    contract: C::Linear,
    output_norm: C::Norm,
}

struct Loader<'a, C> {
    compute: &'a C,
    config: &'a Config,
    tensors: &'a Tensors,
}

impl<C: Compute> Loader<'_, C> {
    fn table(&self, name: &str, height: usize) -> Result<C::Table> {
        Ok(self.compute.prepare_table(self.tensors.matrix(
            name,
            height.max(1),
            self.config.width,
        )?))
    }

    /// Several layers on the same input become one, with their outputs side by side.
    fn linear(&self, names: &[String], outputs: usize, inputs: usize) -> Result<C::Linear> {
        let joined = |suffix: &str, shape: &[usize]| {
            let part = |name| self.tensors.values(&format!("{name}.{suffix}"), shape);
            let mut values = part(&names[0])?;
            for name in &names[1..] {
                values.extend(part(name)?);
            }
            Ok(values)
        };
        let weight = Matrix { width: inputs, values: joined("weight", &[outputs, inputs])? };
        Ok(self.compute.prepare_linear(weight, joined("bias", &[outputs])?))
    }

    fn norm(&self, name: &str) -> Result<C::Norm> {
        let vector =
            |suffix| self.tensors.values(&format!("{name}.{suffix}"), &[self.config.width]);
        Ok(self.compute.prepare_norm(vector("weight")?, vector("bias")?, self.config.epsilon))
    }

    fn layer(&self, index: usize) -> Result<Layer<C>> {
        let Config { names, width, inner_width, .. } = *self.config;
        let name = |part: &str| format!("{}.{index}.{part}", names.layer);
        Ok(Layer {
            query_key_value: self.linear(&names.query_key_value.map(name), width, width)?,
            attention_output: self.linear(&[name(names.attention_output)], width, width)?,
            attention_norm: self.norm(&name(names.attention_norm))?,
            expand: self.linear(&[name(names.expand)], inner_width, width)?,
            contract: self.linear(&[name(names.contract)], width, inner_width)?,
            output_norm: self.norm(&name(names.output_norm))?,
        })
    }
}

impl<C: Compute> Encoder<C> {
    pub fn load(compute: C, config: &Config, tensors: &Tensors) -> Result<Self> {
        let loader = Loader { compute: &compute, config, tensors };
        let whole_table = |name| loader.table(name, tensors.height(name)?);
        let (words, layers) = rayon::join(
            || whole_table(WORDS),
            || {
                (0..config.layers)
                    .into_par_iter()
                    .map(|index| loader.layer(index))
                    .collect::<Result<_>>()
            },
        );
        Ok(Self {
            words: words?,
            layers: layers?,
            positions: loader.table(POSITIONS, config.positions)?,
            token_types: config.has_token_types.then(|| whole_table(TOKEN_TYPES)).transpose()?,
            norm: loader.norm("embeddings.LayerNorm")?,
            first_position: config.first_position,
            heads: config.heads,
            activation: config.activation,
            compute,
        })
    }

    fn embed(&self, batch: &Batch) -> C::Rows {
        let first = self.first_position as u32;
        let positions: Vec<u32> =
            batch.lengths.iter().flat_map(|&length| first..first + length as u32).collect();
        let first_type = vec![0; batch.ids.len()];
        let mut lookups = vec![(&self.words, &batch.ids[..]), (&self.positions, &positions[..])];
        lookups.extend(self.token_types.as_ref().map(|table| (table, &first_type[..])));
        self.compute.embed(&lookups, &self.norm)
    }

    fn attend(&self, layer: &Layer<C>, x: &C::Rows, batch: &Batch) -> C::Rows {
        let qkv = self.compute.linear(x, &layer.query_key_value, Activation::None);
        self.compute.attention(&qkv, &batch.lengths, self.heads)
    }

    /// The part of a layer that treats each row alone.
    fn transform(&self, layer: &Layer<C>, x: &C::Rows, attended: &C::Rows) -> C::Rows {
        let compute = &self.compute;
        let update = compute.linear(attended, &layer.attention_output, Activation::None);
        let x = compute.add_norm(update, x, &layer.attention_norm);
        let inner = compute.linear(&x, &layer.expand, self.activation);
        let update = compute.linear(&inner, &layer.contract, Activation::None);
        compute.add_norm(update, &x, &layer.output_norm)
    }
}

impl<C: Compute> Encode for Encoder<C> {
    fn batch_rows(&self) -> usize {
        C::BATCH_ROWS
    }

    fn encode(&self, batch: &Batch, rows: &[u32], summed_layers: usize) -> Matrix {
        let compute = &self.compute;
        let accumulate = |sum: Option<C::Rows>, states| match sum {
            Some(sum) => compute.add(sum, &states),
            None => states,
        };
        let (last, lower) = self.layers.split_last().expect("an encoder has a layer");
        let mut x = self.embed(batch);
        let mut sum = None;
        for (index, layer) in lower.iter().enumerate() {
            x = self.transform(layer, &x, &self.attend(layer, &x, batch));
            if index + summed_layers >= self.layers.len() {
                sum = Some(accumulate(sum, compute.gather(&x, rows)));
            }
        }
        // Nothing attends to the last layer's output, so only the wanted rows go through it.
        let attended = compute.gather(&self.attend(last, &x, batch), rows);
        compute.to_host(accumulate(sum, self.transform(last, &compute.gather(&x, rows), &attended)))
    }
}
