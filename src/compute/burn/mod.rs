//! The operations on any burn backend. They train, and the tuned code is tested against them.

mod autodiff;
mod flex;
mod kernels;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use burn::prelude::{Backend, Int, Tensor, TensorData};
use burn::tensor::IndexingUpdateOp;
use burn::tensor::activation::{gelu_approximate, relu, softmax};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) use self::kernels::{AdamStep, Kernels, Moments};
use super::{Activation, Compute, Groups, Matrix, Pooling};

/// Dropout zeroes this many values of every 256: about a tenth.
const DROPPED: u8 = 26;

/// Added to the scores of padding; it leaves them no weight after the softmax.
const MASKED: f32 = -1e9;

pub(crate) struct Burn<B: Backend> {
    device: B::Device,
    /// Ours, because a backend's generator is shared by the whole process.
    noise: Option<Mutex<ChaCha8Rng>>,
}

pub(crate) struct Linear<B: Backend> {
    weight: Tensor<B, 2>,
    bias: Option<Tensor<B, 2>>,
}

pub(crate) struct Norm<B: Backend> {
    scale: Tensor<B, 2>,
    shift: Tensor<B, 2>,
    epsilon: f32,
}

impl<B: Backend> Burn<B> {
    pub fn new(device: B::Device) -> Self {
        Self { device, noise: None }
    }

    /// Turns dropout on.
    pub fn with_noise(self, seed: u64) -> Self {
        Self { noise: Some(Mutex::new(ChaCha8Rng::seed_from_u64(seed))), ..self }
    }

    pub fn matrix(&self, matrix: Matrix) -> Tensor<B, 2> {
        let shape = [matrix.height(), matrix.width];
        Tensor::from_data(TensorData::new(matrix.values, shape), &self.device)
    }

    fn row(&self, values: Vec<f32>) -> Tensor<B, 2> {
        self.matrix(Matrix { width: values.len(), values })
    }

    pub fn indices(&self, indices: &[u32]) -> Tensor<B, 1, Int> {
        let values: Vec<i32> = indices.iter().map(|&index| index as i32).collect();
        Tensor::from_data(TensorData::new(values, [indices.len()]), &self.device)
    }
}

impl<B: Kernels> Compute for Burn<B> {
    type Rows = Tensor<B, 2>;
    type Parameter = Tensor<B, 2>;
    type Table = Tensor<B, 2>;
    type Linear = Linear<B>;
    type Norm = Norm<B>;

    const BATCH_ROWS: usize = 2048;

    fn upload(&self, values: Matrix) -> Self::Parameter {
        self.matrix(values)
    }

    fn prepare_table(&self, vectors: Self::Parameter) -> Self::Table {
        vectors
    }

    fn prepare_linear(
        &self,
        weight: Self::Parameter,
        bias: Option<Self::Parameter>,
    ) -> Self::Linear {
        Linear { weight, bias }
    }

    fn prepare_norm(
        &self,
        scale: Self::Parameter,
        shift: Self::Parameter,
        epsilon: f32,
    ) -> Self::Norm {
        Norm { scale, shift, epsilon }
    }

    fn look_up(&self, table: &Self::Table, ids: &[u32]) -> Self::Rows {
        self.gather(table, ids)
    }

    fn linear(&self, x: &Self::Rows, linear: &Self::Linear, activation: Activation) -> Self::Rows {
        self.activate(B::affine(x.clone(), linear.weight.clone(), linear.bias.clone()), activation)
    }

