//! Student's paired t tests between graph cases, and between each source and scratch.

use foldhash::HashMap;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::anova::NEGLIGIBLE;
use super::condition::{Condition, Factor};
use super::grouped;
use super::results::{Run, Spread};

/// What is compared, and within the levels of what. Each entry is one family of tests.
const FAMILIES: [(Factor, Option<Factor>); 7] = [
    (Factor::Case, None),
    (Factor::Case, Some(Factor::Shots)),
    (Factor::Case, Some(Factor::Target)),
    (Factor::Case, Some(Factor::Setting)),
    (Factor::Source, None),
    (Factor::Source, Some(Factor::Shots)),
    (Factor::Source, Some(Factor::Case)),
];

/// A test over the pairs of runs that differ only in their case, or only in their source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub level: String,
    pub against: String,
    /// The runs that were compared: `all`, or for example `K = 5`.
    pub within: String,
    pub pairs: usize,
    /// The mean macro-F1 of `level` less that of `against`.
    pub difference: f64,
    /// `None` if the differences do not vary.
    pub t: Option<f64>,
    /// Two-sided.
    pub p: Option<f64>,
    /// Corrected by Holm's method among the tests that compare and divide by the same factors.
    pub holm_p: Option<f64>,
}

/// Two runs that differ in one factor.
struct Pair<'a> {
    run: &'a Run,
    other: &'a Run,
}

pub(super) fn compare(runs: &[Run]) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    for (factor, divider) in FAMILIES {
        let within = |pair: &Pair| match divider {
            Some(divider) => format!("{} = {}", divider.name(), divider.level(&pair.run.condition)),
            None => "all".into(),
        };
        let parts = grouped(pairs(runs, factor), within);
        // One part would repeat the tests over all the runs.
        if divider.is_some() && parts.len() == 1 {
            continue;
        }
        let mut family = Vec::new();
        for (within, pairs) in parts {
            let levels =
                |pair: &Pair| [pair.run, pair.other].map(|run| factor.level(&run.condition));
            let tests = grouped(pairs, levels).into_iter();
            family.extend(tests.map(|(levels, pairs)| test(levels, within.clone(), &pairs)));
        }
        correct(&mut family);
        comparisons.append(&mut family);
    }
    comparisons
}

fn pairs(runs: &[Run], factor: Factor) -> Vec<Pair<'_>> {
    let by_condition: HashMap<_, _> = runs.iter().map(|run| (&run.condition, run)).collect();
    let cases = grouped(runs, |run| run.condition.case);
    let mut pairs = Vec::new();
    for run in runs {
        let condition = &run.condition;
        let others: Vec<_> = if factor == Factor::Case {
            let earlier = cases.iter().filter(|(case, _)| *case < condition.case);
            earlier.map(|&(case, _)| Condition { case, ..condition.clone() }).collect()
        } else {
            condition
                .source
                .iter()
                .map(|_| Condition { source: None, ..condition.clone() })
                .collect()
        };
        let others = others.iter().filter_map(|other| by_condition.get(other).copied());
        pairs.extend(others.map(|other| Pair { run, other }));
    }
    pairs
}

fn test([level, against]: [String; 2], within: String, pairs: &[Pair]) -> Comparison {
    let difference = |pair: &Pair| pair.run.figures.macro_f1 - pair.other.figures.macro_f1;
    let Spread { mean, deviation } = Spread::of(&pairs.iter().map(difference).collect::<Vec<_>>());
    let count = pairs.len() as f64;
    let deviation = deviation.filter(|deviation| deviation.powi(2) > NEGLIGIBLE);
    let t = deviation.map(|deviation| mean * count.sqrt() / deviation);
    let p =
        t.zip(StudentsT::new(0.0, 1.0, count - 1.0).ok()).map(|(t, null)| 2.0 * null.sf(t.abs()));
    Comparison { level, against, within, pairs: pairs.len(), difference: mean, t, p, holm_p: None }
}

/// Holm's step-down correction.
fn correct(family: &mut [Comparison]) {
    let mut tested: Vec<_> = family.iter_mut().filter_map(|test| Some((test.p?, test))).collect();
    tested.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut least = 0.0_f64;
    for (remaining, (p, test)) in (1..=tested.len()).rev().zip(tested) {
        least = least.max(p * remaining as f64).min(1.0);
        test.holm_p = Some(least);
    }
}
