//! The transformer that BERT, RoBERTa and DistilBERT share.

use rayon::prelude::*;

use super::config::Config;
use super::{Loader, Sequences};
use crate::Result;
use crate::compute::{Activation, Compute};

pub(crate) const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const TOKEN_TYPES: &str = "embeddings.token_type_embeddings.weight";

pub(super) struct Encoder<C: Compute> {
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

impl<C: Compute> Layer<C> {
    fn load(loader: &Loader<C>, index: usize) -> Result<Self> {
        let Config { names, width, inner_width, .. } = loader.checkpoint.config;
        let name = |part: &str| format!("{}.{index}.{part}", names.layer);
        Ok(Self {
            query_key_value: loader.joined_linear(
                &names.query_key_value.map(name),
                width,
                width,
            )?,
            attention_output: loader.linear(&name(names.attention_output), width, width)?,
            attention_norm: loader.norm(&name(names.attention_norm), width)?,
            expand: loader.linear(&name(names.expand), inner_width, width)?,
            contract: loader.linear(&name(names.contract), width, inner_width)?,
            output_norm: loader.norm(&name(names.output_norm), width)?,
        })
    }
}

impl<C: Compute> Encoder<C> {
    pub fn load(loader: &Loader<C>) -> Result<Self> {
        let config = &loader.checkpoint.config;
        let whole_table =
            |name| loader.table(name, loader.checkpoint.tensors.height(name)?.max(1), config.width);
        let layer = |index| Layer::load(loader, index);
        let (words, layers) = rayon::join(
            || whole_table(WORDS),
            || (0..config.layers).into_par_iter().map(layer).collect::<Result<_>>(),
        );
        Ok(Self {
            words: words?,
            layers: layers?,
            positions: loader.table(POSITIONS, config.positions, config.width)?,
            token_types: config.has_token_types.then(|| whole_table(TOKEN_TYPES)).transpose()?,
            norm: loader.norm("embeddings.LayerNorm", config.width)?,
            first_position: config.first_position,
            heads: config.heads,
            activation: config.activation,
        })
    }

    /// The last layer's states at `rows`, and the sum of those of the `lower_layers` below it.
    /// `extra` is added to the pieces' embeddings.
    pub fn run(
        &self,
        compute: &C,
        batch: &Sequences,
        extra: Option<C::Rows>,
        rows: &[u32],
        lower_layers: usize,
    ) -> (C::Rows, Option<C::Rows>) {
        let (last, lower) = self.layers.split_last().expect("an encoder has a layer");
        let mut x = self.embed(compute, batch, extra);
        let mut sum = None;
        for (index, layer) in lower.iter().enumerate() {
            x = self.transform(compute, layer, &x, &self.attend(compute, layer, &x, batch));
            if index + lower_layers >= lower.len() {
                sum = Some(
                    sum.iter()
                        .fold(compute.gather(&x, rows), |states, sum| compute.add(states, sum)),
                );
            }
        }
        // Nothing attends to the last layer's output, so only the wanted rows go through it.
        let attended = compute.gather(&self.attend(compute, last, &x, batch), rows);
        (self.transform(compute, last, &compute.gather(&x, rows), &attended), sum)
    }

    fn embed(&self, compute: &C, batch: &Sequences, extra: Option<C::Rows>) -> C::Rows {
        let first = self.first_position as u32;
        let positions = Vec::from_iter(batch.positions.iter().map(|position| first + position));
        let first_type = self
            .token_types
            .as_ref()
            .map(|table| compute.look_up(table, &vec![0; batch.ids.len()]));
        let sum = first_type
            .iter()
            .chain(&extra)
            .fold(compute.look_up(&self.words, &batch.ids), |sum, x| compute.add(sum, x));
        compute.dropout(compute.add_norm(
            sum,
            &compute.look_up(&self.positions, &positions),
            &self.norm,
        ))
    }

    fn attend(&self, compute: &C, layer: &Layer<C>, x: &C::Rows, batch: &Sequences) -> C::Rows {
        let qkv = compute.linear(x, &layer.query_key_value, Activation::None);
        compute.attention(&qkv, &batch.lengths, self.heads)
    }

    /// The part of a layer that treats each row alone.
    fn transform(&self, compute: &C, layer: &Layer<C>, x: &C::Rows, attended: &C::Rows) -> C::Rows {
        let update = compute.linear(attended, &layer.attention_output, Activation::None);
        let x = compute.add_norm(compute.dropout(update), x, &layer.attention_norm);
        let inner = compute.linear(&x, &layer.expand, self.activation);
        let update = compute.linear(&inner, &layer.contract, Activation::None);
        compute.add_norm(compute.dropout(update), &x, &layer.output_norm)
    }
}
