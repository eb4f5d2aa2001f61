//! Finds which of a parser's sentences make up a text.
//!
//! Sentences are compared by their letters and digits alone, since parsers rewrite the rest. A
//! match must start and end where a sentence can, so that "Serve." is not found in "Serve hot."

use std::ops::Range;

use crate::document::locate::push_letters;

/// How many copies of one sentence are tried when the file's order has been lost.
const COPIES_TRIED: usize = 32;

/// The next sentence of the file may start and end at any word if it has this many letters:
/// it is then no coincidence, and parsers do split where there is no punctuation.
const TELLING_LETTERS: usize = 20;

/// What a sentence can end with, or come after.
const BREAKS: &str = ".!?;:()[]\"“”*•…–—\n\r\t。！？；।؟";

/// A text, reduced to what parsers leave alone.
struct Folded {
    letters: String,
    /// The start of each word, and the end of the text.
    stops: Vec<Stop>,
}

#[derive(Clone, Copy)]
struct Stop {
    /// The place in `letters`.
    place: usize,
    byte: usize,
    /// Whether the punctuation lets a sentence start here.
    is_break: bool,
}

impl Folded {
    fn new(text: &str) -> Self {
        let (mut letters, mut stops) = (String::new(), Vec::new());
        let (mut byte, mut is_break) = (0, true);
        let breaks = |mark: char| !mark.is_ascii_alphanumeric() && BREAKS.contains(mark);
        let mut previous = ' ';
        let ends_word = |mark: char| {
            // A hyphen that opens a word may be that of `-LRB-`, which has to stay whole.
            let in_word = std::mem::replace(&mut previous, mark).is_alphanumeric();
            mark.is_whitespace() || breaks(mark) || (mark == '-' && in_word)
        };
        for word in text.split_inclusive(ends_word) {
            let place = letters.len();
            push_letters(word, &mut letters);
            if letters.len() > place {
                stops.push(Stop { place, byte, is_break: std::mem::take(&mut is_break) });
            }
            is_break |= word.ends_with(breaks);
            byte += word.len();
        }
        stops.push(Stop { place: letters.len(), byte, is_break: true });
        Self { letters, stops }
    }

    fn stop_from(&self, place: usize) -> Option<Stop> {
        self.stops.get(self.stops.partition_point(|stop| stop.place < place)).copied()
    }
}

#[derive(Default)]
pub(super) struct Matches {
    /// Sentence numbers, in text order.
    pub sentences: Vec<usize>,
    /// The first byte of the text that no sentence covers.
    pub first_gap: Option<usize>,
}

/// Consecutive sentences, and the place in the letters where they end.
type Run = (Range<usize>, usize);

pub(super) struct Matcher {
    /// The letters of each sentence, in file order. None is empty.
    keys: Vec<String>,
    /// Sentence numbers, by key and then by number.
    sorted: Vec<usize>,
    /// The sentence after the last that matched: the likeliest to come next.
    next: usize,
}

impl Matcher {
    pub fn new(keys: Vec<String>) -> Self {
        let mut sorted: Vec<usize> = (0..keys.len()).collect();
        sorted.sort_by_key(|&sentence| &keys[sentence]);
        Self { keys, sorted, next: 0 }
    }

    pub fn key(&self, sentence: usize) -> &str {
        &self.keys[sentence]
    }

    pub fn find(&mut self, text: &str) -> Matches {
        let text = Folded::new(text);
        let mut matches = Matches::default();
        let mut place = 0;
        while let Some(start) = text.stop_from(place).filter(|stop| stop.place < text.letters.len())
        {
            let found = (self.run(self.next, &text, start, false))
                .or_else(|| self.search(&text, start))
                .or_else(|| self.run(self.next, &text, start, true));
            let Some((run, end)) = found else {
                matches.first_gap.get_or_insert(start.byte);
                place = start.place + 1;
                continue;
            };
            (self.next, place) = (run.end, end);
            matches.sentences.extend(run);
        }
        matches
    }

    /// The sentences from `first` on that spell the text from `start` on, and where they end.
    /// Both ends are breaks, or with `any_word` the run is long enough to need none.
    fn run(&self, first: usize, text: &Folded, start: Stop, any_word: bool) -> Option<Run> {
        let (mut end, mut longest) = (start.place, None);
        for (sentence, key) in self.keys.iter().enumerate().skip(first) {
            if !text.letters.as_bytes()[end..].starts_with(key.as_bytes()) {
                break;
            }
            end += key.len();
            let is_telling = any_word && end - start.place >= TELLING_LETTERS;
            let stop = text.stop_from(end).filter(|stop| stop.place == end);
            if stop.is_some_and(|stop| is_telling || start.is_break && stop.is_break) {
                longest = Some((first..sentence + 1, end));
            }
        }
        longest
    }

    /// The longest run from any sentence that the text begins with at `start`.
    fn search(&self, text: &Folded, start: Stop) -> Option<Run> {
        let mut best: Option<Run> = None;
        let mut candidates = start.is_break.then_some(&self.sorted[..])?;
        for (depth, &byte) in text.letters.as_bytes()[start.place..].iter().enumerate() {
            let byte_of = |sentence: usize| self.keys[sentence].as_bytes()[depth];
            candidates = &candidates[candidates.partition_point(|&s| byte_of(s) < byte)..];
            candidates = &candidates[..candidates.partition_point(|&s| byte_of(s) == byte)];
            let copies;
            (copies, candidates) = candidates
                .split_at(candidates.partition_point(|&s| self.keys[s].len() == depth + 1));
            let (passed, ahead) = copies.split_at(copies.partition_point(|&s| s < self.next));
            for &first in ahead.iter().chain(passed).take(COPIES_TRIED) {
                let run = self.run(first, text, start, false);
                if run.as_ref().map(|run| run.1) > best.as_ref().map(|best| best.1) {
                    best = run;
                }
            }
            if candidates.is_empty() {
                break;
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(sentences: &[&str], text: &str) -> (Vec<usize>, Option<usize>) {
        let keys = sentences.iter().map(|sentence| Folded::new(sentence).letters).collect();
        let matches = Matcher::new(keys).find(text);
        (matches.sentences, matches.first_gap)
    }

    #[test]
    fn tokenisation_case_and_escapes_do_not_matter() {
        let parsed = "`` zoe\u{308} '' ca n't add -LRB- 2 -RRB- eggs .";
        assert_eq!(find(&[parsed], "“Zoë” can't add (2) eggs."), (vec![0], None));
    }

    #[test]
    fn a_sentence_is_not_found_inside_another() {
        assert_eq!(find(&["Serve."], "Serve hot."), (vec![], Some(0)));
        assert_eq!(find(&["Serve."], "Cool, then serve."), (vec![], Some(0)));
    }

    #[test]
    fn a_missing_sentence_leaves_a_gap_and_order_does_not_matter() {
        assert_eq!(find(&["Serve.", "Chop."], "Chop. Fry. Serve."), (vec![1, 0], Some(6)));
    }

    #[test]
    fn the_next_sentence_of_the_file_needs_no_punctuation_if_it_is_long() {
        let parsed = ["Single crystals were grown slowly."];
        assert_eq!(
            find(&parsed, "Synthesis Single crystals were grown slowly."),
            (vec![0], Some(0))
        );
    }

    #[test]
    fn pieces_of_a_split_sentence_are_found_together() {
        let parsed = ["Brill", "sank.", "Brill", "Holdings owns Fenwick."];
        assert_eq!(find(&parsed, "Brill Holdings owns Fenwick."), (vec![2, 3], None));
    }
}
