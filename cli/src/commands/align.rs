//! `relgraph align`: ties the nodes of AMR graphs to the words of their sentences.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use relgraph::document::{BadDocument, Line};
use relgraph::graph::align::{Coverage, align_record};

use crate::input::{Input, Item};
use crate::options::ThreadArgs;
use crate::output::Output;

/// Aligns AMR graphs to their sentences, and reports coverage on standard error
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph align graphs.amr > aligned.amr\n  \
    relgraph align input.jsonl > aligned.jsonl")]
pub struct Args {
    /// Penman, or documents as JSON Lines; - for standard input. The output has the same format
    input: PathBuf,

    #[command(flatten)]
    threads: ThreadArgs,
}

enum Answer {
    Aligned(String, Coverage),
    /// What keeps the record's place, and why.
    BadGraph(String, relgraph::Error),
    BadDocument(BadDocument),
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.threads.start()?;
    let input = Input::open(&args.input)?;
    let mut output = Output::new(input.name());
    let mut total = Coverage::default();
    for items in input.documents_or_graphs() {
        for answer in items.into_par_iter().map(answer).collect::<Vec<_>>() {
            match answer {
                Answer::Aligned(text, coverage) => {
                    output.text(text)?;
                    total += coverage;
                }
                Answer::BadGraph(text, error) => {
                    output.report(error);
                    output.text(text)?;
                }
                Answer::BadDocument(bad) => output.bad_document(&bad)?,
            }
        }
        output.flush()?;
    }
    let _ = writeln!(std::io::stderr(), "{total}");
    output.finish()
}

fn answer(item: Item) -> Answer {
    match item {
        Item::Document(line) => align_document(&line).unwrap_or_else(Answer::BadDocument),
        Item::Graph(record) => {
            let mut text = String::with_capacity(1024);
            match record.and_then(|record| align_record(&record, &mut text)) {
                Ok(coverage) => Answer::Aligned(text, coverage),
                Err(error) => Answer::BadGraph(text, error),
            }
        }
    }
}

fn align_document(line: &Line) -> Result<Answer, BadDocument> {
    let mut document = line.parse()?;
    let coverage = document.align().map_err(|error| BadDocument::new(&document, error))?;
    Ok(Answer::Aligned(document.to_json() + "\n", coverage))
}
