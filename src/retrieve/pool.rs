//! The labelled pairs of an index, found by their identity or drawn by their label.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rand::SeedableRng;
use rand::seq::{SliceRandom, index};
use rand_chacha::ChaCha8Rng;
use smallvec::SmallVec;

use super::Example;
use super::example::Passage;
use super::identity::Identity;
use crate::document::Id;

/// The rows of one pair, which has one for each of its labels.
pub(super) type Rows = SmallVec<[usize; 2]>;

/// An example on its way into the pool. Its spans must lie in its passage.
pub(super) struct Entry<'a> {
    pub id: Option<&'a Id>,
    pub entities: [usize; 2],
    pub label: &'a str,
    pub passage: Passage<'a>,
    pub identity: Identity,
}

#[derive(Default)]
pub(super) struct Pool {
    /// In the order of their vectors.
    pub examples: Vec<Arc<Example>>,
    /// Each example's [`Identity::origin`].
    pub origins: Vec<u64>,
    /// Sorted.
    pub labels: Vec<Arc<str>>,
    rows_of_label: BTreeMap<Arc<str>, Vec<usize>>,
    rows_of_hash: HashMap<u64, Rows>,
    contexts: HashSet<Arc<str>>,
}

impl Pool {
    /// The rows that hold this very pair.
    pub fn rows_of(&self, identity: Identity) -> Rows {
        let found = identity.hashes().into_iter().filter_map(|hash| self.rows_of_hash.get(&hash));
        let mut rows: Rows = found.flatten().copied().collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    pub fn has(&self, identity: Identity, label: &str) -> bool {
        self.rows_of(identity).iter().any(|&row| &*self.examples[row].label == label)
    }

    pub fn push(&mut self, entry: Entry) {
        let Entry { id, entities: [head, tail], label, passage, identity } = entry;
        let row = self.examples.len();
        let place = self.labels.binary_search_by(|known| (**known).cmp(label));
        let place = place.unwrap_or_else(|place| {
            self.labels.insert(place, label.into());
            place
        });
        let label = self.labels[place].clone();
        self.rows_of_label.entry(label.clone()).or_default().push(row);
        for hash in identity.hashes() {
            self.rows_of_hash.entry(hash).or_default().push(row);
        }
        let context = self.contexts.get(passage.text).cloned();
        let context = context.unwrap_or_else(|| passage.text.into());
        self.contexts.insert(context.clone());

        let [head_span, tail_span] = passage.spans;
        let [head_text, tail_text] = passage.spans.map(|span| context[span.range()].to_owned());
        self.origins.push(identity.origin);
        self.examples.push(Arc::new(Example {
            id: id.cloned(),
            head,
            tail,
            label,
            context,
            head_text,
            tail_text,
            head_span,
            tail_span,
        }));
    }

    /// `k` rows other than the query's own, as evenly spread over the labels as they can be.
    /// They depend on the query and the seed, and not on any other query.
    pub fn draw(&self, query: Identity, k: usize, seed: u64) -> Vec<usize> {
        let (own, mut random) = (self.rows_of(query), ChaCha8Rng::seed_from_u64(seed));
        random.set_stream(query.passage);
        let mut labels: Vec<_> = self.rows_of_label.values().collect();
        labels.shuffle(&mut random);
        // Each row is numbered by its turn within its label, and the first turns are kept.
        let (mut turns, enough) = (Vec::new(), k.saturating_add(own.len()));
        for rows in labels.into_iter().take(enough) {
            let drawn = index::sample(&mut random, rows.len(), enough.min(rows.len())).into_iter();
            turns.extend(drawn.map(|at| rows[at]).filter(|row| !own.contains(row)).enumerate());
        }
        turns.sort_by_key(|&(turn, _)| turn);
        let mut rows: Vec<_> = turns.into_iter().take(k).map(|(_, row)| row).collect();
        rows.shuffle(&mut random);
        rows
    }
}
