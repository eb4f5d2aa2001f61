//! The tokens that each node could stand for, by spelling and by the lexicon.

use smallvec::SmallVec;

use super::concepts::{Class, Concepts};
use super::lexicon::LEXICON;
use super::links::{Links, Role};
use super::morphology::{self, DERIVED, EXACT, HINT, INFLECTED, SIMILAR, STRONG, Score};
use super::sentence::{Candidate, Meaning, Sentence};
use super::span::Span;
use crate::graph::Node;

/// The most candidates kept for one node.
const MOST: usize = 24;

/// How many pieces may part the words of a frame, as in "put the lamp out".
const PARTICLE_REACH: usize = 6;

/// Parts of a label that say nothing on their own.
const EMPTY_PARTS: [&[u8]; 12] =
    [b"have", b"be", b"at", b"of", b"in", b"on", b"to", b"a", b"the", b"by", b"as", b"amr"];

pub(super) type Found = SmallVec<[Candidate; 8]>;

/// One node's search.
pub(super) struct Search<'a> {
    sentence: &'a Sentence<'a>,
    concepts: &'a Concepts<'a>,
    links: &'a Links,
    node: u32,
    /// Where the node's word would be if the graph were written in the sentence's order.
    near: u32,
}

impl<'a> Search<'a> {
    pub fn new(
        sentence: &'a Sentence<'a>,
        concepts: &'a Concepts<'a>,
        links: &'a Links,
        node: Node<'_>,
    ) -> Self {
        let rank = node.parent_edge().map_or(0, |edge| edge.index() as u64 + 1);
        let near =
            rank * u64::from(sentence.token_count()) / (sentence.graph.edges().len() as u64 + 1);
        Self { sentence, concepts, links, node: node.index() as u32, near: near as u32 }
    }

    pub fn run(&self) -> Found {
        let concept = self.concepts.get(self.node);
        let text = self.concepts.text(self.node);
        let mut found = Found::new();
        match concept.class {
            Class::Unspoken => {}
            Class::Name => self.acronym(&mut found),
            Class::Mood if concept.name != "you" => {}
            Class::Number(value) => self.number(value, &mut found),
            Class::Clock(hours, minutes) => self.clock(hours, minutes, &mut found),
            Class::Office | Class::Comparison => {}
            Class::Negation => self.listed(text, concept.sense, &mut found),
            Class::Question => self.listed(b"?", None, &mut found),
            Class::Measure => {
                // "The temperature" is a `temperature-quantity` with no value.
                self.spelt(self.concepts.pieces.text(concept.pieces.start), &mut found);
                found.retain(|candidate| candidate.score >= INFLECTED);
                self.listed(text, concept.sense, &mut found);
            }
            _ => {
                self.word(text, concept.sense, &mut found);
                if concept.pieces.len() > 1 && !is_certain(&found, EXACT) {
                    self.parts(&mut found);
                }
                if !is_certain(&found, STRONG) {
                    self.loosely(text, &mut found);
                }
            }
        }
        self.prefer_first(&mut found);
        if found.len() > MOST {
            let expected = Span::at(self.near);
            found.sort_by_key(|other| (other.score < STRONG, other.span.distance(expected)));
            found.truncate(MOST);
        }
        found
    }

    /// What is mentioned again is aligned to its first mention.
    fn prefer_first(&self, found: &mut Found) {
        let text = self.concepts.text(self.node);
        let links = self.links.of(self.node);
        let is_pronoun = matches!(text, b"i" | b"you" | b"he" | b"she" | b"we" | b"they");
        if found.len() > 1
            && (is_pronoun || links.iter().any(|link| link.is_reentrant && !link.is_down))
        {
            let forms = found.iter().filter(|candidate| candidate.score >= INFLECTED);
            let first = forms.map(|candidate| candidate.span.first).min().unwrap_or(u32::MAX);
            let is_later =
                |other: &&mut Candidate| other.score >= INFLECTED && other.span.first > first;
            for later in found.iter_mut().filter(is_later) {
                later.score -= if is_pronoun { 13 } else { 4 };
            }
        }
    }

    fn word(&self, text: &[u8], sense: Option<u8>, found: &mut Found) {
        self.spelt(text, found);
        self.listed(text, sense, found);
        if self.sentence.has_lemmas {
            self.meaning(Meaning::lemma(text), None, found);
        }
    }

    fn listed(&self, text: &[u8], sense: Option<u8>, found: &mut Found) {
        if let Some(concept) = LEXICON.concept(text) {
            self.meaning(Meaning::concept(concept), sense, found);
        }
    }

    fn meaning(&self, meaning: Meaning, sense: Option<u8>, found: &mut Found) {
        for mention in self.sentence.mentions_near(self.near) {
            if mention.meaning == meaning && (mention.sense.is_none() || mention.sense == sense) {
                found.push(mention.candidate);
            }
        }
    }

