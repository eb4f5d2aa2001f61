//! `relgraph classify`: documents in, a labelled line for each pair out.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::ArgGroup;
use relgraph::Model;

use super::fit::FitArgs;
use crate::input::Input;
use crate::options::RuntimeArgs;
use crate::output::Output;
use crate::progress;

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
    #[arg(long, group = "knowledge", conflicts_with_all = ["ExampleArgs", "EncoderArgs", "unlabelled"])]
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
    let mut notes = BTreeMap::new();
    for documents in input.documents() {
        for (document, answer) in
            documents.iter().zip(model.classify(&documents, args.top.unwrap_or(0)))
        {
            match (document.as_ref(), answer.as_ref()) {
                (Ok(document), Ok(predictions)) => {
                    for prediction in predictions {
                        output.record(&prediction.record(document))?;
                        prediction
                            .notes
                            .iter()
                            .for_each(|&note| *notes.entry(note).or_insert(0) += 1);
                    }
                }
                (Err(bad), _) | (_, Err(bad)) => output.bad_document(bad)?,
            }
        }
        output.flush()?;
    }
    if !notes.is_empty() {
        let counts: Vec<_> =
            notes.iter().map(|(note, count)| format!("{} {count}", note.as_str())).collect();
        progress::say(format_args!("Pairs with a note: {}", counts.join(", ")));
    }
    output.finish()
}
