//! The operations tuned for the CPU.
//!
//! A row's result depends only on its own sequence, never on the batch or the number of threads.

mod attention;
mod buffer;
mod linear;
mod quantize;

use half::f16;
use half::slice::HalfFloatSliceExt;
use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use self::buffer::Rows;
use self::linear::Linear;
use super::{Activation, Compute, Matrix, add_scaled};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cpu {
    Int8,
    F32,
}

pub(crate) enum Table {
    Full(Matrix),
    /// Half the memory, for an error far below that of the int8 products.
    Half(Vec<f16>),
}

pub(crate) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn apply(&self, row: &mut [f32]) {
        let mean = Sum::new(row).dispatch() / row.len() as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + self.epsilon).sqrt().recip(),
            element_scale: Some(&self.scale),
            bias: 0.0,
            element_bias: Some(&self.shift),
        };
        Normalize::new_mut(row, options).dispatch();
    }
}

impl Compute for Cpu {
    type Rows = Rows;
    type Table = Table;
    type Linear = Linear;
    type Norm = Norm;

    const BATCH_ROWS: usize = 512;

    fn prepare_table(&self, vectors: Matrix) -> Table {
        if *self == Self::F32 {
            return Table::Full(vectors);
        }
        let mut halves = vec![f16::ZERO; vectors.values.len()];
        halves.convert_from_f32_slice(&vectors.values);
        Table::Half(halves)
    }

    fn prepare_linear(&self, weight: Matrix, bias: Vec<f32>) -> Linear {
        match self {
            Self::Int8 => Linear::int8(weight, bias),
            Self::F32 => Linear::f32(&weight, bias),
        }
    }

    fn prepare_norm(&self, scale: Vec<f32>, shift: Vec<f32>, epsilon: f32) -> Norm {
        Norm { scale, shift, epsilon }
    }

    fn embed(&self, lookups: &[(&Table, &[u32])], norm: &Norm) -> Rows {
        let width = norm.scale.len();
        let mut out = Rows::reuse(lookups[0].1.len(), width);
        let mut widened = vec![0.0; width];
        for (index, row) in out.rows_mut().enumerate() {
            row.fill(0.0);
            for (table, ids) in lookups {
                let id = ids[index] as usize;
                match table {
                    Table::Full(vectors) => add_scaled(row, 1.0, vectors.row(id)),
                    Table::Half(halves) => {
                        halves[id * width..][..width].convert_to_f32_slice(&mut widened);
                        add_scaled(row, 1.0, &widened);
                    }
                }
            }
            norm.apply(row);
        }
        out
    }

    fn linear(&self, x: &Rows, linear: &Linear, activation: Activation) -> Rows {
        linear.apply(x, activation)
    }

    fn attention(&self, qkv: &Rows, lengths: &[usize], heads: usize) -> Rows {
        attention::attend(qkv, lengths, heads)
    }

    fn add(&self, mut x: Rows, y: &Rows) -> Rows {
        add_scaled(x.values_mut(), 1.0, y.values());
        x
    }

    fn add_norm(&self, mut x: Rows, residual: &Rows, norm: &Norm) -> Rows {
        for (index, row) in x.rows_mut().enumerate() {
            add_scaled(row, 1.0, residual.row(index));
            norm.apply(row);
        }
        x
    }

    fn gather(&self, x: &Rows, rows: &[u32]) -> Rows {
        let mut out = Rows::reuse(rows.len(), x.width());
        for (row, &source) in out.rows_mut().zip(rows) {
            row.copy_from_slice(x.row(source as usize));
        }
        out
    }

    fn to_host(&self, x: Rows) -> Matrix {
        Matrix { width: x.width(), values: x.values().to_vec() }
    }
}
