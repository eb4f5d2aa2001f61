//! Ceilings from 8-bit products, on the CPU.
//!
//! Embeddings share a large common part, so a centre m is taken out first. With a = q - m and
//! b = v - m, the similarity q·v is a·b + m·a + m·b + m·m. Rounding turns a into a' and b into b',
//! and by Cauchy-Schwarz a·b <= a'·b' + |a| |b - b'| + |a - a'| |b'|.

use once_cell::sync::Lazy;
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

use super::{Ceilings, Screen, blocks_of, rounding_margin};
use crate::compute::{Matrix, add_scaled, dot, vectorized};

const BLOCK_ROWS: usize = 256;

/// The code of zero in a query, whose codes have no sign.
const QUERY_ZERO: u8 = 128;

static GEMM: Lazy<&GemmExecutor<u8, i8, i32>> = Lazy::new(|| Box::leak(Box::default()));

#[derive(Default)]
pub(super) struct Int8Screen {
    /// The mean of the first block. Any other would be as correct.
    centre: Vec<f32>,
    blocks: Vec<(PackedBMatrix<i8>, Terms)>,
}

/// For each rounded row x, what the bound needs besides its codes.
#[derive(Default)]
struct Terms {
    /// x' is the codes times this.
    steps: Vec<f32>,
    /// At least |x - x'|.
    errors: Vec<f32>,
    /// At least |x| and |x'|.
    lengths: Vec<f32>,
    /// At least m·x.
    offsets: Vec<f32>,
}

/// Rounds each row, less the centre, to `-levels..=levels`.
fn round(rows: &[f32], centre: &[f32], levels: f32) -> (Vec<i8>, Terms) {
    /// Adding this leaves a small number's nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let (mut codes, mut terms) = (vec![0; rows.len()], Terms::default());
    let mut x = vec![0.0; centre.len()];
    for (row, codes) in rows.chunks(centre.len()).zip(codes.chunks_mut(centre.len())) {
        x.copy_from_slice(row);
        add_scaled(&mut x, -1.0, centre);
        let (length, offset) = (dot(&x, &x).sqrt(), dot(&x, centre));
        let (low, high) = MinMax::new(&x).dispatch();
        let step = (high.max(-low) / levels).max(f32::MIN_POSITIVE);
        let gain = step.recip();
        let remainders = codes.iter_mut().zip(&mut x);
        vectorized(
            #[inline(always)]
            move || {
                for (code, value) in remainders {
                    let rounded = *value * gain + ROUNDER;
                    *code = rounded.to_bits() as i8;
                    *value -= (rounded - ROUNDER) * step;
                }
            },
        );
        let error = dot(&x, &x).sqrt();
        // The terms are themselves rounded, in proportion to the row.
        let margin = rounding_margin(centre.len()) * length;
        terms.steps.push(step);
        terms.errors.push(error + margin);
        terms.lengths.push(length + error);
        terms.offsets.push(offset + margin);
    }
    (codes, terms)
}

impl Screen for Int8Screen {
    fn block_rows(&self) -> usize {
        BLOCK_ROWS
    }

    fn update(&mut self, vectors: &Matrix, first_block: usize) {
        let width = vectors.width;
        if first_block == 0 {
            let first = vectors.rows().take(BLOCK_ROWS);
            let share = (first.len() as f32).recip();
            self.centre = vec![0.0; width];
            first.for_each(|row| add_scaled(&mut self.centre, share, row));
        }
        // Without VNNI, x86 sums pairs of products in 16 bits, which 7-bit codes cannot overflow.
        let levels = if GEMM.may_saturate() { 63.0 } else { 127.0 };
        let pack = |rows: &[f32]| {
            let (codes, terms) = round(rows, &self.centre, levels);
            let codes = NdTensorView::from_data([rows.len() / width, width], codes.as_slice());
            (GEMM.prepack_b(codes.transposed()), terms)
        };
        self.blocks.truncate(first_block);
        self.blocks.par_extend(blocks_of(vectors, BLOCK_ROWS, first_block).map(pack));
    }

    fn ceilings(&self, queries: &Matrix) -> Ceilings<'_> {
        let (height, width) = (queries.height(), queries.width);
        let (codes, a) = round(&queries.values, &self.centre, 127.0);
        let codes: Vec<u8> = codes.iter().map(|&code| code as u8 ^ QUERY_ZERO).collect();
        let codes = NdTensorView::from_data([height, width], codes.as_slice());
        let packed = GEMM
            .prepack_a_quantized(codes, QuantParams { zero_point: &vec![QUERY_ZERO; height] })
            .expect("each query has a zero point");
        // One margin is for m·m and the similarity itself, and one for the sum of the terms.
        let constant = dot(&self.centre, &self.centre) + 2.0 * rounding_margin(width);

        Box::new(move |block, ceilings| {
            let (vectors, b) = &self.blocks[block];
            ceilings.resize(height * b.steps.len(), 0.0);
            let (left, right) = (GemmInputA::Packed(&packed), GemmInputB::Packed(vectors));
            GEMM.gemm(bytemuck::cast_slice_mut(ceilings), left, right, GemmOptions::default())
                .expect("queries are as wide as the vectors");

            for (query, sums) in ceilings.chunks_mut(b.steps.len()).enumerate() {
                raise(
                    sums,
                    [a.steps[query], a.errors[query], a.lengths[query]],
                    a.offsets[query] + constant,
                    b,
                );
            }
        })
    }
}

/// Turns one query's integer sums, in place, into its ceilings for the vectors that have terms `b`.
fn raise(sums: &mut [f32], [step, error, length]: [f32; 3], offset: f32, b: &Terms) {
    let [steps, errors, lengths, offsets] =
        [&b.steps, &b.errors, &b.lengths, &b.offsets].map(|terms| &terms[..sums.len()]);
    vectorized(
        #[inline(always)]
        move || {
            let terms = steps.iter().zip(errors).zip(lengths.iter().zip(offsets));
            for (sum, ((b_step, b_error), (b_length, b_offset))) in sums.iter_mut().zip(terms) {
                let product = sum.to_bits() as i32 as f32 * step * b_step;
                *sum = product + length * b_error + error * b_length + offset + b_offset;
            }
        },
    );
}
