//! OpenNRE: one pair a line, with exclusive ends that count tokens or characters.

use serde::Deserialize;

use super::notices::Remark;
use super::record::{Entry, Mention, Record, code_point_starts, parse_json};
use super::tokens::{JoinedTokens, unescaped};
use crate::document::Id;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Example {
    id: Option<Id>,
    #[serde(alias = "tokens")]
    token: Option<Vec<String>>,
    text: Option<String>,
    h: Argument,
    t: Argument,
    relation: Option<String>,
}

#[derive(Deserialize)]
struct Argument {
    pos: [usize; 2],
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

pub(super) fn read(json: &str, line: usize) -> Entry {
    match parse_json::<Example>(json, "OpenNRE") {
        Ok(example) => Entry::new(example.id.clone(), line, example.record()),
        Err(error) => Entry::new(None, line, Err(error)),
    }
}

impl Example {
    fn record(self) -> Result<Record> {
        // With both keys, OpenNRE itself reads `text`.
        let (text, spans, count, unit) = match (self.text, self.token) {
            (Some(text), _) => {
                let starts = code_point_starts(&text);
                let span = |[start, end]: [usize; 2]| {
                    Some(*starts.get(start)?..*starts.get(end)?).filter(|span| !span.is_empty())
                };
                (text, [span(self.h.pos), span(self.t.pos)], starts.len() - 1, "characters")
            }
            (None, Some(words)) => {
                let tokens = JoinedTokens::spaced(&words);
                let span = |[start, end]: [usize; 2]| tokens.span(start, end.checked_sub(1)?);
                let spans = [span(self.h.pos), span(self.t.pos)];
                (tokens.text, spans, words.len(), "tokens")
            }
            (None, None) => return Err(Error::input("the example has neither `token` nor `text`")),
        };

        let mut remarks = Vec::new();
        let mut mention = |key: &str, argument: Argument, span: Option<std::ops::Range<usize>>| {
            let Some(bytes) = span else {
                return Err(Error::input(format_args!(
                    "`{key}` has pos {:?}, which is no span of the {count} {unit}; \
                     the end is exclusive",
                    argument.pos
                )));
            };
            if argument.name.is_some_and(|name| squeezed(&name) != squeezed(&text[bytes.clone()])) {
                remarks.push(Remark::NameDiffers);
            }
            Ok(Mention { bytes, kind: argument.kind })
        };
        let [head, tail] = spans;
        let (head, tail) = (mention("h", self.h, head)?, mention("t", self.t, tail)?);
        Ok(Record { remarks, ..Record::of_pair(text, head, tail, self.relation) })
    }
}

/// Names are often lower-cased, and not tokenised.
fn squeezed(name: &str) -> String {
    name.split_whitespace().map(unescaped).collect::<String>().to_lowercase()
}
