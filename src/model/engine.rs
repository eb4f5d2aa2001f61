//! Turns pairs into features, encoding each distinct context once.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::features::{Features, Outline};
use super::layout::{Job, Layout};
use super::{Sources, Unit};
use crate::compute::Matrix;
use crate::document::{BadDocument, Document, Relation};
use crate::network::{Batch, Checkpoint, Encode};
use crate::{Result, Runtime};

/// A network that is ready to run, and the threads that it runs on.
pub(crate) struct Engine {
    pub checkpoint: Checkpoint,
    pub pool: Arc<ThreadPool>,
    pub network: Box<dyn Encode>,
}

/// What is to be made of each pair.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub sources: Sources,
    /// A trained head reads the pair network's vector and nothing else.
    pub pair_vector_only: bool,
}

/// The encoder's input for one context, and its units with the indices of their jobs.
type Sequence<'a> = (Vec<u32>, Vec<(usize, Unit<'a>)>);

impl Engine {
    pub fn load(checkpoint: Checkpoint, runtime: &Runtime) -> Result<Self> {
        let pool = runtime.thread_pool()?;
        let network = pool.install(|| runtime.dispatch(&checkpoint))?;
        Ok(Self { checkpoint, pool, network })
    }

    /// Gives the features of every pair to `finish`, and returns its results job by job.
    /// Call it inside the pool.
    pub fn map_pairs<T: Send>(
        &self,
        jobs: &[Result<Job, BadDocument>],
        request: Request,
        finish: impl Fn(&Document, &Relation, Features) -> T + Sync,
    ) -> Vec<Result<Vec<T>, BadDocument>> {
        let lay_out = |job: &Result<Job, BadDocument>| {
            Layout::new(job.as_ref().map_err(Clone::clone)?, &self.checkpoint)
        };
        let layouts: Vec<_> = jobs.par_iter().map(lay_out).collect();
        let laid_out = jobs
            .iter()
            .zip(&layouts)
            .map(|(job, layout)| job.as_ref().ok().zip(layout.as_ref().ok()));

        let sequences = self.distinct_sequences(laid_out);
        let batches = batches(&sequences, |(ids, _)| ids.len(), self.network.batch_rows());
        let batches = batches.into_par_iter().with_max_len(1);
        let mut finished: Vec<_> =
            batches.flat_map_iter(|batch| self.run(batch, request, &finish)).collect();
        finished.sort_unstable_by_key(|&(place, _)| place);
        let mut finished = finished.into_iter().map(|(_, value)| value);
        let mut take = |layout: Layout| finished.by_ref().take(layout.windows.len()).collect();
        layouts.into_iter().map(|layout| layout.map(&mut take)).collect()
    }

    fn distinct_sequences<'a>(
        &self,
        jobs: impl Iterator<Item = Option<(&'a Job<'a>, &'a Layout)>>,
    ) -> Vec<Sequence<'a>> {
        let has_markers = self.checkpoint.config.pairs().is_some_and(|pairs| pairs.has_markers());
        let (mut sequences, mut by_ids) = (Vec::new(), HashMap::new());
        for (job, laid_out) in jobs.enumerate() {
            for unit in laid_out.map(|(job, layout)| Unit::of(job, layout)).unwrap_or_default() {
                let (ids, next) = (unit.ids(&self.checkpoint.tokenizer), sequences.len());
                let index =
                    if has_markers { next } else { *by_ids.entry(ids.clone()).or_insert(next) };
                if index == next {
                    sequences.push((ids, Vec::new()));
                }
                sequences[index].1.push((job, unit));
            }
        }
        sequences
    }

    /// Each result comes with its job's index and its pair's.
    fn run<T: Send>(
        &self,
        sequences: &[Sequence],
        request: Request,
        finish: &(impl Fn(&Document, &Relation, Features) -> T + Sync),
    ) -> Vec<((usize, usize), T)> {
        let config = &self.checkpoint.config;
        let mut batch = Batch::default();
        let mut outlines = Vec::new();
        for (ids, units) in sequences {
            let first_row = batch.push(ids);
            for (job, unit) in units {
                unit.add_to(&mut batch, first_row, &self.checkpoint, request.sources);
                let outline =
                    |&pair| (*job, unit, pair, Outline::new(unit, pair, first_row, request));
                outlines.extend(unit.pairs.iter().map(outline));
            }
        }

        let rows = batch.read_rows(outlines.iter().flat_map(|(.., outline)| outline.rows()));
        let layers = if request.pair_vector_only { 1 } else { config.averaged_layers() };
        let output = self.network.encode(&batch, &rows, layers);
        let mut states = output.states.unwrap_or_else(|| Matrix::zeros(0, config.width));
        states.values.iter_mut().for_each(|sum| *sum /= layers as f32);

        let outlines = outlines.into_par_iter().enumerate().with_min_len(16);
        let finished = outlines.map(|(index, (job, unit, pair, outline))| {
            let pair_vector =
                output.pair_vectors.as_ref().map_or(&[][..], |vectors| vectors.row(index));
            let features = outline.pool(pair_vector, &states, &rows);
            ((job, pair), finish(unit.job.analysis.document(), &unit.job.pairs[pair], features))
        });
        finished.collect()
    }
}

/// Runs of items that have up to `full` rows together. Call it inside a pool.
pub(super) fn batches<T>(mut items: &[T], rows_of: fn(&T) -> usize, full: usize) -> Vec<&[T]> {
    let threads = rayon::current_num_threads();
    let mut remaining: usize = items.iter().map(rows_of).sum();
    let mut batches = Vec::new();
    while let Some((first, others)) = items.split_first() {
        // Batches shrink towards the end, so that the threads finish together.
        let budget = remaining.div_ceil(threads).clamp(full / 8, full);
        let mut rows = rows_of(first);
        let fitting = others.iter().take_while(|item| {
            rows += rows_of(item);
            rows <= budget
        });
        let batch;
        (batch, items) = items.split_at(1 + fitting.count());
        remaining -= batch.iter().map(rows_of).sum::<usize>();
        batches.push(batch);
    }
    batches
}
