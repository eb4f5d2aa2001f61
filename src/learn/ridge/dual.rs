//! The exact solution for few examples, through their matrix of inner products.

use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Mat, Side};
use rayon::prelude::*;

use super::{PENALTY, Problem, Solution};
use crate::compute::Matrix;

const DEFINITE: &str = "the penalty keeps the system positive definite";

pub(super) fn solve(problem: &Problem) -> Solution {
    let count = problem.labels.len();
    let targets = targets(problem, &Matrix::zeros(0, problem.label_count));
    let (duals, scores): (Vec<_>, Vec<_>) = for_each_head(problem, problem.weights, |system| {
        let duals = system.solve(&targets);
        let scores = held_out_scores(&system.inverse(), &duals, targets.clone(), problem.groups);
        (duals, scores)
    })
    .into_iter()
    .unzip();
    Solution {
        coefficients: coefficients(problem, &duals),
        held_out: (0..count).collect(),
        held_out_scores: side_by_side(&scores),
    }
}

pub(super) fn solve_with_guesses(problem: &Problem, guesses: &Matrix, weight: f32) -> Matrix {
    let targets = targets(problem, guesses);
    let weights = [problem.weights, &vec![weight; guesses.height()]].concat();
    coefficients(problem, &for_each_head(problem, &weights, |system| system.solve(&targets)))
}

fn targets(problem: &Problem, guesses: &Matrix) -> Mat<f64> {
    let count = problem.labels.len();
    Mat::from_fn(count + guesses.height(), problem.label_count, |row, label| {
        match problem.labels.get(row) {
            Some(&given) => f64::from(given == label),
            None => f64::from(guesses.row(row - count)[label]),
        }
    })
}

/// Factors each head's system over the first examples, as many as there are `weights`.
fn for_each_head<T: Send>(
    problem: &Problem,
    weights: &[f32],
    finish: impl Fn(Llt<f64>) -> T + Sync,
) -> Vec<T> {
    let count = weights.len();
    let sources = problem.heads.last().into_iter().flat_map(|all| all.iter());
    let grams: Vec<_> =
        sources.map(|source| (source, problem.design.gram(source, count))).collect();
    let solved =
        problem.heads.par_iter().map(|head| {
            let mut system = Mat::from_fn(count, count, |i, j| {
                if i == j { f64::from(PENALTY / weights[i]) } else { 0.0 }
            });
            for (_, gram) in grams.iter().filter(|(source, _)| head.contains(*source)) {
                for (column, products) in gram.rows().enumerate() {
                    let sums = system.col_as_slice_mut(column).iter_mut();
                    sums.zip(products).for_each(|(sum, &product)| *sum += f64::from(product));
                }
            }
            finish(system.llt(Side::Lower).expect(DEFINITE))
        });
    solved.collect()
}

/// The scores of each example when its group is left out. They start as the targets.
fn held_out_scores(
    inverse: &Mat<f64>,
    duals: &Mat<f64>,
    mut scores: Mat<f64>,
    groups: &[usize],
) -> Mat<f64> {
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_key(|&example| groups[example]);
    for group in order.chunk_by(|&a, &b| groups[a] == groups[b]) {
        // Without a group, its residuals are its duals divided by its block of the inverse.
        let block = Mat::from_fn(group.len(), group.len(), |i, j| inverse[(group[i], group[j])]);
        let own = Mat::from_fn(group.len(), duals.ncols(), |i, label| duals[(group[i], label)]);
        let residuals = block.llt(Side::Lower).expect(DEFINITE).solve(own);
        for (&example, residual) in group.iter().zip(residuals.row_iter()) {
            let mut row = scores.row_mut(example);
            row -= residual;
        }
    }
    scores
}

fn coefficients(problem: &Problem, duals: &[Mat<f64>]) -> Matrix {
    let mut coefficients = problem.design.transposed_times(&side_by_side(duals));
    problem.mask(&mut coefficients);
    coefficients
}

fn side_by_side(heads: &[Mat<f64>]) -> Matrix {
    let columns = || heads.iter().flat_map(Mat::col_iter);
    let values =
        (0..heads[0].nrows()).flat_map(|row| columns().map(move |column| column[row] as f32));
    Matrix { width: columns().count(), values: values.collect() }
}
