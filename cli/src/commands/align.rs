//! `relgraph align`: ties the nodes of AMR graphs to the words of their sentences.

use std::io::{BufRead, Cursor, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use relgraph::document::{BadDocument, Line, Lines};
use relgraph::graph::align::{Coverage, align_record};
use relgraph::graph::penman::{Reader, Record};

use crate::input::Input;
use crate::options::ThreadArgs;
use crate::output::Output;

/// How far to look for the first character, which tells the two formats apart.
const LONGEST_LEAD: u64 = 1 << 16;

/// Aligns AMR graphs to their sentences, and reports coverage on standard error
#[derive(clap::Args)]
pub struct Args {
    /// Penman, or documents as JSON Lines; - for standard input. The output has the same format
    input: PathBuf,

    #[command(flatten)]
    threads: ThreadArgs,
}

enum Item {
    Document(Line),
    Graph(relgraph::Result<Record<'static>>),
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
    for items in input.chunks(read_items, size) {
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

/// Input that begins like JSON is documents, and anything else is Penman.
fn read_items(mut input: Box<dyn BufRead + Send>) -> Box<dyn Iterator<Item = Item> + Send> {
    let mut lead = Vec::new();
    // A failed read fails again for the reader below, which reports it.
    for byte in input.by_ref().take(LONGEST_LEAD).bytes().map_while(Result::ok) {
        lead.push(byte);
        if byte.is_ascii_graphic() {
            break;
        }
    }
    let is_json = matches!(lead.last(), Some(b'{' | b'['));
    let input = Cursor::new(lead).chain(input);
    if is_json {
        Box::new(Lines::new(input).map(Item::Document))
    } else {
        Box::new(Reader::new(input).map(Item::Graph))
    }
}

fn size(item: &Item) -> usize {
    match item {
        Item::Document(line) => line.bytes().len(),
        Item::Graph(record) => record.as_ref().map_or(0, |record| record.bytes().len()),
    }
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
