//! The steps that take most of training's time. A backend may replace their portable forms.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use burn::prelude::{Backend, Tensor};

/// Adam's running means of a parameter's gradient and of its square.
pub(crate) type Moments<B> = [Tensor<B, 2>; 2];

/// Turns the gradient of an operation's output into that of its input.
pub(crate) type GradientRule<B> = Box<dyn Fn(Tensor<B, 2>) -> Tensor<B, 2> + Send>;

/// One step of AdamW.
#[derive(Clone, Copy)]
pub(crate) struct AdamStep {
    pub rate: f32,
    pub weight_decay: f32,
    /// The gradient is scaled by this first, to clip it.
    pub gradient_scale: f32,
    /// How much of each moment is kept.
    pub betas: [f32; 2],
    /// How many steps this parameter has taken, with this one.
    pub count: i32,
}

impl AdamStep {
    pub const BETAS: [f32; 2] = [0.9, 0.999];
    pub(super) const EPSILON: f32 = 1e-8;

    /// What undoes each moment's start at zero.
    pub(super) fn corrections(self) -> [f32; 2] {
        self.betas.map(|beta| 1.0 / (1.0 - beta.powi(self.count)))
    }
}

pub(crate) trait Kernels: Backend {
    fn product(a: Tensor<Self, 2>, b: Tensor<Self, 2>) -> Tensor<Self, 2> {
        a.matmul(b)
    }

    /// `weight` has a row for each output.
    fn affine(
        x: Tensor<Self, 2>,
        weight: Tensor<Self, 2>,
        bias: Option<Tensor<Self, 2>>,
    ) -> Tensor<Self, 2> {
        bias.into_iter().fold(Self::product(x, weight.transpose()), Tensor::add)
    }

    fn exact_gelu(x: Tensor<Self, 2>) -> Tensor<Self, 2> {
        burn::tensor::activation::gelu(x)
    }

    fn gelu_slope(x: Tensor<Self, 2>) -> Tensor<Self, 2> {
        let density = (x.clone().square() * -0.5).exp() / TAU.sqrt();
        ((x.clone() * FRAC_1_SQRT_2).erf() + 1.0) * 0.5 + x * density
    }

    /// Each row at mean 0 and variance 1, and a column of what each was multiplied by.
    fn standardize(x: Tensor<Self, 2>, epsilon: f32) -> (Tensor<Self, 2>, Tensor<Self, 2>) {
        let centred = x.clone() - x.mean_dim(1);
        let gain = (centred.clone().square().mean_dim(1) + epsilon).sqrt().recip();
        (centred * gain.clone(), gain)
    }

    /// The gradient of the input of [`Self::standardize`], from its results and their gradient.
    fn standardize_gradient(
        y: Tensor<Self, 2>,
        gain: Tensor<Self, 2>,
        gradient: Tensor<Self, 2>,
    ) -> Tensor<Self, 2> {
        let along = (gradient.clone() * y.clone()).mean_dim(1);
        (gradient.clone() - gradient.mean_dim(1) - y * along) * gain
    }

    /// Attention without padding and the rule for its gradient, if the backend has them.
    fn packed_attention(
        _qkv: &Tensor<Self, 2>,
        _lengths: &[usize],
        _heads: usize,
    ) -> Option<(Tensor<Self, 2>, GradientRule<Self>)> {
        None
    }

    /// The result of [`Self::packed_attention`], with its gradient attached where those are tracked.
    fn own_attention(
        qkv: &Tensor<Self, 2>,
        lengths: &[usize],
        heads: usize,
    ) -> Option<Tensor<Self, 2>> {
        Self::packed_attention(qkv, lengths, heads).map(|(attended, _)| attended)
    }

    /// One number, left on the device.
    fn sum_of_squares(x: Tensor<Self, 2>) -> Tensor<Self, 1> {
        x.square().sum()
    }

    fn adam(
        value: Tensor<Self, 2>,
        gradient: Tensor<Self, 2>,
        [mean, square]: Moments<Self>,
        step: AdamStep,
    ) -> (Tensor<Self, 2>, Moments<Self>) {
        let ([beta_1, beta_2], [correct_1, correct_2]) = (step.betas, step.corrections());
        let gradient = gradient * step.gradient_scale;
        let mean = mean * beta_1 + gradient.clone() * (1.0 - beta_1);
        let square = square * beta_2 + gradient.square() * (1.0 - beta_2);
        let update = mean.clone() * (step.rate * correct_1)
            / ((square.clone() * correct_2).sqrt() + AdamStep::EPSILON);
        (value * (1.0 - step.rate * step.weight_decay) - update, [mean, square])
    }
}
