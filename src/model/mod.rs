//! A loaded model: an encoder and a head that together name relations.

mod amr_words;
mod classifier;
mod embedder;
mod embedding;
mod encoder;
mod engine;
mod features;
mod fitted;
pub(crate) mod folder;
mod layout;
mod linearise;
mod prediction;
mod records;
mod sources;
mod subject;
mod symbols;
mod unit;
mod window;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::classifier::{Classifier, Head, Settings};
pub use self::embedder::Embedder;
pub use self::embedding::{By, Embedding, GraphEmbedding};
pub use self::encoder::EncoderOptions;
pub(crate) use self::engine::{Engine, Request};
pub(crate) use self::features::{Block, Features, blocks, types};
pub(crate) use self::fitted::{FittedHeads, Weights};
use self::folder::Manifest;
pub(crate) use self::layout::{Job, Layout};
pub(crate) use self::linearise::{Lineariser, WholeGraph, special_frame};
pub use self::prediction::{LabelScore, Prediction};
pub use self::records::RecordEmbedding;
pub use self::sources::Source;
pub(crate) use self::sources::Sources;
pub(crate) use self::subject::{Blocks, Subject};
pub(crate) use self::symbols::Symbol;
pub(crate) use self::unit::{Unit, role_name};
use crate::compute::Runtime;
use crate::document::{Analysis, BadDocument, Document, Note, Relation};
use crate::network::{Checkpoint, Tensors, read_file};
use crate::{Error, Result};

const SETTINGS: &str = "classifier.json";
const WEIGHTS: &str = "classifier.safetensors";

/// A document, or what a [`Reader`](crate::document::Reader) gave in its place.
pub trait AsDocument: Sync {
    fn as_document(&self) -> Result<&Document, BadDocument>;
}

impl AsDocument for Document {
    fn as_document(&self) -> Result<&Document, BadDocument> {
        Ok(self)
    }
}

impl AsDocument for Result<Document, BadDocument> {
    fn as_document(&self) -> Result<&Document, BadDocument> {
        self.as_ref().map_err(Clone::clone)
    }
}

/// One document's predictions, or why it has none.
pub type Answer = Result<Vec<Prediction>, BadDocument>;

/// A model that names relations. Threads may share it.
pub struct Model {
    engine: Engine,
    classifier: Classifier,
    labels: Vec<Arc<str>>,
}

fn is_embedder(manifest: &Manifest) -> bool {
    !manifest.lists(SETTINGS) && !manifest.lists(WEIGHTS)
}

impl Model {
    pub(crate) fn new(engine: Engine, classifier: Classifier) -> Self {
        let labels = classifier.settings.labels.iter().map(|label| label.as_str().into()).collect();
        Self { engine, classifier, labels }
    }

    /// Loads a saved model. A file that is not exactly as it was saved is refused by name.
    pub fn open(folder: impl AsRef<Path>, runtime: &Runtime) -> Result<Self> {
        Self::open_path(folder.as_ref(), runtime)
    }

