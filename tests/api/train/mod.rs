//! Gradient training, on one layer of a tiny encoder and on tasks that take few steps.

mod fused;
mod learning;
mod progress;
mod transfer;

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use relgraph::learn::{EncoderOptions, Examples, Graphs, Observer, Progress, TrainOptions};
use relgraph::{Document, Model, Result, Runtime};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::{encoder, marked, pair, parse, threads};

const ANIMALS: [&str; 4] = ["cat", "dog", "hen", "fox"];

/// `count` documents whose labels go round in turn, each made of two animals and its label.
fn task(count: usize, labels: &[&str], make: fn([&str; 2], &str) -> Document) -> Vec<Document> {
    let document = |index: usize| {
        let turn = index / labels.len();
        let animals = [turn, turn + 1 + turn / 4].map(|animal| ANIMALS[animal % 4]);
        make(animals, labels[index % labels.len()])
    };
    (0..count).map(document).collect()
}

/// The label is the verb.
fn by_verb([head, tail]: [&str; 2], verb: &str) -> Document {
    pair(&format!("[{head}] {verb} [{tail}]"), verb)
}

/// The label is the tail's role in the tree, and shows nowhere else.
fn by_dependency([head, tail]: [&str; 2], role: &str) -> Document {
    let word =
        |(id, form, parent, role)| format!("{id}\t{form}\t_\t_\t_\t_\t{parent}\t{role}\t_\t_\n");
    let words = [(1, head, 2, "nsubj"), (2, "met", 0, "root"), (3, tail, 2, role)];
    let mut document = pair(&format!("[{head}] met [{tail}]"), role);
    document.set_conllu(words.map(word).concat()).unwrap();
    document
}

/// The label is the tail's role in the AMR graph, and shows nowhere else.
fn by_amr([head, tail]: [&str; 2], role: &str) -> Document {
    let mut document = pair(&format!("[{head}] met [{tail}]"), role);
    let graph = format!("(m / meet-03 :ARG0 (a / {head}) :{role} (b / {tail}))");
    document.set_amr(format!("# ::snt {head} met {tail}\n{graph}")).unwrap();
    document
}

/// The label is the tail's type, and shows nowhere else.
fn by_type([head, tail]: [&str; 2], name: &str) -> Document {
    let mut json = marked(&format!("[{head}] met [{tail}]"));
    (json["entities"][0]["type"], json["entities"][1]["type"]) = (json!("animal"), json!(name));
    json["relations"] = json!([{"head": 0, "tail": 1, "label": name}]);
    parse(&json)
}

/// Everything that a call of `train` takes.
#[derive(Clone)]
struct Training {
    documents: Vec<Document>,
    dev: Option<Vec<Document>>,
    graphs: Graphs,
    encoder: EncoderOptions,
    options: TrainOptions,
    runtime: Runtime,
}

impl Training {
    /// `options` are fields of [`TrainOptions`].
    fn new(documents: Vec<Document>, options: Value) -> Self {
        let mut encoder = encoder("bert");
        encoder.layers = Some(1);
        let options = serde_json::from_value(options).unwrap();
        Self { documents, dev: None, graphs: Graphs::Auto, encoder, options, runtime: threads(1) }
    }

    fn observed(&self, observer: &mut Observer) -> Result<Model> {
        let Self { documents, dev, graphs, encoder, options, runtime } = self;
        let examples =
            Examples::select(documents, &crate::model::options(|it| it.graphs = *graphs))?;
        let dev = dev.as_ref().map(|dev| examples.for_testing(dev)).transpose()?;
        relgraph::learn::train(&examples, dev.as_ref(), encoder, options, runtime, observer)
    }

    fn run(&self) -> Result<Model> {
        self.observed(&mut |_| ControlFlow::Continue(()))
    }

    fn reported(&self) -> (Model, Vec<Progress>) {
        let mut reports = Vec::new();
        let model = self.observed(&mut |progress| {
            reports.push(progress);
            ControlFlow::Continue(())
        });
        (model.unwrap(), reports)
    }
}

/// A model's folder.
struct Saved(TempDir);

impl Saved {
    fn of(model: &Model) -> Self {
        let saved = Self(TempDir::new().unwrap());
        model.save(&saved.0).unwrap();
        saved
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// It has a checksum of every file.
    fn manifest(&self) -> String {
        fs::read_to_string(self.path().join("manifest.json")).unwrap()
    }

    /// What the model's config says of its pair network.
    fn network(&self) -> Value {
        let config = fs::read(self.path().join("config.json")).unwrap();
        serde_json::from_slice::<Value>(&config).unwrap()["relgraph"]["pairs"].take()
    }
}
