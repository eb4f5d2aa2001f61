//! Gradient training of the encoder, a pair network and a head together.

mod descent;
mod options;
mod run;
mod start;
mod state;

use rayon::prelude::*;

use self::options::Recipe;
pub use self::options::TrainOptions;
use self::run::Run;
use super::examples::all_or_list;
use super::{EncoderOptions, Examples, Observer};
use crate::model::{Job, Layout, Model, Unit};
use crate::{Result, Runtime};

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
    let pool = runtime.thread_pool()?;
    let mut checkpoint = pool.install(|| encoder.open(|depth| depth))?;
    let recipe = Recipe::new(options, examples.pair_count(), checkpoint.config.width)?;
    let earlier = checkpoint.config.pairs().cloned();
    let (architecture, sources) = start::choose(examples, options, earlier.as_ref())?;

    let jobs = |examples| all_or_list(pool.install(|| Job::of_selections(examples, sources)));
    let (jobs, dev_jobs) =
        (jobs(&examples.documents)?, jobs(dev.map_or(&[], |dev| &dev.documents))?);
    let pairs =
        start::describe((architecture, sources), &jobs, options, earlier, &mut checkpoint.tensors);
    checkpoint.set_pairs(pairs);
    let lay_out = |jobs: &[Job]| {
        all_or_list(pool.install(|| {
            jobs.par_iter().map(|job| Layout::new(job, &checkpoint)).collect::<Vec<_>>()
        }))
    };
    // A dev document that cannot be encoded is found now, not after the first epoch.
    lay_out(&dev_jobs).map_err(|error| error.within("dev"))?;
    let layouts = lay_out(&jobs)?;
    let units = jobs.iter().zip(&layouts).flat_map(|(job, layout)| Unit::of(job, layout)).collect();

    let settings = examples.settings(sources, None);
    Run { examples, dev, units, checkpoint, settings, recipe, options, runtime, pool: &pool }
        .finish(observer)
}
