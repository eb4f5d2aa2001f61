//! A sentence, prepared once so that each node can look for its words cheaply.

use std::hash::BuildHasher;
use std::ops::Range;

use super::lexicon::{ConceptId, LEXICON};
use super::morphology::{EXACT, HINT, INFLECTED, Score};
use super::numbers;
use super::pieces::Pieces;
use super::span::Span;
use crate::graph::Graph;

/// A node looks through this many pieces or mentions at most, which keeps a huge graph linear.
const WINDOW: usize = 512;

/// What some tokens say, other than by their spelling: a kind and a value in one number, since
/// every node compares its own with all of the sentence's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Meaning(u64);

impl Meaning {
    pub fn concept(concept: ConceptId) -> Self {
        Self(u64::from(concept) << 2)
    }

    pub fn month(month: u8) -> Self {
        Self(u64::from(month) << 2 | 1)
    }

    /// Rounded, since `2.1 million` is not exactly 2100000 in floating point.
    pub fn number(value: f64) -> Self {
        Self((value * 1e6).round().to_bits() & !3 | 2)
    }

    pub fn lemma(text: &[u8]) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(text) | 3)
    }
}

/// Tokens that a node may be aligned to.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub span: Span,
    pub score: Score,
    /// Whether the tokens can stand for another node as well, as `never` or `10cm` do.
    pub shared: bool,
}

pub(super) struct Mention {
    pub meaning: Meaning,
    pub sense: Option<u8>,
    pub candidate: Candidate,
}

pub(super) struct Sentence<'g> {
    pub graph: &'g Graph,
    pub pieces: Pieces,
    /// The first byte of each piece.
    pub initials: Vec<u8>,
    /// Where each token's pieces begin, and where the last one's end.
    token_starts: Vec<u32>,
    mentions: Vec<Mention>,
    pub has_lemmas: bool,
}

impl<'g> Sentence<'g> {
    pub fn new(graph: &'g Graph, wants_numbers: bool) -> Self {
        let count = graph.tokens().len();
        let mut pieces = Pieces::with_capacity(count);
        let mut token_starts = Vec::with_capacity(count + 1);
        token_starts.push(0);
        token_starts.extend(
            graph.tokens().map(|token| pieces.push(token.form(), token.index()).end as u32),
        );
        let initials = (0..pieces.list().len()).map(|piece| pieces.text(piece)[0]).collect();
        let mentions = Vec::with_capacity(2 * count);
        let mut sentence =
            Self { graph, pieces, initials, token_starts, mentions, has_lemmas: false };
        let mut lemmas = Pieces::default();
        for token in 0..count as u32 {
            sentence.read_symbols(token);
            sentence.read_lemma(token, &mut lemmas);
            for piece in sentence.pieces_of(token) {
                sentence.read_word(piece);
                if wants_numbers {
                    sentence.read_numbers(piece);
                }
            }
        }
        sentence
    }

    pub fn token_count(&self) -> u32 {
        self.token_starts.len() as u32 - 1
    }

