//! The counts that a run reports.

use std::collections::{BTreeMap, HashSet};

use super::session::{Origin, Outcome};
use crate::progress;

const CAUSES_SHOWN: usize = 10;

pub const SHORTENED: &str = "prompts with fewer demonstrations than neighbours";

#[derive(Default)]
pub struct Tally {
    pairs: usize,
    failed: usize,
    voted: usize,
    reused: usize,
    /// This run's replies, by how they named a label.
    replies: BTreeMap<String, usize>,
    prompt_tokens: u64,
    completion_tokens: u64,
    uncounted: usize,
    shortened: usize,
    causes: HashSet<String>,
    pub prompts_cut: usize,
    pub outages_in_a_row: usize,
    /// Whether an answer of the LLM was not written, being "no relation" for an unlisted pair.
    pub left_out: bool,
}

impl Tally {
    /// Whether to show `cause`, which the results have in any case.
    pub fn is_news(&mut self, cause: &str) -> bool {
        self.causes.len() < CAUSES_SHOWN && self.causes.insert(cause.to_owned())
    }

    pub fn add(&mut self, outcome: &Outcome) {
        let answer = &outcome.record.answer;
        self.pairs += 1;
        self.failed += usize::from(answer.label.is_none());
        self.shortened += usize::from(outcome.is_shortened);
        self.prompts_cut += usize::from(answer.prompt_cut);
        self.outages_in_a_row = match outcome.origin {
            Origin::Outage => self.outages_in_a_row + 1,
            Origin::Vote => self.outages_in_a_row,
            _ => 0,
        };
        match (outcome.origin, &answer.found) {
            (Origin::Vote, _) => self.voted += 1,
            (Origin::EarlierRun, _) => self.reused += 1,
            (Origin::Reply, Some(found)) => {
                *self.replies.entry(found.clone()).or_default() += 1;
                let add = |sum: u64, tokens: Option<u64>| sum.saturating_add(tokens.unwrap_or(0));
                self.prompt_tokens = add(self.prompt_tokens, answer.prompt_tokens);
                self.completion_tokens = add(self.completion_tokens, answer.completion_tokens);
                self.uncounted += usize::from(answer.prompt_tokens.is_none());
            }
            _ => {}
        }
    }

    /// For the progress bar.
    pub fn brief(&self) -> String {
        let tokens = self.prompt_tokens.saturating_add(self.completion_tokens);
        format!("({} pairs, {} failed, {tokens} tokens)", self.pairs, self.failed)
    }

    /// `changes` are the options that the server made the client change.
    pub fn summarise(&self, changes: &[String]) {
        let answered = self.pairs - self.failed - self.voted - self.reused;
        let pairs = [
            ("answered", answered),
            ("from an earlier run", self.reused),
            ("by vote", self.voted),
            ("failed", self.failed),
        ];
        say_counts("Pairs", pairs);
        say_counts("Replies", self.replies.iter().map(|(found, count)| (found.as_str(), *count)));
        say_counts(
            "Tokens",
            [("prompt", self.prompt_tokens), ("completion", self.completion_tokens)],
        );
        let warnings = [
            ("replies without token counts", self.uncounted),
            (SHORTENED, self.shortened),
            ("prompts that the server may have cut", self.prompts_cut),
        ];
        say_counts("Note", warnings);
        if !changes.is_empty() {
            progress::say(format_args!("The server needed {}", changes.join(", ")));
        }
    }
}

/// Leaves out the zeros, and the line if that is all.
pub fn say_counts<'a, N>(title: &str, counts: impl IntoIterator<Item = (&'a str, N)>)
where
    N: std::fmt::Display + Default + PartialEq,
{
    let counts = counts.into_iter().filter(|(_, count)| *count != N::default());
    let counts = Vec::from_iter(counts.map(|(name, count)| format!("{name} {count}")));
    if !counts.is_empty() {
        progress::say(format_args!("{title}: {}", counts.join(", ")));
    }
}
