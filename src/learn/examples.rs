//! Picks the labelled pairs to learn from.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::str::FromStr;

use foldhash::HashSet;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::labels::{check_labels, choose_none_label, labelled_pairs, labels_of};
use super::unlabelled;
use crate::document::{Analysis, BadDocument, Document, Relation};
use crate::graph::GraphKind;
use crate::model::{AsDocument, Job, Settings, Source, Sources, types};
use crate::{Error, Result};

const MOST_LISTED: usize = 100;

/// Which graphs a model reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Graphs {
    /// Every kind that the examples have.
    #[default]
    Auto,
    None,
    Only(GraphKind),
}

impl FromStr for Graphs {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "none" => Ok(Self::None),
            "dep" => Ok(Self::Only(GraphKind::Dependency)),
            "amr" => Ok(Self::Only(GraphKind::Amr)),
            _ => {
                Err(Error::argument(format!("unknown graph {name:?}: use auto, none, dep or amr")))
            }
        }
    }
}

/// Which pairs to learn from, and what to read of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExampleOptions {
    pub graphs: Graphs,
    /// Ignore the entities' types.
    pub no_types: bool,
    /// Take every unlisted pair within a sentence as unrelated.
    pub negatives: bool,
    /// By default `none`, `no_relation`, `NA` or `Other`, whichever the documents have.
    pub none_label: Option<String>,
    /// Keep at most this many pairs of each label, drawn by `seed`.
    pub shots: Option<NonZeroUsize>,
    pub seed: u64,
    /// Ignore the pairs that `shots` leaves over. Otherwise `fit` reads them without their labels.
    pub no_unlabelled: bool,
}

/// A document, and those of its pairs that were chosen.
pub(crate) type Selection<'a> = (&'a Document, Vec<Relation>);

/// Labelled pairs, checked and ready to learn from.
pub struct Examples<'a> {
    /// The documents that have a chosen pair.
    pub(super) documents: Vec<Selection<'a>>,
    unlabelled: Vec<Selection<'a>>,
    pub(super) labels: Vec<String>,
    pub(super) none_label: Option<String>,
    pub(super) negatives: bool,
    pub(super) sources: Sources,
    pub(super) graphs: Graphs,
    seed: u64,
}

impl<'a> Examples<'a> {
    /// Fails, listing them, if any documents cannot be read or have a pair without a label.
    pub fn select(documents: &'a [impl AsDocument], options: &ExampleOptions) -> Result<Self> {
        let examples = Self::select_pool(documents, options)?;
        check_labels(&examples.labels, examples.none_label().filter(|_| options.negatives))?;
        Ok(examples)
    }

    /// Like [`select`](Self::select), for an index, whose pairs may all have one label.
    pub(crate) fn select_pool(
        documents: &'a [impl AsDocument],
        options: &ExampleOptions,
    ) -> Result<Self> {
        let readable = || documents.iter().filter_map(|document| document.as_document().ok());
        let listed = readable().flat_map(|document| document.relations().unwrap_or_default());
        let none_label =
            choose_none_label(&listed.filter_map(|pair| pair.label.as_deref()).collect(), options)?;
        let unlisted_label = none_label.as_deref().filter(|_| options.negatives);
        let kinds = match options.graphs {
            Graphs::Auto => vec![GraphKind::Dependency, GraphKind::Amr],
            Graphs::None => vec![],
            Graphs::Only(kind) => vec![kind],
        };

        let mut documents =
            choose(documents, &kinds, |analysis| labelled_pairs(analysis, unlisted_label))?;
        let left_over =
            options.shots.map(|shots| sample(&mut documents, shots.get(), options.seed));
        let unlabelled = left_over.filter(|_| !options.no_unlabelled).unwrap_or_default();
        documents.retain(|(_, pairs)| !pairs.is_empty());

        let labels = labels_of(&documents)?;
        let sources = available_sources(&documents, &kinds, options)?;
        let ExampleOptions { negatives, graphs, seed, .. } = *options;
        Ok(Self { documents, unlabelled, labels, none_label, negatives, sources, graphs, seed })
    }

    /// Adds pairs for `fit` to read without their labels. They should be as common or rare in their
    /// relations as the pairs that the model will meet.
    pub fn add_unlabelled(&mut self, documents: &'a [impl AsDocument]) -> Result<()> {
        let pairs = |analysis: &Analysis| match analysis.document().relations() {
            _ if self.negatives => analysis.candidates(),
            Some(listed) => Ok(listed.to_vec()),
            None => Err(Error::input("there is no `relations` list of pairs")),
        };
        self.unlabelled.extend(choose(documents, &self.sources.graph_kinds(), pairs)?);
        Ok(())
    }