    /// Not generic, or every caller's crate would compile all the backends again.
    fn open_path(folder: &Path, runtime: &Runtime) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        if is_embedder(&manifest) {
            let cause = "this model has no labels, and can only embed: give it to `embed` or `index`, \
                         or to `train` to start from";
            return Err(Error::model(cause).in_file(folder));
        }
        let pool = runtime.thread_pool()?;
        let load = || {
            let path = folder.join(SETTINGS);
            let settings: Settings = serde_json::from_str(&read_file(&path)?)
                .map_err(|cause| Error::model(cause).in_file(&path))?;
            let checkpoint = Checkpoint::open(folder, None)?;
            let tensors = Tensors::open(&folder.join(WEIGHTS))?;
            let classifier = Classifier::read(settings, &tensors, &checkpoint)
                .map_err(|error| error.in_file(path))?;
            Ok((runtime.dispatch(&checkpoint)?, checkpoint, classifier))
        };
        let (verified, loaded) = pool.join(|| manifest.verify(folder, &Self::files()), load);
        let (network, checkpoint, classifier) = verified.and(loaded)?;
        Ok(Self::new(Engine { checkpoint, pool, network }, classifier))
    }

    pub(crate) fn verify(folder: &Path) -> Result<()> {
        let manifest = Manifest::read(folder)?;
        let files = if is_embedder(&manifest) { Checkpoint::FILES.into() } else { Self::files() };
        manifest.verify(folder, &files)
    }

    /// Saves to a new or empty folder, or in place of an earlier model, which a failure leaves whole.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::save(folder.as_ref(), &Self::files(), |name, out| match name {
            SETTINGS => Ok(serde_json::to_writer(out, &self.classifier.settings)?),
            WEIGHTS => self.classifier.tensors().write(out),
            _ => self.engine.checkpoint.write(name, out),
        })
    }

    /// Fails if [`save`](Self::save) would refuse the folder. Worth asking before a long fit.
    pub fn check_destination(folder: impl AsRef<Path>) -> Result<()> {
        folder::destination(folder.as_ref()).map(drop)
    }

    fn files() -> Vec<&'static str> {
        [&Checkpoint::FILES[..], &[SETTINGS, WEIGHTS]].concat()
    }

    /// The labels in sorted order.
    pub fn labels(&self) -> &[Arc<str>] {
        &self.labels
    }

    /// The label that means "no relation", if there is one.
    pub fn none_label(&self) -> Option<&str> {
        self.classifier.settings.none_label.as_deref()
    }

    /// Whether the model learned from unrelated pairs, and so can be given unlisted ones.
    pub fn learned_negatives(&self) -> bool {
        self.classifier.settings.negatives
    }

    /// The evidence that the model reads.
    pub fn sources(&self) -> Vec<Source> {
        self.classifier.settings.sources.into()
    }

    /// How many of the encoder's layers are run.
    pub fn layers(&self) -> usize {
        self.engine.checkpoint.config.layers
    }

    /// Whether text is lower-cased, if the tokenizer has that choice.
    pub fn lowercases(&self) -> Option<bool> {
        self.engine.checkpoint.tokenizer.lowercases()
    }

    /// Names the relation of each listed pair, with the `top` likeliest labels. In a document that
    /// has no list, every pair within a sentence is tried and only the related ones are returned.
    pub fn classify(&self, documents: &[impl AsDocument], top: usize) -> Vec<Answer> {
        let choose = |analysis: &Analysis| match analysis.document().relations() {
            None if !self.learned_negatives() => Err(Error::input(
                "there is no `relations` list, and this model never learned from unrelated pairs, \
                 so it would invent relations: list the pairs, or fit with negatives",
            )),
            _ => analysis.pairs(),
        };
        self.predict(documents, top, choose, |document, _, prediction| {
            let is_wanted =
                document.relations().is_some() || self.none_label() != Some(&prediction.label);
            is_wanted.then_some(prediction)
        })
    }

    /// Scores the pairs that `choose` picks in each document, and returns what `keep` makes of them.
    pub(crate) fn predict<T: Send>(
        &self,
        documents: &[impl AsDocument],
        top: usize,
        choose: impl Fn(&Analysis) -> Result<Vec<Relation>> + Sync,
        keep: impl Fn(&Document, &Relation, Prediction) -> Option<T> + Sync,
    ) -> Vec<Result<Vec<T>, BadDocument>> {
        let kinds = self.classifier.settings.sources.graph_kinds();
        let jobs =
            || documents.par_iter().map(|document| Job::new(document, &kinds, &choose)).collect();
        let answers = self.score(jobs, |document, pair, scores, notes| {
            keep(document, pair, self.prediction(pair, &scores, notes, top))
        });
        let kept = |answer: Vec<Option<T>>| answer.into_iter().flatten().collect();
        answers.into_iter().map(|answer| answer.map(kept)).collect()
    }

    /// Gives the probabilities and notes of each pair to `finish`. `jobs` runs on the model's threads.
    pub(crate) fn score<'a, T: Send>(
        &self,
        jobs: impl FnOnce() -> Vec<Result<Job<'a>, BadDocument>> + Send,
        finish: impl Fn(&Document, &Relation, Vec<f32>, Vec<Note>) -> T + Sync,
    ) -> Vec<Result<Vec<T>, BadDocument>> {
        self.engine.pool.install(|| {
            self.engine.map_pairs(&jobs(), self.classifier.request(), |document, pair, features| {
                let (scores, notes) = self.classifier.score(features);
                finish(document, pair, scores, notes)
            })
        })
    }

    fn prediction(
        &self,
        pair: &Relation,
        scores: &[f32],
        notes: Vec<Note>,
        top: usize,
    ) -> Prediction {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let scored =
            |&label: &usize| LabelScore { label: self.labels[label].clone(), score: scores[label] };
        let LabelScore { label, score } = scored(&order[0]);
        let top = order.iter().take(top).map(scored).collect();
        Prediction { head: pair.head, tail: pair.tail, label, score, top, notes }
    }
}
