//! The tuned operations against burn, at shapes that fit no kernel's tiles.

use proptest::prelude::{any, prop, proptest};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{Activation, Burn, Compute, Cpu, Groups, Matrix, Pooling, Stream, dot, softmax};
use crate::testing::{Portable, relative_error, seeded};

const ACTIVATIONS: [Activation; 6] = [
    Activation::None,
    Activation::Elu,
    Activation::Gelu,
    Activation::GeluTanh,
    Activation::Relu,
    Activation::Tanh,
];

fn burn() -> Burn<Portable> {
    Burn::new(Default::default())
}

fn row(values: Vec<f32>) -> Stream {
    Matrix { width: values.len(), values }.into()
}

/// Runs on one implementation with numbers that depend only on the seed.
struct Trial<C> {
    compute: C,
    random: ChaCha8Rng,
}

impl<C: Compute> Trial<C> {
    fn new(compute: C, seed: u64) -> Self {
        Self { compute, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    fn numbers(&mut self, count: usize, size: f32) -> Vec<f32> {
        (0..count).map(|_| self.random.random_range(-size..size)).collect()
    }

    fn parameter(&mut self, height: usize, width: usize, size: f32) -> C::Parameter {
        let values = self.numbers(height * width, size);
        self.compute.upload(Matrix { width, values })
    }

    fn table(&mut self, height: usize, width: usize) -> C::Table {
        let vectors = self.parameter(height, width, 1.0);
        self.compute.prepare_table(vectors)
    }

    fn norm(&mut self, width: usize) -> C::Norm {
        let (scale, shift) = (self.parameter(1, width, 2.0), self.parameter(1, width, 0.5));
        self.compute.prepare_norm(scale, shift, 0.01)
    }

    fn weights(&mut self, inputs: usize, outputs: usize) -> C::Linear {
        let weight = self.parameter(outputs, inputs, 2.0 / (inputs as f32).sqrt());
        let bias = self.parameter(1, outputs, 1.0);
        self.compute.prepare_linear(weight, outputs.is_multiple_of(2).then_some(bias))
    }

    fn rows(&mut self, height: usize, width: usize) -> C::Rows {
        let (table, norm) = (self.table(height, width), self.norm(width));
        self.compute
            .normalize(self.compute.look_up(&table, &Vec::from_iter(0..height as u32)), &norm)
    }

    fn look_up(mut self, ids: &[u32], width: usize) -> Matrix {
        let table = self.table(9, width);
        self.compute.to_host(self.compute.look_up(&table, ids))
    }

    fn pool(mut self, groups: &Groups, pooling: Pooling, width: usize) -> Matrix {
        let x = self.rows(9, width);
        self.compute.to_host(self.compute.pool(&x, groups, pooling))
    }

    fn stack_outer_join(mut self, heights: &[usize], scales: usize, width: usize) -> Matrix {
        let parts = heights.iter().map(|height| self.rows(3 * height, width)).collect();
        let scales = self.rows(3 * heights.iter().sum::<usize>(), scales);
        let compute = self.compute;
        compute.to_host(compute.join(compute.outer(&scales, &compute.stack(parts)), 3))
    }

    fn linear(mut self, [height, inputs, outputs]: [usize; 3], activation: Activation) -> Matrix {
        let (x, weights) = (self.rows(height, inputs), self.weights(inputs, outputs));
        self.compute.to_host(self.compute.linear(&x, &weights, activation))
    }

    fn attention(mut self, lengths: &[usize], heads: usize, head_width: usize) -> Matrix {
        let qkv = self.rows(lengths.iter().sum(), 3 * heads * head_width);
        self.compute.to_host(self.compute.attention(&qkv, lengths, heads))
    }

    fn gather_add_norm(mut self, rows: &[u32], width: usize) -> Matrix {
        let [x, y, residual] = [9, rows.len(), rows.len()].map(|height| self.rows(height, width));
        let norm = self.norm(width);
        let sum = self.compute.add(self.compute.gather(&x, rows), &y);
        self.compute.to_host(self.compute.add_norm(sum, &residual, &norm))
    }

    /// Projects, attends and projects again, over `lengths.sum()` rows from `first` of 200.
    fn block(mut self, first: usize, lengths: &[usize], width: usize) -> Matrix {
        let rows = Vec::from_iter((first as u32..).take(lengths.iter().sum()));
        let x = self.rows(200, width);
        let (inner, outer) = (self.weights(width, 3 * width), self.weights(width, width + 3));
        let compute = self.compute;
        let qkv = compute.linear(&compute.gather(&x, &rows), &inner, Activation::None);
        let attended = compute.attention(&qkv, lengths, 2);
        compute.to_host(compute.linear(&attended, &outer, Activation::Gelu))
    }
}

#[track_caller]
fn assert_close(found: Matrix, expected: &Matrix, tolerance: f32) {
    assert_eq!(found.width, expected.width);
    let error = relative_error(&found.values, &expected.values);
    assert!(error <= tolerance, "the relative error is {error}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn look_up_matches_burn(seed: u64, ids in prop::collection::vec(0..9u32, 1..20), width in 3..70usize) {
        let expected = Trial::new(burn(), seed).look_up(&ids, width);
        assert_close(Trial::new(Cpu::F32, seed).look_up(&ids, width), &expected, 1e-5);
        assert_close(Trial::new(Cpu::Int8, seed).look_up(&ids, width), &expected, 2e-3);
    }

    #[test]
    fn linear_matches_burn(
        seed: u64,
        shape in [1..140usize, 3..140usize, 8..70usize],
        activation in prop::sample::select(&ACTIVATIONS[..]),
    ) {
        let expected = Trial::new(burn(), seed).linear(shape, activation);
        assert_close(Trial::new(Cpu::F32, seed).linear(shape, activation), &expected, 1e-5);
        assert_close(Trial::new(Cpu::Int8, seed).linear(shape, activation), &expected, 0.03);
    }

    #[test]
    fn attention_matches_burn(
        seed: u64,
        lengths in prop::collection::vec(1..40usize, 1..5),
        heads in 1..4usize,
        width in 1..20usize,
    ) {
        let expected = Trial::new(burn(), seed).attention(&lengths, heads, width);
        assert_close(Trial::new(Cpu::F32, seed).attention(&lengths, heads, width), &expected, 1e-5);
    }

    #[test]
    fn gather_add_and_norm_match_burn(
        seed: u64,
        rows in prop::collection::vec(0..9u32, 1..20),
        width in 3..70usize,
    ) {
        let expected = Trial::new(burn(), seed).gather_add_norm(&rows, width);
        assert_close(Trial::new(Cpu::F32, seed).gather_add_norm(&rows, width), &expected, 1e-5);
    }

    #[test]
    fn pool_matches_burn(
        seed: u64,
        groups in prop::collection::vec(prop::collection::vec(0..9usize, 0..7), 1..9),
        pooling in prop::sample::select(&[Pooling::Max, Pooling::Mean, Pooling::Sum][..]),
        width in 3..40usize,
    ) {
        let groups = Groups::from_iter(groups);
        let expected = Trial::new(burn(), seed).pool(&groups, pooling, width);
        assert_close(Trial::new(Cpu::F32, seed).pool(&groups, pooling, width), &expected, 1e-5);
    }

    #[test]
    fn stack_outer_and_join_match_burn(
        seed: u64,
        heights in prop::collection::vec(1..4usize, 1..4),
        scales in 1..6usize,
        width in 3..40usize,
    ) {
        let expected = Trial::new(burn(), seed).stack_outer_join(&heights, scales, width);
        let found = Trial::new(Cpu::F32, seed).stack_outer_join(&heights, scales, width);
        assert_close(found, &expected, 1e-5);
    }

    #[test]
    fn a_sequence_gives_the_same_bits_alone_and_in_a_batch(
        seed: u64,
        lengths in prop::collection::vec(3..50usize, 2..5),
        width in prop::sample::select(&[6, 16, 36, 64][..]),
        is_int8 in any::<bool>(),
    ) {
        let trial = || Trial::new(if is_int8 { Cpu::Int8 } else { Cpu::F32 }, seed);
        let batch = trial().block(0, &lengths, width);
        let mut first = 0;
        for length in lengths {
            let alone = trial().block(first, &[length], width);
            assert!(alone.values == batch.values[first * batch.width..][..alone.values.len()]);
            first += length;
        }
    }

    #[test]
    fn dot_and_softmax_match_their_definitions(seed: u64, length in 1..100usize) {
        let mut trial = Trial::new(Cpu::F32, seed);
        let (a, mut b) = (trial.numbers(length, 1.0), trial.numbers(length, 5.0));
        let products = a.iter().zip(&b).map(|(a, b)| a * b);
        assert!((dot(&a, &b) - products.sum::<f32>()).abs() < 1e-4);

        let total: f32 = b.iter().map(|score| score.exp()).sum();
        let expected = Vec::from_iter(b.iter().map(|score| score.exp() / total));
        b.iter_mut().for_each(|score| *score += 100.0);
        softmax(&mut b);
        assert!(relative_error(&b, &expected) < 1e-4);
    }
}

/// A kernel may take another route for a lone row, or for weights deeper than its blocks.
#[test]
fn a_row_gives_the_same_bits_alone_and_in_a_block() {
    for cpu in [Cpu::F32, Cpu::Int8] {
        for inputs in [32, 1100] {
            let mut trial = Trial::new(cpu, 1);
            let (x, weights) = (trial.rows(65, inputs), trial.weights(inputs, 45));
            let apply = |x| cpu.to_host(cpu.linear(&x, &weights, Activation::Gelu));
            let alone = [0, 64].map(|row| apply(cpu.gather(&x, &[row])).values);
            let block = apply(x);
            assert!(alone == [block.row(0), block.row(64)], "{cpu:?}, {inputs} inputs");
        }
    }
}

#[test]
fn the_rotation_preserves_products_after_any_number_of_passes() {
    for inputs in [7, 4, 12, 48, 64, 384, 768, 1024, 3072] {
        let shape = [5, inputs, 33];
        let expected = Trial::new(Cpu::F32, 1).linear(shape, Activation::None);
        assert_close(Trial::new(Cpu::Int8, 1).linear(shape, Activation::None), &expected, 0.025);
    }
}

/// Unrotated, these rows would be rounded to steps of 0.8, an error of over 20%.
#[test]
fn int8_survives_outlying_channels() {
    const WIDTH: usize = 768;
    let [expected, found] = [Cpu::F32, Cpu::Int8].map(|cpu| {
        let mut trial = Trial::new(cpu, 1);
        let mut shift = vec![0.0; WIDTH];
        (shift[308], shift[381]) = (100.0, -100.0);
        let norm = cpu.prepare_norm(row(vec![1.0; WIDTH]), row(shift), 1e-12);
        let x = cpu.normalize(cpu.look_up(&trial.table(4, WIDTH), &[0, 1, 2, 3]), &norm);
        let mut weight = Matrix { width: WIDTH, values: trial.numbers(64 * WIDTH, 0.1) };
        for row in weight.values.chunks_mut(WIDTH) {
            (row[308], row[381]) = (0.0, 0.0);
        }
        cpu.to_host(cpu.linear(&x, &cpu.prepare_linear(weight.into(), None), Activation::None))
    });
    assert_close(found, &expected, 0.12);
}

#[test]
fn int8_takes_zero_rows_and_zero_weights() {
    let cpu = Cpu::Int8;
    let x = cpu.look_up(&cpu.prepare_table(Matrix::zeros(1, 16).into()), &[0]);
    let linear = cpu.prepare_linear(Matrix::zeros(2, 16).into(), Some(row(vec![1.0, -2.0])));
    assert_eq!(cpu.to_host(cpu.linear(&x, &linear, Activation::None)).values, [1.0, -2.0]);
}
