//! Every instruction set that this processor has, against the definitions in f64.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::instructions::{Instructions, specialize};
use crate::pages::Paged;
use crate::{Activation, InstructionSet, IntegerLinear, attend};

/// Even between -1 and 1.
fn numbers(seed: u64, count: usize) -> Vec<f32> {
    let mut state = seed;
    let next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    std::iter::repeat_with(next).skip(2).take(count).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

fn relative_error(found: &[f32], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let errors = found.iter().zip(expected).map(|(&a, b)| (f64::from(a) - b).powi(2));
    (errors.sum::<f64>() / expected.iter().map(|b| b * b).sum::<f64>()).sqrt()
}

fn apply(
    set: InstructionSet,
    x: &[f32],
    weight: &[f32],
    bias: &[f32],
    act: Activation,
) -> Vec<f32> {
    let inputs = weight.len() / bias.len();
    let read = |first, rows: &mut [f32]| rows.copy_from_slice(&weight[first..][..rows.len()]);
    let mut out = vec![f32::NAN; x.len() / inputs * bias.len()];
    IntegerLinear::new(set, inputs, bias, &read).apply(x, act, &mut out);
    out
}

fn product(x: &[f32], weight: &[f32], bias: &[f32]) -> Vec<f64> {
    let inputs = weight.len() / bias.len();
    let outputs = |x| weight.chunks(inputs).zip(bias).map(move |(w, &b)| dot(x, w) + f64::from(b));
    x.chunks(inputs).flat_map(outputs).collect()
}

/// Rounding a normal variable to 8 bits is off by about 0.7%, and to 7 bits by twice that.
fn tolerance(set: InstructionSet) -> f64 {
    fn levels<S: Instructions>(_: S) -> f64 {
        S::WEIGHT_LEVELS.into()
    }
    2.0 / specialize!(set as set => levels(set))
}

fn attention(qkv: &[f32], heads: usize, width: usize) -> Vec<f64> {
    let rows =
        Vec::from_iter(qkv.chunks(3 * heads * width).map(|row| Vec::from_iter(row.chunks(width))));
    let mut out = Vec::new();
    for (query, head) in rows.iter().flat_map(|row| (0..heads).map(move |head| (row[head], head))) {
        let weight =
            |row: &Vec<&[f32]>| (dot(query, row[heads + head]) / (width as f64).sqrt()).exp();
        let weights = Vec::from_iter(rows.iter().map(weight));
        out.extend((0..width).map(|channel| {
            let terms = rows
                .iter()
                .zip(&weights)
                .map(|(row, w)| w * f64::from(row[2 * heads + head][channel]));
            terms.sum::<f64>() / weights.iter().sum::<f64>()
        }));
    }
    out
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_product_is_right_and_the_same_for_a_lone_row(
        seed in 0..1u64 << 60,
        height in 2..30usize,
        inputs in prop_oneof![3..330usize, Just(768), Just(1024), Just(3072)],
        outputs in 20..80usize,
    ) {
        let (x, bias) = (numbers(seed, height * inputs), numbers(seed + 1, outputs));
        let weight = numbers(seed + 2, outputs * inputs);
        let expected = product(&x, &weight, &bias);
        for set in InstructionSet::available() {
            let found = apply(set, &x, &weight, &bias, Activation::None);
            let error = relative_error(&found, &expected);
            prop_assert!(error < tolerance(set), "{}: {}", set.name(), error);
            let alone = apply(set, &x[(height - 1) * inputs..], &weight, &bias, Activation::None);
            prop_assert!(found.ends_with(&alone), "{}", set.name());
        }
    }

    #[test]
    fn attention_is_right_and_the_same_for_a_lone_sequence(
        seed: u64,
        lengths in prop::collection::vec(1..75usize, 1..4),
        heads in 1..4usize,
        width in prop_oneof![1..40usize, Just(64)],
    ) {
        let row = heads * width;
        let height: usize = lengths.iter().sum();
        let qkv = Vec::from_iter(numbers(seed, 3 * row * height).iter().map(|x| 3.0 * x));
        for set in InstructionSet::available() {
            let mut batch = vec![f32::NAN; height * row];
            attend(set, &qkv, &lengths, heads, &mut batch);
            let mut start = 0;
            for &length in &lengths {
                let (qkv, mut alone) = (&qkv[3 * start..][..3 * length * row], vec![0.0; length * row]);
                attend(set, qkv, &[length], heads, &mut alone);
                prop_assert!(batch[start..].starts_with(&alone), "{}", set.name());
                prop_assert!(relative_error(&alone, &attention(qkv, heads, width)) < 1e-5);
                start += alone.len();
            }
        }
    }
}

/// One channel alone is rotated into the largest codes, of both signs, on both sides.
#[test]
fn the_largest_codes_do_not_overflow() {
    const WIDTH: usize = 256;
    let lone = |index: usize| {
        (0..WIDTH).map(move |at| [1.0, -1.0][index % 2] * f32::from(at == index / 2))
    };
    let rows = Vec::from_iter((0..2 * WIDTH).step_by(5).flat_map(lone));
    let bias = vec![0.0; rows.len() / WIDTH];
    for set in InstructionSet::available() {
        let found = apply(set, &rows, &rows, &bias, Activation::None);
        assert!(relative_error(&found, &product(&rows, &rows, &bias)) < 1e-4, "{}", set.name());
    }
}

#[test]
fn rows_beyond_one_block_are_right() {
    let (x, weight, bias) = (numbers(1, 301 * 3072), numbers(2, 5 * 3072), numbers(3, 5));
    for set in InstructionSet::available() {
        let found = apply(set, &x, &weight, &bias, Activation::None);
        assert!(relative_error(&found, &product(&x, &weight, &bias)) < tolerance(set));
    }
}

#[test]
fn weights_never_overlap_within_a_slab_or_beyond_it() {
    let mut parts = [5, 0, 3 << 20, 17, 5 << 20, 9 << 20, 1].map(Paged::zeros);
    for (mark, part) in (1..).zip(&mut parts) {
        assert!(part.as_ptr().addr().is_multiple_of(64) && part.iter().all(|&word| word == 0));
        part.fill(mark);
    }
    assert!((1..).zip(&parts).all(|(mark, part)| part.iter().all(|&word| word == mark)));
}

/// With no weights, the outputs are the activation of the bias.
#[test]
fn the_quick_gelu_is_close_to_the_exact_one() {
    let bias = Vec::from_iter((-3000..3000).map(|x| x as f32 / 200.0));
    let mut expected = bias.clone();
    Activation::Gelu.apply(&mut expected);
    for set in InstructionSet::available() {
        let found = apply(set, &[0.0], &vec![0.0; bias.len()], &bias, Activation::Gelu);
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 2e-4), "{}", set.name());
    }
}
