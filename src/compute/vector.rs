//! Arithmetic on slices, with the best vector instructions of the processor at hand.

use rten_simd::{Isa, SimdOp};
use rten_vecmath::Softmax;

/// Compiles `body` once for each instruction set and picks one at run time.
/// The closure must be `#[inline(always)]`, or it is compiled for the baseline only.
#[inline(always)]
pub(super) fn vectorized<T>(body: impl FnOnce() -> T) -> T {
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

pub(crate) fn add_scaled(sums: &mut [f32], scale: f32, values: &[f32]) {
    vectorized(
        #[inline(always)]
        move || sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value),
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

pub(crate) fn softmax(scores: &mut [f32]) {
    Softmax::new_mut(scores).dispatch();
}
