//! The text of a corpus that only has tokens.

use std::ops::Range;

use crate::{Error, Result};

#[derive(Debug, Default)]
pub(super) struct JoinedTokens {
    pub text: String,
    bytes: Vec<Range<usize>>,
}

impl JoinedTokens {
    pub fn spaced(tokens: &[String]) -> Self {
        let mut joined = Self::default();
        tokens.iter().for_each(|token| joined.push(token, true));
        joined
    }

    pub fn push(&mut self, token: &str, after_space: bool) {
        if after_space && !self.bytes.is_empty() {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text.push_str(unescaped(token));
        self.bytes.push(start..self.text.len());
    }

    /// The bytes from token `first` to token `last`, both included.
    pub fn span(&self, first: usize, last: usize) -> Option<Range<usize>> {
        let span = self.bytes.get(first)?.start..self.bytes.get(last)?.end;
        (first <= last).then_some(span)
    }

    /// [`Self::span`], with an error that calls the entity `name`.
    pub fn entity(&self, name: &str, first: usize, last: usize) -> Result<Range<usize>> {
        self.span(first, last).ok_or_else(|| {
            let count = self.bytes.len();
            Error::input(format_args!(
                "{name} runs from token {first} to token {last} inclusive, \
                 which is no span of the {count} tokens"
            ))
        })
    }
}

/// An encoder knows brackets, and not the Treebank's names for them.
pub(super) fn unescaped(token: &str) -> &str {
    const BRACKETS: [(&str, &str); 6] = [
        ("-LRB-", "("),
        ("-RRB-", ")"),
        ("-LSB-", "["),
        ("-RSB-", "]"),
        ("-LCB-", "{"),
        ("-RCB-", "}"),
    ];
    let bracket = BRACKETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(token));
    bracket.map_or(token, |(_, bracket)| bracket)
}
