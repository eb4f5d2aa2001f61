//! Finds a parser's sentences and tokens in the text.
//!
//! Letters and digits must match, or the graph is another sentence's. Spacing, case, accents and
//! punctuation need not, since tokenisers rewrite them.

mod fold;

pub(crate) use fold::push_letters;

use super::Span;
use fold::{Unit, units};

/// How far past a doubtful occurrence a better one is sought, in occurrences and in letters.
const MAX_OCCURRENCES: usize = 16;
const MAX_LOOKAHEAD: usize = 4096;

/// How many marks and spaces of the text may be passed over to place one mark of a token.
const MAX_SKIPPED_UNITS: usize = 8;

/// Locates sentences one after another, in time linear in the text.
pub(crate) struct Locator<'t> {
    text: &'t str,
    cursor: usize,
    /// Built when a sentence is first not simply the next characters of the text.
    index: Option<LetterIndex>,
}

/// The text's letters and digits, and for each of their bytes where it came from.
struct LetterIndex {
    letters: String,
    origins: Vec<u32>,
}

impl<'t> Locator<'t> {
    /// Looks only within `window`. Spans still count from the start of `text`.
    pub fn new(text: &'t str, window: Span) -> Self {
        Self { text: &text[..window.end], cursor: window.start, index: None }
    }

    /// How much of the text has been passed.
    pub fn cursor(&self) -> usize {
        self.cursor
    }

    /// Finds the next sentence that has these tokens, appends the span of each, and returns the
    /// sentence's. A punctuation token that the text lacks gets an empty span.
    pub fn locate<'a>(
        &mut self,
        tokens: impl Iterator<Item = &'a str> + Clone,
        spans: &mut Vec<Span>,
    ) -> Option<Span> {
        self.skip_whitespace();
        let first = spans.len();
        if !self.follow(tokens.clone(), spans) {
            spans.truncate(first);
            self.search(tokens, spans)?;
        }
        let mut found = spans[first..].iter().filter(|span| !span.is_empty());
        let start = found.next().map_or(self.cursor, |span| span.start);
        self.cursor = spans[first..].last().map_or(self.cursor, |span| span.end);
        Some(Span::new(start, self.cursor))
    }

    /// Passes over `sentence` if it is, to the byte, what comes next.
    pub fn exactly(&mut self, sentence: &str) -> Option<Span> {
        self.skip_whitespace();
        let (start, sentence) = (self.cursor, sentence.trim());
        self.text[start..].starts_with(sentence).then(|| {
            self.cursor += sentence.len();
            Span::new(start, self.cursor)
        })
    }

    fn skip_whitespace(&mut self) {
        self.cursor = self.text.len() - self.text[self.cursor..].trim_start().len();
    }

    /// The usual case: the tokens are the next characters of the text.
    fn follow<'a>(&self, mut tokens: impl Iterator<Item = &'a str>, spans: &mut Vec<Span>) -> bool {
        let bytes = self.text.as_bytes();
        let mut end = self.cursor;
        tokens.all(|token| {
            let token = if token.bytes().next().is_some_and(|byte| byte.is_ascii_graphic()) {
                token
            } else {
                token.trim()
            };
            let mut start = end + usize::from(bytes.get(end) == Some(&b' '));
            if token.is_empty() {
                start = end;
            } else if !bytes.get(start).is_some_and(u8::is_ascii_graphic) {
                start = bytes.len() - self.text[start..].trim_start().len();
            }
            end = start + token.len();
            spans.push(Span::new(start, end));
            bytes.get(start..end).is_some_and(|slice| {
                slice == token.as_bytes() || slice.eq_ignore_ascii_case(token.as_bytes())
            })
        })
    }

    fn search<'a>(
        &mut self,
        tokens: impl Iterator<Item = &'a str> + Clone,
        spans: &mut Vec<Span>,
    ) -> Option<()> {
        let (text, cursor) = (self.text, self.cursor);
        let index = &*self.index.get_or_insert_with(|| LetterIndex::of(text, cursor));
        let mut wanted = String::new();
        tokens.clone().for_each(|token| push_letters(token, &mut wanted));
        let next = index.origins.partition_point(|&origin| (origin as usize) < cursor);
        let letter = if wanted.is_empty() { next } else { index.find(text, &wanted, next)? };

        let mut walk = Walk { text, index, letter, at: cursor };
        if letter > next {
            let units = tokens.clone().flat_map(|token| units(token, 0));
            let marks = units.take_while(|unit| unit.letter_bytes() == 0).count();
            let before = text[..index.origin(letter, text)].char_indices().rev();
            let opening = before.take_while(|(_, c)| !c.is_alphanumeric()).take(2 * marks);
            walk.at = opening.last().map_or(index.origin(letter, text), |(at, _)| at).max(cursor);
        }
        spans.extend(tokens.map(|token| walk.token(token)));
        Some(())
    }
}

