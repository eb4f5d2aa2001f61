//! The training loop.

use std::time::{Duration, Instant};

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::ThreadPool;

use super::TrainOptions;
use super::descent::{Descend, Lesson, Start, diverged};
use super::options::Recipe;
use super::state::{self, Best, Position};
use crate::learn::calibrate::Calibration;
use crate::learn::examples::all_or_list;
use crate::learn::{Evaluation, Examples, Observer, Progress};
use crate::model::{Classifier, Engine, Head, Job, Model, Settings, Source, Unit};
use crate::network::{Checkpoint, Tensors};
use crate::{Result, Runtime};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);
/// A forward pass ends with the context that takes it to this many rows.
const MOST_ROWS: usize = 2048;
/// How often a context is shown without its graph, or its types, so that the model can do without.
const HIDING_CHANCE: f64 = 0.1;

pub(super) struct Run<'a> {
    pub examples: &'a Examples<'a>,
    pub dev: Option<&'a Examples<'a>>,
    pub units: Vec<Unit<'a>>,
    pub checkpoint: Checkpoint,
    pub settings: Settings,
    pub recipe: Recipe,
    pub options: &'a TrainOptions,
    pub runtime: &'a Runtime,
    pub pool: &'a ThreadPool,
}

/// A run under way.
struct Live<'a> {
    descent: Box<dyn Descend + 'a>,
    position: Position,
    best_weights: Tensors,
    saved_at: Instant,
}

