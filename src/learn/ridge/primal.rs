//! The solution for many examples, by conjugate gradients: each step is linear in their number.

use twox_hash::XxHash3_64;

use super::{PENALTY, Problem, Solution};
use crate::compute::Matrix;

/// One group in this many is held out.
const FOLDS: u64 = 5;
const MOST_STEPS: usize = 200;
/// The residual to stop at, relative to the targets. Labels have settled well before it.
const TOLERANCE: f64 = 1e-3;

pub(super) fn solve(problem: &Problem) -> Solution {
    let examples = 0..problem.labels.len();
    // Hashed, because a file may take its labels in turn.
    let is_held_out =
        |group: usize| XxHash3_64::oneshot(&(group as u64).to_le_bytes()).is_multiple_of(FOLDS);
    let held_out: Vec<usize> =
        examples.filter(|&example| is_held_out(problem.groups[example])).collect();
    let mut weights = problem.weights.to_vec();
    held_out.iter().for_each(|&example| weights[example] = 0.0);

    let mut coefficients = Matrix::zeros(problem.design.feature_sources.len(), problem.columns());
    descend(problem, &weights, &mut coefficients);
    let scores = problem.design.times(&coefficients);
    let values = held_out.iter().flat_map(|&example| scores.row(example)).copied().collect();

    descend(problem, problem.weights, &mut coefficients);
    Solution { coefficients, held_out, held_out_scores: Matrix { width: scores.width, values } }
}

/// Moves `x` to the solution. Each column is a system of its own; they only share the products.
fn descend(problem: &Problem, weights: &[f32], x: &mut Matrix) {
    let design = problem.design;
    let project_back = |mut scores: Matrix| {
        for (example, weight) in weights.iter().enumerate() {
            scores.row_mut(example).iter_mut().for_each(|score| *score *= weight);
        }
        let mut projected = design.transposed_times(&scores);
        problem.mask(&mut projected);
        projected
    };
    let every_column = |value| vec![value; problem.columns()];
    let apply = |direction: &Matrix| {
        let mut image = project_back(design.times(direction));
        add_columns(&mut image, &every_column(PENALTY), direction);
        image
    };
    let diagonal: Vec<f32> =
        design.squared_lengths(weights).iter().map(|sum| sum + PENALTY).collect();
    let precondition = |residual: &Matrix| {
        let rows = residual.rows().zip(&diagonal);
        let values = rows.flat_map(|(row, diagonal)| row.iter().map(move |value| value / diagonal));
        Matrix { width: residual.width, values: values.collect() }
    };

    let mut targets = Matrix::zeros(weights.len(), problem.columns());
    for (example, &label) in problem.labels.iter().enumerate() {
        targets.row_mut(example).chunks_mut(problem.label_count).for_each(|head| head[label] = 1.0);
    }
    let mut residual = project_back(targets);
    let initial = column_dots(&residual, &precondition(&residual));
    add_columns(&mut residual, &every_column(-1.0), &apply(x));
    let mut direction = precondition(&residual);
    let mut size = column_dots(&residual, &direction);

    for _ in 0..MOST_STEPS {
        let is_solved = |(size, initial): (&f64, &f64)| *size <= initial * TOLERANCE.powi(2);
        if size.iter().zip(&initial).all(is_solved) {
            break;
        }
        let image = apply(&direction);
        let steps = ratios(&size, &column_dots(&direction, &image));
        add_columns(x, &steps, &direction);
        add_columns(&mut residual, &steps.iter().map(|step| -step).collect::<Vec<_>>(), &image);

        let mut next = precondition(&residual);
        let next_size = column_dots(&residual, &next);
        add_columns(&mut next, &ratios(&next_size, &size), &direction);
        (direction, size) = (next, next_size);
    }
}

fn ratios(above: &[f64], below: &[f64]) -> Vec<f32> {
    let ratio =
        |(above, &below): (&f64, &f64)| if below > 0.0 { (above / below) as f32 } else { 0.0 };
    above.iter().zip(below).map(ratio).collect()
}

fn column_dots(a: &Matrix, b: &Matrix) -> Vec<f64> {
    let mut sums = vec![0.0; a.width];
    for (a, b) in a.rows().zip(b.rows()) {
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum += f64::from(a * b);
        }
    }
    sums
}

/// Adds each column of `other`, times its scale, to that column of `sum`.
fn add_columns(sum: &mut Matrix, scales: &[f32], other: &Matrix) {
    for (index, row) in other.rows().enumerate() {
        for ((sum, scale), value) in sum.row_mut(index).iter_mut().zip(scales).zip(row) {
            *sum += scale * value;
        }
    }
}
