//! The operations tuned for the CPU.
//!
//! A row's result depends only on its own sequence, never on the batch or the number of threads.

mod buffer;
mod linear;

use rayon::prelude::*;
use rten_simd::f16;

use self::buffer::Rows;
use self::linear::Linear;
use super::{
    Activation, Compute, Groups, Matrix, Pooling, Stream, add_scaled, attention, narrow,
    standardize, widen,
};

/// How much of a table is read at a time.
const BLOCK_VALUES: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cpu {
    Int8,
    F32,
}

pub(crate) enum Table {
    Full(Matrix),
    /// Half the memory, for an error far below that of the int8 products.
    Half {
        width: usize,
        values: Vec<f16>,
    },
}

pub(crate) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn apply(&self, row: &mut [f32]) {
        standardize(row, self.epsilon, Some([&self.scale, &self.shift]));
    }
}

impl Compute for Cpu {
    type Rows = Rows;
    type Parameter = Stream;
    type Table = Table;
    type Linear = Linear;
    type Norm = Norm;

    /// More take more memory and are no faster.
    const BATCH_ROWS: usize = 256;

    fn upload(&self, values: Matrix) -> Stream {
        values.into()
    }

    fn upload_stream(&self, values: Stream) -> Stream {
        values
    }

    fn prepare_table(&self, vectors: Stream) -> Table {
        if *self == Self::F32 {
            return Table::Full(vectors.whole());
        }
        let mut values = vec![f16::default(); vectors.len];
        values.par_chunks_mut(BLOCK_VALUES).enumerate().for_each_init(
            Vec::new,
            |block, (index, halves)| {
                block.resize(halves.len(), 0.0);
                (vectors.read)(index * BLOCK_VALUES, block);
                halves.copy_from_slice(&narrow(block));
            },
        );
        Table::Half { width: vectors.width, values }
    }

    fn prepare_linear(&self, weight: Stream, bias: Option<Stream>) -> Linear {
        let bias =
            bias.map_or_else(|| vec![0.0; weight.len / weight.width], |bias| bias.whole().values);
        match self {
            Self::Int8 => Linear::int8(&weight, &bias),
            Self::F32 => Linear::f32(&weight.whole(), bias),
        }
    }

    fn prepare_norm(&self, scale: Stream, shift: Stream, epsilon: f32) -> Norm {
        Norm { scale: scale.whole().values, shift: shift.whole().values, epsilon }
    }

    fn look_up(&self, table: &Table, ids: &[u32]) -> Rows {
        let (Table::Full(Matrix { width, .. }) | Table::Half { width, .. }) = *table;
        let mut out = Rows::reuse(ids.len(), width);
        for (row, &id) in out.rows_mut().zip(ids) {
            match table {
                Table::Full(vectors) => row.copy_from_slice(vectors.row(id as usize)),
                Table::Half { values, .. } => widen(&values[id as usize * width..][..width], row),
            }
        }
        out
    }

    fn linear(&self, x: &Rows, linear: &Linear, activation: Activation) -> Rows {
        linear.apply(x, activation)
    }

    fn attention(&self, qkv: &Rows, lengths: &[usize], heads: usize) -> Rows {
        let mut out = Rows::reuse(qkv.height(), qkv.width() / 3);
        attention::attend(qkv.values(), lengths, heads, out.values_mut());
        out
    }

    fn add(&self, mut x: Rows, y: &Rows) -> Rows {
        add_scaled(x.values_mut(), 1.0, y.values());
        x
    }

    fn normalize(&self, mut x: Rows, norm: &Norm) -> Rows {
        x.rows_mut().for_each(|row| norm.apply(row));
        x
    }

    fn activate(&self, mut x: Rows, activation: Activation) -> Rows {
        activation.apply(x.values_mut());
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

    fn pool(&self, x: &Rows, groups: &Groups, pooling: Pooling) -> Rows {
        let mut out = Rows::reuse(groups.len(), x.width());
        for (pooled, group) in out.rows_mut().zip(groups.iter()) {
            pooled.fill(if pooling == Pooling::Max && !group.is_empty() { f32::MIN } else { 0.0 });
            for row in group.iter().map(|&row| x.row(row as usize)) {
                match pooling {
                    Pooling::Max => pooled
                        .iter_mut()
                        .zip(row)
                        .for_each(|(most, &value)| *most = most.max(value)),
                    Pooling::Mean => add_scaled(pooled, 1.0 / group.len() as f32, row),
                    Pooling::Sum => add_scaled(pooled, 1.0, row),
                }
            }
        }
        out
    }

    fn stack(&self, parts: Vec<Rows>) -> Rows {
        let mut out = Rows::reuse(parts.iter().map(Rows::height).sum(), parts[0].width());
        let mut start = 0;
        for values in parts.iter().map(Rows::values) {
            out.values_mut()[start..][..values.len()].copy_from_slice(values);
            start += values.len();
        }
        out
    }

    fn join(&self, x: Rows, count: usize) -> Rows {
        x.joined(count)
    }

    fn outer(&self, scales: &Rows, x: &Rows) -> Rows {
        let mut out = Rows::reuse(scales.values().len(), x.width());
        for (index, (part, &scale)) in out.rows_mut().zip(scales.values()).enumerate() {
            part.fill(0.0);
            add_scaled(part, scale, x.row(index / scales.width()));
        }
        out.joined(scales.width())
    }

    fn to_host(&self, x: Rows) -> Matrix {
        Matrix { width: x.width(), values: x.values().to_vec() }
    }
}
