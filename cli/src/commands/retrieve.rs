//! `relgraph retrieve`: the labelled pairs most like each pair, and their vote.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::input::Input;
use crate::options::{RetrievalArgs, RuntimeArgs};
use crate::output::Output;

/// Finds the indexed pairs most like each pair, and lets them vote on its label
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph retrieve input.jsonl --index index -k 5\n  \
    relgraph retrieve test.jsonl --index index | relgraph evaluate test.jsonl --results -")]
pub struct Args {
    /// Documents as JSON Lines, or - for standard input
    input: PathBuf,

    #[command(flatten)]
    retrieval: RetrievalArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = args.runtime.start()?;
    let input = Input::open(&args.input)?;
    let (index, options) = (args.retrieval.open(&runtime)?, args.retrieval.options());
    let mut output = Output::new(input.name());
    for documents in input.documents() {
        let answers = index.retrieve(&documents, &options);
        output.answers(&documents, answers, |output, document, retrieval| {
            output.count(&retrieval.notes);
            output.record(&retrieval.record(document))
        })?;
    }
    output.finish()
}
