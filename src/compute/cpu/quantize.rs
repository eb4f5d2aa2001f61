//! Rounds rows to 8 bits.
//!
//! A few channels of a transformer are far larger than the rest, and would use up the whole range.
//! Weights and activations therefore both go through the same Hadamard rotation first. That spreads
//! the outliers over many channels, leaves their product unchanged, and needs no calibration data.

use rten_simd::SimdOp;
use rten_vecmath::MinMax;

use crate::compute::vector::vectorized;

/// Four passes mix 256 channels; more gain nothing.
const MOST_PASSES: u32 = 4;

fn passes(width: usize) -> u32 {
    (width.trailing_zeros() / 2).min(MOST_PASSES)
}

/// Rotating both factors scales their product by this.
pub(super) fn rotation_gain(width: usize) -> usize {
    4_usize.pow(passes(width))
}

/// The rotated row, in one half of `scratch`.
fn rotate<'a>(row: &'a [f32], scratch: &'a mut [f32]) -> &'a [f32] {
    let Some(later_passes) = passes(row.len()).checked_sub(1) else { return row };
    let (mut current, mut next) = scratch.split_at_mut(row.len());
    mix(row, current);
    for _ in 0..later_passes {
        mix(current, next);
        (current, next) = (next, current);
    }
    current
}

/// A four-point Hadamard transform across the row's quarters. Its outputs are interleaved, so the
/// same pass again mixes other channels.
fn mix(row: &[f32], out: &mut [f32]) {
    let (front, back) = row.split_at(row.len() / 2);
    let ((a, b), (c, d)) = (front.split_at(row.len() / 4), back.split_at(row.len() / 4));
    let out = out.as_chunks_mut::<4>().0;
    vectorized(
        #[inline(always)]
        move || {
            for ((((out, a), b), c), d) in out.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                let (sums, differences) = ((a + b, c + d), (a - b, c - d));
                *out = [
                    sums.0 + sums.1,
                    sums.0 - sums.1,
                    differences.0 + differences.1,
                    differences.1 - differences.0,
                ];
            }
        },
    );
}

/// Sets each code to the low byte of `value / step + zero`, rounded and held within `limits`.
fn round(row: &[f32], step: f32, zero: f32, limits: [f32; 2], codes: &mut [u8]) {
    /// Adding this leaves a small number's nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let gain = step.recip();
    vectorized(
        #[inline(always)]
        move || {
            for (code, value) in codes.iter_mut().zip(row) {
                let scaled = (value * gain + zero).max(limits[0]).min(limits[1]);
                *code = (scaled + ROUNDER).to_bits() as u8;
            }
        },
    );
}

/// Rotates and rounds a row of activations. Returns the step and the code that stands for zero.
pub(super) fn activations(row: &[f32], scratch: &mut [f32], codes: &mut [u8]) -> (f32, u8) {
    let row = rotate(row, scratch);
    let (low, high) = MinMax::new(row).dispatch();
    let (low, high) = (low.min(0.0), high.max(0.0));
    let step = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
    let zero = (-low / step).round();
    round(row, step, zero, [0.0, 255.0], codes);
    (step, zero as u8)
}

/// Rotates and rounds one output's weights to `-levels..=levels`. Returns the step.
pub(super) fn weights(row: &[f32], levels: f32, scratch: &mut [f32], codes: &mut [i8]) -> f32 {
    let row = rotate(row, scratch);
    let (low, high) = MinMax::new(row).dispatch();
    let step = (high.max(-low) / levels).max(f32::MIN_POSITIVE);
    round(row, step, 0.0, [-levels, levels], bytemuck::cast_slice_mut(codes));
    step
}
