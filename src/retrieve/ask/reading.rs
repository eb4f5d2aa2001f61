//! Decides which label an LLM's answer gives, if any.

use std::sync::Arc;

use serde::Deserialize;

use super::names::{Mention, Name, Names};

const REASONING_TAGS: [[&str; 2]; 3] =
    [["<think>", "</think>"], ["<thinking>", "</thinking>"], ["[think]", "[/think]"]];

/// What an answer says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// `None` is a miss. It never stands for "no relation".
    pub label: Option<Arc<str>>,
    pub found: Found,
}

/// How well an answer names a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Found {
    /// It is a label, but for letter case, spacing and the punctuation around it.
    Exact,
    /// It names one label among other words.
    Within,
    /// It names several. The first is taken, unless that is in doubt, or is "no relation" and does
    /// not have the first line to itself.
    Several,
    /// It names none.
    NoLabel,
    /// It is empty or only reasoning, or was cut off and does not begin with a label.
    NoAnswer,
}

impl Found {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Within => "within",
            Self::Several => "several",
            Self::NoLabel => "no_label",
            Self::NoAnswer => "no_answer",
        }
    }
}

pub(super) fn read(names: &Names, answer: &str, finished: bool) -> Reading {
    let visible = without_reasoning(answer);
    let (name, found) = match json_label(&visible) {
        Some(label) => choose(names, label.trim(), true),
        None => choose(names, visible.trim(), finished),
    };
    Reading { label: name.map(|name| name.label.clone()), found }
}

fn choose<'a>(names: &'a Names, answer: &str, finished: bool) -> (Option<&'a Name>, Found) {
    let could_go_on =
        |name: &Name| name.shown.len() > answer.len() && name.shown.starts_with(answer);
    if answer.is_empty() || !finished && names.iter().any(could_go_on) {
        return (None, Found::NoAnswer);
    }
    if let Some(name) = names.iter().find(|name| name.shown == answer) {
        return (Some(name), Found::Exact);
    }
    let mentions = meant(names, answer);
    // What was cut off may be reasoning whose opening tag was in the chat template.
    if !finished && mentions.first().is_none_or(|first| has_words(&answer[..first.bytes.start])) {
        return (None, Found::NoAnswer);
    }
    let Some(Mention { bytes, name }) = mentions.first() else { return (None, Found::NoLabel) };
    let (before, after) = (&answer[..bytes.start], &answer[bytes.end..]);
    let label = |name: Option<&'a Name>| name.map(|name| &name.label);
    if name.is_none() || mentions.iter().any(|other| label(other.name) != label(*name)) {
        let stands_alone = !has_words(before) && !after.lines().next().is_some_and(has_words);
        (name.filter(|name| !name.is_none_label || stands_alone), Found::Several)
    } else if has_words(before) || has_words(after) {
        (*name, Found::Within)
    } else {
        (*name, Found::Exact)
    }
}

/// Leaves out ordinary words that spell a label like `Other` or `none`.
fn meant<'a>(names: &'a Names, answer: &str) -> Vec<Mention<'a>> {
    let word = |it: &Mention<'a>| it.name.filter(|name| name.is_none_label && name.is_one_word());
    // "In other words", "to each other"
    let is_prose = |it: &Mention<'a>| {
        let (before, spelt) = (&answer[..it.bytes.start], &answer[it.bytes.clone()]);
        word(it).is_some_and(|name| spelt != name.shown && spelt.starts_with(char::is_lowercase))
            && has_words(before)
    };
    // "None of my business" is no answer, but "none or founded" casts doubt on one.
    let is_unclear = |it: &Mention<'a>| {
        let after = answer[it.bytes.end..].trim_start_matches(' ');
        word(it).is_some() && after.starts_with(char::is_alphanumeric)
    };
    let mut mentions = names.mentions(answer);
    mentions.retain(|mention| !is_prose(mention));
    if mentions.iter().all(is_unclear) { Vec::new() } else { mentions }
}

fn has_words(text: &str) -> bool {
    text.chars().rev().any(char::is_alphanumeric)
}

/// Either tag may be missing: chat templates supply the first, and a limit cuts off the second.
fn without_reasoning(answer: &str) -> String {
    REASONING_TAGS.iter().fold(answer.to_owned(), |answer, [open, close]| {
        let lower = answer.to_ascii_lowercase();
        let opened = |from: usize| lower[from..].find(open).map_or(lower.len(), |at| from + at);
        let (Some(first), Some(last)) = (lower.find(close), lower.rfind(close)) else {
            return answer[..opened(0)].to_owned();
        };
        let before = if opened(0) < first { &answer[..opened(0)] } else { "" };
        format!("{before}\n{}", &answer[last + close.len()..opened(last)])
    })
}

/// The label of an answer like `{"label": "founded"}`, which may stand in a code fence.
fn json_label(answer: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Object {
        label: String,
    }
    let json = answer.get(answer.find('{')?..=answer.rfind('}')?)?;
    serde_json::from_str::<Object>(json).ok().map(|object| object.label)
}
