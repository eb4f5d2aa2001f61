//! Finds the neighbours of documents' pairs.

use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::identity::identifier;
use super::pool::Rows;
use super::portions::portions;
use super::retrieval::vote;
use super::{Hit, Index, Neighbour, Retrieval};
use crate::document::{Analysis, BadDocument, Document, Note, Relation, Span};
use crate::model::{AsDocument, Embedding, Job};
use crate::{Error, Result};

/// Which examples to retrieve, and for which pairs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RetrieveOptions {
    /// How many for each pair. A smaller index gives all that it has.
    pub k: NonZeroUsize,
    /// Draw them at random, as evenly from each label as can be, instead of taking the nearest.
    pub random: bool,
    pub seed: u64,
    /// In a document that lists no pairs, also return those whose vote is "no relation".
    pub keep_unrelated: bool,
}

impl Default for RetrieveOptions {
    fn default() -> Self {
        let k = const { NonZeroUsize::new(10).unwrap() };
        Self { k, random: false, seed: 0, keep_unrelated: false }
    }
}

/// One document's retrievals, or why it has none.
type Answer = Result<Vec<Retrieval>, BadDocument>;

/// A pair and what was found for it, before the vote.
struct Found {
    entities: [usize; 2],
    context: Span,
    notes: Vec<Note>,
    hits: Vec<Hit>,
}

impl Index {
    /// The examples most like each listed pair, and their vote. In a document that has no list,
    /// every pair within a sentence is tried and only the related ones are returned.
    ///
    /// A pair is never its own neighbour: that is an example with the same entities in the same
    /// sentences, whatever its id.
    pub fn retrieve(
        &self,
        documents: &[impl AsDocument],
        options: &RetrieveOptions,
    ) -> Vec<Answer> {
        self.retrieve_read(documents.iter().map(AsDocument::as_document).collect(), options)
    }

    fn retrieve_read(
        &self,
        documents: Vec<Result<&Document, BadDocument>>,
        options: &RetrieveOptions,
    ) -> Vec<Answer> {
        let job = |document: Result<_, _>| Job::new(document?, &[], |found| self.pairs_of(found));
        self.embedder.pool().install(|| {
            let jobs = documents.into_par_iter().map(job);
            if options.random {
                jobs.map(|job| self.draw(&job?, options)).collect()
            } else {
                self.nearest(jobs.collect(), options)
            }
        })
    }

    fn pairs_of(&self, analysis: &Analysis) -> Result<Vec<Relation>> {
        match analysis.document().relations() {
            None if !self.negatives => Err(Error::input(
                "there is no `relations` list, and this index holds no unrelated pairs, so it \
                 would invent relations: list the pairs, or index with negatives",
            )),
            _ => analysis.pairs(),
        }
    }

    fn draw(&self, Job { analysis, pairs }: &Job, options: &RetrieveOptions) -> Answer {
        let identify = identifier(analysis.document());
        let found = pairs.iter().map(|&Relation { head, tail, .. }| {
            let (entities, context) = ([head, tail], analysis.context(head, tail));
            let rows = self.pool.draw(identify(context, entities).1, options.k.get(), options.seed);
            let hits = rows.into_iter().map(|row| Hit { row, similarity: 0.0 }).collect();
            Found { entities, context, notes: Vec::new(), hits }
        });
        self.answer(analysis.document(), found, options)
    }

    fn nearest(
        &self,
        jobs: Vec<Result<Job, BadDocument>>,
        options: &RetrieveOptions,
    ) -> Vec<Answer> {
        let begin = |job: &Result<Job, _>| job.as_ref().map(|_| Vec::new()).map_err(Clone::clone);
        let mut answers: Vec<Answer> = jobs.iter().map(begin).collect();
        let readable = jobs.iter().enumerate().filter_map(|(place, job)| {
            job.as_ref().ok().map(|job| (place, job.analysis.document(), &job.pairs[..]))
        });
        for portion in portions(readable) {
            let pieces = self.search(&portion.selections, options);
            for (place, piece) in portion.places.into_iter().zip(pieces) {
                match (&mut answers[place], piece) {
                    (Ok(answer), Ok(piece)) => answer.extend(piece),
                    (answer @ Ok(_), Err(bad)) => *answer = Err(bad),
                    (Err(_), _) => {}
                }
            }
        }
        answers
    }

    fn search(
        &self,
        selections: &[(&Document, Vec<Relation>)],
        options: &RetrieveOptions,
    ) -> Vec<Answer> {
        let embedded = self.embedder.embed_selections(selections);
        let (mut queries, mut own_rows) = (Vec::new(), Vec::new());
        for ((document, _), embeddings) in selections.iter().zip(&embedded) {
            let identify = identifier(document);
            for pair in embeddings.iter().flatten() {
                queries.push(&pair.vector[..]);
                own_rows.push(self.pool.rows_of(identify(pair.context, [pair.head, pair.tail]).1));
            }
        }
        let (k, spare) = (options.k.get(), own_rows.iter().map(Rows::len).max().unwrap_or(0));
        let mut hits = match self.vectors.search(&queries, k.saturating_add(spare)) {
            Ok(hits) => hits.into_iter().zip(own_rows),
            Err(error) => {
                let fail = |&(document, _): &(_, _)| Err(BadDocument::new(document, error.clone()));
                return selections.iter().map(fail).collect();
            }
        };

        let found = |(pair, (hits, own)): (Embedding, (Vec<Hit>, Rows))| Found {
            entities: [pair.head, pair.tail],
            context: pair.context,
            notes: pair.notes,
            hits: hits.into_iter().filter(|hit| !own.contains(&hit.row)).take(k).collect(),
        };
        let answer = |((document, _), embeddings): (&(&Document, _), Result<Vec<_>, _>)| {
            // All of a document's hits are taken, even if its answer then fails.
            let found = Vec::from_iter(embeddings?.into_iter().zip(&mut hits).map(found));
            self.answer(document, found, options)
        };
        selections.iter().zip(embedded).map(answer).collect()
    }

    fn answer(
        &self,
        document: &Document,
        found: impl IntoIterator<Item = Found>,
        options: &RetrieveOptions,
    ) -> Answer {
        let keeps_all = options.keep_unrelated || document.relations().is_some();
        let neighbour = |Hit { row, similarity }| Neighbour {
            example: self.pool.examples[row].clone(),
            similarity: similarity.clamp(-1.0, 1.0),
        };
        let mut retrievals = Vec::new();
        for Found { entities: [head, tail], context, notes, hits } in found {
            let (neighbours, random) =
                (Vec::from_iter(hits.into_iter().map(neighbour)), options.random);
            let (label, score) = vote(&neighbours).ok_or_else(|| {
                let cause = format!(
                    "the index has no example other than entities {head} and {tail} themselves"
                );
                BadDocument::new(
                    document,
                    Error::input(if self.is_empty() { "the index is empty" } else { &cause }),
                )
            })?;
            if keeps_all || self.none_label() != Some(&label) {
                retrievals.push(Retrieval {
                    head,
                    tail,
                    context,
                    label,
                    score,
                    neighbours,
                    random,
                    notes,
                });
            }
        }
        Ok(retrievals)
    }
}
