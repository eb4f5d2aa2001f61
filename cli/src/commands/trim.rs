//! `relgraph trim`: the path between the entities of each pair.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use relgraph::document::{BadDocument, Document, GraphKind, Line, Note, Trimmed};

use crate::drawing::Folder;
use crate::input::Input;
use crate::options::ThreadArgs;
use crate::output::{Output, write_record};

/// How many times larger than its line an answer may be while it waits for its turn.
const MAX_GROWTH: usize = 32;

/// Prints the path between the entities of each pair
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph trim input.jsonl\n  \
    relgraph trim input.jsonl --graph dep --svg pictures")]
pub struct Args {
    /// Documents as JSON Lines, or - for standard input
    input: PathBuf,

    /// The graph to trim [default: a document's AMR if it has one, else its dependencies]
    #[arg(long, value_enum)]
    graph: Option<Graph>,

    /// Also draw each pair, with its sentence, graph and path, as an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,

    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Graph {
    Amr,
    Dep,
}

/// How many pairs had each note, or none.
type Totals = BTreeMap<Option<Note>, usize>;

/// One document's lines, and the note of each.
struct Answer {
    lines: Vec<u8>,
    notes: Vec<Option<Note>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.threads.start()?;
    let input = Input::open(&args.input)?;
    let mut output = Output::new(input.name());
    let mut pictures = args.svg.as_deref().map(Folder::create).transpose()?;
    let mut totals = Totals::new();
    let mut count = |note| *totals.entry(note).or_insert(0) += 1;
    for lines in input.lines() {
        let ahead = |line| if args.svg.is_some() { None } else { answer_ahead(line, args.graph) };
        let answers: Vec<_> = lines.par_iter().map(ahead).collect();
        for (line, answer) in lines.iter().zip(answers) {
            if let Some(Answer { lines, notes }) = answer {
                output.text(lines)?;
                notes.into_iter().for_each(&mut count);
                continue;
            }
            let streamed = line.parse().and_then(|document| {
                let written = trims(&document, args.graph)?.try_for_each(|trimmed| {
                    count(trimmed.note);
                    output.record(&trimmed)
                });
                Ok(written.map(|()| document))
            });
            match (streamed, &mut pictures) {
                (Ok(Ok(document)), Some(pictures)) => {
                    pictures.draw(&document, kind(args.graph, &document))?
                }
                (Ok(written), _) => drop(written?),
                (Err(bad), _) => output.bad_document(&bad)?,
            }
        }
        output.flush()?;
    }
    let _ = writeln!(std::io::stderr(), "{}", summary(&totals));
    output.finish()
}

/// The answer that another thread can have ready: not for a bad document, nor for one whose
/// generated pairs would take far more memory than its line. Those are streamed in their turn.
fn answer_ahead(line: &Line, graph: Option<Graph>) -> Option<Answer> {
    let document = line.parse().ok()?;
    let mut answer = Answer { lines: Vec::with_capacity(256), notes: Vec::new() };
    for trimmed in trims(&document, graph).ok()? {
        write_record(&mut answer.lines, &trimmed).ok()?;
        answer.notes.push(trimmed.note);
        if answer.lines.len() > MAX_GROWTH * line.bytes().len() {
            return None;
        }
    }
    Some(answer)
}

fn trims(
    document: &Document,
    graph: Option<Graph>,
) -> Result<impl Iterator<Item = Trimmed<'_>>, BadDocument> {
    let kind = kind(graph, document);
    let bad = |error| BadDocument::new(document, error);
    let analysis = document.analyze(&[kind]).map_err(bad)?;
    let pairs = analysis.pairs().map_err(bad)?;
    Ok(pairs.into_iter().map(move |pair| analysis.trim(kind, pair.head, pair.tail)))
}

fn kind(graph: Option<Graph>, document: &Document) -> GraphKind {
    match graph {
        Some(Graph::Amr) => GraphKind::Amr,
        Some(Graph::Dep) => GraphKind::Dependency,
        None => document.main_graph(),
    }
}

fn summary(totals: &Totals) -> String {
    let mut summary = format!("pairs: {}", totals.values().sum::<usize>());
    for (note, count) in totals {
        summary += &format!(", {}: {count}", note.map_or("with a path", Note::as_str));
    }
    summary
}
