//! `relgraph embed`: a vector for each pair of entities, or for each graph of a Penman file.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use relgraph::Embedder;
use relgraph::document::{BadDocument, Document, Id, Line, Note};
use relgraph::graph::penman::Record;
use relgraph::model::{By, Embedding, RecordEmbedding};
use serde::Serialize;

use crate::input::{Input, Item};
use crate::npy::NpyFile;
use crate::options::{EmbedderArgs, RuntimeArgs};
use crate::output::Output;

/// The most vectors that are held at once, unless one document has more pairs.
const BATCH_PAIRS: usize = 4096;

/// Makes a vector of each pair of entities, or of each AMR graph
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph embed input.jsonl --by path\n  \
    relgraph embed graphs.amr --model amrsim --npy vectors.npy > rows.jsonl")]
pub struct Args {
    /// Documents as JSON Lines, or AMR graphs in Penman; - for standard input
    input: PathBuf,

    /// Save the vectors as a NumPy matrix; each line then gives its `row` instead of its `vector`
    #[arg(long, value_name = "FILE")]
    npy: Option<PathBuf>,

    #[command(flatten)]
    embedder: EmbedderArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

/// The line of a vector that went to the NumPy file.
#[derive(Serialize)]
struct RowLine<'a> {
    id: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    head: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tail: Option<usize>,
    row: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [Note],
}

struct Embed {
    embedder: Embedder,
    output: Output,
    npy: Option<NpyFile>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = args.runtime.start()?;
    let input = Input::open(&args.input)?;
    let name = input.name().to_owned();
    let mut chunks = input.documents_or_graphs().peekable();
    let is_penman = matches!(chunks.peek().and_then(|items| items.first()), Some(Item::Graph(_)));
    let embedder = args.embedder.open(is_penman.then_some(By::Graph), &runtime)?;
    let npy = args.npy.map(|path| NpyFile::create(&path, embedder.width())).transpose()?;
    let mut output = Output::new(&name);
    if npy.is_some() {
        output.outlive_reader();
    }

    let mut embed = Embed { embedder, output, npy };
    for items in chunks {
        let (mut lines, mut records) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                Item::Document(line) => lines.push(line),
                Item::Graph(record) => records.push(record.map_err(|error| error.in_file(&name))?),
            }
        }
        if is_penman { embed.graphs(&records) } else { embed.documents(&lines) }?;
        embed.output.flush()?;
    }
    embed.npy.map(NpyFile::finish).transpose()?;
    embed.output.finish()
}

impl Embed {
    fn documents(&mut self, lines: &[Line]) -> Result<()> {
        let documents: Vec<_> = lines.par_iter().map(Line::parse).collect();
        for batch in batches(&documents) {
            self.output.answers(batch, self.embedder.embed(batch), |output, document, pair| {
                let Embedding { head, tail, vector, notes, .. } = pair;
                output.count(notes);
                let Some(npy) = &mut self.npy else { return output.record(&pair.record(document)) };
                let (head, tail, row) = (Some(*head), Some(*tail), npy.push(Some(vector))?);
                output.record(&RowLine { id: document.id(), head, tail, row, notes })
            })?;
        }
        Ok(())
    }

    /// Every record has a row, so that the rows of parallel files stay together.
    fn graphs(&mut self, records: &[Record]) -> Result<()> {
        for answer in self.embedder.embed_records(records)? {
            let vector = answer.as_ref().ok().and_then(|graph| graph.vector.as_deref());
            let row = self.npy.as_mut().map(|npy| npy.push(vector)).transpose()?;
            match &answer {
                Ok(graph @ RecordEmbedding { id, notes, .. }) => {
                    self.output.count(notes);
                    let line = |row| RowLine { id: Some(id), head: None, tail: None, row, notes };
                    match row {
                        Some(row) => self.output.record(&line(row))?,
                        None => self.output.record(graph)?,
                    }
                }
                Err(bad) => self.output.bad_document(bad)?,
            }
        }
        Ok(())
    }
}

/// Runs of documents with few enough pairs, since a short line can stand for very many.
fn batches(
    documents: &[Result<Document, BadDocument>],
) -> impl Iterator<Item = &[Result<Document, BadDocument>]> {
    let most_pairs = |document: &Result<Document, _>| {
        let Ok(document) = document else { return 0 };
        document.relations().map_or(document.entities().len().pow(2), <[_]>::len)
    };
    let mut rest = documents;
    std::iter::from_fn(move || {
        let (first, others) = rest.split_first()?;
        let mut pairs = most_pairs(first);
        let fitting = others.iter().take_while(|document| {
            pairs += most_pairs(document);
            pairs <= BATCH_PAIRS
        });
        rest.split_off(..1 + fitting.count())
    })
}
