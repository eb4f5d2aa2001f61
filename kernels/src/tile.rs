//! The innermost loop of every product: a few rows by two vectors, summed in registers.

use std::ops::Range;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, Simd};

use crate::instructions::{Instructions, Words, prefetch};
use crate::memory::LINE_WORDS;

/// Room for the results of any tile.
#[repr(align(64))]
pub(crate) struct TileSums(pub [f32; 8 * 32]);

/// Cuts rows into tiles of nearly equal height, since a low tile leaves the processor half idle.
#[inline(always)]
pub(crate) fn tiles<S: Instructions>(height: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let count = height.div_ceil(S::TILE_ROWS);
    let (least, taller) = (height / count.max(1), height % count.max(1));
    let start = move |tile: usize| tile * least + tile.min(taller);
    (0..count).map(move |tile| start(tile)..start(tile + 1))
}

/// Evaluates `$body` with `$rows` as a constant, so that its loops over rows are unrolled.
macro_rules! of_height {
    ($height:expr, $rows:ident => $body:expr) => {
        of_height!($height, $rows => $body, among 1 2 3 4 5 6 7 8)
    };
    ($height:expr, $rows:ident => $body:expr, among $($each:literal)*) => {
        match $height {
            $($each if const { $each <= S::TILE_ROWS } => {
                const $rows: usize = $each;
                $body
            })*
            _ => unreachable!("no tile has this height"),
        }
    };
}

pub(crate) struct FloatTile<'a> {
    pub rows: usize,
    pub depth: usize,
    pub left: &'a [f32],
    /// The values from one row to the next, and from one step of the depth to the next.
    pub left_strides: [usize; 2],
    /// Two vectors for each step of the depth.
    pub right: &'a [f32],
}

impl FloatTile<'_> {
    /// Writes the first `VECTORS` of each of the product's rows to `out`, end to end.
    #[inline(always)]
    pub fn multiply<S: Instructions, const VECTORS: usize>(&self, set: S, out: &mut [f32]) {
        of_height!(self.rows, ROWS => set.enable(
            #[inline(always)]
            || self.unrolled::<S, ROWS, VECTORS>(set, out)
        ));
    }

    #[inline(always)]
    fn unrolled<S: Instructions, const ROWS: usize, const VECTORS: usize>(
        &self,
        set: S,
        out: &mut [f32],
    ) {
        let Self { depth, left, left_strides: [row_stride, step_stride], right, .. } = *self;
        assert!(depth > 0 && left.len() > (ROWS - 1) * row_stride + (depth - 1) * step_stride);
        let floats = set.isa().f32();
        let mut sums = [[floats.zero(); VECTORS]; ROWS];
        for (step, right) in right[..depth * S::TILE_WIDTH].chunks_exact(S::TILE_WIDTH).enumerate()
        {
            for (row, sums) in sums.iter_mut().enumerate() {
                // SAFETY: the last row's last value was checked above.
                let value = unsafe { *left.get_unchecked(row * row_stride + step * step_stride) };
                for (sum, right) in sums.iter_mut().zip(right.chunks_exact(S::LANES)) {
                    *sum = floats.mul_add(floats.splat(value), floats.load(right), *sum);
                }
            }
        }
        let out = &mut out[..ROWS * VECTORS * S::LANES];
        for (index, &sum) in sums.as_flattened().iter().enumerate() {
            floats.store(sum, &mut out[index * S::LANES..]);
        }
    }
}

/// A word is four codes.
pub(crate) struct CodeTile<'a> {
    pub rows: usize,
    /// The words of each row, end to end.
    pub inputs: &'a [i32],
    /// Two vectors for each word of a row.
    pub weights: &'a [i32],
    /// What to fetch into the cache meanwhile.
    pub upcoming: &'a [i32],
}

impl CodeTile<'_> {
    /// Gives the product's rows to `finish` while they are in registers. With
    /// [`Instructions::PAIRED`], each sum is off by a term that depends on its row alone and one
    /// that depends on its column alone.
    #[inline(always)]
    pub fn multiply<S: Instructions>(&self, set: S, finish: impl FnOnce(&[[Words<S>; 2]])) {
        of_height!(self.rows, ROWS => set.enable(
            #[inline(always)]
            || finish(&self.unrolled::<S, ROWS>(set))
        ));
    }

    #[inline(always)]
    fn unrolled<S: Instructions, const ROWS: usize>(&self, set: S) -> [[Words<S>; 2]; ROWS] {
        let Self { inputs, weights, upcoming, .. } = *self;
        let depth = weights.len() / S::TILE_WIDTH;
        assert!(inputs.len() >= ROWS * depth);
        let words = set.isa().i32();
        let (fetch_stride, mut fetched) =
            ((upcoming.len() / depth).min(LINE_WORDS), upcoming.as_ptr());
        let mut sums = [[words.zero(); 2]; ROWS];
        let paired = if S::PAIRED { depth - depth % 3 } else { 0 };

        // SAFETY: rows are below `ROWS` and steps below `depth`, and both lengths were checked above.
        unsafe {
            let rows: [_; ROWS] = std::array::from_fn(|row| inputs.as_ptr().add(row * depth));
            for step in (0..paired / 3).map(|triple| 3 * triple) {
                for _ in 0..3 {
                    prefetch(fetched);
                    fetched = fetched.wrapping_add(fetch_stride);
                }
                let (w0, w1) = (columns(set, weights, step), columns(set, weights, step + 1));
                let w2 = columns(set, weights, step + 2);
                for (row, inputs) in rows.into_iter().enumerate() {
                    // Plain and paired products alternate, which keeps all the units busy, and
                    // go to different rows, so that neither waits for the other.
                    let other = (row + ROWS / 2) % ROWS;
                    let (x0, x1) =
                        (words.splat(*inputs.add(step)), words.splat(*inputs.add(step + 1)));
                    let x2 = words.splat(*rows[other].add(step + 2));
                    for at in 0..2 {
                        let (left, right) = (add(set, x0, w1[at]), add(set, x1, w0[at]));
                        sums[other][at] = set.dot(sums[other][at], x2, w2[at]);
                        sums[row][at] = set.dot(sums[row][at], left, right);
                    }
                }
            }
            for step in paired..depth {
                prefetch(fetched);
                fetched = fetched.wrapping_add(fetch_stride);
                let weights = columns(set, weights, step);
                for (sums, inputs) in sums.iter_mut().zip(rows) {
                    let x = words.splat(*inputs.add(step));
                    *sums = [set.dot(sums[0], x, weights[0]), set.dot(sums[1], x, weights[1])];
                }
            }
        }
        sums
    }
}

/// # Safety
/// The weights must have this step.
#[inline(always)]
unsafe fn columns<S: Instructions>(set: S, weights: &[i32], step: usize) -> [Words<S>; 2] {
    let words = set.isa().i32();
    // SAFETY: the caller's.
    unsafe {
        let first = weights.as_ptr().add(step * S::TILE_WIDTH);
        [words.load_ptr(first), words.load_ptr(first.add(S::LANES))]
    }
}

/// Adds code by code.
#[inline(always)]
fn add<S: Instructions>(set: S, a: Words<S>, b: Words<S>) -> Words<S> {
    set.isa().u8().add(a.reinterpret_cast(), b.reinterpret_cast()).reinterpret_cast()
}