    /// The token as it was written. Empty past the end.
    pub fn form(&self, token: u32) -> &'g str {
        if token < self.token_count() { self.graph.token(token as usize).form() } else { "" }
    }

    /// The token's letters and digits in lower case. Empty past the end.
    pub fn word(&self, token: u32) -> &[u8] {
        self.pieces.joined(self.pieces_of(token))
    }

    pub fn pieces_of(&self, token: u32) -> Range<usize> {
        match self.token_starts.get(token as usize..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    pub fn candidate(&self, first: usize, last: usize, score: Score) -> Candidate {
        let (first_piece, last_piece) = (self.pieces.list()[first], self.pieces.list()[last]);
        let span = Span::new(first_piece.owner, last_piece.owner);
        let shared = !(first_piece.whole && last_piece.whole)
            && (self.pieces_of(span.first).start < first
                || self.pieces_of(span.last).end > last + 1);
        Candidate { span, score, shared }
    }

    /// The pieces that a node expected near `token` looks through: all those of a usual sentence.
    pub fn pieces_near(&self, token: u32) -> Range<usize> {
        window(self.pieces_of(token).start, self.initials.len())
    }

    pub fn mentions_near(&self, token: u32) -> &[Mention] {
        if self.mentions.len() <= 2 * WINDOW {
            return &self.mentions;
        }
        let centre = self.mentions.partition_point(|other| other.candidate.span.first < token);
        &self.mentions[window(centre, self.mentions.len())]
    }

    pub fn is_unit(&self, piece: usize) -> bool {
        piece < self.initials.len()
            && LEXICON.word(self.pieces.text(piece)).is_some_and(|entry| entry.is_unit)
    }

    fn read_word(&mut self, piece: usize) {
        let Some(entry) = LEXICON.word(self.pieces.text(piece)) else { return };
        for cue in &entry.cues {
            let last = match &cue.phrase {
                Some(phrase) => self.pieces.spells(piece, phrase),
                None => Some(piece),
            };
            if let Some(last) = last {
                let mut candidate = self.candidate(piece, last, cue.score);
                candidate.shared |= cue.shared;
                if cue.is_unit && self.pieces.text(piece).len() <= 2 && !self.follows_amount(piece)
                {
                    candidate.score = HINT;
                }
                let meaning = Meaning::concept(cue.concept);
                self.mentions.push(Mention { meaning, sense: cue.sense, candidate });
            }
        }
    }

    /// Reads a token of punctuation, or what is attached to a word: `$5`, `99%`, `doesn't`.
    fn read_symbols(&mut self, token: u32) {
        let form = self.form(token);
        let word_length = self.word(token).len();
        if word_length == form.len() {
            return;
        }
        let symbol = match form {
            "–" | "−" | "@-@" => "-",
            "@/@" => "/",
            "—" => "--",
            "-LRB-" | "-lrb-" => "(",
            _ if word_length == 0 => form,
            _ if form.ends_with("n't") || form.ends_with("n’t") => "not",
            _ => form.matches(['$', '€', '£', '¥', '%', '°', '/', '?']).next().unwrap_or(""),
        };
        for cue in LEXICON.word(symbol.as_bytes()).into_iter().flat_map(|entry| &entry.cues) {
            let candidate =
                Candidate { span: Span::at(token), score: cue.score, shared: word_length > 0 };
            let meaning = Meaning::concept(cue.concept);
            self.mentions.push(Mention { meaning, sense: cue.sense, candidate });
        }
    }

    /// `lemmas` is scratch space, shared so that no token allocates.
    fn read_lemma(&mut self, token: u32, lemmas: &mut Pieces) {
        let Some(lemma) = self.graph.token(token as usize).lemma() else { return };
        if !lemma.eq_ignore_ascii_case(self.form(token)) {
            lemmas.clear();
            let all = lemmas.push(lemma, 0);
            let candidate = Candidate { span: Span::at(token), score: INFLECTED, shared: false };
            let meaning = Meaning::lemma(lemmas.joined(all));
            self.mentions.push(Mention { meaning, sense: None, candidate });
            self.has_lemmas = true;
        }
    }

    fn read_numbers(&mut self, piece: usize) {
        let mut mentions = std::mem::take(&mut self.mentions);
        if let Some(month) = numbers::month(self.pieces.text(piece)) {
            let candidate = self.candidate(piece, piece, EXACT);
            mentions.push(Mention { meaning: Meaning::month(month), sense: None, candidate });
        }
        numbers::read(
            &self.pieces,
            piece,
            |piece| self.follows_slash(piece),
            |value, pieces| {
                let candidate = self.candidate(*pieces.start(), *pieces.end(), INFLECTED);
                mentions.push(Mention { meaning: Meaning::number(value), sense: None, candidate });
            },
        );
        self.mentions = mentions;
    }

    /// "in" is an inch and "s" a second only after a number or another unit.
    fn follows_amount(&self, piece: usize) -> bool {
        piece > 0 && (numbers::is_number(self.pieces.text(piece - 1)) || self.is_unit(piece - 1))
    }

    fn follows_slash(&self, piece: usize) -> bool {
        let piece = self.pieces.list()[piece];
        piece.after == b'/' || self.form(piece.owner.wrapping_sub(1)) == "/"
    }
}

fn window(centre: usize, length: usize) -> Range<usize> {
    let start = centre.saturating_sub(WINDOW / 2).min(length.saturating_sub(WINDOW));
    start..length.min(start + WINDOW)
}
