//! The kernels and gradients that train on the CPU, against the portable ones and plain autodiff.

use burn::tensor::backend::AutodiffBackend;
use burn_autodiff::Autodiff;
use burn_flex::Flex;
use proptest::prelude::{prop, proptest};
use rand::Rng;

use super::*;
use crate::testing::{Portable, relative_error, seeded};

fn compute<B: Kernels>() -> Burn<B> {
    Burn::new(Default::default())
}

fn random<B: Kernels>(seed: u64, [height, width]: [usize; 2]) -> Tensor<B, 2> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let values = (0..height * width).map(|_| random.random_range(-2.0..2.0)).collect();
    compute().matrix(Matrix { width, values })
}

fn values<B: Kernels>(x: Tensor<B, 2>) -> Vec<f32> {
    x.into_data().into_vec().unwrap()
}

#[track_caller]
fn assert_close(found: &[Vec<f32>], expected: &[Vec<f32>]) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let error = relative_error(found, expected);
        assert!(error < 1e-4, "the relative error of result {index} is {error}");
    }
}

#[derive(Debug)]
enum Operation {
    Linear(Activation),
    Normalize,
    Attention { lengths: Vec<usize>, heads: usize },
}

impl Operation {
    /// The output for random inputs of these shapes, and the gradient of each input.
    fn results<B: Kernels + AutodiffBackend>(&self, shapes: &[[usize; 2]]) -> Vec<Vec<f32>> {
        let input = |(seed, &shape)| random::<B>(seed, shape).require_grad();
        let (inputs, compute) = (Vec::from_iter((1..).zip(shapes).map(input)), compute::<B>());
        let output = match self {
            Self::Linear(activation) => {
                let linear = compute.prepare_linear(inputs[1].clone(), inputs.get(2).cloned());
                compute.linear(&inputs[0], &linear, *activation)
            }
            Self::Normalize => {
                let norm = compute.prepare_norm(inputs[1].clone(), inputs[2].clone(), 0.01);
                compute.normalize(inputs[0].clone(), &norm)
            }
            Self::Attention { lengths, heads } => compute.attention(&inputs[0], lengths, *heads),
        };
        let gradients = (output.clone() * random(0, output.dims())).sum().backward();
        let gradient = |input: &Tensor<B, 2>| input.grad(&gradients).unwrap();
        let gradients = inputs.iter().map(|x| values(Tensor::<B, 2>::from_inner(gradient(x))));
        [values(output)].into_iter().chain(gradients).collect()
    }

    #[track_caller]
    fn check(self, shapes: &[[usize; 2]]) {
        assert_close(&self.results::<Autodiff<Flex>>(shapes), &self.results::<Portable>(shapes));
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn linear_and_its_gradients_match_autodiff(
        [height, inputs, outputs] in [1..20usize, 1..20usize, 3..20usize],
        has_bias: bool,
        activation in prop::sample::select(&[Activation::None, Activation::Gelu][..]),
    ) {
        let shapes = [[height, inputs], [outputs, inputs], [1, outputs]];
        Operation::Linear(activation).check(&shapes[..2 + usize::from(has_bias)]);
    }

    #[test]
    fn normalize_and_its_gradients_match_autodiff(height in 1..20usize, width in 3..70usize) {
        Operation::Normalize.check(&[[height, width], [1, width], [1, width]]);
    }

    #[test]
    fn attention_and_its_gradient_match_autodiff(
        lengths in prop::collection::vec(1..20usize, 1..4),
        heads in 1..4usize,
        width in 1..10usize,
    ) {
        let shape = [lengths.iter().sum(), 3 * heads * width];
        Operation::Attention { lengths, heads }.check(&[shape]);
    }
}

/// The kernels that no gradient passes through, on enough values for several threads.
fn helper_results<B: Kernels>() -> Vec<Vec<f32>> {
    let [x, gradient, mean] = [1, 2, 3].map(|seed| random::<B>(seed, [130, 131]));
    let (y, gain) = B::standardize(x.clone(), 0.01);
    let step =
        AdamStep { rate: 0.5, weight_decay: 0.1, gradient_scale: 0.7, betas: [0.5, 0.9], count: 3 };
    let (stepped, [mean, square]) =
        B::adam(x.clone(), gradient.clone(), [mean.clone(), mean.square()], step);
    let results = [
        B::product(x.clone().narrow(1, 2, 5).transpose(), gradient.clone().narrow(1, 1, 3)),
        B::product(x.clone().narrow(0, 1, 2), gradient.clone().narrow(0, 7, 3).transpose()),
        B::gelu_slope(x.clone() * 10.0),
        B::standardize_gradient(y, gain, gradient),
        B::sum_of_squares(x.clone()).unsqueeze(),
        stepped,
        mean,
        square,
        // No kernel may write to a tensor that is still held.
        x,
    ];
    results.map(values).into()
}

#[test]
fn the_other_kernels_match_their_portable_forms() {
    assert_close(&helper_results::<Flex>(), &helper_results::<Portable>());
}

/// The expected values are those of PyTorch's `AdamW(lr=0.1, weight_decay=0.5)`.
#[test]
fn adam_matches_pytorch() {
    let row = |values: [f32; 2]| compute::<Flex>().row(values.into());
    let mut state = (row([1.0, -2.0]), [row([0.0; 2]), row([0.0; 2])]);
    for (count, gradient) in (1..).zip([[0.5, 0.01], [-1.5, 0.02], [0.25, 0.0]]) {
        let step = AdamStep {
            rate: 0.1,
            weight_decay: 0.5,
            gradient_scale: 1.0,
            betas: AdamStep::BETAS,
            count,
        };
        state = Flex::adam(state.0, row(gradient), state.1, step);
    }
    assert_close(&[values(state.0)], &[vec![0.84182, -1.9713]]);
}

#[test]
fn a_maximum_passes_its_gradient_to_the_winning_row_once() {
    let compute = compute::<Autodiff<Flex>>();
    let x = Matrix { width: 2, values: vec![5.0, -3.0, 1.0, -1.0, 2.0, -2.0] };
    let x = compute.matrix(x).require_grad();
    let groups = Groups::from_iter([vec![0, 1, 2], vec![], vec![2], vec![2, 1]]);
    let pooled = compute.pool(&x, &groups, Pooling::Max);
    assert_eq!(values(pooled.clone()), [5.0, -1.0, 0.0, 0.0, 2.0, -2.0, 2.0, -1.0]);
    assert_eq!(values(x.grad(&pooled.sum().backward()).unwrap()), [1.0, 0.0, 0.0, 2.0, 2.0, 1.0]);
}

#[test]
fn dropout_is_seeded_and_keeps_the_mean() {
    let ones = || Tensor::<Flex, 2>::ones([100, 100], &Default::default());
    let [first, again, other] =
        [1, 1, 2].map(|seed| values(compute().with_noise(seed).dropout(ones())));
    assert!(first == again && first != other);
    assert!((900..1100).contains(&first.iter().filter(|&&value| value == 0.0).count()));
    assert!((first.iter().sum::<f32>() / 1e4 - 1.0).abs() < 0.01);
    assert_eq!(values(compute().dropout(ones())), values(ones()));
}
