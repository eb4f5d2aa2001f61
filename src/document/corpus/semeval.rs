//! SemEval-2010 Task 8: a numbered sentence with `<e1>` and `<e2>` tags, a label and a comment.

use super::record::{Entry, Mention, Record};
use super::source::{Piece, filled_lines, line_groups};
use crate::document::Relation;
use crate::{Error, Result};

const TAGS: [&str; 4] = ["<e1>", "</e1>", "<e2>", "</e2>"];

pub(super) fn split(text: &str) -> Vec<Piece> {
    line_groups(text, |line| {
        let tagged = TAGS.iter().any(|tag| line.contains(tag));
        numbered(line).is_some() || (tagged && !is_comment(line))
    })
}

pub(super) fn read(example: &str, line: usize) -> Entry {
    let mut lines = filled_lines(example, line);
    let first = lines.next().map_or("", |(_, first)| first);
    let (id, sentence) = numbered(first).map_or((None, first), |(id, rest)| (Some(id), rest));
    let mut labels = lines.take_while(|(_, line)| !is_comment(line));
    let label = labels.next().map(|(_, label)| label.to_owned());
    let record = untag(sentence, label).and_then(|record| match labels.next() {
        Some((line, _)) => Err(Error::input("a second label for one sentence").at_line(line)),
        None => Ok(record),
    });
    Entry::new(id.map(Into::into), line, record)
}

/// Puts the pair in the order that a label such as `Cause-Effect(e2,e1)` gives, and shortens it.
pub(super) fn follow_direction(relation: &mut Relation) {
    let Some(label) = &relation.label else { return };
    if let Some(name) = label.strip_suffix("(e2,e1)") {
        *relation =
            Relation { head: relation.tail, tail: relation.head, label: Some(name.to_owned()) };
    } else if let Some(name) = label.strip_suffix("(e1,e2)") {
        relation.label = Some(name.to_owned());
    }
}

fn numbered(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = line.split_once(['\t', ' '])?;
    let rest = rest.trim_start();
    let is_id = number.bytes().all(|byte| byte.is_ascii_digit());
    (is_id && (rest.starts_with('"') || line[number.len()..].starts_with('\t')))
        .then_some((number, rest))
}

fn is_comment(line: &str) -> bool {
    line.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("comment:"))
}

fn untag(sentence: &str, label: Option<String>) -> Result<Record> {
    let quoted = sentence.strip_prefix('"').and_then(|inner| inner.strip_suffix('"'));
    let mut rest = quoted.unwrap_or(sentence);
    let mut text = String::with_capacity(rest.len());
    let mut places = [None; TAGS.len()];
    while let Some(bracket) = rest.find('<') {
        text.push_str(&rest[..bracket]);
        rest = &rest[bracket..];
        let Some(tag) = TAGS.iter().position(|tag| rest.starts_with(tag)) else {
            text.push('<');
            rest = &rest[1..];
            continue;
        };
        if places[tag].replace(text.len()).is_some() {
            return Err(Error::input(format_args!("the sentence has {} twice", TAGS[tag])));
        }
        rest = &rest[TAGS[tag].len()..];
    }
    text.push_str(rest);

    let mention = |open: usize| {
        let span = places[open].zip(places[open + 1]);
        let inner = span.and_then(|(start, end)| Some((end, text.get(start..end)?)));
        let (end, inner) =
            inner.filter(|(_, inner)| !inner.trim().is_empty()).ok_or_else(|| {
                let (open, close) = (TAGS[open], TAGS[open + 1]);
                Error::input(format_args!("the sentence has no words between {open} and {close}"))
            })?;
        let start = end - inner.trim_start().len();
        Ok::<_, Error>(Mention { bytes: start..start + inner.trim().len(), kind: None })
    };
    let (head, tail) = (mention(0)?, mention(2)?);
    Ok(Record::of_pair(text, head, tail, label))
}
