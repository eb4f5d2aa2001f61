//! What training minimises.

use burn::prelude::Tensor;
use burn::tensor::activation::{log_sigmoid, log_softmax};

use crate::Result;
use crate::compute::{Activation, Burn, Compute, Kernels, Matrix};
use crate::model::{Blocks, Classifier};
use crate::network::{AMR_PREFIX, AmrBatch, AmrEncoder, Batch, Loader, Network};

/// A forward pass ends with the item that takes it to this many rows.
pub(super) const MOST_ROWS: usize = 2048;
/// Contrastive Tension compares a graph with itself, and with the others of a group this large.
pub(super) const GROUP: usize = 4;
/// Starts the names of the second copy that Contrastive Tension trains and then discards.
pub(super) const TWIN_PREFIX: &str = "twin.";
/// Turns the cosines of a batch into logits.
const SHARPNESS: f32 = 10.0;

#[derive(Clone, Copy)]
pub(super) enum Loss {
    /// Cross-entropy over this many labels.
    Labels(usize),
    /// Cross-entropy of finding each graph's second view among the others' second views.
    InBatch(Blocks),
    /// Carlsson et al. (2021): whether two encoders' vectors are of one graph, by their product.
    Tension(Blocks),
}

/// One forward pass.
#[derive(Default)]
pub(super) struct Lesson {
    /// Pairs to classify, and their labels.
    pub batch: Batch,
    pub labels: Vec<usize>,
    /// Two views of some graphs. Tension's first has only the leader of each group.
    pub views: [AmrBatch; 2],
    /// How many pairs or graphs there are.
    pub size: usize,
    /// Seeds dropout.
    pub seed: u64,
}

pub(super) enum Learner<C: Compute> {
    Classifier(Box<Network<C>>, C::Linear),
    /// The encoder of the first view and, if it is another, that of the second.
    Encoders(Vec<AmrEncoder<C>>),
}

impl Loss {
    /// What guessing at random costs. A raw product has no such scale.
    pub fn of_guessing(self, batch_size: usize) -> Option<f32> {
        match self {
            Self::Labels(count) => Some((count as f32).ln()),
            Self::InBatch(_) => Some((batch_size as f32).ln()),
            Self::Tension(_) => None,
        }
    }

    pub fn load<C: Compute>(self, loader: &Loader<C>) -> Result<Learner<C>> {
        let config = &loader.checkpoint.config;
        let copies = match self {
            Self::Labels(count) => {
                let inputs = config.width * config.pairs().map_or(1, |pairs| pairs.vector_blocks());
                let head = loader.linear(Classifier::TRAINED, count, inputs)?;
                return Ok(Learner::Classifier(Network::load(loader)?.into(), head));
            }
            Self::InBatch(_) => &[""][..],
            Self::Tension(_) => &["", TWIN_PREFIX],
        };
        let amr = config.amr().expect("a graph encoder is being trained");
        let load = |copy: &&str| AmrEncoder::load(loader, amr, &[copy, AMR_PREFIX].concat());
        Ok(Learner::Encoders(copies.iter().map(load).collect::<Result<_>>()?))
    }

    /// The sum over the lesson's pairs or graphs.
    pub fn of<B: Kernels>(
        self,
        compute: &Burn<B>,
        learner: &Learner<Burn<B>>,
        lesson: &Lesson,
    ) -> Tensor<B, 1> {
        let Lesson { batch, labels, views, size, .. } = lesson;
        let encoders = match learner {
            Learner::Encoders(encoders) => encoders,
            Learner::Classifier(network, head) => {
                let vectors = network.run(compute, batch, &batch.read_rows([]), 1).pair_vectors;
                let vectors = compute.dropout(vectors.expect("training has a pair network"));
                let logits = compute.linear(&vectors, head, Activation::None);
                return cross_entropy(compute, logits, labels.iter().copied());
            }
        };
        let means = [0, 1].map(|view| encoders[view % encoders.len()].run(compute, &views[view]));
        match self {
            Self::Tension(blocks) => {
                let [leaders, all] = means.map(|means| compute.join(means, blocks.0.len()));
                let mut signs = Matrix::zeros(size.div_ceil(GROUP), *size);
                for graph in 0..*size {
                    signs.row_mut(graph / GROUP)[graph] =
                        if graph % GROUP == 0 { 1.0 } else { -1.0 };
                }
                let signs = compute.upload(signs);
                let products = leaders.matmul(all.transpose());
                -(log_sigmoid(products * signs.clone()) * signs.abs()).sum()
            }
            Self::InBatch(Blocks(weights)) => {
                let weights = compute.upload(Matrix { width: 1, values: weights.repeat(*size) });
                let [first, second] = means.map(|means| {
                    unit_rows(
                        compute.join(unit_rows(means) * weights.clone(), weights.dims()[0] / size),
                    )
                });
                cross_entropy(compute, first.matmul(second.transpose()) * SHARPNESS, 0..*size)
            }
            Self::Labels(_) => unreachable!("labels are learned by a classifier"),
        }
    }
}

fn unit_rows<B: Kernels>(x: Tensor<B, 2>) -> Tensor<B, 2> {
    x.clone() / ((x.clone() * x).sum_dim(1) + 1e-12).sqrt()
}

fn cross_entropy<B: Kernels>(
    compute: &Burn<B>,
    logits: Tensor<B, 2>,
    answers: impl Iterator<Item = usize>,
) -> Tensor<B, 1> {
    let [height, width] = logits.dims();
    let mut targets = Matrix::zeros(height, width);
    answers.enumerate().for_each(|(row, answer)| targets.row_mut(row)[answer] = -1.0);
    (log_softmax(logits, 1) * compute.upload(targets)).sum()
}