    /// Finds forms of `text` in one piece or running over several, as `CO2` does in `CO 2`.
    fn spelt(&self, text: &[u8], found: &mut Found) {
        let Some(&initial) = text.first() else { return };
        let (pieces, window) = (&self.sentence.pieces, self.sentence.pieces_near(self.near));
        for first in window.filter(|&piece| self.sentence.initials[piece] == initial) {
            let shared = morphology::common_prefix(text, pieces.onward(first));
            if shared < text.len().min(2) {
                continue;
            }
            let shared_end = pieces.list()[first].start + shared as u32;
            let mut last = first;
            while pieces.list()[last].end < shared_end {
                last += 1;
            }
            let score = |last: usize| morphology::compare(text, pieces.joined(first..last + 1));
            let (alone, joined) = (score(first), if last > first { score(last) } else { 0 });
            if joined >= DERIVED && joined > alone {
                found.push(self.sentence.candidate(first, last, joined));
            } else if alone > 0 {
                found.push(self.sentence.candidate(first, first, alone));
            }
        }
    }

    /// Finds a label of several words by its first telling word, with as many others as follow it.
    fn parts(&self, found: &mut Found) {
        let concept = self.concepts.get(self.node);
        let labels = &self.concepts.pieces;
        let is_telling = |part: &usize| !EMPTY_PARTS.contains(&labels.text(*part));
        for (rank, part) in concept.pieces.clone().filter(is_telling).take(3).enumerate() {
            let mut heads = Found::new();
            self.word(labels.text(part), None, &mut heads);
            for mut head in heads.into_iter().filter(|head| head.score >= STRONG).take(MOST) {
                let rest = labels.joined(part + 1..concept.pieces.end);
                let next = self.sentence.pieces_of(head.span.last).end;
                let spelt_from = |piece| self.sentence.pieces.spells(piece, rest);
                if rank > 0 || concept.sense == Some(91) {
                    head.score = SIMILAR;
                } else if rest.is_empty() {
                    head.score = STRONG;
                } else if let Some(last) = spelt_from(next) {
                    head.span = Span::new(head.span.first, self.sentence.pieces.list()[last].owner);
                } else if (next..next + PARTICLE_REACH).find_map(spelt_from).is_none() {
                    head.score = if concept.sense.is_some() { STRONG } else { SIMILAR };
                }
                found.push(head);
            }
        }
    }

    fn loosely(&self, text: &[u8], found: &mut Found) {
        for piece in self.sentence.pieces_near(self.near) {
            let word = self.sentence.pieces.text(piece);
            let candidate = || self.sentence.candidate(piece, piece, SIMILAR);
            if morphology::is_inside(text, word) {
                found.push(Candidate { shared: true, ..candidate() });
            } else if morphology::is_respelt(text, word) {
                found.push(candidate());
            }
        }
    }

    /// A name of three or more words may be written as their initials.
    fn acronym(&self, found: &mut Found) {
        let words =
            self.links.targets(self.node, Role::Operand).map(|word| self.concepts.text(word));
        let telling = words.filter(|word| !EMPTY_PARTS.contains(word) && *word != b"and");
        let initials: SmallVec<[u8; 8]> =
            telling.filter_map(|word| word.first().copied()).collect();
        if initials.len() >= 3 {
            self.spelt(&initials, found);
            found.retain(|candidate| candidate.score == EXACT);
        }
    }

    fn number(&self, value: f64, found: &mut Found) {
        if self.links.up(self.node).is_some_and(|link| link.role == Role::Month) {
            self.meaning(Meaning::month(value as u8), None, found);
        }
        if self.concepts.get(self.node).name == "-1" {
            self.spelt(b"last", found);
        }
        self.meaning(Meaning::number(value), None, found);
        if found.is_empty() {
            self.spelt(self.concepts.text(self.node), found);
            found.retain(|candidate| candidate.score == EXACT);
        }
    }

    /// `"16:30"` is "16:30", "4.30" or "four", with any "pm" or "o'clock" after it.
    fn clock(&self, hours: u8, minutes: u8, found: &mut Found) {
        self.spelt(self.concepts.text(self.node), found);
        if hours.is_multiple_of(24) {
            self.spelt(b"midnight", found);
        }
        let hours = f64::from(hours);
        let on_dial = (hours + 11.0) % 12.0 + 1.0;
        for value in [on_dial, on_dial + f64::from(minutes) / 100.0, hours] {
            self.meaning(Meaning::number(value), None, found);
        }
        for candidate in found.iter_mut().filter(|candidate| candidate.score > HINT) {
            if matches!(self.sentence.word(candidate.span.last + 1), b"oclock" | b"am" | b"pm") {
                candidate.span = Span::new(candidate.span.first, candidate.span.last + 1);
                candidate.score = candidate.score.max(INFLECTED + 2);
            }
        }
    }
}

fn is_certain(found: &Found, score: Score) -> bool {
    found.iter().any(|candidate| candidate.score >= score)
}
