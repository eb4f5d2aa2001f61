//! Self-attention over packed sequences.
//!
//! Scores are kept with a row for each key and a lane for each query. Keys are then read where they
//! lie, and the softmax needs no sum across lanes.

use std::ops::Range;

use rayon::prelude::*;
use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, Simd, SimdUnaryOp};
use rten_vecmath::Exp;

use crate::instructions::{Floats, InstructionSet, Instructions, specialize};
use crate::memory::{Aligned, Divided};
use crate::tile::{FloatTile, TileSums, tiles};

/// A row of `qkv` is a query, a key and a value, each with its heads side by side.
pub fn attend(set: InstructionSet, qkv: &[f32], lengths: &[usize], heads: usize, out: &mut [f32]) {
    let (height, longest) = (lengths.iter().sum::<usize>(), lengths.iter().copied().max());
    let Some(longest @ 1..) = longest else { return };
    let width = out.len() / height;
    assert!(qkv.len() == 3 * height * width && width.is_multiple_of(heads));
    let mut end = 0;
    let sequences = Vec::from_iter(lengths.iter().map(|length| {
        end += length;
        end - length..end
    }));
    let out = Divided::new(out, width);
    let work = (0..sequences.len() * heads).into_par_iter();
    specialize!(set as set => work.for_each_init(
        || Head::new(set, longest, width / heads),
        |head, index| {
            let (rows, column) = (sequences[index / heads].clone(), index % heads * head.width);
            set.enable(#[inline(always)] || head.attend(qkv, width, rows, column, &out));
        },
    ));
}

/// Room for the work of one head on one sequence.
struct Head<S> {
    set: S,
    width: usize,
    /// A tile's width of queries, with a row for each channel.
    queries: Aligned<f32>,
    /// A tile's width of channels of every row, then the next.
    values: Aligned<f32>,
    weights: Aligned<f32>,
}

impl<S: Instructions> Head<S> {
    fn new(set: S, longest: usize, width: usize) -> Self {
        Self {
            set,
            width,
            queries: Aligned::zeros(width.next_multiple_of(S::LANES) * S::TILE_WIDTH),
            values: Aligned::zeros(longest * width.next_multiple_of(S::TILE_WIDTH)),
            weights: Aligned::zeros(longest * S::TILE_WIDTH),
        }
    }

    /// The head starts at `column` of each of the three parts of `qkv`, which are `part` wide.
    #[inline(always)]
    fn attend(
        &mut self,
        qkv: &[f32],
        part: usize,
        rows: Range<usize>,
        column: usize,
        out: &Divided,
    ) {
        let (set, width, stride, length) = (self.set, self.width, 3 * part, rows.len());
        let (floats, qkv) = (set.isa().f32(), &qkv[rows.start * stride..rows.end * stride]);
        let values = &mut *self.values;
        for (index, row) in qkv.chunks_exact(stride).enumerate() {
            for (vector, channels) in row[2 * part + column..][..width].chunks(S::LANES).enumerate()
            {
                let at = (vector / 2 * length + index) * S::TILE_WIDTH + vector % 2 * S::LANES;
                floats.store(load_some(set, channels), &mut values[at..]);
            }
        }

        let mut sums = TileSums([0.0; _]);
        for first in (0..length).step_by(S::TILE_WIDTH) {
            let count = (length - first).min(S::TILE_WIDTH);
            let lanes = count.next_multiple_of(S::LANES);
            self.score(qkv, part, first..first + count, column);
            let weights = &mut self.weights[..length * lanes];
            let shares = exponentiate(set, weights, lanes, (width as f32).sqrt().recip());
            for start in (0..width).step_by(S::TILE_WIDTH) {
                let right = &self.values[start * length..];
                for queries in tiles::<S>(count) {
                    let (left, left_strides) = (&weights[queries.start..], [1, lanes]);
                    FloatTile { rows: queries.len(), depth: length, left, left_strides, right }
                        .multiply::<S, 2>(set, &mut sums.0);
                    let rows = rows.start + first + queries.start..rows.start + first + queries.end;
                    // SAFETY: these rows and columns are this sequence's and this head's alone.
                    let out = unsafe { out.part(rows, column + start..column + width) };
                    let sums = sums.0.chunks_exact(S::TILE_WIDTH).zip(&shares[queries]);
                    for (row, (sums, &share)) in sums.enumerate() {
                        let ([low, high], share) = (floats.load_many(sums), floats.splat(share));
                        out.store(set, row, [floats.mul(low, share), floats.mul(high, share)]);
                    }
                }
            }
        }
    }

    /// Sets `weights` to the product of each key with these queries.
    #[inline(always)]
    fn score(&mut self, qkv: &[f32], part: usize, queries: Range<usize>, column: usize) {
        let (stride, lanes) = (3 * part, queries.len().next_multiple_of(S::LANES));
        let floats = self.set.isa().f32();
        for first in (0..lanes).step_by(S::LANES) {
            for start in (0..self.width).step_by(S::LANES) {
                let mut block = [floats.zero(); 16];
                for (lane, vector) in block[..S::LANES].iter_mut().enumerate() {
                    // Lanes past the last query repeat it, and are never read.
                    let row = (queries.start + first + lane).min(queries.end - 1);
                    *vector = load_some(self.set, &qkv[row * stride + column + start..]);
                }
                let channels = self.queries[start * S::TILE_WIDTH..][..S::LANES * S::TILE_WIDTH]
                    .chunks_exact_mut(S::TILE_WIDTH);
                for (channel, vector) in channels.zip(transpose(self.set, block)) {
                    floats.store(vector, &mut channel[first..]);
                }
            }
        }
        for keys in tiles::<S>(qkv.len() / stride) {
            let tile = FloatTile {
                rows: keys.len(),
                depth: self.width,
                left: &qkv[keys.start * stride + part + column..],
                left_strides: [stride, 1],
                right: &self.queries,
            };
            let scores = &mut self.weights[keys.start * lanes..];
            if lanes == S::LANES {
                tile.multiply::<S, 1>(self.set, scores);
            } else {
                tile.multiply::<S, 2>(self.set, scores);
            }
        }
    }
}

/// The first values, and zeros if there are too few.
#[inline(always)]
fn load_some<S: Instructions>(set: S, values: &[f32]) -> Floats<S> {
    let floats = set.isa().f32();
    if values.len() >= S::LANES { floats.load(values) } else { floats.load_pad(values).0 }
}

/// Transposes the square of the first vectors, by interleaving its halves again and again.
#[inline(always)]
fn transpose<S: Instructions>(set: S, mut block: [Floats<S>; 16]) -> [Floats<S>; 16] {
    let half = S::LANES / 2;
    for _ in 0..S::LANES.ilog2() {
        let before = block;
        for pair in 0..half {
            let (a, b) = (before[pair].to_array(), before[pair + half].to_array());
            let (mut low, mut high) = (a, b);
            for lane in 0..half {
                (low[2 * lane], low[2 * lane + 1]) = (a[lane], b[lane]);
                (high[2 * lane], high[2 * lane + 1]) = (a[half + lane], b[half + lane]);
            }
            block[2 * pair] = set.isa().f32().load(low.as_ref());
            block[2 * pair + 1] = set.isa().f32().load(high.as_ref());
        }
    }
    block
}

/// The softmax of each column of `scale * scores`, short of the last step: returns what each
/// column must still be multiplied by.
#[inline(always)]
fn exponentiate<S: Instructions>(
    set: S,
    scores: &mut [f32],
    lanes: usize,
    scale: f32,
) -> [f32; 32] {
    /// Keeps the tails out of slow subnormal arithmetic.
    const LEAST_EXPONENT: f32 = -60.0;
    let (isa, floats) = (set.isa(), set.isa().f32());
    let mut shares = [0.0; _];
    for at in (0..lanes).step_by(S::LANES) {
        let mut most = floats.splat(f32::MIN);
        for row in scores.chunks_exact(lanes) {
            most = floats.max(most, floats.load(&row[at..]));
        }
        let mut total = floats.zero();
        for row in scores.chunks_exact_mut(lanes) {
            let exponent =
                floats.mul(floats.sub(floats.load(&row[at..]), most), floats.splat(scale));
            let weight = Exp::apply(isa, floats.max(exponent, floats.splat(LEAST_EXPONENT)));
            floats.store(weight, &mut row[at..]);
            total = floats.add(total, weight);
        }
        floats.store(floats.reciprocal(total), &mut shares[at..]);
    }
    shares
}
