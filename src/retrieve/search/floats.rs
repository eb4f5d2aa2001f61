//! Ceilings from floating-point products, on any device.

use rayon::prelude::*;

use super::{Ceilings, Screen, blocks_of, rounding_margin};
use crate::Result;
use crate::compute::{Activation, Compute, ComputeTask, Matrix};

/// A GPU's tensor cores may cut each factor to 10 bits, which costs up to half of this.
const TENSOR_CORE_MARGIN: f32 = 1.0 / 256.0;

/// Each block is a linear layer, with the margin for its bias.
struct FloatScreen<C: Compute> {
    compute: C,
    blocks: Vec<C::Linear>,
}

pub(super) struct StartScreen;

impl ComputeTask for StartScreen {
    type Output = Box<dyn Screen>;

    fn run<C: Compute>(self, compute: C) -> Result<Self::Output> {
        Ok(Box::new(FloatScreen { compute, blocks: Vec::new() }))
    }
}

impl<C: Compute> Screen for FloatScreen<C> {
    fn block_rows(&self) -> usize {
        C::BATCH_ROWS
    }

    fn update(&mut self, vectors: &Matrix, first_block: usize) {
        let (compute, width) = (&self.compute, vectors.width);
        let margin = TENSOR_CORE_MARGIN + rounding_margin(width);
        let layer = |values: &[f32]| {
            let weight = Matrix { width, values: values.to_vec() };
            let bias = Matrix { width: weight.height(), values: vec![margin; weight.height()] };
            compute.prepare_linear(compute.upload(weight), Some(compute.upload(bias)))
        };
        self.blocks.truncate(first_block);
        self.blocks.par_extend(blocks_of(vectors, C::BATCH_ROWS, first_block).map(layer));
    }

    fn ceilings(&self, queries: &Matrix) -> Ceilings<'_> {
        let compute = &self.compute;
        let table = compute.prepare_table(compute.upload(queries.clone()));
        let queries = compute.look_up(&table, &Vec::from_iter(0..queries.height() as u32));
        Box::new(move |block, ceilings| {
            let products = compute.linear(&queries, &self.blocks[block], Activation::None);
            *ceilings = compute.to_host(products).values;
        })
    }
}
