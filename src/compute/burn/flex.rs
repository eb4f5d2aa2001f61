//! The [`Kernels`] on burn's CPU backend, whose own are mostly scalar and single-threaded.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use burn::prelude::{Tensor, TensorData};
use burn::tensor::TensorPrimitive;
use burn_flex::{Flex, FlexDevice, FlexTensor};
use rayon::prelude::*;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};
use rten_vecmath::{Erf, Exp, Gelu};

use super::kernels::GradientRule;
use super::{AdamStep, Kernels, Moments};
use crate::compute::matrix::View;
use crate::compute::vector::vectorized;
use crate::compute::{attention, dot, mean, product, standardize};

/// Values handed to a thread at a time.
const CHUNK: usize = 1 << 14;

type Rows = Tensor<Flex, 2>;

/// The tensor with a storage that is exactly its values, row by row.
fn dense(x: Rows) -> FlexTensor {
    let x = x.into_primitive().tensor();
    match x.as_slice::<f32>() {
        Some(values) if values.len() == x.storage::<f32>().len() => x,
        _ => FlexTensor::from_data(x.into_data()),
    }
}

fn wrap(x: FlexTensor) -> Rows {
    Tensor::from_primitive(TensorPrimitive::Float(x))
}

fn from_values(values: Vec<f32>, width: usize) -> Rows {
    let shape = [values.len() / width, width];
    Tensor::from_data(TensorData::new(values, shape), &FlexDevice)
}

fn map(x: Rows, function: impl SimdUnaryOp<f32> + Sync) -> Rows {
    let mut x = dense(x);
    x.storage_mut().par_chunks_mut(CHUNK).for_each(|chunk| function.map_mut(chunk));
    wrap(x)
}

/// A dense or transposed tensor as a matrix, without copying it.
struct Factor {
    values: FlexTensor,
    shape: [usize; 2],
    is_transposed: bool,
}

impl Factor {
    fn new(x: Rows) -> Self {
        let is_transposed = !x.clone().into_primitive().tensor().is_contiguous();
        let x = if is_transposed { x.transpose() } else { x };
        Self { shape: x.dims(), values: dense(x), is_transposed }
    }

    fn view(&self) -> View<'_> {
        let view = View::from_data(self.shape, self.values.storage());
        if self.is_transposed { view.transposed() } else { view }
    }
}

struct GeluSlope;

impl SimdUnaryOp<f32> for GeluSlope {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let erf = Erf::apply(isa, ops.mul(x, ops.splat(FRAC_1_SQRT_2)));
        // The floor keeps the tails out of slow subnormal arithmetic.
        let exponent = ops.max(ops.mul(ops.mul(x, x), ops.splat(-0.5)), ops.splat(-30.0));
        let density = ops.mul(Exp::apply(isa, exponent), ops.splat(TAU.sqrt().recip()));
        ops.mul_add(x, density, ops.mul_add(erf, ops.splat(0.5), ops.splat(0.5)))
    }
}

impl Kernels for Flex {
    fn product(a: Rows, b: Rows) -> Rows {
        let shape = [a.dims()[0], b.dims()[1]];
        let mut values = vec![0.0; shape[0] * shape[1]];
        product(&mut values, 1.0, Factor::new(a).view(), Factor::new(b).view());
        from_values(values, shape[1])
    }

    fn exact_gelu(x: Rows) -> Rows {
        map(x, Gelu {})
    }

    fn gelu_slope(x: Rows) -> Rows {
        map(x, GeluSlope)
    }

    fn standardize(x: Rows, epsilon: f32) -> (Rows, Rows) {
        let (width, mut x) = (x.dims()[1], dense(x));
        let rows = x.storage_mut().par_chunks_mut(width).with_min_len(CHUNK / width);
        let gains = rows.map(|row| standardize(row, epsilon, None)).collect();
        (wrap(x), from_values(gains, 1))
    }

    fn standardize_gradient(y: Rows, gain: Rows, gradient: Rows) -> Rows {
        let (width, y, gain, mut gradient) = (y.dims()[1], dense(y), dense(gain), dense(gradient));
        let rows = (
            gradient.storage_mut().par_chunks_mut(width),
            y.storage().par_chunks(width),
            gain.storage::<f32>(),
        );
        rows.into_par_iter().with_min_len(CHUNK / width).for_each(|(row, y, gain)| {
            let (mean, along) = (mean(row), dot(row, y) / width as f32);
            row.iter_mut()
                .zip(y)
                .for_each(|(value, y)| *value = (*value - mean - y * along) * gain);
        });
        wrap(gradient)
    }

    fn packed_attention(
        qkv: &Rows,
        lengths: &[usize],
        heads: usize,
    ) -> Option<(Rows, GradientRule<Flex>)> {
        let ([height, triple_width], qkv, lengths) =
            (qkv.dims(), dense(qkv.clone()), lengths.to_vec());
        let mut attended = vec![0.0; height * triple_width / 3];
        attention::attend(qkv.storage(), &lengths, heads, &mut attended);
        let rule = move |gradient| {
            let mut gradients = vec![0.0; height * triple_width];
            attention::gradient(
                qkv.storage(),
                dense(gradient).storage(),
                &lengths,
                heads,
                &mut gradients,
            );
            from_values(gradients, triple_width)
        };
        Some((from_values(attended, triple_width / 3), Box::new(rule)))
    }

    fn sum_of_squares(x: Rows) -> Tensor<Flex, 1> {
        let x = dense(x);
        let sums: Vec<f32> = x.storage().par_chunks(CHUNK).map(|chunk| dot(chunk, chunk)).collect();
        Tensor::from_floats([sums.iter().sum::<f32>()], &FlexDevice)
    }

    fn adam(
        value: Rows,
        gradient: Rows,
        moments: Moments<Flex>,
        step: AdamStep,
    ) -> (Rows, Moments<Flex>) {
        let ([beta_1, beta_2], [correct_1, correct_2]) = (step.betas, step.corrections());
        let (mut value, gradient, [mut mean, mut square]) =
            (dense(value), dense(gradient), moments.map(dense));
        let [values, means, squares] = [&mut value, &mut mean, &mut square]
            .map(|x| x.storage_mut::<f32>().par_chunks_mut(CHUNK));
        let chunks =
            (values, gradient.storage::<f32>().par_chunks(CHUNK), means, squares).into_par_iter();
        chunks.for_each(|(values, gradients, means, squares)| {
            vectorized(
                #[inline(always)]
                move || {
                    for (((value, gradient), mean), square) in
                        values.iter_mut().zip(gradients).zip(means).zip(squares)
                    {
                        let gradient = gradient * step.gradient_scale;
                        *mean = *mean * beta_1 + gradient * (1.0 - beta_1);
                        *square = *square * beta_2 + gradient * gradient * (1.0 - beta_2);
                        let update = *mean * (step.rate * correct_1)
                            / ((*square * correct_2).sqrt() + AdamStep::EPSILON);
                        *value = *value * (1.0 - step.rate * step.weight_decay) - update;
                    }
                },
            );
        });
        (wrap(value), [mean, square].map(wrap))
    }
}