    fn attention(&self, qkv: &Self::Rows, lengths: &[usize], heads: usize) -> Self::Rows {
        if let Some(attended) = B::own_attention(qkv, lengths, heads) {
            return attended;
        }
        let width = qkv.dims()[1] / 3;
        let (count, longest) = (lengths.len(), lengths.iter().copied().max().unwrap_or(0));

        // Batched products need equal lengths, so pad here and unpad below.
        let (mut padded, mut unpadded, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for &length in lengths {
            let (first_row, first_slot) = (unpadded.len(), padded.len());
            padded.extend((0..longest).map(|slot| (first_row + slot.min(length - 1)) as u32));
            unpadded.extend((0..length).map(|slot| (first_slot + slot) as u32));
            mask.extend((0..longest).map(|slot| if slot < length { 0.0 } else { MASKED }));
        }
        let qkv = self.gather(qkv, &padded);
        let [query, key, value] = [0, 1, 2].map(|part| {
            let part = qkv.clone().narrow(1, part * width, width);
            part.reshape([count, longest, heads, width / heads]).swap_dims(1, 2)
        });

        let scores = query.matmul(key.transpose()) / ((width / heads) as f32).sqrt();
        let weights = softmax(scores + self.row(mask).reshape([count, 1, 1, longest]), 3);
        let mixed = weights.matmul(value).swap_dims(1, 2).reshape([count * longest, width]);
        self.gather(&mixed, &unpadded)
    }

    fn add(&self, x: Self::Rows, y: &Self::Rows) -> Self::Rows {
        x + y.clone()
    }

    fn normalize(&self, x: Self::Rows, norm: &Self::Norm) -> Self::Rows {
        B::standardize(x, norm.epsilon).0 * norm.scale.clone() + norm.shift.clone()
    }

    fn activate(&self, x: Self::Rows, activation: Activation) -> Self::Rows {
        match activation {
            Activation::None => x,
            // burn's own takes the exponential of large values too, which spoils the gradient.
            Activation::Elu => relu(x.clone()) + relu(x.neg()).neg().exp() - 1.0,
            Activation::Gelu => B::exact_gelu(x),
            Activation::GeluTanh => gelu_approximate(x),
            Activation::Relu => relu(x),
            Activation::Tanh => x.tanh(),
        }
    }

    fn gather(&self, x: &Self::Rows, rows: &[u32]) -> Self::Rows {
        x.clone().select(0, self.indices(rows))
    }

    fn pool(&self, x: &Self::Rows, groups: &Groups, pooling: Pooling) -> Self::Rows {
        // Groups are padded to a power of two, and those of one size are reduced together.
        let mut by_size: BTreeMap<usize, Vec<(u32, &[u32])>> = BTreeMap::new();
        for (index, group) in (0..).zip(groups.iter()).filter(|(_, group)| !group.is_empty()) {
            by_size.entry(group.len().next_power_of_two()).or_default().push((index, group));
        }
        let width = x.dims()[1];
        let mut pooled = Tensor::zeros([groups.len(), width], &self.device);
        for (size, members) in by_size {
            let slots =
                || members.iter().flat_map(|&(_, group)| (0..size).map(move |slot| (group, slot)));
            let rows: Vec<u32> = slots().map(|(group, slot)| group[slot % group.len()]).collect();
            let padded = self.gather(x, &rows).reshape([members.len(), size, width]);
            let share = |(group, slot): (&[u32], usize)| {
                let divisor = if pooling == Pooling::Mean { group.len() } else { 1 };
                f32::from(slot < group.len()) / divisor as f32
            };
            let reduced = match pooling {
                _ if size == 1 => padded,
                Pooling::Max => padded.max_dim(1),
                _ => (padded
                    * self.row(slots().map(share).collect()).reshape([members.len(), size, 1]))
                .sum_dim(1),
            };
            let targets: Vec<u32> = members.iter().map(|&(index, _)| index).collect();
            let reduced = reduced.reshape([members.len(), width]);
            pooled =
                pooled.select_assign(0, self.indices(&targets), reduced, IndexingUpdateOp::Add);
        }
        pooled
    }

    fn stack(&self, parts: Vec<Self::Rows>) -> Self::Rows {
        Tensor::cat(parts, 0)
    }

    fn join(&self, x: Self::Rows, count: usize) -> Self::Rows {
        let [height, width] = x.dims();
        x.reshape([height / count, width * count])
    }

    fn outer(&self, scales: &Self::Rows, x: &Self::Rows) -> Self::Rows {
        (scales.clone().unsqueeze_dim::<3>(2) * x.clone().unsqueeze_dim(1)).flatten(1, 2)
    }

    fn to_host(&self, x: Self::Rows) -> Matrix {
        Matrix { width: x.dims()[1], values: x.into_data().into_vec().expect("tensors hold f32") }
    }

    fn dropout(&self, x: Self::Rows) -> Self::Rows {
        let Some(noise) = &self.noise else { return x };
        let [height, width] = x.dims();
        let mut draws = vec![0; height * width];
        noise.lock().unwrap_or_else(PoisonError::into_inner).fill_bytes(&mut draws);
        let gain = 256.0 / (256.0 - f32::from(DROPPED));
        let values = draws.iter().map(|&draw| f32::from(draw >= DROPPED) * gain).collect();
        x * self.matrix(Matrix { width, values })
    }
}
