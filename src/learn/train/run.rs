//! The training loop.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::ThreadPool;

use super::TrainOptions;
use super::descent::{Descend, Start, diverged};
use super::loss::{Lesson, Loss};
use super::recipe::Recipe;
use super::state::{self, Best, Position};
use crate::learn::{Observer, Progress};
use crate::network::{Checkpoint, Tensors};
use crate::{Result, Runtime};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);

/// The items that a run learns from, and what it is to make of them.
pub(super) trait Course {
    fn loss(&self) -> Loss;
    /// How many pairs or graphs each item has.
    fn sizes(&self) -> Vec<usize>;
    /// A step's items as forward passes, each with few enough rows to bound the memory.
    fn lessons(&self, items: &[usize], random: &mut ChaCha8Rng) -> Result<Vec<Lesson>>;
    /// Identifies the data.
    fn hash(&self, hasher: &mut DefaultHasher);
    /// Judges the trained tensors on dev examples, if there are any.
    fn judge(&self, _weights: &dyn Fn() -> Tensors) -> Result<Option<Verdict>> {
        Ok(None)
    }
}

pub(super) struct Verdict {
    pub dev_f1: f32,
    /// What calibrates the logits.
    pub scale: f32,
    pub weights: Tensors,
}

pub(super) struct Run<'a> {
    pub course: &'a dyn Course,
    pub checkpoint: &'a Checkpoint,
    pub recipe: &'a Recipe,
    pub options: &'a TrainOptions,
    pub runtime: &'a Runtime,
    pub pool: &'a ThreadPool,
}

/// A run under way.
struct Live<'a> {
    descent: Box<dyn Descend + 'a>,
    sizes: Vec<usize>,
    size: usize,
    position: Position,
    best_weights: Tensors,
    saved_at: Instant,
}

impl Run<'_> {
    /// The trained tensors of the best epoch or else the last, and the scale of their logits.
    pub fn finish(&self, observer: &mut Observer) -> Result<(Tensors, f32)> {
        let mut live = self.begin()?;
        let is_stale = |position: &Position| {
            position.best.is_some_and(|best| position.epoch - best.epoch >= self.recipe.patience)
        };
        while live.position.epoch < self.recipe.epochs && !is_stale(&live.position) {
            let batches = self.batches(&live.sizes, live.position.epoch);
            for items in batches.into_iter().skip(live.position.batch) {
                self.step(&mut live, &items)?;
                self.report(self.progress(&live), &mut live, observer)?;
            }
            let mut progress = self.progress(&live);
            progress.dev_f1 = self.end_epoch(&mut live)?;
            progress.ends_epoch = true;
            self.report(progress, &mut live, observer)?;
        }
        // Only the next step shows that one has diverged, so a last one is taken that moves nothing.
        let items = &self.batches(&live.sizes, 0)[0];
        let lessons = self.course.lessons(items, &mut self.random(0, None))?;
        self.pool.install(|| live.descent.step(&lessons, 0.0))?;
        Ok(match live.position.best {
            Some(best) => (live.best_weights, best.scale),
            None => (live.descent.weights(), 1.0),
        })
    }

    fn begin(&self) -> Result<Live<'_>> {
        let mut start = Start {
            checkpoint: self.checkpoint.clone(),
            loss: self.course.loss(),
            recipe: self.recipe,
            moments: Tensors::default(),
        };
        let (mut position, mut best_weights) = (Position::default(), Tensors::default());
        if let Some(path) = &self.options.checkpoint {
            let mut hasher = DefaultHasher::new();
            (format!("{:?}", self.recipe), self.checkpoint.fingerprint()?).hash(&mut hasher);
            self.course.hash(&mut hasher);
            position.fingerprint = hasher.finish();
            if let Some(saved) = state::resume(path, position.fingerprint)? {
                let weights;
                (position, [weights, start.moments, best_weights]) = saved;
                start.checkpoint.tensors.overlay(&weights)?;
            }
        }
        let runtime = self.runtime;
        let descent = self.pool.install(|| runtime.dispatch_training(start))?;
        let sizes = self.course.sizes();
        let size = sizes.iter().sum();
        Ok(Live { descent, sizes, size, position, best_weights, saved_at: Instant::now() })
    }

    /// A generator that depends on nothing but the place, so that a resumed run is the same run.
    fn random(&self, epoch: usize, batch: Option<usize>) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.recipe.seed);
        random.set_stream((epoch as u64) << 32 | batch.map_or(0, |batch| batch as u64 + 1));
        random
    }

    fn batches(&self, sizes: &[usize], epoch: usize) -> Vec<Vec<usize>> {
        let mut items = Vec::from_iter(0..sizes.len());
        items.shuffle(&mut self.random(epoch, None));
        let mut size = 0;
        let ends_batch = |&item: &usize| {
            size = if size >= self.recipe.batch_size { 0 } else { size } + sizes[item];
            size >= self.recipe.batch_size
        };
        items.split_inclusive(ends_batch).map(<[_]>::to_vec).collect()
    }

    fn step(&self, live: &mut Live, items: &[usize]) -> Result<()> {
        let mut random = self.random(live.position.epoch, Some(live.position.batch));
        let lessons = self.course.lessons(items, &mut random)?;
        let size: usize = items.iter().map(|&item| live.sizes[item]).sum();
        let Progress { done, total, .. } = self.progress(live);
        let rate = self.recipe.rate((done as f32 + size as f32 / 2.0) / total as f32);
        let loss = self.pool.install(|| live.descent.step(&lessons, rate))?;
        live.position.batch += 1;
        live.position.pairs += size;
        live.position.loss += loss * size as f32;
        Ok(())
    }

    fn progress(&self, Live { position, size, .. }: &Live) -> Progress {
        Progress {
            done: position.epoch * size + position.pairs,
            total: self.recipe.epochs.saturating_mul(*size),
            epoch: position.epoch + 1,
            loss: Some(position.loss / position.pairs.max(1) as f32),
            ..Progress::default()
        }
    }

    /// Tells the observer, and saves the run if it is time to or if the observer cancels it.
    fn report(&self, progress: Progress, live: &mut Live, observer: &mut Observer) -> Result<()> {
        let outcome = progress.report(observer);
        let is_due = live.saved_at.elapsed()
            >= self.options.checkpoint_interval.unwrap_or(CHECKPOINT_INTERVAL);
        if let Some(path) = self.options.checkpoint.as_ref().filter(|_| is_due || outcome.is_err())
        {
            let tensors =
                [live.descent.weights(), live.descent.moments(), live.best_weights.clone()];
            state::save(path, &live.position, tensors)?;
            live.saved_at = Instant::now();
        }
        outcome
    }

    /// Returns the dev score, if there are dev examples.
    fn end_epoch(&self, live: &mut Live) -> Result<Option<f32>> {
        let Position { fingerprint, epoch, loss, pairs, best, .. } = live.position;
        let chance = self.course.loss().of_guessing(self.recipe.batch_size);
        if chance.is_some_and(|chance| loss / pairs as f32 > 5.0 * chance + 1.0) {
            return Err(diverged());
        }
        live.position = Position { fingerprint, epoch: epoch + 1, best, ..Position::default() };

        let verdict = self.course.judge(&|| live.descent.weights())?;
        let Some(Verdict { dev_f1, scale, weights }) = verdict else { return Ok(None) };
        if best.is_none_or(|best| dev_f1 > best.dev_f1) {
            (live.position.best, live.best_weights) =
                (Some(Best { epoch: epoch + 1, dev_f1, scale }), weights);
        }
        Ok(Some(dev_f1))
    }
}
