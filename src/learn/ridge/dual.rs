//! The exact solution for few examples, through their matrix of inner products.

use faer::Mat;
use faer::Side;
use faer::linalg::solvers::{DenseSolveCore, Solve};
use rayon::prelude::*;

use super::{PENALTY, Problem, Solution};
use crate::compute::Matrix;
use crate::model::{Source, Sources};

pub(super) fn solve(problem: &Problem) -> Solution {
    let count = problem.labels.len();
    let sources = problem.heads.last().into_iter().flat_map(|all| all.iter());
    let grams: Vec<_> = sources.map(|source| (source, problem.design.gram(source))).collect();
    let solved: Vec<_> =
        problem.heads.par_iter().map(|&head| solve_head(problem, head, &grams)).collect();

    let side_by_side = |part: usize| {
        let columns = || solved.iter().flat_map(|head| head[part].col_iter());
        let values = (0..count).flat_map(|row| columns().map(move |column| column[row] as f32));
        Matrix { width: problem.columns(), values: values.collect() }
    };
    let mut coefficients = problem.design.transposed_times(&side_by_side(0));
    problem.mask(&mut coefficients);
    Solution { coefficients, held_out: (0..count).collect(), held_out_scores: side_by_side(1) }
}

/// The examples' dual coefficients, and the scores of each when its group is left out.
fn solve_head(problem: &Problem, head: Sources, grams: &[(Source, Matrix)]) -> [Mat<f64>; 2] {
    const DEFINITE: &str = "the penalty keeps the system positive definite";
    let count = problem.labels.len();
    let system = Mat::from_fn(count, count, |i, j| {
        let read = grams.iter().filter(|(source, _)| head.contains(*source));
        let penalty = if i == j { PENALTY / problem.weights[i] } else { 0.0 };
        f64::from(read.map(|(_, gram)| gram.row(j)[i]).sum::<f32>() + penalty)
    });
    let inverse = system.llt(Side::Lower).expect(DEFINITE).inverse();
    let mut scores = Mat::from_fn(count, problem.label_count, |example, label| {
        f64::from(problem.labels[example] == label)
    });
    let duals = &inverse * &scores;

    // Without a group, its residuals are its duals divided by its block of the inverse.
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&example| problem.groups[example]);
    for group in order.chunk_by(|&a, &b| problem.groups[a] == problem.groups[b]) {
        let block = Mat::from_fn(group.len(), group.len(), |i, j| inverse[(group[i], group[j])]);
        let own =
            Mat::from_fn(group.len(), problem.label_count, |i, label| duals[(group[i], label)]);
        let residuals = block.llt(Side::Lower).expect(DEFINITE).solve(own);
        for (&example, residual) in group.iter().zip(residuals.row_iter()) {
            let mut row = scores.row_mut(example);
            row -= residual;
        }
    }
    [duals, scores]
}
