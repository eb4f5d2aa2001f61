//! Cuts the text into sentences that leave none of it out.

use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::Span;

const LONG_PAUSE: usize = 64;

/// Sentences that tile `text`: the `known` ones, and Unicode's in the text between them.
/// Whitespace and stray punctuation go with the sentence before.
pub(super) fn tile(text: &str, known: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut sentences: Vec<Span> = Vec::new();
    let mut begin = |start: usize| {
        let start = sentences.last_mut().map_or(0, |last| {
            last.end = start;
            start
        });
        sentences.push(Span::new(start, text.len()));
    };
    let mut end = 0;
    for sentence in known.filter(|span| !span.is_empty()) {
        unicode_starts(&text[end..sentence.start], |start| begin(end + start));
        begin(sentence.start);
        end = sentence.end;
    }
    unicode_starts(&text[end..], |start| begin(end + start));
    if sentences.is_empty() {
        sentences.push(Span::new(0, text.len()));
    }
    sentences
}

/// Calls `emit` with the start of each sentence of `text` that has a letter or a digit.
fn unicode_starts(text: &str, mut emit: impl FnMut(usize)) {
    let Some(last) = text.rfind(char::is_alphanumeric) else { return };
    let mut rest = text;
    while let offset = text.len() - rest.len()
        && offset <= last
    {
        let piece;
        (piece, rest) = split_at_long_pause(rest);
        for (start, sentence) in piece.split_sentence_bound_indices() {
            if sentence.contains(char::is_alphanumeric) {
                emit(offset + start + sentence.len() - sentence.trim_start().len());
            }
        }
    }
}

/// The text before and after the first long pause: a full stop and then many characters that are
/// no letter or digit. The segmenter looks ahead from each of those, which takes quadratic time.
fn split_at_long_pause(text: &str) -> (&str, &str) {
    let mut pause = 0;
    for (at, character) in text.char_indices() {
        if character.is_alphanumeric() && !is_combining_mark(character) {
            pause = 0;
        } else if pause > 0 || matches!(character, '.' | '․' | '﹒' | '．') {
            pause += 1;
        }
        if pause > LONG_PAUSE {
            return (&text[..at], text[at..].trim_start());
        }
    }
    (text, "")
}
