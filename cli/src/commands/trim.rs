//! `relgraph trim`: the path between the entities of each pair.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use relgraph::document::{BadDocument, Document, GraphKind, Line, Note};

use crate::drawing::Folder;
use crate::input::Input;
use crate::output::{Output, write_record};

/// Prints the path between the entities of each pair
#[derive(clap::Args)]
pub struct Args {
    /// Documents as JSON Lines, or - for standard input
    input: PathBuf,

    /// The graph to trim [default: a document's AMR if it has one, else its dependencies]
    #[arg(long, value_enum)]
    graph: Option<Graph>,

    /// Also draw each pair, with its sentence, graph and path, as an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Graph {
    Amr,
    Dep,
}

/// One document's lines, and the note of each.
struct Answer {
    lines: Vec<u8>,
    notes: Vec<Option<Note>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let input = Input::open(&args.input)?;
    let mut output = Output::new(input.name());
    let mut pictures = args.svg.as_deref().map(Folder::create).transpose()?;
    let mut totals = BTreeMap::new();
    for lines in input.lines() {
        let answers: Vec<_> = lines.par_iter().map(|line| answer(line, &args)).collect();
        for (line, answer) in lines.iter().zip(answers) {
            match answer? {
                Ok(Answer { lines, notes }) => {
                    output.text(lines)?;
                    // Read again, so that a chunk's pictures are never all held at once.
                    if let Some(pictures) = &mut pictures {
                        let document = line.parse()?;
                        pictures.draw(&document, kind(args.graph, &document))?;
                    }
                    notes.into_iter().for_each(|note| *totals.entry(note).or_insert(0) += 1);
                }
                Err(bad) => output.bad_document(&bad)?,
            }
        }
        output.flush()?;
    }
    let _ = writeln!(std::io::stderr(), "{}", summary(&totals));
    output.finish()
}

/// The outer error stops the run; the inner one is the document's alone.
fn answer(line: &Line, args: &Args) -> Result<Result<Answer, BadDocument>> {
    let document = match line.parse() {
        Ok(document) => document,
        Err(bad) => return Ok(Err(bad)),
    };
    let kind = kind(args.graph, &document);
    let (pairs, analysis) =
        match document.analyze(&[kind]).and_then(|analysis| Ok((analysis.pairs()?, analysis))) {
            Ok(analyzed) => analyzed,
            Err(error) => return Ok(Err(BadDocument::new(&document, error))),
        };
    let mut answer =
        Answer { lines: Vec::with_capacity(256), notes: Vec::with_capacity(pairs.len()) };
    for pair in pairs {
        let trimmed = analysis.trim(kind, pair.head, pair.tail);
        write_record(&mut answer.lines, &trimmed)?;
        answer.notes.push(trimmed.note);
    }
    Ok(Ok(answer))
}

fn kind(graph: Option<Graph>, document: &Document) -> GraphKind {
    let only_dependencies =
        document.has_graph(GraphKind::Dependency) && !document.has_graph(GraphKind::Amr);
    match graph {
        Some(Graph::Dep) => GraphKind::Dependency,
        None if only_dependencies => GraphKind::Dependency,
        _ => GraphKind::Amr,
    }
}

fn summary(totals: &BTreeMap<Option<Note>, usize>) -> String {
    let mut summary = format!("pairs: {}", totals.values().sum::<usize>());
    for (note, count) in totals {
        summary += &format!(", {}: {count}", note.map_or("with a path", Note::as_str));
    }
    summary
}