impl Run<'_> {
    pub fn finish(&self, observer: &mut Observer) -> Result<Model> {
        let mut live = self.begin()?;
        let is_stale = |position: &Position| {
            position.best.is_some_and(|best| position.epoch - best.epoch >= self.recipe.patience)
        };
        while live.position.epoch < self.recipe.epochs && !is_stale(&live.position) {
            for units in self.batches(live.position.epoch).into_iter().skip(live.position.batch) {
                self.step(&mut live, &units)?;
                self.report(self.progress(&live.position), &mut live, observer)?;
            }
            let mut progress = self.progress(&live.position);
            progress.dev_f1 = self.end_epoch(&mut live)?;
            progress.ends_epoch = true;
            self.report(progress, &mut live, observer)?;
        }
        // Only the next step shows that one has diverged, so a last one is taken that moves nothing.
        let lessons = self.lessons(&self.batches(0)[0], &mut self.random(0, None));
        self.pool.install(|| live.descent.step(&lessons, 0.0))?;
        match live.position.best {
            Some(best) => self.model(live.best_weights, best.scale),
            None => self.model(live.descent.weights(), 1.0),
        }
    }

    fn begin(&self) -> Result<Live<'_>> {
        let mut start = Start {
            checkpoint: self.checkpoint.clone(),
            label_count: self.settings.labels.len(),
            recipe: &self.recipe,
            moments: Tensors::default(),
        };
        let (mut position, mut best_weights) = (Position::default(), Tensors::default());
        if let Some(path) = &self.options.checkpoint {
            position.fingerprint = state::fingerprint(
                [Some(self.examples), self.dev],
                &self.recipe,
                &self.checkpoint,
            )?;
            if let Some(saved) = state::resume(path, position.fingerprint)? {
                (position, [start.checkpoint.tensors, start.moments, best_weights]) = saved;
            }
        }
        let descent = self.pool.install(|| self.runtime.dispatch_training(start))?;
        Ok(Live { descent, position, best_weights, saved_at: Instant::now() })
    }

    /// A generator that depends on nothing but the place, so that a resumed run is the same run.
    fn random(&self, epoch: usize, batch: Option<usize>) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.recipe.seed);
        random.set_stream((epoch as u64) << 32 | batch.map_or(0, |batch| batch as u64 + 1));
        random
    }

    fn batches(&self, epoch: usize) -> Vec<Vec<&Unit<'_>>> {
        let mut units: Vec<_> = self.units.iter().collect();
        units.shuffle(&mut self.random(epoch, None));
        let mut pairs = 0;
        let ends_batch = |unit: &&Unit| {
            pairs = if pairs >= self.recipe.batch_size { 0 } else { pairs } + unit.pairs.len();
            pairs >= self.recipe.batch_size
        };
        units.split_inclusive(ends_batch).map(<[_]>::to_vec).collect()
    }

    /// The network's input for these units, and the label of each pair.
    /// A step's units as forward passes, each with few enough rows to bound the memory.
    fn lessons(&self, units: &[&Unit], random: &mut ChaCha8Rng) -> Vec<Lesson> {
        let config = self.checkpoint.config.pairs().expect("training has a pair network");
        let (mut lessons, mut lesson) = (Vec::new(), Lesson::default());
        for (index, unit) in units.iter().enumerate() {
            let is_shown = |source: &Source| {
                self.recipe.paper || *source == Source::Text || !random.random_bool(HIDING_CHANCE)
            };
            let shown: Vec<_> = self.settings.sources.iter().filter(is_shown).collect();
            let first_row = lesson.batch.push(&unit.ids(&self.checkpoint.tokenizer));
            unit.add_to(&mut lesson.batch, first_row, config, shown.into());
            let labels = unit.pairs.iter().map(|&pair| unit.job.pairs[pair].label.as_ref());
            lesson.labels.extend(labels.filter_map(|label| self.examples.label_index(label)));
            if lesson.batch.ids.len() >= MOST_ROWS || index + 1 == units.len() {
                lessons.push(Lesson { seed: random.random(), ..std::mem::take(&mut lesson) });
            }
        }
        lessons
    }

    fn step(&self, live: &mut Live, units: &[&Unit]) -> Result<()> {
        let lessons =
            self.lessons(units, &mut self.random(live.position.epoch, Some(live.position.batch)));
        let pairs: usize = units.iter().map(|unit| unit.pairs.len()).sum();
        let Progress { done, total, .. } = self.progress(&live.position);
        let rate = self.recipe.rate((done as f32 + pairs as f32 / 2.0) / total as f32);
        let loss = self.pool.install(|| live.descent.step(&lessons, rate))?;
        live.position.batch += 1;
        live.position.pairs += pairs;
        live.position.loss += loss * pairs as f32;
        Ok(())
    }

    fn progress(&self, position: &Position) -> Progress {
        let pairs = self.examples.pair_count();
        Progress {
            done: position.epoch * pairs + position.pairs,
            total: self.recipe.epochs.saturating_mul(pairs),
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
        // Guessing at random costs the logarithm of the number of labels.
        let (loss, chance) = (loss / pairs as f32, (self.settings.labels.len() as f32).ln());
        if loss > 5.0 * chance + 1.0 {
            return Err(diverged());
        }
        live.position = Position { fingerprint, epoch: epoch + 1, best, ..Position::default() };

        let Some(dev) = self.dev else { return Ok(None) };
        let weights = live.descent.weights();
        let (dev_f1, scale) = self.score(&self.model(weights.clone(), 1.0)?, dev)?;
        if best.is_none_or(|best| dev_f1 > best.dev_f1) {
            (live.position.best, live.best_weights) =
                (Some(Best { epoch: epoch + 1, dev_f1, scale }), weights);
        }
        Ok(Some(dev_f1))
    }

    /// The model's macro-F1 on `dev`, and the scale that calibrates its logits there.
    fn score(&self, model: &Model, dev: &Examples) -> Result<(f32, f32)> {
        let jobs = || Job::of_selections(&dev.documents, self.settings.sources);
        let scored =
            all_or_list(model.score(jobs, |_, pair, scores, _| (pair.label.clone(), scores)))?;
        let (mut evaluation, mut logits) = (Evaluation::default(), Vec::new());
        for (gold, scores) in scored.into_iter().flatten() {
            let best = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
            evaluation.add(
                gold.as_deref().unwrap_or_default(),
                best.map(|label| &*model.labels()[label]),
            );
            let logarithms: Vec<f32> =
                scores.iter().map(|score| score.max(f32::MIN_POSITIVE).ln()).collect();
            logits
                .extend(self.examples.label_index(gold.as_ref()).map(|label| (logarithms, label)));
        }
        let logits: Vec<_> = logits.iter().map(|(scores, label)| (&scores[..], *label)).collect();
        Ok((evaluation.report(None).macro_f1 as f32, Calibration::fit(&logits, None, 1.0).scale))
    }

    /// The weights as a model on the inference path, with its logits scaled.
    fn model(&self, tensors: Tensors, scale: f32) -> Result<Model> {
        let mut checkpoint = Checkpoint { tensors, ..self.checkpoint.clone() };
        let mut classifier =
            Classifier::read(self.settings.clone(), &checkpoint.tensors, &checkpoint)?;
        if let Head::Trained { weights, bias } = &mut classifier.head {
            weights.values.iter_mut().chain(bias).for_each(|value| *value *= scale);
        }
        checkpoint.tensors.retain(|name| !name.starts_with(Classifier::TRAINED));
        Ok(Model::new(Engine::load(checkpoint, self.runtime)?, classifier))
    }
}
