//! Tokens for an AMR that came without them.

use std::ops::Range;

use super::store::{Text, TokenData};
use super::{Graph, Token};

const CLITICS: [&str; 6] = ["s", "m", "d", "re", "ve", "ll"];

impl Graph {
    /// The tokens as the text spells them, each with the indices it stands for: one, or the words
    /// of a CoNLL-U multiword token.
    pub fn surface_tokens(&self) -> impl Iterator<Item = (Range<usize>, &str)> + Clone {
        let mut multiwords = self.multiwords.iter().peekable();
        let mut next = 0;
        std::iter::from_fn(move || {
            let (words, form) = match multiwords.next_if(|multiword| multiword.0.start == next) {
                Some(multiword) => multiword.clone(),
                None => (next..next + 1, self.tokens.get(next)?.form),
            };
            next = words.end;
            Some((words, self.text(form)))
        })
    }

    /// Drops tokens that turned out not to be the text's, and the marks that were made on them.
    pub(crate) fn discard_tokens(&mut self) {
        if self.has_marks() {
            self.distrust = Some("the tokens that the marks count are not the sentence's".into());
        }
        self.tokens.clear();
        self.clear_marks();
    }

    /// Gives tokens, as ranges of `sentence`, to a graph that has none.
    pub(crate) fn set_tokens(
        &mut self,
        sentence: &str,
        tokens: impl Iterator<Item = Range<usize>>,
    ) {
        let offset = self.add_text(sentence).range().start;
        self.tokens.extend(tokens.map(|token| shifted_token(token, offset)));
    }

    /// Gives a token the lemma and tags of a CoNLL-U word.
    pub(crate) fn annotate_token(&mut self, token: usize, word: Token<'_>) {
        let data = &word.graph.tokens[word.index];
        // The three columns are neighbours in their row, so one copy takes them all.
        let start = data.form.range().end;
        let end = [data.lemma, data.upos, data.xpos]
            .iter()
            .fold(start, |end, text| end.max(text.range().end));
        let copy = self.add_text(&word.graph.pool[start..end]).range().start;
        let moved = |text: Text, old: Text| match text.range() {
            range if range.is_empty() => old,
            range => Text::new(range.start - start + copy..range.end - start + copy),
        };
        let token = &mut self.tokens[token];
        token.lemma = moved(data.lemma, token.lemma);
        token.upos = moved(data.upos, token.upos);
        token.xpos = moved(data.xpos, token.xpos);
    }

    /// Splits the sentence into words and punctuation, unless the graph has tokens already.
    pub fn tokenize(&mut self) {
        if self.tokens.is_empty() {
            let offset = self.sentence.range().start;
            let sentence = &self.pool[self.sentence.range()];
            self.tokens.reserve(sentence.len() / 4);
            self.tokens.extend(tokens(sentence).map(|token| shifted_token(token, offset)));
        }
    }
}

fn shifted_token(range: Range<usize>, offset: usize) -> TokenData {
    TokenData::new(Text::new(offset + range.start..offset + range.end))
}

/// Treebank-like tokens: punctuation and English clitics stand alone, numbers stay whole.
pub(crate) fn tokens(sentence: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = sentence[end..].trim_start();
        let start = sentence.len() - rest.len();
        let follows_word = start == end && sentence[..end].ends_with(is_word_character);
        end = start + token_length(rest, follows_word)?;
        Some(start..end)
    })
}

fn token_length(text: &str, follows_word: bool) -> Option<usize> {
    let first = text.chars().next()?;
    if follows_word && let Some(length) = negation_length(text).or_else(|| clitic_length(text)) {
        return Some(length);
    }
    if !is_word_character(first) {
        let repeats = matches!(first, '.' | '-' | '`' | '\'');
        return Some(if repeats {
            text.len() - text.trim_start_matches(first).len()
        } else {
            first.len_utf8()
        });
    }
    let mut previous = first;
    for (at, character) in text.char_indices().skip(1) {
        let rest = &text[at..];
        let next_is = |test: fn(char) -> bool| rest[character.len_utf8()..].starts_with(test);
        let goes_on = match character {
            'n' | 'N' => negation_length(rest).is_none(),
            '.' => next_is(char::is_numeric) && previous.is_alphanumeric(),
            ',' | ':' | '/' => previous.is_numeric() && next_is(char::is_numeric),
            '\'' | '’' => next_is(char::is_alphabetic) && clitic_length(rest).is_none(),
            _ => is_word_character(character),
        };
        if !goes_on {
            return Some(at);
        }
        previous = character;
    }
    Some(text.len())
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric()
        || !character.is_ascii() && unicode_normalization::char::is_combining_mark(character)
}

fn negation_length(text: &str) -> Option<usize> {
    Some(1 + suffix_length(text.strip_prefix(['n', 'N'])?, &["t"])?)
}

fn clitic_length(text: &str) -> Option<usize> {
    suffix_length(text, &CLITICS)
}

/// The length of an apostrophe and one of `suffixes`, if `text` starts so and the word ends there.
fn suffix_length(text: &str, suffixes: &[&str]) -> Option<usize> {
    let rest = text.strip_prefix(['\'', '’'])?;
    let suffix = suffixes.iter().find(|suffix| {
        rest.split_at_checked(suffix.len()).is_some_and(|(start, after)| {
            start.eq_ignore_ascii_case(suffix) && !after.starts_with(is_word_character)
        })
    })?;
    Some(text.len() - rest.len() + suffix.len())
}

#[cfg(test)]
mod tests {
    fn split(sentence: &str) -> String {
        super::tokens(sentence).map(|token| &sentence[token]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn clitics_and_punctuation_stand_alone() {
        assert_eq!(
            split("O'Neil’s café can't (re-)open..."),
            "O'Neil ’s café ca n't ( re - ) open ..."
        );
    }

    #[test]
    fn numbers_and_formulas_stay_whole() {
        assert_eq!(
            split("Add 1/2 cup, 1,000.5 g of Li0.5CoO2 at 12:30."),
            "Add 1/2 cup , 1,000.5 g of Li0.5CoO2 at 12:30 ."
        );
    }
}
