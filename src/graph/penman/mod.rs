//! AMR in Penman notation, with the alignment notations of the common parsers and aligners.

mod alignment_lines;
mod fit;
mod lexer;
pub(super) mod metadata;
mod parser;
mod records;
mod writer;

pub use parser::MAX_DEPTH;
pub use records::{Reader, Record, records};
pub(super) use writer::{write_label, write_role};

use super::store::{Text, TokenData};
use super::{Graph, GraphKind, lines};
use crate::{Error, Result};
use metadata::Fields;

impl Graph {
    /// Reads a text that holds exactly one Penman record. See [`records`] for several.
    pub fn from_penman(text: &str) -> Result<Self> {
        let mut records = records(text);
        match (records.next(), records.next()) {
            (Some(record), None) => record.parse(),
            (None, _) => Err(Error::input("no Penman graph")),
            (_, Some(second)) => {
                Err(Error::input("more than one Penman graph").at_line(second.line()))
            }
        }
    }
}

/// Reads one record, whose graph begins at byte `graph_start`.
fn parse(record: &str, graph_start: usize, first_line: usize) -> Result<Graph> {
    let mut graph = Graph::over(GraphKind::Amr, record);
    let (comments, body) = record.split_at(graph_start);
    let fields = Fields::of(comments)?;
    graph.comments = Text::of(comments, record);
    graph.sentence = fields.sentence.map_or_else(Text::default, |text| Text::of(text, record));
    read_tokens(&mut graph, &fields, record).map_err(|error| error.at_line(first_line))?;

    let body = body.trim_ascii();
    if body.is_empty() {
        return Ok(graph);
    }
    let gave_up = matches!(body, "()" | "( )" | "None")
        || fields.status.is_some_and(|status| status.ends_with("BACKOFF"));
    if !gave_up {
        parser::parse(&mut graph, record, graph_start, first_line)?;
    }
    if gave_up || is_placeholder(&graph) {
        graph.nodes.clear();
        graph.edges.clear();
        graph.marks.clear();
        graph.placeholder = Text::of(body, record);
        return Ok(graph);
    }
    if !graph.has_marks() {
        alignment_lines::read(&mut graph, &fields, comments);
    }
    graph.check_marks();
    Ok(graph)
}

fn read_tokens(graph: &mut Graph, fields: &Fields<'_>, record: &str) -> Result<()> {
    let list = |key: &str, json: &str| {
        serde_json::from_str::<Vec<String>>(json).map_err(|error| {
            let json = lines::excerpt(json);
            Error::input(format_args!("`::{key} {json}` is not a JSON list of strings: {error}"))
        })
    };
    let is_list = |value: &&str| value.starts_with("[\"") || *value == "[]";
    if let Some(line) = fields.tok.or(fields.tokens.filter(|value| !is_list(value))) {
        // IBM's parser ends the sentence with a token of its own.
        let line = line.strip_suffix("<ROOT>").unwrap_or(line);
        graph.tokens.reserve(line.len() / 4);
        graph.tokens.extend(
            line.split_ascii_whitespace().map(|form| TokenData::new(Text::of(form, record))),
        );
    } else if let Some(json) = fields.tokens {
        for form in list("tokens", json)? {
            let form = graph.add_text(&form);
            graph.tokens.push(TokenData::new(form));
        }
    }
    if let Some(json) = fields.lemmas.filter(is_list) {
        let lemmas = list("lemmas", json)?;
        if lemmas.len() == graph.tokens.len() {
            for (token, lemma) in lemmas.iter().enumerate() {
                graph.tokens[token].lemma = graph.add_text(lemma);
            }
        }
    }
    Ok(())
}

/// Whether the graph is IBM's `amr-empty`, or SPRING's barking dog for a sentence without one.
fn is_placeholder(graph: &Graph) -> bool {
    let has = |variable, concept| {
        graph.nodes().any(|node| node.variable() == Some(variable) && node.label() == concept)
    };
    match graph.nodes.len() {
        1 => graph.node(0).label() == "amr-empty",
        2 if has("b1", "bark-01") && has("d2", "dog") => {
            let mut words = graph.tokens().map(|token| token.form()).chain(graph.sentence());
            !words.any(|text| text.to_lowercase().contains("bark"))
        }
        _ => false,
    }
}
