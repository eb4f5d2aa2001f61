//! The results as Markdown tables.

use std::collections::BTreeSet;

use super::anova::Anova;
use super::condition::Shots;
use super::grouped;
use super::plan::Method;
use super::posthoc::Comparison;
use super::results::{Cell, Results, Spread};

const ABSENT: &str = "–";

impl Results {
    /// The text of `report.md`.
    pub fn to_markdown(&self) -> String {
        let mut parts = vec!["# Experiment".into(), self.introduction()];
        let transfers = self.cells.iter().filter(|cell| cell.gain.is_some());
        let averaged = match grouped(transfers, |cell| &cell.target).len() {
            0 => grouped(&self.cells, |cell| &cell.target).len(),
            reached => reached,
        };
        let means = if averaged > 1 { &self.means[..] } else { &[] };
        let cells = || self.cells.iter().chain(means);
        parts.extend([
            "## Test macro-F1".into(),
            "The mean over seeds, with the sample standard deviation in brackets.".into(),
            cell_table(cells().map(|cell| (cell, spread(cell.macro_f1, "")))),
        ]);
        if cells().any(|cell| cell.gain.is_some()) {
            let signed = |gain: Spread| spread(gain, if gain.mean < 0.0 { "" } else { "+" });
            parts.extend([
                "## Difference from scratch".into(),
                "Each run's macro-F1 less that of the run that learned the same examples from the \
                 plain encoder."
                    .into(),
                cell_table(cells().filter_map(|cell| Some((cell, signed(cell.gain?))))),
            ]);
        }
        parts.extend(["## Analysis of variance".into(), anova(&self.anova)]);
        if !self.comparisons.is_empty() {
            parts.extend(["## Post-hoc tests".into(), comparisons(&self.comparisons)]);
        }
        parts.join("\n\n") + "\n"
    }

    fn introduction(&self) -> String {
        let method = match self.method {
            Method::Fit => "fit",
            Method::Train => "train",
        };
        let seeds: Vec<_> = self.seeds.iter().map(u64::to_string).collect();
        let mut text = format!(
            "{} runs of `{method}` on {}, {} entity types. Seeds: {}.",
            self.runs.len(),
            escaped(&self.encoder),
            if self.types { "with" } else { "without" },
            seeds.join(", ")
        );
        if self.unlabelled && self.runs.iter().any(|run| run.condition.shots != Shots::Full) {
            text += " Few-shot runs could read the other training pairs, without their labels.";
        }
        if self.few_shot_dev {
            text += " Few-shot runs stopped early on the target's whole dev file.";
        }
        let faulty = self.runs.iter().filter(|run| run.figures.unanswered_documents > 0).count();
        if faulty > 0 {
            text += &format!(
                " **In {faulty} runs some test documents got no answer**, which counts against them."
            );
        }
        text
    }
}

fn spread(Spread { mean, deviation }: Spread, sign: &str) -> String {
    let deviation = deviation.map(|deviation| format!(" ({deviation:.1})"));
    format!("{sign}{mean:.1}{}", deviation.unwrap_or_default())
}

/// A row for each target, source and case, and a column for each K.
fn cell_table<'a>(entries: impl Iterator<Item = (&'a Cell, String)>) -> String {
    let entries: Vec<_> = entries.collect();
    let columns: BTreeSet<_> = entries.iter().map(|(cell, _)| cell.shots).collect();
    let mut header = ["Target", "Source", "Case"].map(String::from).to_vec();
    header.extend(columns.iter().map(|shots| format!("K = {shots}")));
    let mut rows = Vec::new();
    for ((target, source), entries) in grouped(entries, |(cell, _)| (&cell.target, &cell.source)) {
        for (case, entries) in grouped(entries, |(cell, _)| cell.case) {
            let target = target.as_deref().map_or("**Mean**".into(), escaped);
            let mut row = vec![target, escaped(source), case.to_string()];
            row.extend(entries.into_iter().map(|(_, text)| text));
            rows.push(row);
        }
    }
    table(&header, 3, rows)
}

fn anova(anova: &Anova) -> String {
    let row = |term: &str, df: usize, squares: f64, f, p| {
        vec![term.into(), df.to_string(), format!("{squares:.1}"), number(f), probability(p)]
    };
    let effects = anova.effects.iter();
    let mut rows: Vec<_> =
        effects.map(|e| row(&e.term, e.df, e.sum_of_squares, e.f, e.p)).collect();
    rows.push(row("residual", anova.residual_df, anova.residual_sum_of_squares, None, None));
    let mut text = format!(
        "Test macro-F1, a row for each run, with Type II sums of squares. The setting is scratch \
         or transfer, and sources are nested in it. R² = {}.\n\n{}",
        anova.r_squared.map_or(ABSENT.into(), |share| format!("{share:.3}")),
        table(&["Term", "df", "Sum of squares", "F", "p"], 1, rows)
    );
    if !anova.dropped.is_empty() {
        text += &format!(
            "\n\nDropped, as this grid cannot estimate them: {}.",
            anova.dropped.join(", ")
        );
    }
    text
}

fn comparisons(comparisons: &[Comparison]) -> String {
    let row = |test: &Comparison| {
        vec![
            format!("{} against {}", escaped(&test.level), escaped(&test.against)),
            escaped(&test.within),
            test.pairs.to_string(),
            format!("{:+.2}", test.difference),
            number(test.t),
            probability(test.p),
            probability(test.holm_p),
        ]
    };
    let header = ["Comparison", "Runs", "Pairs", "Difference", "t", "p", "Holm's p"];
    format!(
        "Student's t tests, two-sided, on pairs of runs that differ only in what is compared.\n\n{}",
        table(&header, 2, comparisons.iter().map(row).collect())
    )
}

fn number(value: Option<f64>) -> String {
    value.map_or(ABSENT.into(), |value| format!("{value:.2}"))
}

fn probability(p: Option<f64>) -> String {
    p.map_or(ABSENT.into(), |p| if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") })
}

/// The columns after the first `names` hold numbers.
fn table(header: &[impl AsRef<str>], names: usize, rows: Vec<Vec<String>>) -> String {
    let rule = (0..header.len()).map(|column| if column < names { "---" } else { "--:" }.into());
    let head = [header.iter().map(|title| title.as_ref().into()).collect(), rule.collect()];
    let lines = head.into_iter().chain(rows).map(|row| format!("| {} |", row.join(" | ")));
    lines.collect::<Vec<_>>().join("\n")
}

/// For a name that does not begin a line, where `-`, `+` and `=` mean nothing.
pub(super) fn escaped(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_ascii_punctuation() && !"-+=/,".contains(letter) {
            text.push('\\');
        }
        text.push(if letter.is_control() { ' ' } else { letter });
    }
    text
}
