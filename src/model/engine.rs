//! Turns pairs into features, encoding each distinct context once.

use foldhash::{HashMap, HashMapExt};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::Sources;
use super::features::{Features, Outline};
use super::layout::{Job, Layout};
use crate::document::{BadDocument, Document, Relation};
use crate::network::{Batch, Checkpoint, Encode};

/// An encoder that is ready to run, and the threads that it runs on.
pub(crate) struct Engine {
    pub checkpoint: Checkpoint,
    pub pool: ThreadPool,
    /// How many of the top layers are averaged.
    pub averaged_layers: usize,
    pub encoder: Box<dyn Encode>,
}

/// A job's index, and a pair's index within it.
type PairId = (usize, usize);

/// The encoder's input for one context, and the pairs that share it.
type Sequence = (Vec<u32>, Vec<PairId>);

impl Engine {
    /// Gives the features of every pair to `finish`, and returns its results job by job.
    /// Call it inside the pool.
    pub fn map_pairs<T: Send>(
        &self,
        jobs: &[Result<Job, BadDocument>],
        sources: Sources,
        finish: impl Fn(&Document, &Relation, Features) -> T + Sync,
    ) -> Vec<Result<Vec<T>, BadDocument>> {
        let Checkpoint { tokenizer, config, .. } = &self.checkpoint;
        let lay_out = |job: &Result<Job, BadDocument>| {
            let job = job.as_ref().map_err(Clone::clone)?;
            Layout::new(job, tokenizer, config.max_pieces())
                .map_err(|error| BadDocument::new(job.analysis.document(), error))
        };
        let layouts: Vec<_> = jobs.par_iter().map(lay_out).collect();
        let laid_out =
            |job: usize| jobs[job].iter().zip(&layouts[job]).next().expect("it has sequences");
        let outline =
            |(job, pair): PairId| Outline::new(laid_out(job).0, laid_out(job).1, pair, sources);
        let finish = |(job, pair): PairId, features| {
            let (job, _) = laid_out(job);
            finish(job.analysis.document(), &job.pairs[pair], features)
        };

        let sequences = self.distinct_sequences(&layouts);
        let batches = self.batches(&sequences).into_par_iter().with_max_len(1);
        let mut finished: Vec<_> =
            batches.flat_map_iter(|batch| self.run(batch, &outline, &finish)).collect();
        finished.sort_unstable_by_key(|&(id, _)| id);
        let mut finished = finished.into_iter().map(|(_, value)| value);
        let mut take = |layout: Layout| finished.by_ref().take(layout.windows.len()).collect();
        layouts.into_iter().map(|layout| layout.map(&mut take)).collect()
    }

    fn distinct_sequences(&self, layouts: &[Result<Layout, BadDocument>]) -> Vec<Sequence> {
        let tokenizer = &self.checkpoint.tokenizer;
        let mut sequences: Vec<Sequence> = Vec::new();
        let mut by_ids = HashMap::new();
        for (job, layout) in layouts.iter().enumerate() {
            let Ok(layout) = layout else { continue };
            let mut by_window = HashMap::new();
            for (pair, window) in layout.windows.iter().enumerate() {
                let index = *by_window.entry(window).or_insert_with(|| {
                    let mut ids = vec![tokenizer.start_id];
                    ids.extend(window.pieces().map(|piece| layout.pieces.ids[piece]));
                    ids.push(tokenizer.end_id);
                    *by_ids.entry(ids).or_insert_with_key(|ids| {
                        sequences.push((ids.clone(), Vec::new()));
                        sequences.len() - 1
                    })
                });
                sequences[index].1.push((job, pair));
            }
        }
        sequences
    }

    fn batches<'a>(&self, mut sequences: &'a [Sequence]) -> Vec<&'a [Sequence]> {
        // A small input is still spread over all the threads.
        let total: usize = sequences.iter().map(|(ids, _)| ids.len()).sum();
        let budget = self.encoder.batch_rows().min(total.div_ceil(self.pool.current_num_threads()));
        let mut batches = Vec::new();
        while let Some(((first, _), others)) = sequences.split_first() {
            let mut rows = first.len();
            let fitting = others.iter().take_while(|(ids, _)| {
                rows += ids.len();
                rows <= budget
            });
            batches.extend(sequences.split_off(..1 + fitting.count()));
        }
        batches
    }

    fn run<T: Send>(
        &self,
        sequences: &[Sequence],
        outline: &(impl Fn(PairId) -> Outline + Sync),
        finish: &(impl Fn(PairId, Features) -> T + Sync),
    ) -> Vec<(PairId, T)> {
        let mut batch = Batch::default();
        let mut outlines = Vec::new();
        for (ids, pairs) in sequences {
            let first_row = batch.push(ids);
            outlines.extend(pairs.iter().map(|&id| (id, first_row, outline(id))));
        }

        let mut is_read = vec![false; batch.ids.len()];
        for (_, first_row, outline) in &outlines {
            outline.rows().for_each(|rows| is_read[*first_row..][rows].fill(true));
        }
        let read_rows: Vec<u32> =
            (0..).zip(is_read).filter_map(|(row, is_read)| is_read.then_some(row)).collect();
        let mut states = self.encoder.encode(&batch, &read_rows, self.averaged_layers);
        states.values.iter_mut().for_each(|sum| *sum /= self.averaged_layers as f32);

        let finish = |(id, first_row, outline): (PairId, usize, Outline)| {
            let index = |row| read_rows.partition_point(|&read| (read as usize) < first_row + row);
            (id, finish(id, outline.pool(&states, index)))
        };
        outlines.into_par_iter().with_min_len(16).map(finish).collect()
    }
}
