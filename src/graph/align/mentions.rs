//! Later mentions of a node: the same word again, or a pronoun.

use super::Aligner;
use super::concepts::Class;
use super::morphology::STRONG;
use super::span::Span;
use crate::graph::Edge;

/// How far from its predicate a word that is said again may stand, and how far a pronoun.
const WORD_REACH: u32 = 10;
const PRONOUN_REACH: u32 = 3;

const PRONOUNS: [&[u8]; 14] = [
    b"it",
    b"its",
    b"itself",
    b"they",
    b"them",
    b"their",
    b"themselves",
    b"he",
    b"him",
    b"his",
    b"himself",
    b"she",
    b"her",
    b"herself",
];

impl Aligner<'_> {
    /// Finds tokens for the re-entrant edges among those that no node has.
    pub(super) fn mentions(&mut self) -> Vec<(usize, Span)> {
        let mut mentions = Vec::new();
        let graph = self.graph;
        for rule in [Self::word_again, Self::pronoun] {
            let mut found = mentions.clone().into_iter().peekable();
            for edge in graph.edges().filter(|edge| edge.is_reentrant()) {
                if found.next_if(|(index, _)| *index == edge.index()).is_none()
                    && let Some(parent) = self.span(edge.parent().index() as u32)
                    && let Some(span) = rule(self, edge, parent)
                {
                    self.occupy(edge.child().index() as u32, span, false);
                    mentions.push((edge.index(), span));
                }
            }
        }
        mentions
    }

    fn word_again(&self, edge: Edge<'_>, parent: Span) -> Option<Span> {
        let node = edge.child().index() as u32;
        // A quantity's own tokens take in its unit.
        let is_unit = self.concepts.get(node).class == Class::Unit;
        let is_own = |span: &Span| is_unit && span.distance(parent) == 0;
        let spans = self.choices(node, STRONG).map(|candidate| candidate.span);
        let open = spans
            .filter(|span| Some(*span) != self.span(node) && (is_own(span) || self.is_free(*span)));
        open.min_by_key(|span| span.distance(parent))
            .filter(|span| span.distance(parent) <= WORD_REACH)
    }

    fn pronoun(&self, edge: Edge<'_>, parent: Span) -> Option<Span> {
        if matches!(edge.child().label(), "i" | "you" | "we" | "he" | "she" | "it" | "they") {
            return None;
        }
        let around = parent.first.saturating_sub(PRONOUN_REACH)..=parent.last + PRONOUN_REACH;
        let pronouns = around.filter(|&token| PRONOUNS.contains(&self.sentence.word(token)));
        pronouns
            .map(Span::at)
            .filter(|span| self.is_free(*span))
            .min_by_key(|span| span.distance(parent))
    }

    fn is_free(&self, span: Span) -> bool {
        span.tokens().all(|token| self.holders[token as usize].is_none())
    }
}
