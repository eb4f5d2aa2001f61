//! SciERC and DyGIE: tokenised sentences, with inclusive spans counted over the whole document.

use std::fmt;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{self, IgnoredAny, SeqAccess};

use super::notices::Remark;
use super::record::{Entry, Mention, Record, parse_json};
use super::tokens::JoinedTokens;
use crate::document::{Id, Relation};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Paper {
    doc_key: Option<Id>,
    sentences: Vec<Vec<String>>,
    ner: Option<Vec<Vec<Labelled<2>>>>,
    relations: Option<Vec<Vec<Labelled<4>>>>,
    #[serde(default)]
    events: Vec<Vec<IgnoredAny>>,
}

/// `N` token positions and a label.
struct Labelled<const N: usize>([usize; N], String);

/// One entry a sentence: the format's relations stay within one.
pub(super) fn read(json: &str, line: usize) -> Vec<Entry> {
    let paper: Paper = match parse_json(json, "SciERC") {
        Ok(paper) => paper,
        Err(error) => return vec![Entry::new(None, line, Err(error))],
    };
    let key = paper.doc_key.as_ref().map_or_else(|| line.to_string(), ToString::to_string);
    if let Err(error) = paper.check_lists() {
        return vec![Entry::new(Some(key.into()), line, Err(error))];
    }
    let mut first_token = 0;
    let entry = |(index, tokens): (usize, &Vec<String>)| {
        let record = paper.sentence(index, first_token);
        first_token += tokens.len();
        Entry::new(Some(format!("{key}-{index}").into()), line, record)
    };
    paper.sentences.iter().enumerate().map(entry).collect()
}

impl Paper {
    fn check_lists(&self) -> Result<()> {
        let sentences = self.sentences.len();
        let (ner, relations) = (self.ner.as_ref(), self.relations.as_ref());
        if ner.is_none() && relations.is_none() {
            return Err(Error::input("the document has neither `ner` nor `relations`"));
        }
        for (key, lists) in [("ner", ner.map(Vec::len)), ("relations", relations.map(Vec::len))] {
            if let Some(lists) = lists.filter(|&lists| lists != sentences) {
                let cause = format!("`{key}` has {lists} lists for {sentences} sentences");
                return Err(Error::input(cause));
            }
        }
        Ok(())
    }

    fn sentence(&self, index: usize, first_token: usize) -> Result<Record> {
        let tokens = JoinedTokens::spaced(&self.sentences[index]);
        let mention = |first: usize, last: usize, kind: Option<&String>| {
            let within = first.checked_sub(first_token).zip(last.checked_sub(first_token));
            let bytes = within.and_then(|(first, last)| tokens.span(first, last));
            bytes.map(|bytes| Mention { bytes, kind: kind.cloned() }).ok_or_else(|| {
                let count = self.sentences[index].len();
                Error::input(format_args!(
                    "span [{first}, {last}] is not in its sentence, which has {count} tokens from \
                     token {first_token} on; spans count over the document and include their end"
                ))
            })
        };

        let mut record = Record::default();
        let mut indices = HashMap::default();
        for Labelled([first, last], kind) in self.ner.iter().flat_map(|lists| &lists[index]) {
            indices.entry((*first, *last)).or_insert(record.mentions.len());
            record.mentions.push(mention(*first, *last, Some(kind))?);
        }
        for Labelled(ends, label) in self.relations.iter().flat_map(|lists| &lists[index]) {
            let mut argument = |first, last| {
                let index = *indices.entry((first, last)).or_insert(record.mentions.len());
                if index == record.mentions.len() {
                    record.mentions.push(mention(first, last, None)?);
                }
                Ok::<_, Error>(index)
            };
            let (head, tail) = (argument(ends[0], ends[1])?, argument(ends[2], ends[3])?);
            record.relations.push(Relation { head, tail, label: Some(label.clone()) });
        }
        record.remarks = vec![Remark::Event; self.events.get(index).map_or(0, Vec::len)];
        record.text = tokens.text;
        Ok(record)
    }
}

// By hand, because a tuple would refuse the scores that DyGIE's predictions have after the label.
impl<'de, const N: usize> Deserialize<'de> for Labelled<N> {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(LabelledVisitor)
    }
}

struct LabelledVisitor<const N: usize>;

impl<'de, const N: usize> de::Visitor<'de> for LabelledVisitor<N> {
    type Value = Labelled<N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{N} token positions and a label")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let too_short = |length| de::Error::invalid_length(length, &self);
        let mut positions = [0; N];
        for (index, position) in positions.iter_mut().enumerate() {
            *position = items.next_element()?.ok_or_else(|| too_short(index))?;
        }
        let label = items.next_element()?.ok_or_else(|| too_short(N))?;
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Labelled(positions, label))
    }
}
