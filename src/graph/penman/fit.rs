//! Decides whether the marks that came with a graph were made on its tokens.

use foldhash::HashSet;

use crate::graph::store::{Text, TokenData};
use crate::graph::{Graph, Node};

/// Concepts and constants that AMR adds to almost any sentence.
const COMMON: [&str; 9] =
    ["and", "name", "person", "thing", "you", "imperative", "multi-sentence", "amr-unknown", "-"];

impl Graph {
    /// Gives a sentence to a graph that came with neither sentence nor tokens.
    pub(crate) fn adopt_sentence(&mut self, sentence: &str) {
        self.sentence = self.add_text(sentence);
        self.check_marks();
    }

    /// Whether so few concepts have a word among the tokens that the graph is another sentence's.
    pub(crate) fn is_foreign(&self) -> bool {
        let stems: HashSet<_> = self.tokens().map(|token| stem(token.form())).collect();
        let is_content = |node: &Node<'_>| {
            !COMMON.contains(&node.label())
                && !["-entity", "-quantity", "-91"].iter().any(|end| node.label().ends_with(end))
                && node.parent_edge().is_none_or(|edge| edge.role() != "wiki")
        };
        let content = self.nodes().filter(is_content);
        let found = content
            .clone()
            .filter(|node| !node.tokens().is_empty() || stems.contains(&stem(node.label())));
        let expected = content.count();
        expected >= 2 && 3 * found.count() < expected
    }

    /// Drops all the marks if they do not fit: one wrong index shows that those in range may be
    /// wrong too. Marks that came without tokens are tried on the usual ways to split the sentence.
    pub(super) fn check_marks(&mut self) {
        if !self.has_marks() || self.tokens.is_empty() && self.sentence.is_empty() {
            return;
        }
        if !self.tokens.is_empty() {
            self.distrust = self.index_past_end().or_else(|| self.counted_from_one());
        } else {
            let words = self.pool[self.sentence.range()].split_ascii_whitespace();
            self.tokens.extend(words.map(|word| TokenData::new(Text::of(word, &self.pool))));
            let (at_spaces, misfit) = (self.agreement(0), self.misfit_of_guessed_tokens());
            let words = std::mem::take(&mut self.tokens);
            self.tokenize();
            if self.misfit_of_guessed_tokens().is_some()
                || misfit.is_none() && self.agreement(0) < at_spaces
            {
                self.tokens = if misfit.is_none() { words } else { Vec::new() };
                self.distrust = misfit;
            }
        }
        if self.distrust.is_some() {
            self.clear_marks();
        }
    }

    fn index_past_end(&self) -> Option<String> {
        let (last, count) = (*self.marks.iter().max()?, self.tokens.len());
        (last as usize >= count)
            .then(|| format!("a mark has index {last}, but there are only {count} tokens"))
    }

    fn counted_from_one(&self) -> Option<String> {
        if self.marks.contains(&0) {
            return None;
        }
        let shifted = self.agreement(1);
        (shifted >= 2 && shifted > 2 * self.agreement(0))
            .then(|| "the marks count tokens from 1, not 0".into())
    }

    /// Nothing vouches for guessed tokens, so the nodes that are spelt like a word must point at it.
    fn misfit_of_guessed_tokens(&self) -> Option<String> {
        self.index_past_end().or_else(|| {
            let stems: HashSet<_> = self.tokens().map(|token| stem(token.form())).collect();
            let is_spelt =
                |node: &Node<'_>| !node.tokens().is_empty() && stems.contains(&stem(node.label()));
            let fits = 4 * self.agreement(0) >= 3 * self.nodes().filter(is_spelt).count().max(1);
            (!fits).then(|| {
                "there is no `::tok`, and the marks do not match the sentence's words".into()
            })
        })
    }

    /// How many nodes begin like a token of theirs, if tokens are counted from `base`.
    fn agreement(&self, base: u32) -> usize {
        let agrees = |node: &Node<'_>| {
            let tokens = node
                .tokens()
                .iter()
                .filter_map(|token| self.tokens.get(token.checked_sub(base)? as usize));
            tokens.map(|token| stem(self.text(token.form))).any(|form| form == stem(node.label()))
        };
        self.nodes().filter(agrees).count()
    }
}

/// The first three letters or digits of a word, in lower case.
fn stem(word: &str) -> [u8; 3] {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let letters = word.bytes().take(8).skip_while(|byte| !is_letter(byte)).take_while(is_letter);
    let mut stem = [0; 3];
    stem.iter_mut().zip(letters).for_each(|(slot, byte)| *slot = byte.to_ascii_lowercase());
    if stem[0] == 0 {
        stem[2] = word.bytes().next().unwrap_or(0);
    }
    stem
}
