//! `relgraph train`: a model by gradient descent.

mod unlabelled;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use relgraph::graph::GraphKind;
use relgraph::learn::{
    Architecture, EncoderOptions, Examples, GraphCorpus, Graphs, Objective, Observer, Progress,
    TrainOptions, train, train_embedder,
};
use relgraph::{Model, Runtime};

use self::unlabelled::Unlabelled;
use super::fit::{Corpus, blame, summary};
use crate::options::{EncoderArgs, ExampleArgs, RuntimeArgs, count};
use crate::{hub, progress};

/// Trains a classifier, or an embedder of AMR graphs, by gradient descent
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relgraph train train.jsonl --dev dev.jsonl -o model --graph dep\n  \
                        relgraph train few.jsonl --from model -o adapted\n  \
                        relgraph train graphs.amr -o amrsim --arch amrsim\n  \
                        relgraph train parsed.jsonl -o tagsim --arch tagsim --from amrsim\n\n\
                        Progress is kept in MODEL.checkpoint; the same command resumes from it."
)]
pub struct Args {
    /// Documents as JSON Lines, or for amrsim also Penman; - for standard input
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
    /// The classifiers pooled, markers and graph, or the embedders amrsim and tagsim, which read no
    /// labels [default: the classifier that --from suits, or pooled]
    #[arg(long)]
    arch: Option<Architecture>,

    /// Use the model and optimiser of Gururaja et al. (2023), or for an embedder of Shou and Lin (2023)
    #[arg(long)]
    paper: bool,

    /// How an embedder learns: in-batch or tension [default: in-batch, or tension with --paper]
    #[arg(long)]
    objective: Option<Objective>,

    /// The most passes over the examples [default: 8, or more for few examples; 1 for an embedder]
    #[arg(long, value_name = "N", value_parser = count)]
    epochs: Option<NonZeroUsize>,

    /// Pairs in a step [default: 32, or fewer for few examples; 64 for an embedder]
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
        options.objective = given.objective;
        (options.epochs, options.batch_size, options.patience) =
            (given.epochs, given.batch_size, given.patience);
        (options.inverse_edges, options.bases) = (given.inverse_edges, given.bases);
        (options.learning_rate, options.seed) = (given.learning_rate, self.examples.options().seed);
        options.checkpoint = Some(checkpoint);
        options.checkpoint_interval = Some(Duration::from_secs(given.checkpoint_interval));
        options
    }

    /// The model to start from and its name, or else the encoder of this `name`.
    fn start(&self, name: &str) -> Result<(EncoderOptions, String)> {
        Ok(match &self.from {
            Some(from) => (self.encoder.options(from), from.display().to_string()),
            None => (self.encoder.options(&hub::locate(name)?), name.to_owned()),
        })
    }

    /// Trains and saves a classifier, and returns a summary.
    fn classifier(
        &self,
        options: &TrainOptions,
        runtime: &Runtime,
        observer: &mut Observer,
    ) -> Result<String> {
        ensure!(
            self.train != *"-" || self.dev.as_deref() != Some("-".as_ref()),
            "only one file can be standard input"
        );
        let (corpus, dev_corpus) =
            (Corpus::read(&self.train)?, self.dev.as_deref().map(Corpus::read).transpose()?);
        let examples = Examples::select(&corpus.documents, &self.examples.options())
            .map_err(|error| corpus.blame(error))?;
        let dev = dev_corpus
            .as_ref()
            .map(|dev| examples.for_testing(&dev.documents).map_err(|error| dev.blame(error)));
        let dev = dev.transpose()?;
        let (encoder, name) = self.start(self.encoder.name())?;
        let model = train(&examples, dev.as_ref(), &encoder, options, runtime, observer)
            .map_err(|error| corpus.blame(error))?;
        model.save(&self.output)?;
        Ok(summary(&model, &examples, &name))
    }

    /// Trains and saves an embedder, and returns a summary.
    fn embedder(
        &self,
        options: &TrainOptions,
        runtime: &Runtime,
        observer: &mut Observer,
    ) -> Result<String> {
        let chosen = self.examples.options();
        ensure!(
            self.dev.is_none() && chosen.shots.is_none() && !chosen.negatives,
            "an embedder reads no labels, so it has no use for --dev, --shots or --negatives"
        );
        ensure!(
            matches!(chosen.graphs, Graphs::Auto | Graphs::Only(GraphKind::Amr)),
            "an embedder learns only from AMR graphs"
        );
        let file = Unlabelled::read(&self.train)?;
        let documents = Vec::from_iter(&file.documents);
        let corpus = match &file.graphs[..] {
            [] => GraphCorpus::Documents(&documents),
            graphs => GraphCorpus::Graphs(graphs),
        };
        let (encoder, name) = self.start(self.encoder.name_for_embedding())?;
        let embedder = train_embedder(&corpus, &encoder, options, runtime, observer)
            .map_err(|error| blame(error, &file.name))?;
        embedder.save(&self.output)?;
        let (by, width) = (embedder.by(), embedder.width());
        Ok(format!("Learned to embed by {by}, in {width} dimensions ({name})"))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    Model::check_destination(&args.output)?;
    let runtime = args.runtime.start()?;
    let checkpoint = args.output.with_added_extension("checkpoint");
    let mut observer = observer(checkpoint.exists().then_some(&checkpoint));
    let is_embedder = args.training.arch.is_some_and(Architecture::is_unsupervised);
    let learn = if is_embedder { Args::embedder } else { Args::classifier };
    let summary = learn(&args, &args.options(checkpoint.clone()), &runtime, &mut observer)?;
    drop(observer);
    if checkpoint.exists() {
        std::fs::remove_dir_all(&checkpoint)
            .with_context(|| format!("cannot remove {}", checkpoint.display()))?;
    }
    progress::say(summary);
    Ok(ExitCode::SUCCESS)
}

/// A bar on a terminal, and a line for each epoch anywhere.
fn observer(resumed: Option<&Path>) -> impl FnMut(Progress) -> ControlFlow<()> {
    let mut begun = None;
    move |status| {
        let (bar, since, done_before) = &*begun.get_or_insert_with(|| {
            let bar = progress::bar("Training", status.total as u64, "{percent}%");
            if let Some(path) = resumed {
                bar.suspend(|| progress::say(format_args!("Resuming from {}", path.display())));
            }
            bar.set_position(status.done as u64);
            bar.reset_eta();
            (bar, Instant::now(), status.done)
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
