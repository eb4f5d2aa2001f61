//! `relgraph train`: a model by gradient descent.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use relgraph::Model;
use relgraph::learn::{Architecture, Examples, Progress, TrainOptions, train};

use super::fit::{Corpus, summary};
use crate::options::{EncoderArgs, ExampleArgs, RuntimeArgs, count};
use crate::progress;

/// Trains the encoder, a graph network and a head together by gradient descent
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relgraph train train.jsonl --dev dev.jsonl -o model --graph dep\n  \
                        relgraph train few.jsonl --from model -o adapted\n\n\
                        Progress is kept in MODEL.checkpoint; the same command resumes from it."
)]
pub struct Args {
    /// Labelled documents as JSON Lines, or - for standard input
    train: PathBuf,

    /// The folder to save the model in
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Labelled documents that choose the best epoch and calibrate the scores
    #[arg(long)]
    dev: Option<PathBuf>,

    /// A model to train further, on any labels
    #[arg(long, value_name = "MODEL", conflicts_with = "encoder")]
    from: Option<PathBuf>,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    examples: ExampleArgs,

    #[command(flatten)]
    encoder: EncoderArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
struct TrainingArgs {
    /// pooled or markers [default: that of --from, or pooled]
    #[arg(long)]
    arch: Option<Architecture>,

    /// Use the model and optimiser of Gururaja et al. (2023)
    #[arg(long)]
    paper: bool,

    /// The most passes over the examples [default: 8, or more for few examples]
    #[arg(long, value_name = "N", value_parser = count)]
    epochs: Option<NonZeroUsize>,

    /// Pairs in a step [default: 32, or fewer for few examples]
    #[arg(long, value_name = "N", value_parser = count)]
    batch_size: Option<NonZeroUsize>,

    /// The encoder's peak learning rate [default: 5e-5 at a width of 768]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,

    /// Stop after N epochs without a better dev score [default: 5, or more for few examples]
    #[arg(long, value_name = "N", requires = "dev", value_parser = count)]
    patience: Option<NonZeroUsize>,

    /// Whether graph edges also carry information backwards [default: true]
    #[arg(long, value_name = "BOOL")]
    inverse_edges: Option<bool>,

    /// How many shared matrices the edge types mix; 0 gives each its own [default: 4]
    #[arg(long, value_name = "N")]
    bases: Option<usize>,

    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    checkpoint_interval: u64,
}

impl Args {
    fn options(&self, checkpoint: PathBuf) -> TrainOptions {
        let (given, mut options) = (&self.training, TrainOptions::default());
        (options.architecture, options.paper) = (given.arch, given.paper);
        (options.epochs, options.batch_size, options.patience) =
            (given.epochs, given.batch_size, given.patience);
        (options.inverse_edges, options.bases) = (given.inverse_edges, given.bases);
        (options.learning_rate, options.seed) = (given.learning_rate, self.examples.options().seed);
        options.checkpoint = Some(checkpoint);
        options.checkpoint_interval = Some(Duration::from_secs(given.checkpoint_interval));
        options
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    Model::check_destination(&args.output)?;
    ensure!(
        args.train != *"-" || args.dev.as_deref() != Some("-".as_ref()),
        "only one file can be standard input"
    );
    let runtime = args.runtime.start()?;
    let (corpus, dev_corpus) =
        (Corpus::read(&args.train)?, args.dev.as_deref().map(Corpus::read).transpose()?);
    let examples = Examples::select(&corpus.documents, &args.examples.options())
        .map_err(|error| corpus.blame(error))?;
    let dev = dev_corpus
        .as_ref()
        .map(|dev| examples.for_testing(&dev.documents).map_err(|error| dev.blame(error)));
    let dev = dev.transpose()?;
    let encoder = args
        .from
        .as_ref()
        .map_or_else(|| args.encoder.resolve(), |from| Ok(args.encoder.options(from)))?;

    let checkpoint = args.output.with_added_extension("checkpoint");
    let mut observer = observer(checkpoint.exists().then_some(&checkpoint));
    let options = args.options(checkpoint.clone());
    let model = train(&examples, dev.as_ref(), &encoder, &options, &runtime, &mut observer)
        .map_err(|error| corpus.blame(error))?;
    model.save(&args.output)?;
    if checkpoint.exists() {
        std::fs::remove_dir_all(&checkpoint)
            .with_context(|| format!("cannot remove {}", checkpoint.display()))?;
    }
    let name =
        args.from.map_or_else(|| args.encoder.name().to_owned(), |from| from.display().to_string());
    progress::say(summary(&model, &examples, &name));
    Ok(ExitCode::SUCCESS)
}

/// A bar on a terminal, and a line for each epoch anywhere.
fn observer(resumed: Option<&Path>) -> impl FnMut(Progress) -> ControlFlow<()> {
    let bar = progress::bar("Training", 1, "{percent}%");
    let mut first = None;
    move |status| {
        let (since, done_before) = *first.get_or_insert_with(|| {
            if let Some(path) = resumed {
                bar.suspend(|| progress::say(format_args!("Resuming from {}", path.display())));
            }
            bar.set_length(status.total as u64);
            bar.set_position(status.done as u64);
            bar.reset_eta();
            (Instant::now(), status.done)
        });
        let message = format!("epoch {}, loss {:.3}", status.epoch, status.loss.unwrap_or(0.0));
        if status.ends_epoch {
            let dev = status.dev_f1.map_or(String::new(), |f1| format!(", dev macro-F1 {f1:.1}"));
            let pace = since.elapsed().as_secs_f64() / (status.done - done_before).max(1) as f64;
            let left = pace * (status.total - status.done) as f64;
            bar.suspend(|| progress::say(format_args!("{message}{dev}, {left:.0} s left")));
        }
        bar.set_position(status.done as u64);
        bar.set_message(message);
        ControlFlow::Continue(())
    }
}
