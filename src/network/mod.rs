//! The tokenizer and the networks, each written once against [`Compute`].

mod amr;
mod batch;
mod checkpoint;
mod config;
mod encoder;
mod linearised;
mod loader;
mod pairs;
mod rgcn;
mod tensors;
#[cfg(test)]
mod tests;
mod tokenizer;

pub(crate) use self::amr::{
    ADAPTER_LAYERS, AMR_PREFIX, AmrBatch, AmrConfig, AmrEncoder, Summarize, Summarizer,
};
pub(crate) use self::batch::{Batch, Message, Sequences};
pub(crate) use self::checkpoint::Checkpoint;
use self::encoder::Encoder;
pub(crate) use self::encoder::WORDS;
pub(crate) use self::linearised::{Item, Linearised};
pub(crate) use self::loader::Loader;
pub use self::pairs::Architecture;
use self::pairs::PairNetwork;
pub(crate) use self::pairs::{PAIR_PREFIX, PairConfig};
pub(crate) use self::rgcn::{GRAPH_LAYERS, GraphConfig};
pub(crate) use self::tensors::{Tensors, read_file};
pub(crate) use self::tokenizer::{Pieces, Tokenizer};
use crate::Result;
use crate::compute::{Compute, Matrix};

/// A text encoder and, if one was trained with it, the network that makes a vector of each pair.
pub(crate) struct Network<C: Compute> {
    encoder: Encoder<C>,
    pairs: Option<PairNetwork<C>>,
}

pub(crate) struct Output<Rows> {
    /// The states of the rows that were asked for, summed over the top layers.
    pub states: Option<Rows>,
    pub pair_vectors: Option<Rows>,
}

impl<C: Compute> Network<C> {
    pub fn load(loader: &Loader<C>) -> Result<Self> {
        let pairs =
            loader.checkpoint.config.pairs().map(|config| PairNetwork::load(loader, config));
        Ok(Self { encoder: Encoder::load(loader)?, pairs: pairs.transpose()? })
    }

    /// `rows` are ascending, and include all that the batch's pairs read.
    pub fn run(
        &self,
        compute: &C,
        batch: &Batch,
        rows: &[u32],
        summed_layers: usize,
    ) -> Output<C::Rows> {
        // A network that reads only the graph needs no pass over the text.
        let encoded = (!rows.is_empty()).then(|| {
            let markers = self.pairs.as_ref().and_then(|pairs| pairs.embed_markers(compute, batch));
            self.encoder.run(compute, &batch.texts, markers, rows, summed_layers - 1)
        });
        let last = encoded.as_ref().map(|(last, _)| last);
        let pair_vectors = self.pairs.as_ref().map(|pairs| pairs.run(compute, batch, last, rows));
        let sum = |(last, lower): (_, Option<_>)| {
            lower.iter().fold(last, |sum, lower| compute.add(sum, lower))
        };
        Output { states: encoded.map(sum), pair_vectors }
    }
}

/// A network on any device.
pub(crate) trait Encode: Send + Sync {
    fn batch_rows(&self) -> usize;
    fn encode(&self, batch: &Batch, rows: &[u32], summed_layers: usize) -> Output<Matrix>;
}

impl<C: Compute> Encode for (C, Network<C>) {
    fn batch_rows(&self) -> usize {
        C::BATCH_ROWS
    }

    fn encode(&self, batch: &Batch, rows: &[u32], summed_layers: usize) -> Output<Matrix> {
        let (compute, network) = self;
        let Output { states, pair_vectors } = network.run(compute, batch, rows, summed_layers);
        Output {
            states: states.map(|states| compute.to_host(states)),
            pair_vectors: pair_vectors.map(|vectors| compute.to_host(vectors)),
        }
    }
}
