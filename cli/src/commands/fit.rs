//! `relgraph fit`: a model from labelled pairs, in closed form.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use relgraph::document::{BadDocument, Document};
use relgraph::learn::{Examples, fit};
use relgraph::{ErrorKind, Model, Runtime};

use crate::input::Input;
use crate::options::{EncoderArgs, ExampleArgs, RuntimeArgs};
use crate::progress;

/// Learns relations from labelled pairs in seconds, with a frozen encoder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  relgraph fit train.jsonl -o model --shots 5")]
pub struct Args {
    /// Labelled documents as JSON Lines, or - for standard input
    train: PathBuf,

    /// The folder to save the model in
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    #[command(flatten)]
    fitting: FitArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

/// How to fit, here and in `classify --examples`.
#[derive(clap::Args)]
pub struct FitArgs {
    /// Documents whose pairs, without labels, show how common each relation is
    #[arg(long, value_name = "FILE", help_heading = "Learning")]
    unlabelled: Option<PathBuf>,

    /// Do not read the pairs that --shots leaves over as unlabelled ones
    #[arg(long, requires = "shots", help_heading = "Learning")]
    no_unlabelled: bool,

    #[command(flatten)]
    example_options: ExampleArgs,

    #[command(flatten)]
    encoder: EncoderArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Model::check_destination(&args.output)?;
    args.fitting.learn(&args.train, &args.runtime.start()?)?.save(&args.output)?;
    Ok(ExitCode::SUCCESS)
}

impl FitArgs {
    pub fn learn(&self, train: &Path, runtime: &Runtime) -> Result<Model> {
        let (corpus, unlabelled) =
            (Corpus::read(train)?, self.unlabelled.as_deref().map(Corpus::read).transpose()?);
        let mut options = self.example_options.options();
        options.no_unlabelled = self.no_unlabelled;
        let mut examples =
            Examples::select(&corpus.documents, &options).map_err(|error| corpus.blame(error))?;
        if let Some(unlabelled) = &unlabelled {
            examples
                .add_unlabelled(&unlabelled.documents)
                .map_err(|error| unlabelled.blame(error))?;
        }
        let encoder = self.encoder.resolve()?;

        let model = fit(&examples, &encoder, runtime, &mut progress::pairs("Encoding"))
            .map_err(|error| corpus.blame(error))?;
        progress::say(summary(&model, &examples, self.encoder.name()));
        Ok(model)
    }
}

/// A whole file of documents to learn from.
pub struct Corpus {
    name: String,
    pub documents: Vec<Result<Document, BadDocument>>,
}

impl Corpus {
    pub fn read(path: &Path) -> Result<Self> {
        let input = Input::open(path)?;
        Ok(Self { name: input.name().to_owned(), documents: input.documents().flatten().collect() })
    }

    pub fn blame(&self, error: relgraph::Error) -> relgraph::Error {
        blame(error, &self.name)
    }
}

/// Names the file in an error that its contents caused.
pub fn blame(error: relgraph::Error, file: &str) -> relgraph::Error {
    match error.kind() {
        ErrorKind::Input | ErrorKind::Limit => error.in_file(file),
        _ => error,
    }
}

pub fn summary(model: &Model, examples: &Examples, encoder: &str) -> String {
    let sources: Vec<_> = model.sources().iter().map(|source| source.name()).collect();
    let case = match model.lowercases() {
        Some(true) => ", lower-cased",
        Some(false) => ", cased",
        None => "",
    };
    format!(
        "Learned {} labels from {} pairs, reading {} ({encoder} to layer {}{case})",
        model.labels().len(),
        examples.pair_count(),
        sources.join(", "),
        model.layers(),
    )
}
