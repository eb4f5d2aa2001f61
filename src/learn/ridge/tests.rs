//! The two solvers check each other, and real refits check their held-out scores.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{Problem, Solution, dual, primal};
use crate::learn::design::{Design, Row};
use crate::model::{Features, Source, Sources, Symbol, blocks};
use crate::network::Checkpoint;
use crate::testing::{relative_error, tiny};

const LABELS: usize = 3;
const WIDTH: usize = 5;

/// Noisy examples whose labels show in all their sources.
struct Data {
    design: Design,
    heads: Vec<Sources>,
    labels: Vec<usize>,
    weights: Vec<f32>,
    groups: Vec<usize>,
}

impl Data {
    fn new(count: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let sources = Sources::TEXT.with(Source::Amr).with(Source::Types);
        let blocks = blocks(sources, &Checkpoint::open(&tiny("bert"), None).unwrap());
        let labels = Vec::from_iter((0..count).map(|_| random.random_range(0..LABELS)));
        let row = |&label: &usize| {
            let value = |index| random.random::<f32>() + 0.3 * f32::from(index % LABELS == label);
            let vectors = (0..blocks.len() * WIDTH).map(value).collect();
            let symbol = |source: Source| {
                let hash = 100 * source as u64 + label as u64 + random.random_range(0..4);
                Symbol { hash, source, value: 0.7 }
            };
            let symbols = sources.iter().map(symbol).collect();
            Row::from(Features { vectors, symbols, present: sources, notes: Vec::new() })
        };
        Self {
            design: Design::new(labels.iter().map(row).collect(), &blocks, 1),
            heads: sources.subsets(),
            weights: labels.iter().map(|&label| 0.5 + label as f32).collect(),
            groups: (0..count).map(|_| random.random_range(0..count / 2)).collect(),
            labels,
        }
    }

    fn problem(&self) -> Problem<'_> {
        let Self { design, heads, labels, weights, groups } = self;
        Problem { design, heads, label_count: LABELS, labels, weights, groups }
    }

    /// How far the held-out scores of some examples are from those of a fit that ignores them.
    fn refit_error(&self, solution: &Solution, is_left_out: impl Fn(usize) -> bool) -> f32 {
        let weight = |(example, &weight)| if is_left_out(example) { 1e-9 } else { weight };
        let weights = Vec::from_iter(self.weights.iter().enumerate().map(weight));
        let refit = dual::solve(&Problem { weights: &weights, ..self.problem() });
        let scores = self.design.times(&refit.coefficients);

        let (mut found, mut expected) = (Vec::new(), Vec::new());
        for (&example, row) in solution.held_out.iter().zip(solution.held_out_scores.rows()) {
            if is_left_out(example) {
                found.extend(row);
                expected.extend(scores.row(example));
            }
        }
        assert!(!found.is_empty());
        relative_error(&found, &expected)
    }
}

#[test]
fn the_solvers_agree() {
    for count in [12, 300] {
        let data = Data::new(count);
        let [exact, iterated] =
            [dual::solve, primal::solve].map(|solve| solve(&data.problem()).coefficients);
        let error =
            relative_error(&data.design.times(&iterated).values, &data.design.times(&exact).values);
        assert!(error < 0.01, "{count} examples: {error}");
    }
}

#[test]
fn the_exact_solver_scores_each_group_as_a_fit_without_it_does() {
    let data = Data::new(40);
    let solution = dual::solve(&data.problem());
    for &group in &data.groups[..8] {
        let error = data.refit_error(&solution, |example| data.groups[example] == group);
        assert!(error < 1e-3, "group {group}: {error}");
    }
}

#[test]
fn the_iterative_solver_holds_out_whole_groups_and_scores_them_as_a_refit_does() {
    let data = Data::new(120);
    let solution = primal::solve(&data.problem());
    let held_groups = Vec::from_iter(solution.held_out.iter().map(|&example| data.groups[example]));
    let is_held = |example: usize| held_groups.contains(&data.groups[example]);
    assert_eq!((0..120).filter(|&example| is_held(example)).count(), solution.held_out.len());
    assert!(data.refit_error(&solution, is_held) < 0.01);
}

#[test]
fn a_head_has_weights_for_its_own_sources_only() {
    let data = Data::new(30);
    for solve in [dual::solve, primal::solve] {
        let coefficients = solve(&data.problem()).coefficients;
        for (row, &source) in coefficients.rows().zip(&data.design.feature_sources) {
            for (weights, head) in row.chunks(LABELS).zip(&data.heads) {
                assert_eq!(weights.iter().any(|&weight| weight != 0.0), head.contains(source));
            }
        }
    }
}
