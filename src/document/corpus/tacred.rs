//! TACRED: one pair an object, with inclusive token spans and, usually, a dependency tree.

use serde::Deserialize;

use super::record::{Entry, Mention, Record, parse_json};
use super::tokens::JoinedTokens;
use crate::document::Id;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Example {
    id: Option<Id>,
    #[serde(alias = "tokens")]
    token: Vec<String>,
    subj_start: usize,
    subj_end: usize,
    subj_type: Option<String>,
    obj_start: usize,
    obj_end: usize,
    obj_type: Option<String>,
    relation: Option<String>,
    #[serde(default)]
    stanford_pos: Vec<String>,
    /// Numbers, which some copies put in quotes.
    #[serde(default)]
    stanford_head: Vec<Id>,
    #[serde(default)]
    stanford_deprel: Vec<String>,
}

pub(super) fn read(json: &str, line: usize) -> Entry {
    match parse_json::<Example>(json, "TACRED") {
        Ok(example) => Entry::new(example.id.clone(), line, example.record()),
        Err(error) => Entry::new(None, line, Err(error)),
    }
}

impl Example {
    fn record(self) -> Result<Record> {
        let conllu = self.conllu()?;
        let tokens = JoinedTokens::spaced(&self.token);
        let subject = tokens.entity("the subject", self.subj_start, self.subj_end)?;
        let object = tokens.entity("the object", self.obj_start, self.obj_end)?;
        let head = Mention { bytes: subject, kind: self.subj_type };
        let tail = Mention { bytes: object, kind: self.obj_type };
        Ok(Record { conllu, ..Record::of_pair(tokens.text, head, tail, self.relation) })
    }

    fn conllu(&self) -> Result<Option<String>> {
        let (heads, relations) = (&self.stanford_head, &self.stanford_deprel);
        if heads.is_empty() || relations.is_empty() {
            return Ok(None);
        }
        let counts = [self.token.len(), heads.len(), relations.len()];
        if counts.iter().any(|&count| count != counts[0]) {
            return Err(Error::input(format_args!(
                "`token`, `stanford_head` and `stanford_deprel` differ in length: {counts:?}"
            )));
        }
        let row = |(index, form): (usize, &String)| {
            let tag = self.stanford_pos.get(index).map_or("_", String::as_str);
            let (number, head, relation) = (index + 1, &heads[index], &relations[index]);
            format!("{number}\t{form}\t_\t_\t{tag}\t_\t{head}\t{relation}\t_\t_\n")
        };
        Ok(Some(self.token.iter().enumerate().map(row).collect()))
    }
}
