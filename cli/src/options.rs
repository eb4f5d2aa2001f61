//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use relgraph::learn::{EncoderOptions, ExampleOptions, Graphs};
use relgraph::model::By;
use relgraph::retrieve::{Index, RetrieveOptions};
use relgraph::{Device, Embedder, Precision, Runtime};

use crate::hub;

const CLASSIFYING_ENCODER: &str = "google-bert/bert-base-uncased";
const EMBEDDING_ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";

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
    #[arg(long, value_name = "FOLDER|NAME", help = format!(
        "The folder or name of a Hugging Face model, or the folder of a relgraph model [default: \
         {CLASSIFYING_ENCODER} to classify, {EMBEDDING_ENCODER} to embed]"
    ))]
    encoder: Option<String>,

    /// How many of the encoder's layers to run [default: three quarters to fit, else all]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,

    /// Whether to lower-case text [default: as the encoder's files say or imply]
    #[arg(long, value_name = "BOOL")]
    lowercase: Option<bool>,
}

impl EncoderArgs {
    pub fn name(&self) -> &str {
        self.encoder.as_deref().unwrap_or(CLASSIFYING_ENCODER)
    }

    pub fn name_for_embedding(&self) -> &str {
        self.encoder.as_deref().unwrap_or(EMBEDDING_ENCODER)
    }

    /// Downloads the encoder if it is a name that the cache lacks.
    pub fn resolve(&self) -> Result<EncoderOptions> {
        Ok(self.options(&hub::locate(self.name())?))
    }

    pub fn resolve_for_embedding(&self) -> Result<EncoderOptions> {
        Ok(self.options(&hub::locate(self.name_for_embedding())?))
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

    #[command(flatten)]
    pairs: PairArgs,
}

impl ExampleArgs {
    pub fn options(&self) -> ExampleOptions {
        let mut options = self.pairs.options();
        (options.graphs, options.no_types) = (self.graph, self.no_types);
        options
    }
}

/// Which labelled pairs to take.
#[derive(clap::Args)]
pub struct PairArgs {
    /// Take unlisted pairs within a sentence as unrelated, so that relations can then be found
    #[arg(long)]
    negatives: bool,

    /// The label that means "no relation" [default: none, no_relation, NA or Other, if present]
    #[arg(long, value_name = "LABEL")]
    none_label: Option<String>,

    /// Take at most K pairs of each label
    #[arg(long, value_name = "K", value_parser = count)]
    shots: Option<NonZeroUsize>,

    /// Seeds every random choice
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl PairArgs {
    pub fn options(&self) -> ExampleOptions {
        let mut options = ExampleOptions::default();
        (options.negatives, options.none_label) = (self.negatives, self.none_label.clone());
        (options.shots, options.seed) = (self.shots, self.seed);
        options
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Embedding")]
pub struct EmbedderArgs {
    /// A model that train saved
    #[arg(long, conflicts_with = "EncoderArgs")]
    model: Option<PathBuf>,

    /// What a vector is made of: path, graph, sentence, entities or relation [default: what the
    /// model was trained on, else path]
    #[arg(long)]
    by: Option<By>,

    #[command(flatten)]
    encoder: EncoderArgs,
}

impl EmbedderArgs {
    /// `usual` stands in for `--by`.
    pub fn open(&self, usual: Option<By>, runtime: &Runtime) -> Result<Embedder> {
        let options = match &self.model {
            Some(folder) => EncoderOptions::new(folder),
            None => self.encoder.resolve_for_embedding()?,
        };
        Ok(Embedder::open(&options, self.by.or(usual), runtime)?)
    }

    /// Fails if the options that were given would make other vectors than the index has.
    pub fn check_made(&self, index: &Index, runtime: &Runtime) -> Result<()> {
        let own = index.embedder().by();
        if let Some(by) = self.by {
            ensure!(by == own, "the index was made by {own}, not by {by}");
        }
        if let (None, EncoderArgs { encoder: None, layers: None, lowercase: None }) =
            (&self.model, &self.encoder)
        {
            return Ok(());
        }
        Ok(index.check_embedder(&self.open(Some(own), runtime)?)?)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Retrieving")]
pub struct RetrievalArgs {
    /// An index that `index` saved
    #[arg(long)]
    index: PathBuf,

    /// How many examples to retrieve for each pair
    #[arg(short, default_value_t = RetrieveOptions::default().k, value_parser = count)]
    k: NonZeroUsize,

    /// Draw the examples at random, evenly from each label, instead of taking the nearest
    #[arg(long)]
    random: bool,

    /// Seeds the random draws
    #[arg(long, default_value_t = 0, requires = "random")]
    seed: u64,
}

impl RetrievalArgs {
    pub fn open(&self, runtime: &Runtime) -> Result<Index> {
        Ok(Index::open(&self.index, runtime)?)
    }

    pub fn options(&self) -> RetrieveOptions {
        let mut options = RetrieveOptions::default();
        (options.k, options.random, options.seed) = (self.k, self.random, self.seed);
        options
    }
}

/// Parses an argument that counts something.
pub fn count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number, 1 or more")
}
