//! Self-attention over packed sequences in host memory, and its gradient.
//!
//! A row of `qkv` is a query, a key and a value, each with its heads side by side.

use std::ops::Range;

use rayon::prelude::*;
use relgraph_kernels::InstructionSet;

use super::matrix::View;
use super::{Matrix, dot, product, softmax};

pub(super) fn attend(qkv: &[f32], lengths: &[usize], heads: usize, out: &mut [f32]) {
    relgraph_kernels::attend(InstructionSet::fastest(), qkv, lengths, heads, out);
}

/// Sets `out` to the gradient of `qkv`, given that of the result. The weights are computed again.
pub(super) fn gradient(
    qkv: &[f32],
    of_result: &[f32],
    lengths: &[usize],
    heads: usize,
    out: &mut [f32],
) {
    for_each_sequence(qkv, lengths, heads, out, |mut sequence, rows, out| {
        let (width, scale) = (heads * sequence.result.width, sequence.scale());
        let of_result =
            View::from_data([rows.len(), width], &of_result[rows.start * width..rows.end * width]);
        let mut of_scores = sequence.weights.clone();
        for head in 0..heads {
            sequence.weigh(head);
            let [query, key, value] = [0, 1, 2].map(|part| sequence.part(part, head));
            let of_result = of_result.slice((.., sequence.columns(head)));
            product(&mut of_scores.values, 1.0, of_result, value.transposed());
            for (row, weights) in
                of_scores.values.chunks_mut(rows.len()).zip(sequence.weights.rows())
            {
                let expected = dot(row, weights);
                row.iter_mut()
                    .zip(weights)
                    .for_each(|(value, weight)| *value = (*value - expected) * weight);
            }
            product(&mut sequence.result.values, scale, of_scores.view(), key);
            sequence.place(head, out);
            product(&mut sequence.result.values, scale, of_scores.view().transposed(), query);
            sequence.place(heads + head, out);
            product(
                &mut sequence.result.values,
                1.0,
                sequence.weights.view().transposed(),
                of_result,
            );
            sequence.place(2 * heads + head, out);
        }
    });
}

/// One sequence, with room for one head's work.
struct Sequence<'a> {
    qkv: View<'a>,
    heads: usize,
    weights: Matrix,
    result: Matrix,
}

/// Gives `work` each sequence, its rows, and its rows of `out`.
fn for_each_sequence(
    qkv: &[f32],
    lengths: &[usize],
    heads: usize,
    mut out: &mut [f32],
    work: impl Fn(Sequence, Range<usize>, &mut [f32]) + Sync,
) {
    let height: usize = lengths.iter().sum();
    let (qkv_width, out_width) = (qkv.len() / height, out.len() / height);
    let mut end = 0;
    let split = |&length| {
        end += length;
        (end - length..end, out.split_off_mut(..length * out_width).expect("the widths divide"))
    };
    lengths.iter().map(split).collect::<Vec<_>>().into_par_iter().for_each(|(rows, out)| {
        let sequence = Sequence {
            qkv: View::from_data(
                [rows.len(), qkv_width],
                &qkv[rows.start * qkv_width..rows.end * qkv_width],
            ),
            heads,
            weights: Matrix::zeros(rows.len(), rows.len()),
            result: Matrix::zeros(rows.len(), qkv_width / 3 / heads),
        };
        work(sequence, rows, out);
    });
}

impl<'a> Sequence<'a> {
    fn scale(&self) -> f32 {
        (self.result.width as f32).sqrt().recip()
    }

    fn columns(&self, head: usize) -> Range<usize> {
        head * self.result.width..(head + 1) * self.result.width
    }

    /// A head's queries (0), keys (1) or values (2).
    fn part(&self, part: usize, head: usize) -> View<'a> {
        self.qkv.slice((.., self.columns(part * self.heads + head)))
    }

    /// Sets `weights` to how much each row attends to each other.
    fn weigh(&mut self, head: usize) {
        let (scale, query, key) = (self.scale(), self.part(0, head), self.part(1, head));
        product(&mut self.weights.values, scale, query, key.transposed());
        self.weights.values.chunks_mut(self.weights.width).for_each(softmax);
    }

    /// Copies `result` into a head's columns of `out`.
    fn place(&self, head: usize, out: &mut [f32]) {
        for (row, result) in out.chunks_mut(out.len() / self.weights.width).zip(self.result.rows())
        {
            row[self.columns(head)].copy_from_slice(result);
        }
    }
}
