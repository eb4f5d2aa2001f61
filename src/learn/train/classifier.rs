//! Training a classifier on labelled pairs.

use std::hash::{DefaultHasher, Hash};

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::loss::{Lesson, Loss, MOST_ROWS};
use super::recipe::Recipe;
use super::run::{Course, Run, Verdict};
use super::{TrainOptions, shape};
use crate::learn::calibrate::Calibration;
use crate::learn::{EncoderOptions, Evaluation, Examples, Observer, all_or_list};
use crate::model::{Classifier, Engine, Head, Job, Layout, Model, Settings, Source, Unit};
use crate::network::{Architecture, Checkpoint, Tensors};
use crate::{Result, Runtime};

/// How often a context is shown without its graph, or its types, so that the model can do without.
const HIDING_CHANCE: f64 = 0.1;

/// Trains a model on `examples`. With `dev`, it keeps the epoch that scores best there, stops when
/// that no longer improves, and calibrates on it. An encoder folder that holds a trained model is
/// trained further, with a new head.
pub fn train(
    examples: &Examples,
    dev: Option<&Examples>,
    encoder: &EncoderOptions,
    options: &TrainOptions,
    runtime: &Runtime,
    observer: &mut Observer,
) -> Result<Model> {
    let runtime = &runtime.with_one_pool()?;
    let pool = &runtime.thread_pool()?;
    let mut checkpoint = pool.install(|| encoder.open(|depth| depth))?;
    let recipe = &Recipe::for_labels(options, examples.pair_count(), checkpoint.config.width)?;
    let (architecture, sources) = shape::choose(examples, options, &checkpoint)?;

    let jobs = |examples| all_or_list(pool.install(|| Job::of_selections(examples, sources)));
    let (jobs, dev_jobs) =
        (jobs(&examples.documents)?, jobs(dev.map_or(&[], |dev| &dev.documents))?);
    shape::add_pair_network(&mut checkpoint, (architecture, sources), &jobs, options);
    let checkpoint = &checkpoint;
    let lay_out = |jobs: &[Job]| {
        all_or_list(pool.install(|| {
            jobs.par_iter().map(|job| Layout::new(job, checkpoint)).collect::<Vec<_>>()
        }))
    };
    // A dev document that cannot be encoded is found now, not after the first epoch.
    lay_out(&dev_jobs).map_err(|error| error.within("dev"))?;
    let layouts = lay_out(&jobs)?;
    let units = jobs.iter().zip(&layouts).flat_map(|(job, layout)| Unit::of(job, layout)).collect();

    let always_shown = |source: &Source| match source {
        Source::Text => true,
        Source::Amr if architecture == Architecture::Graph => true,
        _ => options.paper,
    };
    let hidden = sources.iter().filter(|source| !always_shown(source)).collect();
    let settings = examples.settings(sources, None);
    let course = &Labelled { examples, dev, units, hidden, checkpoint, settings, runtime };
    let (weights, scale) =
        Run { course, checkpoint, recipe, options, runtime, pool }.finish(observer)?;
    course.model(weights, scale)
}

struct Labelled<'a> {
    examples: &'a Examples<'a>,
    dev: Option<&'a Examples<'a>>,
    units: Vec<Unit<'a>>,
    /// The sources that a context is sometimes shown without.
    hidden: Vec<Source>,
    checkpoint: &'a Checkpoint,
    settings: Settings,
    runtime: &'a Runtime,
}

impl Course for Labelled<'_> {
    fn loss(&self) -> Loss {
        Loss::Labels(self.settings.labels.len())
    }

    fn sizes(&self) -> Vec<usize> {
        self.units.iter().map(|unit| unit.pairs.len()).collect()
    }

    fn lessons(&self, items: &[usize], random: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
        let (mut lessons, mut lesson) = (Vec::new(), Lesson::default());
        for (index, unit) in items.iter().map(|&item| &self.units[item]).enumerate() {
            let hidden = self.hidden.iter().filter(|_| random.random_bool(HIDING_CHANCE));
            let shown = hidden.fold(self.settings.sources, |shown, &source| shown.without(source));
            let first_row = lesson.batch.push(&unit.ids(&self.checkpoint.tokenizer));
            unit.add_to(&mut lesson.batch, first_row, self.checkpoint, shown);
            let labels = unit.pairs.iter().map(|&pair| unit.job.pairs[pair].label.as_ref());
            lesson.labels.extend(labels.filter_map(|label| self.examples.label_index(label)));
            lesson.size = lesson.labels.len();
            let rows = lesson.batch.texts.ids.len() + lesson.batch.amr.sequences.ids.len();
            if rows >= MOST_ROWS || index + 1 == items.len() {
                lessons.push(Lesson { seed: random.random(), ..std::mem::take(&mut lesson) });
            }
        }
        Ok(lessons)
    }

    fn hash(&self, hasher: &mut DefaultHasher) {
        for examples in [self.examples].into_iter().chain(self.dev) {
            (examples.sources.iter().count(), &examples.none_label).hash(hasher);
            for (document, pairs) in &examples.documents {
                (document.to_json(), format!("{pairs:?}")).hash(hasher);
            }
        }
    }

    fn judge(&self, weights: &dyn Fn() -> Tensors) -> Result<Option<Verdict>> {
        let Some(dev) = self.dev else { return Ok(None) };
        let weights = weights();
        let model = self.model(weights.clone(), 1.0)?;
        let sources = self.settings.sources;
        let jobs = || Job::of_selections(&dev.documents, sources);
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
        let dev_f1 = evaluation.report(None).macro_f1 as f32;
        Ok(Some(Verdict { dev_f1, scale: Calibration::fit(&logits, None, 1.0).scale, weights }))
    }
}

impl Labelled<'_> {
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
