//! Fitting, saving and classifying, on the tiny encoders and the sample documents.

mod classify;
mod fit;
mod folder;
mod formats;
mod notes;
mod runtime;
mod unlabelled;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use relgraph::learn::{EncoderOptions, ExampleOptions, Examples};
use relgraph::model::Prediction;
use relgraph::{Document, Model, Result, Runtime};
use serde_json::{Value, json};

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn encoder(name: &str) -> EncoderOptions {
    EncoderOptions::new(repo("tests/encoders").join(name))
}

/// The sample documents `train`, `test` or `input`, each as `edit` leaves its JSON.
pub fn edited(name: &str, edit: impl Fn(&mut Value)) -> Vec<Document> {
    let lines = std::fs::read_to_string(repo(&format!("examples-c/data/{name}.jsonl"))).unwrap();
    let read = |line| {
        let mut json = serde_json::from_str(line).unwrap();
        edit(&mut json);
        parse(&json)
    };
    lines.lines().map(read).collect()
}

pub fn samples(name: &str) -> Vec<Document> {
    edited(name, |_| ())
}

pub fn parse(json: &Value) -> Document {
    Document::from_json(&json.to_string()).unwrap()
}

/// A document whose entities are the [bracketed] parts of `marked`, with no `relations`.
pub fn marked(marked: &str) -> Value {
    let (mut text, mut entities, mut start) = (String::new(), Vec::new(), 0);
    for part in marked.split_inclusive(['[', ']']) {
        text += part.trim_end_matches(['[', ']']);
        match part.chars().last() {
            Some('[') => start = text.chars().count(),
            Some(']') => entities.push(json!({"start": start, "end": text.chars().count()})),
            _ => {}
        }
    }
    json!({"text": text, "entities": entities})
}

/// The same, with one labelled pair from the first entity to the second.
pub fn pair(text: &str, label: &str) -> Document {
    let mut document = parse(&marked(text));
    document.add_relation(0, 1, Some(label)).unwrap();
    document
}

pub fn options(set: impl FnOnce(&mut ExampleOptions)) -> ExampleOptions {
    let mut options = ExampleOptions::default();
    set(&mut options);
    options
}

pub fn threads(count: usize) -> Runtime {
    let mut runtime = Runtime::default();
    runtime.threads = NonZeroUsize::new(count);
    runtime
}

pub fn try_fit(
    documents: &[Document],
    options: &ExampleOptions,
    encoder: &EncoderOptions,
    runtime: &Runtime,
) -> Result<Model> {
    let examples = Examples::select(documents, options)?;
    relgraph::learn::fit(&examples, encoder, runtime, &mut |_| ControlFlow::Continue(()))
}

pub fn fit_with(documents: &[Document], options: &ExampleOptions) -> Model {
    try_fit(documents, options, &encoder("bert"), &threads(2)).unwrap()
}

pub fn fit(documents: &[Document]) -> Model {
    fit_with(documents, &ExampleOptions::default())
}

/// The predictions for all the documents, with every label's score.
pub fn predict(model: &Model, documents: &[Document]) -> Vec<Prediction> {
    model.classify(documents, usize::MAX).into_iter().flat_map(Result::unwrap).collect()
}

/// The share of the listed pairs that get their own label.
pub fn accuracy(model: &Model, documents: &[Document]) -> f32 {
    let gold = documents.iter().flat_map(|document| document.relations().unwrap());
    let found = predict(model, documents);
    let right =
        gold.zip(&found).filter(|(gold, found)| gold.label.as_deref() == Some(&found.label));
    right.count() as f32 / found.len() as f32
}

/// The largest difference between two models' probabilities for any pair and label.
pub fn distance(a: &[Prediction], b: &[Prediction]) -> f32 {
    let scores = |prediction: &Prediction| {
        let mut top = prediction.top.clone();
        top.sort_by(|a, b| a.label.cmp(&b.label));
        top.into_iter().map(|entry| entry.score)
    };
    assert!(!a.is_empty() && a.len() == b.len());
    let pairs = a.iter().flat_map(scores).zip(b.iter().flat_map(scores));
    pairs.map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.err().unwrap_or_else(|| panic!("no error for {parts:?}")).to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?}: {message}");
}
