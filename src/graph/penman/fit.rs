//! Decides whether the marks that came with a graph were made on its tokens.

use foldhash::HashSet;

use crate::graph::store::{Text, TokenData};
use crate::graph::{Graph, Node};

/// So many nodes that point at a word spelt like them show that the marks count these tokens.
const ENOUGH_HITS: usize = 4;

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
        let stems = self.stems();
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
            self.distrust = self.index_past_end().or_else(|| self.shifted());
        } else {
            let words = self.pool[self.sentence.range()].split_ascii_whitespace();
            self.tokens.extend(words.map(|word| TokenData::new(Text::of(word, &self.pool))));
            let (at_spaces, misfit) = (self.hits().count(), self.misfit_of_guessed_tokens());
            let words = std::mem::take(&mut self.tokens);
            self.tokenize();
            if self.misfit_of_guessed_tokens().is_some()
                || misfit.is_none() && self.hits().count() < at_spaces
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

    /// Marks that count from 1, or skip a token, stay in range and point beside their words.
    fn shifted(&self) -> Option<String> {
        let hits = self.hits().take(ENOUGH_HITS).count();
        let is_shifted = hits < ENOUGH_HITS && self.near_misses() > (2 * hits).max(1);
        is_shifted.then(|| {
            "the marks point beside their words, as if tokens were counted otherwise".into()
        })
    }

    /// Nothing vouches for guessed tokens, so the nodes that are spelt like a word must point at it.
    fn misfit_of_guessed_tokens(&self) -> Option<String> {
        self.index_past_end().or_else(|| {
            let stems = self.stems();
            let is_spelt =
                |node: &Node<'_>| !node.tokens().is_empty() && stems.contains(&stem(node.label()));
            let spelt = self.nodes().filter(is_spelt).count();
            let fits = 4 * self.hits().count() >= 3 * spelt.max(1) && self.near_misses() < 2;
            (!fits).then(|| {
                "there is no `::tok`, and the marks do not match the sentence's words".into()
            })
        })
    }

    fn hits(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(|node| self.agrees(*node, 0))
    }

    fn near_misses(&self) -> usize {
        let is_near = |node| [-1, 1, -2, 2].into_iter().any(|shift| self.agrees(node, shift));
        self.nodes().filter(|node| !self.agrees(*node, 0) && is_near(*node)).count()
    }

    /// Whether the node begins like a token that is `shift` places from one of its marks.
    fn agrees(&self, node: Node<'_>, shift: i32) -> bool {
        let label = stem(node.label());
        let mut tokens = (node.tokens().iter())
            .filter_map(|token| self.tokens.get(token.checked_add_signed(shift)? as usize));
        tokens.any(|token| stem(self.text(token.form)) == label)
    }

    fn stems(&self) -> HashSet<[u8; 3]> {
        self.tokens().map(|token| stem(token.form())).collect()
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
