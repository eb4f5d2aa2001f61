//! Matches saved result lines with the pairs of labelled documents.

use std::collections::{HashMap, HashSet, VecDeque};

use anyhow::{Result, anyhow, bail, ensure};
use relgraph::document::{BadDocument, Document, Id};
use relgraph::learn::Evaluation;
use relgraph::{Error, ErrorKind};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::input::Input;
use crate::output::Output;

/// A line of results, or of an error in their place.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct ResultLine {
    id: Id,
    head: Option<usize>,
    tail: Option<usize>,
    head_text: Option<String>,
    tail_text: Option<String>,
    label: Option<String>,
    error: Option<IgnoredAny>,
    #[serde(skip)]
    number: usize,
}

/// The lines of a results file that no labelled pair has taken yet.
pub struct Results {
    name: String,
    lines: HashMap<(String, [usize; 2]), VecDeque<ResultLine>>,
    failed_documents: HashSet<String>,
    /// Whether a pair that is unlisted, or has no line, is unrelated.
    negatives: bool,
}

/// A label, or "no relation", whose name is known only once every document has been read.
#[derive(PartialEq, Eq, Hash)]
enum Label {
    Named(String),
    Unrelated,
}

/// How many pairs had each gold label and answer.
pub struct Counts(HashMap<(Label, Option<Label>), usize>);

impl Results {
    pub fn read(input: Input, negatives: bool) -> Result<Self> {
        let name = input.name().to_owned();
        let (mut lines, mut failed_documents) = (HashMap::<_, VecDeque<_>>::new(), HashSet::new());
        for line in input.lines().flatten() {
            let number = line.number();
            let result: ResultLine = serde_json::from_slice(line.bytes()).map_err(|error| {
                let cause = error.to_string().replace(" at line 1 column ", " at column ");
                anyhow!("{name}, line {number}: not a result: {cause}")
            })?;
            let id = result.id.to_string();
            if let (Some(head), Some(tail)) = (result.head, result.tail) {
                let result = ResultLine { number, ..result };
                lines.entry((id, [head, tail])).or_default().push_back(result);
            } else {
                ensure!(
                    result.error.is_some(),
                    "{name}, line {number}: not a result: it has neither `head` and `tail` nor `error`"
                );
                failed_documents.insert(id);
            }
        }
        Ok(Self { name, lines, failed_documents, negatives })
    }

    /// Reports the documents that cannot be scored, and fails if a line belongs to no document.
    pub fn count(mut self, test: Input, output: &mut Output) -> Result<Counts> {
        let (mut counts, mut unscored, mut seen) = (HashMap::new(), HashSet::new(), HashSet::new());
        let test_name = test.name().to_owned();
        for document in test.documents().flatten() {
            let read = document.and_then(|document| match self.gold_pairs(&document) {
                Ok(pairs) => Ok((document, pairs)),
                Err(error) => Err(BadDocument::new(&document, error)),
            });
            let Ok((document, pairs)) = read.map_err(|bad| {
                unscored.insert(bad.id.to_string());
                output.report(bad);
            }) else {
                continue;
            };
            let id = document.id().map(Id::to_string).unwrap_or_default();
            // With lines left out, their order no longer tells such documents apart.
            ensure!(
                !self.negatives || seen.insert(id.clone()),
                "{test_name}, line {}: the id {id:?} is repeated, and --negatives needs distinct ids",
                document.line().unwrap_or(1)
            );
            for (pair, gold) in pairs {
                *counts.entry((gold, self.take(&document, &id, pair)?)).or_default() += 1;
            }
        }
        self.lines.retain(|(id, _), _| !unscored.contains(id));
        if let Some(number) = self.lines.values().flatten().map(|line| line.number).min() {
            let hint = if self.negatives {
                ""
            } else {
                "; if unlisted pairs are unrelated, give --negatives"
            };
            bail!(
                "{}, line {number}: the labelled documents do not list this pair, or not this often{hint}",
                self.name
            );
        }
        Ok(Counts(counts))
    }

    fn gold_pairs(&self, document: &Document) -> relgraph::Result<Vec<([usize; 2], Label)>> {
        let fault = |cause: &str| Error::new(ErrorKind::Input, cause);
        let listed = (document.relations().or(self.negatives.then_some(&[])))
            .ok_or_else(|| fault("there is no `relations` list of labelled pairs"))?;
        let mut pairs = Vec::new();
        for (index, pair) in listed.iter().enumerate() {
            let label = (pair.label.clone().filter(|label| !label.trim().is_empty()))
                .ok_or_else(|| fault(&format!("relation {index} has no label")))?;
            pairs.push(([pair.head, pair.tail], Label::Named(label)));
        }
        if self.negatives {
            let taken = HashSet::<_>::from_iter(pairs.iter().map(|(pair, _)| *pair));
            let candidates = document.analyze(&[])?.candidates()?;
            let all = candidates.iter().map(|pair| [pair.head, pair.tail]);
            pairs.extend(all.filter(|pair| !taken.contains(pair)).map(|it| (it, Label::Unrelated)));
        }
        Ok(pairs)
    }

    /// The answer for a pair of `document`. A failure is never "no relation".
    fn take(&mut self, document: &Document, id: &str, pair: [usize; 2]) -> Result<Option<Label>> {
        let Some(line) = self.lines.get_mut(&(id.to_owned(), pair)).and_then(VecDeque::pop_front)
        else {
            let is_unrelated = self.negatives && !self.failed_documents.contains(id);
            return Ok(is_unrelated.then_some(Label::Unrelated));
        };
        // Ids default to line numbers, so another file's results may well have the same ones.
        for (text, entity) in [line.head_text, line.tail_text].into_iter().zip(pair) {
            let expected = document.entity_text(entity);
            if let Some(text) = text.filter(|text| text != expected) {
                bail!(
                    "{}, line {}: this result is about {text:?}, but entity {entity} of document \
                     {id:?} is {expected:?}",
                    self.name,
                    line.number
                );
            }
        }
        Ok(line.label.map(Label::Named))
    }
}

impl Counts {
    /// Without a `none_label`, "no relation" has the usual name that the gold labels give it.
    pub fn evaluation(&self, none_label: Option<&str>) -> Evaluation {
        let mut listed = Evaluation::default();
        self.0.keys().filter_map(|(gold, _)| gold.name()).for_each(|gold| listed.add(gold, None));
        let none_label = listed.report(none_label).none_label;
        let none_label = none_label.as_deref().unwrap_or("none");

        let mut evaluation = Evaluation::default();
        for ((gold, answer), &count) in &self.0 {
            let answer = answer.as_ref().map(|answer| answer.name().unwrap_or(none_label));
            (0..count).for_each(|_| evaluation.add(gold.name().unwrap_or(none_label), answer));
        }
        evaluation
    }
}

impl Label {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::Unrelated => None,
        }
    }
}
