//! Cuts the text into sentences that leave none of it out.

use unicode_segmentation::UnicodeSegmentation;

use super::Span;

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
    if !text.contains(char::is_alphanumeric) {
        return;
    }
    for (start, sentence) in text.split_sentence_bound_indices() {
        if sentence.contains(char::is_alphanumeric) {
            emit(start + sentence.len() - sentence.trim_start().len());
        }
    }
}
