//! `relgraph classify`: documents in, a labelled line for each pair out.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::ArgGroup;
use relgraph::Model;

use super::fit::FitArgs;
use crate::input::Input;
use crate::options::RuntimeArgs;
use crate::output::Output;

/// Names the relation of each pair of entities
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("knowledge").required(true),
    after_help = "Examples:\n  relgraph classify input.jsonl --model model\n  \
                  relgraph classify input.jsonl --examples train.jsonl --top 3"
)]
pub struct Args {
    /// Documents as JSON Lines, or - for standard input
    input: PathBuf,

    /// A model that fit or train saved
    #[arg(long, group = "knowledge", conflicts_with_all = ["PairArgs", "graph", "no_types", "EncoderArgs", "unlabelled"])]
    model: Option<PathBuf>,

    /// Labelled documents to fit a model on first
    #[arg(long, group = "knowledge", value_name = "TRAIN")]
    examples: Option<PathBuf>,

    /// Also list the K likeliest labels
    #[arg(long, value_name = "K")]
    top: Option<usize>,

    #[command(flatten)]
    fitting: FitArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = args.runtime.start()?;
    let input = Input::open(&args.input)?;
    let model = match (&args.model, &args.examples) {
        (Some(folder), _) => Model::open(folder, &runtime)?,
        (_, Some(train)) => {
            ensure!(train != "-" || args.input != *"-", "only one file can be standard input");
            args.fitting.learn(train, &runtime)?
        }
        _ => bail!("give --model or --examples"),
    };

    let mut output = Output::new(input.name());
    for documents in input.documents() {
        let answers = model.classify(&documents, args.top.unwrap_or(0));
        output.answers(&documents, answers, |output, document, prediction| {
            output.count(&prediction.notes);
            output.record(&prediction.record(document))
        })?;
    }
    output.finish()
}
