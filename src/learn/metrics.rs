//! Precision, recall and the several things that papers call F1.

use std::collections::BTreeMap;

use serde::Serialize;

use super::labels::{labelled_pairs, usual_none_label};
use crate::document::{Analysis, BadDocument};
use crate::model::{AsDocument, Model};

const DIRECTIONS: [&str; 2] = ["(e1,e2)", "(e2,e1)"];

/// Counts of right and wrong answers.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// By gold label, then by answer. `None` is a pair that got no answer.
    counts: BTreeMap<String, BTreeMap<Option<String>, usize>>,
}

/// In percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelReport {
    pub label: String,
    pub gold: usize,
    pub predicted: usize,
    #[serde(flatten)]
    pub scores: Scores,
}

/// How often one label was taken for another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Confusion {
    pub gold: String,
    pub predicted: String,
    pub count: usize,
}

/// The figures of an [`Evaluation`], in percent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub pairs: usize,
    /// Pairs that got no answer. They count against recall.
    pub unanswered: usize,
    pub accuracy: f64,
    /// The mean F1 of every label that is in the gold labels or the answers.
    pub macro_f1: f64,
    /// Over all pairs, leaving out `none_label`.
    pub micro_precision: f64,
    pub micro_recall: f64,
    pub micro_f1: f64,
    pub none_label: Option<String>,
    /// SemEval-2010 Task 8's official score, if the labels end in `(e1,e2)` and `(e2,e1)`.
    pub semeval_f1: Option<f64>,
    pub labels: Vec<LabelReport>,
    /// The commonest first.
    pub confusions: Vec<Confusion>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    right: usize,
    gold: usize,
    predicted: usize,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.right += other.right;
        self.gold += other.gold;
        self.predicted += other.predicted;
    }

    fn scores(&self) -> Scores {
        let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
        Scores {
            precision: percent(self.right, self.predicted),
            recall: percent(self.right, self.gold),
            f1: percent(2 * self.right, self.gold + self.predicted),
        }
    }
}

fn mean_f1<'a>(tallies: impl Iterator<Item = &'a Tally>) -> f64 {
    let (sum, count) =
        tallies.fold((0.0, 0), |(sum, count), tally| (sum + tally.scores().f1, count + 1));
    sum / f64::from(count.max(1))
}

impl Evaluation {
    /// Counts one pair. `predicted` is `None` if it got no answer.
    pub fn add(&mut self, gold: &str, predicted: Option<&str>) {
        let answers = self.counts.entry(gold.to_owned()).or_default();
        *answers.entry(predicted.map(str::to_owned)).or_default() += 1;
    }

    /// Counts the model's answers for labelled documents, and returns those it could not answer.
    /// A model that learned negatives is also tested on the unlisted pairs, unless `listed_only`.
    pub fn add_documents(
        &mut self,
        model: &Model,
        documents: &[impl AsDocument],
        listed_only: bool,
    ) -> Vec<BadDocument> {
        let unlisted_label =
            model.none_label().filter(|_| model.learned_negatives() && !listed_only);
        let choose = |analysis: &Analysis| labelled_pairs(analysis, unlisted_label);
        let answers = model.predict(documents, 0, choose, |_, pair, prediction| {
            Some((pair.label.clone()?, prediction.label))
        });
        let mut faults = Vec::new();
        for (document, answer) in documents.iter().zip(answers) {
            match answer {
                Ok(pairs) => {
                    pairs.iter().for_each(|(gold, predicted)| self.add(gold, Some(predicted)))
                }
                Err(bad) => {
                    let listed =
                        document.as_document().ok().and_then(|document| document.relations());
                    for gold in listed.into_iter().flatten().filter_map(|pair| pair.label.as_ref())
                    {
                        self.add(gold, None);
                    }
                    faults.push(bad);
                }
            }
        }
        faults
    }

    /// Without a `none_label`, one of the usual names for "no relation" is looked for.
    pub fn report(&self, none_label: Option<&str>) -> Report {
        let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
        let mut confusions = Vec::new();
        for (gold, answers) in &self.counts {
            for (predicted, &count) in answers {
                tallies.entry(gold).or_default().gold += count;
                let Some(predicted) = predicted else { continue };
                let tally = tallies.entry(predicted).or_default();
                tally.predicted += count;
                if predicted == gold {
                    tally.right += count;
                } else {
                    confusions.push(Confusion {
                        gold: gold.clone(),
                        predicted: predicted.clone(),
                        count,
                    });
                }
            }
        }
        confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));

        let none_label = none_label.or_else(|| usual_none_label(tallies.keys().copied()));
        let (mut all, mut related) = (Tally::default(), Tally::default());
        let mut undirected: BTreeMap<Option<&str>, Tally> = BTreeMap::new();
        for (&label, tally) in &tallies {
            all.add(tally);
            if Some(label) != none_label {
                related.add(tally);
                let relation =
                    DIRECTIONS.iter().find_map(|direction| label.strip_suffix(direction));
                undirected.entry(relation).or_default().add(tally);
            }
        }
        let is_semeval = !undirected.is_empty() && !undirected.contains_key(&None);
        let label_report = |(label, tally): (&&str, &Tally)| LabelReport {
            label: label.to_string(),
            gold: tally.gold,
            predicted: tally.predicted,
            scores: tally.scores(),
        };
        let micro = related.scores();
        Report {
            pairs: all.gold,
            unanswered: all.gold - all.predicted,
            accuracy: all.scores().recall,
            macro_f1: mean_f1(tallies.values()),
            micro_precision: micro.precision,
            micro_recall: micro.recall,
            micro_f1: micro.f1,
            none_label: none_label.map(str::to_owned),
            semeval_f1: is_semeval
                .then(|| mean_f1(undirected.values().filter(|tally| tally.gold > 0))),
            labels: tallies.iter().map(label_report).collect(),
            confusions,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(answers: &[(&str, Option<&str>)]) -> Report {
        let mut evaluation = Evaluation::default();
        answers.iter().for_each(|(gold, predicted)| evaluation.add(gold, *predicted));
        evaluation.report(None)
    }

    #[test]
    fn macro_covers_every_label_and_micro_leaves_out_no_relation() {
        let report = report(&[
            ("a", Some("a")),
            ("a", Some("no_relation")),
            ("a", None),
            ("no_relation", Some("b")),
            ("no_relation", Some("no_relation")),
        ]);
        assert_eq!((report.pairs, report.unanswered, report.accuracy), (5, 1, 40.0));
        assert_eq!(report.macro_f1, (50.0 + 0.0 + 50.0) / 3.0);
        assert_eq!((report.micro_precision, report.micro_f1), (50.0, 40.0));
        assert_eq!((report.none_label.as_deref(), report.semeval_f1), (Some("no_relation"), None));
        assert_eq!(report.confusions.len(), 2);
    }

    #[test]
    fn the_semeval_score_needs_the_direction_and_averages_the_gold_relations() {
        let report = report(&[
            ("A(e1,e2)", Some("A(e1,e2)")),
            ("A(e2,e1)", Some("A(e1,e2)")),
            ("B(e2,e1)", Some("B(e2,e1)")),
            ("Other", Some("C(e1,e2)")),
        ]);
        assert_eq!(report.semeval_f1, Some(75.0));
    }
}
