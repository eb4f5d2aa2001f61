//! The operations on any burn backend: the reference that the tuned code is tested against.

use burn::prelude::{Backend, Int, Tensor, TensorData};
use burn::tensor::activation::{gelu, gelu_approximate, relu, softmax};

use super::{Activation, Compute, Matrix};

/// Added to the scores of padding; it leaves them no weight after the softmax.
const MASKED: f32 = -1e9;

pub(crate) struct Burn<B: Backend> {
    device: B::Device,
}

pub(crate) struct Linear<B: Backend> {
    weight: Tensor<B, 2>,
    bias: Tensor<B, 2>,
}

pub(crate) struct Norm<B: Backend> {
    scale: Tensor<B, 2>,
    shift: Tensor<B, 2>,
    epsilon: f32,
}

impl<B: Backend> Burn<B> {
    pub fn new(device: B::Device) -> Self {
        Self { device }
    }

    fn matrix(&self, matrix: Matrix) -> Tensor<B, 2> {
        let shape = [matrix.height(), matrix.width];
        Tensor::from_data(TensorData::new(matrix.values, shape), &self.device)
    }

    fn row(&self, values: Vec<f32>) -> Tensor<B, 2> {
        self.matrix(Matrix { width: values.len(), values })
    }

    fn indices(&self, indices: &[u32]) -> Tensor<B, 1, Int> {
        let values: Vec<i32> = indices.iter().map(|&index| index as i32).collect();
        Tensor::from_data(TensorData::new(values, [indices.len()]), &self.device)
    }
}

fn normalize<B: Backend>(x: Tensor<B, 2>, norm: &Norm<B>) -> Tensor<B, 2> {
    let centred = x.clone() - x.mean_dim(1);
    let deviation = (centred.clone().square().mean_dim(1) + norm.epsilon).sqrt();
    centred / deviation * norm.scale.clone() + norm.shift.clone()
}

impl<B: Backend> Compute for Burn<B> {
    type Rows = Tensor<B, 2>;
    type Table = Tensor<B, 2>;
    type Linear = Linear<B>;
    type Norm = Norm<B>;

    const BATCH_ROWS: usize = 2048;

    fn prepare_table(&self, vectors: Matrix) -> Self::Table {
        self.matrix(vectors)
    }

    fn prepare_linear(&self, weight: Matrix, bias: Vec<f32>) -> Self::Linear {
        Linear { weight: self.matrix(weight), bias: self.row(bias) }
    }

    fn prepare_norm(&self, scale: Vec<f32>, shift: Vec<f32>, epsilon: f32) -> Self::Norm {
        Norm { scale: self.row(scale), shift: self.row(shift), epsilon }
    }

    fn embed(&self, lookups: &[(&Self::Table, &[u32])], norm: &Self::Norm) -> Self::Rows {
        let vectors = lookups.iter().map(|(table, ids)| self.gather(table, ids));
        normalize(vectors.reduce(Tensor::add).expect("there is a table"), norm)
    }

    fn linear(&self, x: &Self::Rows, linear: &Self::Linear, activation: Activation) -> Self::Rows {
        let y = x.clone().matmul(linear.weight.clone().transpose()) + linear.bias.clone();
        match activation {
            Activation::None => y,
            Activation::Gelu => gelu(y),
            Activation::GeluTanh => gelu_approximate(y),
            Activation::Relu => relu(y),
        }
    }

    fn attention(&self, qkv: &Self::Rows, lengths: &[usize], heads: usize) -> Self::Rows {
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

    fn add_norm(&self, x: Self::Rows, residual: &Self::Rows, norm: &Self::Norm) -> Self::Rows {
        normalize(self.add(x, residual), norm)
    }

    fn gather(&self, x: &Self::Rows, rows: &[u32]) -> Self::Rows {
        x.clone().select(0, self.indices(rows))
    }

    fn to_host(&self, x: Self::Rows) -> Matrix {
        Matrix { width: x.dims()[1], values: x.into_data().iter::<f32>().collect() }
    }
}
