//! The English Recipe Flow Graph Corpus in ten columns: a block a recipe, a row a word.

use super::notices::Remark;
use super::record::{Mention, Record};
use super::source::{Piece, filled_lines, line_groups};
use super::tokens::JoinedTokens;
use crate::document::Relation;
use crate::{Error, Result};

const COLUMNS: usize = 10;
const UNSPACED_WORDS: [&str; 9] = ["<", ">", "+", "?", "&", ":", ".", "!", ","];

/// An edge as written: from an entity to the word with the number `target`.
struct Edge<'a> {
    line: usize,
    head: Option<usize>,
    target: &'a str,
    label: &'a str,
}

/// A recipe starts at word 1, so blank lines between rows change nothing.
pub(super) fn split(text: &str) -> Vec<Piece> {
    let mut recipes = line_groups(text, |row| row.starts_with("1\t"));
    recipes.retain(|piece| rows(&text[piece.bytes.clone()], piece.line).next().is_some());
    recipes
}

fn rows(recipe: &str, first_line: usize) -> impl Iterator<Item = (usize, &str)> {
    filled_lines(recipe, first_line).filter(|(_, row)| !row.starts_with('#'))
}

pub(super) fn read(recipe: &str, first_line: usize) -> Result<Record> {
    let mut tokens = JoinedTokens::default();
    let mut mentions: Vec<Mention> = Vec::new();
    let mut mention_of_word: Vec<Option<usize>> = Vec::new();
    let (mut edges, mut remarks) = (Vec::new(), Vec::new());

    for (word, (line, row)) in rows(recipe, first_line).enumerate() {
        let fault = |cause: String| Error::input(cause).at_line(line);
        let columns: Vec<&str> = row.split('\t').map(str::trim).collect();
        let Ok([number, form, _, _, tag, _, target, label, further, last]) =
            <[&str; COLUMNS]>::try_from(&columns[..])
        else {
            return Err(fault(format!("{} columns, not {COLUMNS}", columns.len())));
        };
        if number.parse() != Ok(word + 1) {
            return Err(fault(format!("word number {number:?} where {} is due", word + 1)));
        }
        tokens.push(form, !UNSPACED_WORDS.contains(&form));
        let bytes = tokens.entity("the word", word, word)?;

        let mention = match (tag.split_once('-'), mentions.last_mut()) {
            (Some(("I", kind)), Some(open)) if open.kind.as_deref() == Some(kind) => {
                let after_gap = mention_of_word.last() == Some(&None);
                remarks.extend(after_gap.then_some(Remark::WidenedEntity));
                open.bytes.end = bytes.end;
                Some(mentions.len() - 1)
            }
            (Some(("B" | "I", kind)), _) => {
                mentions.push(Mention { bytes, kind: Some(kind.to_owned()) });
                Some(mentions.len() - 1)
            }
            _ if tag == "O" => None,
            _ => return Err(fault(format!("tag {tag:?} is not O, B-TYPE or I-TYPE"))),
        };
        mention_of_word.push(mention);

        // Some copies have a tab for the space in `[(35, 'f-eq')]`, which spills into column 10.
        let spilled = if further.ends_with(',') { last } else { "" };
        let listed: Vec<&str> = [further, spilled].into_iter().flat_map(list_items).collect();
        let (pairs, []) = listed.as_chunks::<2>() else {
            return Err(fault(format!("column 9 is {further:?}, not like [(35, 'f-eq')]")));
        };
        for &[target, label] in [[target, label]].iter().chain(pairs) {
            if !["root", "-", "_"].contains(&label) {
                edges.push(Edge { line, head: mention, target, label });
            }
        }
    }

    let relations =
        edges.iter().map(|edge| edge.resolve(&mention_of_word)).collect::<Result<_>>()?;
    Ok(Record { text: tokens.text, mentions, relations, remarks, conllu: None })
}

fn list_items(column: &str) -> impl Iterator<Item = &str> {
    column.split(['[', ']', '(', ')', ',', '\'', '"', ' ']).filter(|item| !["", "_"].contains(item))
}

impl Edge<'_> {
    fn resolve(&self, mention_of_word: &[Option<usize>]) -> Result<Relation> {
        let word = self.target.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let tail = word.and_then(|word| *mention_of_word.get(word)?);
        let Some((head, tail)) = self.head.zip(tail) else {
            let Self { label, target, line, .. } = self;
            let cause = format!("the {label:?} edge to word {target} does not join two entities");
            return Err(Error::input(cause).at_line(*line));
        };
        Ok(Relation { head, tail, label: Some(full_name(self.label).to_owned()) })
    }
}

/// The columns abbreviate five labels, and spell two of them in two ways.
fn full_name(label: &str) -> &str {
    match label {
        "t" | "s" => "targ",
        "a" => "agent",
        "o" => "other-mod",
        "d" => "dest",
        "v" => "v-tm",
        other => other,
    }
}
