//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;
use relgraph::learn::{EncoderOptions, ExampleOptions, Graphs};
use relgraph::{Device, Precision, Runtime};

use crate::hub;

const DEFAULT_ENCODER: &str = "google-bert/bert-base-uncased";

#[derive(clap::Args)]
#[command(next_help_heading = "Computing")]
pub struct RuntimeArgs {
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: Device,

    #[command(flatten)]
    threads: ThreadArgs,

    /// auto, int8 or f32; auto is int8 on the CPU
    #[arg(long, default_value = "auto")]
    precision: Precision,
}

impl RuntimeArgs {
    pub fn start(&self) -> Result<Runtime> {
        let mut runtime = Runtime::default();
        (runtime.device, runtime.precision) = (self.device, self.precision);
        runtime.threads = self.threads.start()?;
        Ok(runtime)
    }
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    /// How many threads compute [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    threads: Option<NonZeroUsize>,
}

impl ThreadArgs {
    /// Holds the threads that parse input to the number asked for, and returns it.
    pub fn start(&self) -> Result<Option<NonZeroUsize>> {
        let cores = std::thread::available_parallelism().ok();
        let parsers = self.threads.into_iter().chain(cores).min().map_or(1, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new().num_threads(parsers).build_global()?;
        Ok(self.threads)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Encoder")]
pub struct EncoderArgs {
    /// The folder or name of a Hugging Face model, or the folder of a relgraph model
    #[arg(long, value_name = "FOLDER|NAME", default_value = DEFAULT_ENCODER)]
    encoder: String,

    /// How many of the encoder's layers to run [default: all to train, three quarters to fit]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,

    /// Whether to lower-case text [default: as the encoder's files say or imply]
    #[arg(long, value_name = "BOOL")]
    lowercase: Option<bool>,
}

impl EncoderArgs {
    pub fn name(&self) -> &str {
        &self.encoder
    }

    /// Downloads the encoder if it is a name that the cache lacks.
    pub fn resolve(&self) -> Result<EncoderOptions> {
        Ok(self.options(&hub::locate(&self.encoder)?))
    }

    pub fn options(&self, folder: &Path) -> EncoderOptions {
        let mut options = EncoderOptions::new(folder);
        (options.layers, options.lowercase) = (self.layers, self.lowercase);
        options
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct ExampleArgs {
    /// The graphs to read: auto, none, dep or amr; auto is what the examples have
    #[arg(long, default_value = "auto")]
    graph: Graphs,

    /// Ignore the entities' types
    #[arg(long)]
    no_types: bool,

    /// Take unlisted pairs within a sentence as unrelated, so that the model can find relations
    #[arg(long)]
    negatives: bool,

    /// The label that means "no relation" [default: none, no_relation, NA or Other, if present]
    #[arg(long, value_name = "LABEL")]
    none_label: Option<String>,

    /// Learn from at most K pairs of each label
    #[arg(long, value_name = "K", value_parser = count)]
    shots: Option<NonZeroUsize>,

    /// Seeds every random choice
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl ExampleArgs {
    pub fn options(&self) -> ExampleOptions {
        let mut options = ExampleOptions::default();
        (options.graphs, options.no_types) = (self.graph, self.no_types);
        (options.negatives, options.none_label) = (self.negatives, self.none_label.clone());
        (options.shots, options.seed) = (self.shots, self.seed);
        options
    }
}

/// Parses an argument that counts something.
pub fn count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number, 1 or more")
}
