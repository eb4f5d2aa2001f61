//! Matrix products on prepacked weights, with their bias and activation.

use rayon::prelude::*;
use relgraph_kernels::{InstructionSet, IntegerLinear};
use rten_gemm::{GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::buffer::Rows;
use crate::compute::matrix::F32_GEMM;
use crate::compute::{Activation, Matrix, Stream, add_scaled};

/// Few enough that a block's outputs are still in cache for the bias and activation.
const BLOCK_ROWS: usize = 64;

pub(crate) enum Linear {
    F32 { weights: PackedBMatrix<f32>, bias: Vec<f32> },
    Integer(IntegerLinear),
}

impl Linear {
    pub fn f32(weight: &Matrix, bias: Vec<f32>) -> Self {
        Self::F32 { weights: F32_GEMM.prepack_b(weight.view().transposed()), bias }
    }

    pub fn int8(weight: &Stream, bias: &[f32]) -> Self {
        let set = InstructionSet::fastest();
        let set = if weight.meets_outliers { set.unpaired() } else { set };
        Self::Integer(IntegerLinear::new(set, weight.width, bias, &weight.read))
    }

    pub fn apply(&self, x: &Rows, activation: Activation) -> Rows {
        match self {
            Self::F32 { weights, bias } => apply_f32(weights, bias, x, activation),
            Self::Integer(linear) => {
                let mut out = Rows::reuse(x.height(), linear.outputs());
                linear.apply(x.values(), activation, out.values_mut());
                out
            }
        }
    }
}

fn apply_f32(weights: &PackedBMatrix<f32>, bias: &[f32], x: &Rows, activation: Activation) -> Rows {
    let (inputs, outputs) = (x.width(), bias.len());
    let mut out = Rows::reuse(x.height(), outputs);
    let blocks = x.values().par_chunks(BLOCK_ROWS * inputs);
    blocks.zip(out.values_mut().par_chunks_mut(BLOCK_ROWS * outputs)).for_each(|(x, out)| {
        let x = NdTensorView::from_data([x.len() / inputs, inputs], x);
        F32_GEMM
            .gemm(out, GemmInputA::Unpacked(x), GemmInputB::Packed(weights), GemmOptions::default())
            .expect("the input is as wide as the weights");
        out.chunks_exact_mut(outputs).for_each(|row| add_scaled(row, 1.0, bias));
        activation.apply(out);
    });
    out
}
