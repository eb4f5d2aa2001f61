//! Tokens and labels in the one spelling in which they are compared.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Only this many bytes of a token or label are read, so that comparing two takes bounded time.
pub(super) const LONGEST_TEXT: usize = 256;

/// Texts cut into pieces of lower-case letters and digits, stored end to end.
///
/// Nothing stands between the pieces, so `x-ray`, `X ray` and `xray` are the same bytes.
#[derive(Default)]
pub(super) struct Pieces {
    bytes: Vec<u8>,
    list: Vec<Piece>,
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub start: u32,
    pub end: u32,
    /// The token or node whose text this is part of.
    pub owner: u32,
    /// The ASCII punctuation just before the piece, or 0.
    pub after: u8,
    /// Whether this is its owner's only piece.
    pub whole: bool,
}

impl Pieces {
    pub fn with_capacity(texts: usize) -> Self {
        Self { bytes: Vec::with_capacity(texts * 8), list: Vec::with_capacity(texts + texts / 2) }
    }

    /// Adds a text and returns its pieces. It is cut at punctuation and after a leading number,
    /// as in `10cm`. Accents go, and subscripts and the like become plain characters.
    pub fn push(&mut self, text: &str, owner: usize) -> Range<usize> {
        let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
        let first = self.list.len();
        let start = self.bytes.len() as u32;
        let piece = Piece { start, end: start, owner: owner as u32, after: 0, whole: false };
        if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            self.bytes.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
            self.list.push(Piece { end: self.bytes.len() as u32, ..piece });
        } else {
            let mut cutter = Cutter { pieces: self, piece, numeric: false, pending: None };
            text.chars().for_each(|character| cutter.read(character));
            cutter.close();
        }
        if let [only] = &mut self.list[first..] {
            only.whole = true;
        }
        first..self.list.len()
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.list.clear();
    }

    pub fn list(&self) -> &[Piece] {
        &self.list
    }

    pub fn text(&self, piece: usize) -> &[u8] {
        self.joined(piece..piece + 1)
    }

    /// The text of a run of pieces.
    pub fn joined(&self, pieces: Range<usize>) -> &[u8] {
        match &self.list[pieces] {
            [] => &[],
            run @ [first, ..] => &self.bytes[first.start as usize..run[run.len() - 1].end as usize],
        }
    }

    /// Everything from the start of a piece on.
    pub fn onward(&self, piece: usize) -> &[u8] {
        &self.bytes[self.list[piece].start as usize..]
    }

    /// The last piece of `phrase`, if whole pieces from `first` on spell it.
    pub fn spells(&self, first: usize, phrase: &[u8]) -> Option<usize> {
        let end = self.list.get(first)?.start as usize + phrase.len();
        if !self.onward(first).starts_with(phrase) {
            return None;
        }
        let last = (first..self.list.len()).find(|&piece| self.list[piece].end as usize >= end)?;
        (self.list[last].end as usize == end).then_some(last)
    }
}

struct Cutter<'a> {
    pieces: &'a mut Pieces,
    piece: Piece,
    /// Whether the open piece is a number so far.
    numeric: bool,
    /// A point or comma after a digit: part of the number if a digit follows.
    pending: Option<u8>,
}

impl Cutter<'_> {
    fn read(&mut self, character: char) {
        if character.is_ascii() {
            return self.read_plain(character.to_ascii_lowercase());
        }
        if matches!(character, '¼'..='¾' | '⅐'..='⅞') {
            self.close();
        }
        decompose_compatible(character, |part| match part {
            '⁄' => self.read_plain('/'),
            '’' => self.read_plain('\''),
            _ if is_combining_mark(part) => {}
            _ => part.to_lowercase().for_each(|lower| self.read_plain(lower)),
        });
    }

    fn read_plain(&mut self, character: char) {
        let is_digit = character.is_ascii_digit();
        match self.pending.take() {
            Some(b'.') if is_digit => self.pieces.bytes.push(b'.'),
            Some(_) if !is_digit => self.close(),
            _ => {}
        }
        if character.is_alphanumeric() {
            if self.numeric && !is_digit {
                self.close();
            }
            self.numeric |= is_digit && !self.is_open();
            self.pieces.bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        } else if matches!(character, '.' | ',') && self.numeric {
            self.pending = Some(character as u8);
        } else {
            self.close();
            self.piece.after = if character.is_ascii() { character as u8 } else { b'-' };
        }
    }

    fn is_open(&self) -> bool {
        self.pieces.bytes.len() > self.piece.start as usize
    }

    fn close(&mut self) {
        if self.is_open() {
            let end = self.pieces.bytes.len() as u32;
            self.pieces.list.push(Piece { end, ..self.piece });
            self.piece = Piece { start: end, after: 0, ..self.piece };
        }
        self.numeric = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Vec<String> {
        let mut pieces = Pieces::default();
        let range = pieces.push(text, 0);
        range.map(|piece| String::from_utf8_lossy(pieces.text(piece)).into_owned()).collect()
    }

    #[test]
    fn cuts_at_punctuation_and_after_a_leading_number() {
        assert_eq!(cut("Fe-doped"), ["fe", "doped"]);
        assert_eq!(cut("1,250.5mL"), ["1250.5", "ml"]);
        assert_eq!(cut("H2O"), ["h2o"]);
        assert_eq!(cut("3."), ["3"]);
        assert!(cut("--").is_empty());
    }

    #[test]
    fn folds_accents_subscripts_and_fractions() {
        assert_eq!(cut("Café"), ["cafe"]);
        assert_eq!(cut("TiO₂"), ["tio2"]);
        assert_eq!(cut("1½"), ["1", "1", "2"]);
    }
}
