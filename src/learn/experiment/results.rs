//! The runs' figures, and their means and deviations.

use std::fmt::Write;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::anova::Anova;
use super::condition::{Case, Condition, Factor, Shots};
use super::grouped;
use super::plan::{Method, Plan};
use super::posthoc::{Comparison, compare};
use crate::learn::Report;

/// What one run measured. Scores are in percent, on the target's test file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    pub macro_f1: f64,
    pub micro_f1: f64,
    pub accuracy: f64,
    pub semeval_f1: Option<f64>,
    pub train_pairs: usize,
    pub test_pairs: usize,
    /// Test documents that the model could not read. Their pairs count as missed.
    pub unanswered_documents: usize,
    /// The time to learn and to test.
    pub seconds: f64,
}

impl Figures {
    pub(super) fn new(report: &Report, train_pairs: usize, faults: usize, time: Duration) -> Self {
        // Short decimals come back from JSON exactly, so a restart changes no digit.
        let rounded = |value: f64| (value * 1e4).round() / 1e4;
        Self {
            macro_f1: rounded(report.macro_f1),
            micro_f1: rounded(report.micro_f1),
            accuracy: rounded(report.accuracy),
            semeval_f1: report.semeval_f1.map(rounded),
            train_pairs,
            test_pairs: report.pairs,
            unanswered_documents: faults,
            seconds: rounded(time.as_secs_f64()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Run {
    #[serde(flatten)]
    pub condition: Condition,
    #[serde(flatten)]
    pub figures: Figures,
    /// Where the experiment's folder keeps the run, with its scores by label.
    pub file: String,
    /// Where it keeps the source, if the experiment trained that.
    pub source_model: Option<String>,
}

/// A mean over seeds, and the sample standard deviation if there are several.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub deviation: Option<f64>,
}

impl Spread {
    pub(super) fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()) }
    }
}

/// The macro-F1 of the runs that differ only by seed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// `None` in a mean over the targets.
    pub target: Option<String>,
    /// A source's name or `scratch`; in a mean over the targets, `transfer` or `scratch`.
    pub source: String,
    pub case: Case,
    pub shots: Shots,
    pub macro_f1: Spread,
    /// The difference from the runs that learned the same examples from scratch.
    pub gain: Option<Spread>,
}

/// All that an experiment found. It serialises as `results.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    pub(super) encoder: String,
    pub(super) method: Method,
    pub(super) types: bool,
    pub(super) unlabelled: bool,
    pub(super) few_shot_dev: bool,
    pub(super) seeds: Vec<u64>,
    pub runs: Vec<Run>,
    pub cells: Vec<Cell>,
    /// Over the targets, which weigh alike however many sources each has. A target without
    /// a source is left out if another has one.
    pub means: Vec<Cell>,
    pub anova: Anova,
    pub comparisons: Vec<Comparison>,
}

impl Results {
    pub(super) fn new(plan: &Plan, runs: Vec<Run>) -> Self {
        Self {
            encoder: plan.keys.encoder.clone(),
            method: plan.keys.method,
            types: plan.keys.types,
            unlabelled: plan.keys.method == Method::Fit && plan.keys.unlabelled != Some(false),
            few_shot_dev: plan.keys.few_shot_dev,
            seeds: plan.keys.seeds.clone(),
            cells: cells(&runs, Factor::Source),
            means: cells(&runs, Factor::Setting),
            anova: Anova::of(&runs),
            comparisons: compare(&runs),
            runs,
        }
    }

    /// A row for each run.
    pub fn to_csv(&self) -> String {
        let mut csv = String::from(
            "target,source,setting,case,shots,seed,macro_f1,micro_f1,accuracy,semeval_f1,\
             train_pairs,test_pairs,unanswered_documents,seconds,file\n",
        );
        for Run { condition, figures, file, .. } in &self.runs {
            let [target, source, setting] = [Factor::Target, Factor::Source, Factor::Setting]
                .map(|factor| csv_field(&factor.level(condition)));
            let (case, Condition { shots, seed, .. }) = (condition.case.key(), condition);
            let Figures { macro_f1, micro_f1, accuracy, train_pairs, test_pairs, .. } = figures;
            let semeval_f1 = figures.semeval_f1.map(|f1| f1.to_string()).unwrap_or_default();
            let _ = writeln!(
                csv,
                "{target},{source},{setting},{case},{shots},{seed},{macro_f1},{micro_f1},\
                 {accuracy},{semeval_f1},{train_pairs},{test_pairs},{},{},{file}",
                figures.unanswered_documents, figures.seconds
            );
        }
        csv
    }
}

/// By `Factor::Source`, a cell for each target; by `Factor::Setting`, means over the targets.
pub(super) fn cells(runs: &[Run], start: Factor) -> Vec<Cell> {
    let scores: HashMap<_, _> =
        runs.iter().map(|run| (&run.condition, run.figures.macro_f1)).collect();
    let gain = |run: &Run| {
        run.figures.macro_f1 - scores[&Condition { source: None, ..run.condition.clone() }]
    };
    // The means of scratch and of transfer are compared, so they must cover the same targets.
    let transfers = runs.iter().filter(|run| run.condition.source.is_some());
    let reached: HashSet<_> = transfers.map(|run| &run.condition.target).collect();
    let counted = runs.iter().filter(|run| {
        start == Factor::Source || reached.is_empty() || reached.contains(&run.condition.target)
    });
    let groups = grouped(counted, |Run { condition, .. }| {
        let target = (start == Factor::Source).then(|| condition.target.clone());
        (target, start.level(condition), condition.case, condition.shots)
    });
    let cell = |((target, source, case, shots), runs): (_, Vec<&Run>)| Cell {
        target,
        source,
        case,
        shots,
        macro_f1: over_seeds(&runs, |run| run.figures.macro_f1),
        gain: runs[0].condition.source.as_ref().map(|_| over_seeds(&runs, gain)),
    };
    groups.into_iter().map(cell).collect()
}

/// Averages each seed's runs by target and then over the targets.
fn over_seeds(runs: &[&Run], value: impl Fn(&Run) -> f64) -> Spread {
    let mean = |values: Vec<f64>| Spread::of(&values).mean;
    let of_seed = |(_, runs): (u64, Vec<&Run>)| {
        let targets = grouped(runs, |run| &run.condition.target).into_iter();
        mean(targets.map(|(_, runs)| mean(runs.into_iter().map(&value).collect())).collect())
    };
    let seeds = grouped(runs.iter().copied(), |run| run.condition.seed);
    Spread::of(&seeds.into_iter().map(of_seed).collect::<Vec<_>>())
}

/// The apostrophe keeps a spreadsheet from running the name as a formula.
pub(super) fn csv_field(name: &str) -> String {
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if name.contains(['"', ',', ';', '\t', '\r', '\n']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}