impl LetterIndex {
    fn of(text: &str, start: usize) -> Self {
        let mut index = Self { letters: String::new(), origins: Vec::new() };
        for unit in units(text, start) {
            unit.letters(|letter| index.letters.push(letter));
            index.origins.resize(index.letters.len(), unit.start as u32);
        }
        index
    }

    fn origin(&self, letter: usize, text: &str) -> usize {
        self.origins.get(letter).map_or(text.len(), |&origin| origin as usize)
    }

    fn end_of(&self, letter: usize, text: &str) -> usize {
        Unit::at(text, self.origin(letter, text)).map_or(text.len(), |unit| unit.end)
    }

    /// The first occurrence from letter `next` on that is whole words. If it is only part of a
    /// sentence, which then has no graph, one soon after that is a whole sentence is preferred.
    fn find(&self, text: &str, wanted: &str, next: usize) -> Option<usize> {
        // The text between a letter and the one before it; none at either end of what is left.
        let gap = |letter: usize| {
            let inner = letter > next && letter < self.origins.len();
            inner.then(|| {
                text.get(self.end_of(letter - 1, text)..self.origin(letter, text)).unwrap_or("")
            })
        };
        let is_bounded = |start: usize, is_boundary: fn(&str) -> bool| {
            [start, start + wanted.len()]
                .into_iter()
                .all(|letter| gap(letter).is_none_or(is_boundary))
        };
        let finder = memchr::memmem::Finder::new(wanted);
        let occurrences = |from: usize, to: usize| {
            let letters = &self.letters.as_bytes()[from..to.min(self.letters.len())];
            finder.find_iter(letters).map(move |at| from + at)
        };
        let first = occurrences(next, usize::MAX)
            .find(|&start| is_bounded(start, |gap| !gap.is_empty()))?;
        let ends_sentence =
            |gap: &str| gap.contains(['.', '!', '?', '\n', '…', '。', '！', '？', '।']);
        if first == next
            && gap(first + wanted.len()).is_none_or(|gap| !gap.trim_matches([' ', ',']).is_empty())
        {
            return Some(first);
        }
        let mut near =
            occurrences(first, first + wanted.len() + MAX_LOOKAHEAD).take(MAX_OCCURRENCES);
        Some(near.find(|&start| is_bounded(start, ends_sentence)).unwrap_or(first))
    }
}

/// Gives spans to the tokens of a sentence whose letters are known to start at `letter`.
struct Walk<'a> {
    text: &'a str,
    index: &'a LetterIndex,
    letter: usize,
    at: usize,
}

impl Walk<'_> {
    fn token(&mut self, token: &str) -> Span {
        let (before, mut start) = (self.at, None);
        for unit in units(token, 0).filter(|unit| !unit.character.is_whitespace()) {
            let found = match unit.letter_bytes() {
                0 => self.mark(unit, start.is_some()),
                bytes => {
                    let origin = self.index.origin(self.letter, self.text);
                    self.letter += bytes;
                    Some(Span::new(origin, self.index.end_of(self.letter - 1, self.text)))
                }
            };
            if let Some(span) = found {
                start.get_or_insert(span.start);
                self.at = span.end;
            }
        }
        // One character can hold the letters of two tokens, as ½ does; the first then takes it.
        Span::new(start.unwrap_or(before).max(before), self.at)
    }

    /// The text's counterpart of a punctuation mark, before the next letter.
    fn mark(&self, wanted: Unit, adjacent: bool) -> Option<Span> {
        let limit = self.index.origin(self.letter, self.text);
        let near = units(self.text, self.at).take(if adjacent { 1 } else { MAX_SKIPPED_UNITS });
        let found =
            near.take_while(|unit| unit.start < limit).find(|unit| unit.mark() == wanted.mark())?;
        Some(Span::new(found.start, found.end))
    }
}
