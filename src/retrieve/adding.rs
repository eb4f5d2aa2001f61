//! Adds labelled pairs to an index.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Index;
use super::identity::identifier;
use super::pool::Entry;
use super::portions::portions;
use crate::document::{BadDocument, Document, Note, Relation};
use crate::learn::{ExampleOptions, Examples, Graphs, Observer, Progress, all_or_list};
use crate::model::{AsDocument, By};
use crate::{Error, Result};

/// The longest context of a pair in an index, which keeps a copy of it.
pub const MAX_CONTEXT_BYTES: usize = 64 << 10;

/// What [`Index::add`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Added {
    pub added: usize,
    /// Pairs that were left out, because the index or an earlier pair had them with that label.
    pub known: usize,
    /// How many of the added pairs had each note.
    pub notes: BTreeMap<Note, usize>,
}

impl Index {
    /// Picks the labelled pairs to [`add`](Self::add). The embedder decides what is read of them,
    /// whatever the options say of graphs and types.
    ///
    /// Fails, listing them, if any documents cannot be read or have a pair without a label.
    pub fn select<'a>(
        &self,
        documents: &'a [impl AsDocument],
        options: &ExampleOptions,
    ) -> Result<Examples<'a>> {
        self.check_none_label(options.none_label.as_deref())?;
        let mut options = options.clone();
        if self.none_label.is_some() {
            options.none_label = self.none_label.clone().filter(|_| options.negatives);
        }
        let reads_text_only = matches!(self.embedder.by(), By::Sentence | By::Entities);
        options.graphs = if reads_text_only { Graphs::None } else { Graphs::Auto };
        Examples::select_pool(documents, &options)
    }

    /// Embeds and adds the pairs that it lacks. A failure, or cancelling, adds none.
    pub fn add(&mut self, examples: &Examples, observer: &mut Observer) -> Result<Added> {
        self.check_none_label(examples.none_label().filter(|_| examples.has_negatives()))?;
        let (mut entries, mut seen) = (Vec::new(), HashSet::default());
        let unknown = examples.selections().iter().map(|(document, pairs)| {
            let mut unknown = Vec::new();
            for (pair, entry) in pairs.iter().zip(entries_of(document, pairs)?) {
                let keys = entry.identity.hashes().map(|hash| (hash, entry.label));
                if !self.pool.has(entry.identity, entry.label)
                    && !keys.iter().any(|key| seen.contains(key))
                {
                    seen.extend(keys);
                    unknown.push(pair.clone());
                    entries.push(entry);
                }
            }
            Ok((*document, unknown))
        });
        let mut unknown = all_or_list(unknown)?;
        unknown.retain(|(_, pairs)| !pairs.is_empty());

        let (added, known) = (entries.len(), examples.pair_count() - entries.len());
        let (values, notes) = self.embed(&unknown, added, observer)?;
        self.embedder.pool().install(|| self.vectors.add(values))?;
        entries.into_iter().for_each(|entry| self.pool.push(entry));

        let is_held = |none: &&str| self.labels().iter().any(|label| **label == **none);
        if let Some(none) = examples.none_label().filter(is_held) {
            self.none_label.get_or_insert_with(|| none.to_owned());
            self.negatives |= examples.has_negatives();
        }
        Ok(Added { added, known, notes })
    }

    /// The vectors of `total` pairs end to end, and how many pairs had each note.
    fn embed(
        &self,
        selections: &[(&Document, Vec<Relation>)],
        total: usize,
        observer: &mut Observer,
    ) -> Result<(Vec<f32>, BTreeMap<Note, usize>)> {
        let mut values = Vec::with_capacity(total * self.embedder.width());
        let (mut notes, mut faults) = (BTreeMap::new(), BTreeMap::new());
        let mut progress = Progress { total, ..Progress::default() };
        progress.report(observer)?;
        let placed = selections.iter().enumerate();
        for portion in portions(placed.map(|(at, (document, pairs))| (at, *document, &pairs[..]))) {
            let answers = self.embedder.embed_selections(&portion.selections);
            for (place, answer) in portion.places.into_iter().zip(answers) {
                let embeddings = answer.map_err(|bad| faults.insert(place, bad));
                for embedding in embeddings.into_iter().flatten() {
                    values.extend(embedding.vector);
                    embedding.notes.iter().for_each(|&note| *notes.entry(note).or_default() += 1);
                }
            }
            progress.done += portion.pair_count;
            progress.report(observer)?;
        }
        all_or_list(faults.into_values().map(Err::<(), _>))?;
        Ok((values, notes))
    }

    fn check_none_label(&self, label: Option<&str>) -> Result<()> {
        match self.none_label().zip(label) {
            Some((own, label)) if own != label => Err(Error::argument(format!(
                "the index's label for \"no relation\" is {own:?}, not {label:?}"
            ))),
            _ => Ok(()),
        }
    }
}

fn entries_of<'a>(
    document: &'a Document,
    pairs: &'a [Relation],
) -> Result<Vec<Entry<'a>>, BadDocument> {
    let entries = document.analyze(&[]).and_then(|analysis| {
        let identify = identifier(document);
        let entry = |&Relation { head, tail, ref label }: &'a Relation| {
            let (passage, identity) = identify(analysis.context(head, tail), [head, tail]);
            if passage.text.len() > MAX_CONTEXT_BYTES {
                return Err(Error::limit(format!(
                    "the sentences that hold entities {head} and {tail} are longer than an \
                     index's limit of {} KiB",
                    MAX_CONTEXT_BYTES >> 10
                )));
            }
            let label = label.as_deref().expect("examples are labelled");
            Ok(Entry { id: document.id(), entities: [head, tail], label, passage, identity })
        };
        pairs.iter().map(entry).collect()
    });
    entries.map_err(|error| BadDocument::new(document, error))
}
