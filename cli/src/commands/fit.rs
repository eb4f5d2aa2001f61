//! `relgraph fit`: a model from labelled pairs, in closed form.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use relgraph::learn::{Examples, Progress, fit};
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
    examples: ExampleArgs,

    #[command(flatten)]
    encoder: EncoderArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Model::check_destination(&args.output)?;
    let model = learn(&args.train, &args.examples, &args.encoder, &args.runtime.start()?)?;
    model.save(&args.output)?;
    Ok(ExitCode::SUCCESS)
}

pub fn learn(
    train: &Path,
    examples: &ExampleArgs,
    encoder: &EncoderArgs,
    runtime: &Runtime,
) -> Result<Model> {
    let input = Input::open(train)?;
    let name = input.name().to_owned();
    let in_train = |error: relgraph::Error| match error.kind() {
        ErrorKind::Input | ErrorKind::Limit => error.in_file(&name),
        _ => error,
    };
    let documents: Vec<_> = input.documents().flatten().collect();
    let examples = Examples::select(&documents, &examples.options()).map_err(in_train)?;
    let options = encoder.resolve()?;

    let bar = progress::bar("Encoding", examples.pair_count() as u64, "{pos}/{len} pairs");
    let mut observe = |status: Progress| {
        bar.set_position(status.done as u64);
        ControlFlow::Continue(())
    };
    let model = fit(&examples, &options, runtime, &mut observe).map_err(in_train)?;
    drop(bar);

    let sources: Vec<_> = model.sources().iter().map(|source| source.name()).collect();
    let case = match model.lowercases() {
        Some(true) => ", lower-cased",
        Some(false) => ", cased",
        None => "",
    };
    progress::say(format_args!(
        "Learned {} labels from {} pairs, reading {} ({} layers of {}{case})",
        model.labels().len(),
        examples.pair_count(),
        sources.join(", "),
        model.layers(),
        encoder.name(),
    ));
    Ok(model)
}
