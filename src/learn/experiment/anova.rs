//! The analysis of variance of Gururaja et al. (2023), with Type II sums of squares.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::condition::Factor::{self, Case, Setting, Shots, Source, Target};
use super::grouped;
use super::results::Run;

const TERMS: [&[Factor]; 10] = [
    &[Setting],
    &[Source],
    &[Target],
    &[Case],
    &[Shots],
    &[Case, Setting],
    &[Case, Source],
    &[Case, Target],
    &[Case, Shots],
    &[Shots, Setting],
];

/// A sum of squares below this is rounding error: scores have four decimals.
pub(super) const NEGLIGIBLE: f64 = 1e-12;

/// How the runs' macro-F1 depends on their conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Anova {
    pub effects: Vec<Effect>,
    /// The terms that the grid cannot estimate.
    pub dropped: Vec<String>,
    pub residual_df: usize,
    pub residual_sum_of_squares: f64,
    /// `None` if every run has the same score.
    pub r_squared: Option<f64>,
}

/// What a term explains beyond all the terms that do not contain it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    pub term: String,
    pub df: usize,
    pub sum_of_squares: f64,
    /// `None` if the model leaves no residual to test against.
    pub f: Option<f64>,
    pub p: Option<f64>,
}

impl Anova {
    pub(super) fn of(runs: &[Run]) -> Self {
        let constant = Regression::constant(runs);
        let whole = TERMS.into_iter().fold(constant.clone(), Regression::with);
        let (residual_df, residual) = (runs.len() - whole.basis.len(), whole.unexplained());
        let (mut effects, mut dropped) = (Vec::new(), Vec::new());
        for factors in TERMS {
            let term = factors.iter().map(|factor| factor.name()).collect::<Vec<_>>().join(" × ");
            let others = TERMS.into_iter().filter(|other| !contains(other, factors));
            let without = others.fold(constant.clone(), Regression::with);
            let with = without.clone().with(factors);
            let df = with.basis.len() - without.basis.len();
            if df == 0 {
                dropped.push(term);
                continue;
            }
            let sum_of_squares = (without.unexplained() - with.unexplained()).max(0.0);
            let null = FisherSnedecor::new(df as f64, residual_df as f64).ok();
            let null = null.filter(|_| residual > NEGLIGIBLE);
            let f = null.map(|_| (sum_of_squares / df as f64) / (residual / residual_df as f64));
            let p = null.zip(f).map(|(null, f)| null.sf(f));
            effects.push(Effect { term, df, sum_of_squares, f, p });
        }
        let total = constant.unexplained();
        let r_squared = (total > NEGLIGIBLE).then(|| 1.0 - residual / total);
        Self { effects, dropped, residual_df, residual_sum_of_squares: residual, r_squared }
    }
}

/// Sources are nested in the setting: a run's source says whether it is a transfer.
fn contains(outer: &[Factor], inner: &[Factor]) -> bool {
    inner
        .iter()
        .all(|factor| outer.contains(factor) || *factor == Setting && outer.contains(&Source))
}

/// Least squares by Gram-Schmidt, which finds the rank as it goes.
#[derive(Clone)]
struct Regression<'a> {
    runs: &'a [Run],
    /// Orthonormal columns.
    basis: Vec<Vec<f64>>,
    residuals: Vec<f64>,
}

impl<'a> Regression<'a> {
    fn constant(runs: &'a [Run]) -> Self {
        let residuals = runs.iter().map(|run| run.figures.macro_f1).collect();
        Self { runs, basis: Vec::new(), residuals }.with(&[])
    }

    /// Adds an indicator column for each combination of the factors' levels.
    fn with(mut self, factors: &[Factor]) -> Self {
        let levels = |&row: &usize| -> Vec<_> {
            factors.iter().map(|factor| factor.level(&self.runs[row].condition)).collect()
        };
        for (_, rows) in grouped(0..self.runs.len(), levels) {
            let mut column = vec![0.0; self.runs.len()];
            rows.into_iter().for_each(|row| column[row] = 1.0);
            self.basis.iter().for_each(|unit| project_out(&mut column, unit));
            let squares = dot(&column, &column);
            if squares > NEGLIGIBLE {
                column.iter_mut().for_each(|value| *value /= squares.sqrt());
                project_out(&mut self.residuals, &column);
                self.basis.push(column);
            }
        }
        self
    }

    fn unexplained(&self) -> f64 {
        dot(&self.residuals, &self.residuals)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn project_out(column: &mut [f64], unit: &[f64]) {
    let share = dot(column, unit);
    column.iter_mut().zip(unit).for_each(|(value, unit)| *value -= share * unit);
}
