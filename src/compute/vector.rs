//! Arithmetic on slices, with the best vector instructions of the processor at hand.

use std::mem::MaybeUninit;

use rten_simd::ops::{BitOps, Extend};
use rten_simd::{Isa, SimdOp, f16};
use rten_vecmath::{F32ToF16, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

/// Compiles `body` once for each instruction set and picks one at run time.
/// The closure must be `#[inline(always)]`, or it is compiled for the baseline only.
#[inline(always)]
pub(crate) fn vectorized<T>(body: impl FnOnce() -> T) -> T {
    struct Body<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Body<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }

    Body(body).dispatch()
}

#[inline]
pub(crate) fn add_scaled(sums: &mut [f32], scale: f32, values: &[f32]) {
    /// For fewer values, picking the instructions takes longer than the arithmetic.
    const LEAST_WIDE: usize = 64;
    #[inline(always)]
    fn add(sums: &mut [f32], scale: f32, values: &[f32]) {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
    }

    if sums.len() < LEAST_WIDE {
        return add(sums, scale, values);
    }
    vectorized(
        #[inline(always)]
        move || add(sums, scale, values),
    );
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Floats add in order, so only independent partial sums can share an instruction.
    let ((a_chunks, a_tail), (b_chunks, b_tail)) = (a.as_chunks::<32>(), b.as_chunks::<32>());
    let sums = vectorized(
        #[inline(always)]
        || {
            let mut sums = [0.0; 32];
            for (a, b) in a_chunks.iter().zip(b_chunks) {
                for lane in 0..32 {
                    sums[lane] += a[lane] * b[lane];
                }
            }
            sums
        },
    );
    sums.iter().sum::<f32>() + a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum::<f32>()
}

/// The values in half precision.
pub(crate) fn narrow(values: &[f32]) -> Vec<f16> {
    let mut halves = vec![f16::default(); values.len()];
    F32ToF16::new(values, as_output(&mut halves)).dispatch();
    halves
}

/// rten-vecmath's `F16ToF32` stores through a function that is not inlined, and is far slower.
pub(crate) fn widen(halves: &[f16], values: &mut [f32]) {
    struct Widen<'a>(&'a [f16], &'a mut [f32]);

    impl SimdOp for Widen<'_> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, isa: I) {
            let (narrow, wide) = (isa.f16(), isa.f32());
            let mut from = self.0.chunks_exact(narrow.len());
            let mut to = self.1.chunks_exact_mut(narrow.len());
            for (from, to) in from.by_ref().zip(to.by_ref()) {
                let x = narrow.load(from);
                wide.store(narrow.extend_low(x), to);
                wide.store(narrow.extend_high(x), &mut to[wide.len()..]);
            }
            for (from, to) in from.remainder().iter().zip(to.into_remainder()) {
                *to = from.to_f32();
            }
        }
    }

    assert_eq!(halves.len(), values.len());
    Widen(halves, values).dispatch();
}

fn as_output<T: Copy>(values: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the layouts are the same, and the conversion above writes only initialised values.
    unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
}

pub(super) fn mean(values: &[f32]) -> f32 {
    Sum::new(values).dispatch() / values.len() as f32
}

/// Brings a row to mean 0 and variance 1, then scales and shifts each value if asked to.
/// Returns what the first step multiplied it by.
pub(super) fn standardize(row: &mut [f32], epsilon: f32, affine: Option<[&[f32]; 2]>) -> f32 {
    let mean = mean(row);
    let gain =
        (SumSquareSub::new(row, mean).dispatch() / row.len() as f32 + epsilon).sqrt().recip();
    let (element_scale, element_bias) = affine.map(Into::into).unzip();
    let options = NormalizeOptions {
        pre_scale_bias: mean,
        scale: gain,
        element_scale,
        bias: 0.0,
        element_bias,
    };
    Normalize::new_mut(row, options).dispatch();
    gain
}

pub(crate) fn softmax(scores: &mut [f32]) {
    Softmax::new_mut(scores).dispatch();
}
