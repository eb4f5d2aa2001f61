//! Matrix products on prepacked weights, with their bias and activation.

use once_cell::sync::Lazy;
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdUnaryOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{ApproxGelu, Elu, Gelu, Tanh};

use super::buffer::Rows;
use super::quantize;
use crate::compute::matrix::F32_GEMM;
use crate::compute::vector::vectorized;
use crate::compute::{Activation, Matrix, add_scaled};

/// Few enough that a block's outputs are still in cache for the bias and activation.
const BLOCK_ROWS: usize = 64;

static INT8_GEMM: Lazy<&GemmExecutor<u8, i8, i32>> = Lazy::new(|| Box::leak(Box::default()));

pub(crate) struct Linear {
    inputs: usize,
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    F32(PackedBMatrix<f32>),
    Int8 { codes: PackedBMatrix<i8>, steps: Vec<f32> },
}

impl Linear {
    pub fn f32(weight: &Matrix, bias: Vec<f32>) -> Self {
        let packed = F32_GEMM.prepack_b(weight.view().transposed());
        Self { inputs: weight.width, weights: Weights::F32(packed), bias }
    }

    pub fn int8(weight: Matrix, bias: Vec<f32>) -> Self {
        // Without VNNI, x86 sums pairs of products in 16 bits, which 7-bit weights cannot overflow.
        let levels = if INT8_GEMM.may_saturate() { 63.0 } else { 127.0 };
        let gain = quantize::rotation_gain(weight.width) as f32;
        let mut codes = vec![0; weight.values.len()];
        let mut scratch = vec![0.0; 2 * weight.width];
        let step = |(row, codes)| quantize::weights(row, levels, &mut scratch, codes) / gain;
        let steps = weight.rows().zip(codes.chunks_mut(weight.width)).map(step).collect();
        let codes = NdTensorView::from_data([weight.height(), weight.width], codes.as_slice());
        let codes = INT8_GEMM.prepack_b(codes.transposed());
        Self { inputs: weight.width, weights: Weights::Int8 { codes, steps }, bias }
    }

    pub fn apply(&self, x: &Rows, activation: Activation) -> Rows {
        let outputs = self.bias.len();
        let mut out = Rows::reuse(x.height(), outputs);
        let blocks = x.values().par_chunks(BLOCK_ROWS * self.inputs);
        blocks.zip(out.values_mut().par_chunks_mut(BLOCK_ROWS * outputs)).for_each(|(x, out)| {
            match &self.weights {
                Weights::F32(weights) => self.apply_f32(weights, x, out, activation),
                Weights::Int8 { codes, steps } => self.apply_int8(codes, steps, x, out, activation),
            }
        });
        out
    }

    fn apply_f32(&self, weights: &PackedBMatrix<f32>, x: &[f32], out: &mut [f32], act: Activation) {
        let x = NdTensorView::from_data([x.len() / self.inputs, self.inputs], x);
        F32_GEMM
            .gemm(out, GemmInputA::Unpacked(x), GemmInputB::Packed(weights), GemmOptions::default())
            .expect("the input is as wide as the weights");
        for row in out.chunks_exact_mut(self.bias.len()) {
            add_scaled(row, 1.0, &self.bias);
            activate(row, act);
        }
    }

    fn apply_int8(
        &self,
        weights: &PackedBMatrix<i8>,
        weight_steps: &[f32],
        x: &[f32],
        out: &mut [f32],
        activation: Activation,
    ) {
        let mut scratch = Rows::reuse(2, self.inputs);
        let mut codes = vec![0; x.len()];
        let code_rows = codes.chunks_exact_mut(self.inputs);
        let (steps, zeros): (Vec<f32>, Vec<u8>) = (x.chunks_exact(self.inputs).zip(code_rows))
            .map(|(row, codes)| quantize::activations(row, scratch.values_mut(), codes))
            .unzip();

        let codes = NdTensorView::from_data([steps.len(), self.inputs], codes.as_slice());
        let packed = INT8_GEMM
            .prepack_a_quantized(codes, QuantParams { zero_point: &zeros })
            .expect("each row has a zero point");
        let (a, b) = (GemmInputA::Packed(&packed), GemmInputB::Packed(weights));
        INT8_GEMM
            .gemm(bytemuck::cast_slice_mut(out), a, b, GemmOptions::default())
            .expect("the input is as wide as the weights");

        // The integer sums become floats in place.
        for (row, step) in out.chunks_exact_mut(self.bias.len()).zip(steps) {
            vectorized(
                #[inline(always)]
                || {
                    for ((y, weight_step), bias) in row.iter_mut().zip(weight_steps).zip(&self.bias)
                    {
                        *y = y.to_bits() as i32 as f32 * (step * weight_step) + bias;
                    }
                },
            );
            activate(row, activation);
        }
    }
}

pub(super) fn activate(row: &mut [f32], activation: Activation) {
    match activation {
        Activation::None => {}
        Activation::Elu => Elu { alpha: 1.0 }.map_mut(row),
        Activation::Gelu => Gelu {}.map_mut(row),
        Activation::GeluTanh => ApproxGelu {}.map_mut(row),
        Activation::Tanh => Tanh {}.map_mut(row),
        Activation::Relu => row.iter_mut().for_each(|y| *y = y.max(0.0)),
    }
}