    /// All the labelled pairs of other documents, read as these were: the dev examples of `train`.
    pub fn for_testing<'b>(&self, documents: &'b [impl AsDocument]) -> Result<Examples<'b>> {
        let unlisted_label = self.none_label.as_deref().filter(|_| self.negatives);
        let documents = choose(documents, &self.sources.graph_kinds(), |analysis| {
            labelled_pairs(analysis, unlisted_label)
        })?;
        let labels = labels_of(&documents)?;
        let Self { negatives, sources, graphs, seed, .. } = *self;
        let none_label = self.none_label.clone().filter(|none| labels.contains(none));
        Ok(Examples {
            documents,
            unlabelled: Vec::new(),
            labels,
            none_label,
            negatives,
            sources,
            graphs,
            seed,
        })
    }

    pub(super) fn draw_unlabelled(&self) -> Vec<Selection<'a>> {
        if self.pair_count() > unlabelled::MOST_LABELLED {
            return Vec::new();
        }
        unlabelled::draw(self.unlabelled.clone(), &mut ChaCha8Rng::seed_from_u64(self.seed))
    }

    pub(super) fn settings(&self, sources: Sources, symbols: Option<Vec<u64>>) -> Settings {
        let (labels, none_label) = (self.labels.clone(), self.none_label.clone());
        Settings { labels, none_label, negatives: self.negatives, sources, symbols }
    }

    pub(crate) fn selections(&self) -> &[Selection<'a>] {
        &self.documents
    }

    pub(crate) fn none_label(&self) -> Option<&str> {
        self.none_label.as_deref()
    }

    pub(crate) fn has_negatives(&self) -> bool {
        self.negatives
    }

    pub fn pair_count(&self) -> usize {
        self.documents.iter().map(|(_, pairs)| pairs.len()).sum()
    }

    pub(super) fn label_index(&self, label: Option<&String>) -> Option<usize> {
        self.labels.binary_search(label?).ok()
    }
}

/// Checks each document with its graphs of the given `kinds`, and lets `pairs` choose from it.
fn choose<'a>(
    documents: &'a [impl AsDocument],
    kinds: &[GraphKind],
    pairs: impl Fn(&Analysis) -> Result<Vec<Relation>>,
) -> Result<Vec<Selection<'a>>> {
    let read = |document| {
        Job::new(document, kinds, &pairs).map(|job| (job.analysis.document(), job.pairs))
    };
    all_or_list(documents.iter().map(read))
}

/// Every value, or else one error that lists the documents at fault.
pub(crate) fn all_or_list<T>(
    results: impl IntoIterator<Item = Result<T, BadDocument>>,
) -> Result<Vec<T>> {
    let (mut values, mut faults) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(bad) => faults.push(bad),
        }
    }
    let Some(first) = faults.first() else { return Ok(values) };
    let mut message = format!("cannot learn from {} of the documents:", faults.len());
    for bad in faults.iter().take(MOST_LISTED) {
        let _ = write!(message, "\n  {bad}");
    }
    if faults.len() > MOST_LISTED {
        let _ = write!(message, "\n  and {} more", faults.len() - MOST_LISTED);
    }
    Err(Error::new(first.error.kind(), message))
}

/// Keeps `shots` pairs of each label, and returns the others with their labels removed.
fn sample<'a>(documents: &mut [Selection<'a>], shots: usize, seed: u64) -> Vec<Selection<'a>> {
    let mut by_label: BTreeMap<_, Vec<(usize, usize)>> = BTreeMap::new();
    for (document, (_, pairs)) in documents.iter().enumerate() {
        for (index, pair) in pairs.iter().enumerate() {
            by_label.entry(&pair.label).or_default().push((document, index));
        }
    }
    // Shuffling whole makes a seed's smaller samples part of its larger ones.
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let draw = |mut ids: Vec<_>| {
        ids.shuffle(&mut random);
        ids.into_iter().take(shots)
    };
    let drawn: HashSet<_> = by_label.into_values().flat_map(draw).collect();
    let split = |(place, (document, pairs)): (usize, &mut Selection<'a>)| {
        let mut is_drawn = (0..).map(|index| drawn.contains(&(place, index)));
        let others = pairs.extract_if(.., |_| is_drawn.next() != Some(true));
        (*document, others.map(|pair| Relation { label: None, ..pair }).collect())
    };
    documents.iter_mut().enumerate().map(split).collect()
}

fn available_sources(
    documents: &[Selection],
    kinds: &[GraphKind],
    options: &ExampleOptions,
) -> Result<Sources> {
    let mut sources = Sources::TEXT;
    for &kind in kinds {
        if documents.iter().any(|(document, _)| document.has_graph(kind)) {
            sources = sources.with(Source::of_graph(kind));
        } else if options.graphs != Graphs::Auto {
            let key = if kind == GraphKind::Amr { "amr" } else { "conllu" };
            return Err(Error::input(format!(
                "that graph was asked for, but no example has `{key}`"
            )));
        }
    }
    let is_typed =
        |(document, pairs): &Selection| pairs.iter().any(|pair| types(document, pair).is_some());
    Ok(if !options.no_types && documents.iter().any(is_typed) {
        sources.with(Source::Types)
    } else {
        sources
    })
}
