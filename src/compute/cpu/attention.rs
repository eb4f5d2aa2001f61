//! Self-attention over packed sequences of any lengths.

use rayon::prelude::*;

use super::buffer::Rows;
use crate::compute::matrix::View;
use crate::compute::{product, softmax};

pub(super) fn attend(qkv: &Rows, lengths: &[usize], heads: usize) -> Rows {
    let width = qkv.width() / 3;
    let mut out = Rows::reuse(qkv.height(), width);
    let (mut inputs, mut outputs) = (qkv.values(), out.values_mut());
    let sequences: Vec<_> = lengths
        .iter()
        .map(|length| {
            inputs.split_off(..length * 3 * width).zip(outputs.split_off_mut(..length * width))
        })
        .collect::<Option<_>>()
        .expect("the lengths add up to the rows");
    sequences.into_par_iter().for_each(|(qkv, out)| attend_one(qkv, out, width, heads));
    out
}

fn attend_one(qkv: &[f32], out: &mut [f32], width: usize, heads: usize) {
    let (length, head_width) = (out.len() / width, width / heads);
    let qkv = View::from_data([length, 3 * width], qkv);
    let mut scores = Rows::reuse(length, length);
    let mut mixed = Rows::reuse(length, head_width);
    for start in (0..width).step_by(head_width) {
        let [query, key, value] = [0, width, 2 * width]
            .map(|part| qkv.slice((.., part + start..part + start + head_width)));
        product(scores.values_mut(), (head_width as f32).sqrt().recip(), query, key.transposed());
        scores.rows_mut().for_each(softmax);
        product(mixed.values_mut(), 1.0, View::from_data([length, length], scores.values()), value);
        for (index, row) in out.chunks_exact_mut(width).enumerate() {
            row[start..][..head_width].copy_from_slice(mixed.row(index));
        }
    }
}
