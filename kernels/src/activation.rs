//! The functions that follow a linear layer.

use rten_simd::functional::simd_map;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Elu, Gelu, Tanh};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Elu,
    Gelu,
    GeluTanh,
    Relu,
    Tanh,
}

impl Activation {
    pub fn apply(self, values: &mut [f32]) {
        struct Apply<'a>(Activation, &'a mut [f32]);

        impl SimdOp for Apply<'_> {
            type Output = ();

            #[inline(always)]
            fn eval<I: Isa>(self, isa: I) {
                simd_map(
                    isa.f32(),
                    self.1,
                    #[inline(always)]
                    |x| self.0.of(isa, x),
                );
            }
        }

        if self != Self::None {
            Apply(self, values).dispatch();
        }
    }

    #[inline(always)]
    fn of<I: Isa>(self, isa: I, x: I::F32) -> I::F32 {
        match self {
            Self::None => x,
            Self::Elu => Elu { alpha: 1.0 }.eval(isa, x),
            Self::Gelu => Gelu {}.eval(isa, x),
            Self::GeluTanh => ApproxGelu {}.eval(isa, x),
            Self::Relu => isa.f32().max(x, isa.f32().zero()),
            Self::Tanh => Tanh {}.eval(isa, x),
        }
    }
}

/// GELU to within 0.0002, which is far below the rounding of an int8 product, for a third the work.
#[inline(always)]
pub(crate) fn quick_gelu<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    /// A minimax fit of `(Φ(x) - 1/2) / x` in `x²`, highest power first, with which `Φ` reaches 1 at `LIMIT`.
    const COEFFICIENTS: [f32; 7] = [
        2.2588218e-8,
        -1.5888277e-6,
        4.7763897e-5,
        -8.1218756e-4,
        8.763691e-3,
        -6.4554416e-2,
        0.39787027,
    ];
    const LIMIT: f32 = 4.0;

    let floats = isa.f32();
    let x = floats.max(x, floats.splat(-LIMIT));
    let held = floats.min(x, floats.splat(LIMIT));
    let square = floats.mul(held, held);
    let mut slope = floats.splat(COEFFICIENTS[0]);
    for &coefficient in &COEFFICIENTS[1..] {
        slope = floats.mul_add(slope, square, floats.splat(coefficient));
    }
    floats.mul(x, floats.mul_add(slope, held, floats.splat(0.5)))
}
