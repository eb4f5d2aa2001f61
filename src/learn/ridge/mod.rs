//! Weighted ridge regression for all heads at once, with held-out scores to calibrate on.

mod dual;
mod primal;
#[cfg(test)]
mod tests;

use super::design::Design;
use crate::compute::Matrix;
use crate::model::Sources;

/// Chosen on dev splits. The features have fixed lengths, so one value suits every data set.
const PENALTY: f32 = 1.0;

/// Up to here the exact solver's cubic time is the shorter one.
pub(super) const DUAL_LIMIT: usize = 2000;

pub(super) struct Problem<'a> {
    pub design: &'a Design,
    pub heads: &'a [Sources],
    pub label_count: usize,
    /// Each example's label.
    pub labels: &'a [usize],
    /// Each example's weight in the loss.
    pub weights: &'a [f32],
    /// Examples of one group share a context, so they are held out together.
    pub groups: &'a [usize],
}

/// Both matrices have a column for each head and label.
pub(super) struct Solution {
    /// A row for each feature.
    pub coefficients: Matrix,
    /// The examples that were scored by a fit without them.
    pub held_out: Vec<usize>,
    /// A row for each of those.
    pub held_out_scores: Matrix,
}

impl Problem<'_> {
    pub fn solve(&self) -> Solution {
        if self.labels.len() <= DUAL_LIMIT { dual::solve(self) } else { primal::solve(self) }
    }

    /// The coefficients when the design's further rows join in, with `guesses` as their targets.
    pub fn solve_with_guesses(&self, guesses: &Matrix, weight: f32) -> Matrix {
        dual::solve_with_guesses(self, guesses, weight)
    }

    fn columns(&self) -> usize {
        self.heads.len() * self.label_count
    }

    /// Zeroes the coefficients of each head for the sources that it does not read.
    fn mask(&self, coefficients: &mut Matrix) {
        for (feature, &source) in self.design.feature_sources.iter().enumerate() {
            let parts = coefficients.row_mut(feature).chunks_mut(self.label_count);
            for (part, _) in parts.zip(self.heads).filter(|(_, head)| !head.contains(source)) {
                part.fill(0.0);
            }
        }
    }
}
