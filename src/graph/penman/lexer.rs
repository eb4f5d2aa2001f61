//! The pieces of Penman notation. Only ASCII whitespace separates them.

use std::ops::Range;

use crate::graph::store::Text;

/// The most tokens that one written range may stand for, which keeps marks linear in the input.
const MAX_RANGE: u32 = 64;

const ENDS_SYMBOL: [bool; 256] = {
    let (mut table, delimiters) = ([false; 256], b" \t\n\r\x0c()/:~\"");
    let mut index = 0;
    while index < delimiters.len() {
        table[delimiters[index] as usize] = true;
        index += 1;
    }
    table
};

pub(super) struct Lexer<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Lexer<'_> {
    /// The next byte that is not whitespace.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while self.bytes.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(self.bytes[self.at])
    }

    pub fn skip_line(&mut self) {
        let rest = &self.bytes[self.at..];
        self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    }

    /// A variable or a role's name, which may be empty.
    #[inline]
    pub fn name(&mut self) -> Text {
        let start = self.at;
        while self.bytes.get(self.at).is_some_and(|&byte| !ENDS_SYMBOL[byte as usize]) {
            self.at += 1;
        }
        Text::new(start..self.at)
    }

    /// A concept or a bare constant. Unlike a name it may be `1/2`, `12:30` or `~5`.
    #[inline]
    pub fn symbol(&mut self) -> Text {
        let start = self.at;
        loop {
            self.name();
            let goes_on = match self.bytes[self.at..] {
                [b'/' | b':', b'0'..=b'9', ..] => self.at > start,
                [b'~', ..] => self.at == start || self.mark_digits().is_none(),
                _ => false,
            };
            if !goes_on {
                return Text::new(start..self.at);
            }
            self.at += 1;
        }
    }

    /// A string with its quotes, unless the line ends first.
    pub fn string(&mut self) -> Option<Text> {
        let mut end = self.at + 1;
        loop {
            match self.bytes[end..] {
                [] | [b'\n', ..] => return None,
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\', ..] => end += 2,
                _ => end += 1,
            }
        }
        let start = std::mem::replace(&mut self.at, end + 1);
        Some(Text::new(start..self.at))
    }

    /// Appends the tokens of the `~e.1,2` or `~1` that stands here, if one does.
    #[inline]
    pub fn marks(&mut self, tokens: &mut Vec<u32>) {
        if self.bytes.get(self.at) == Some(&b'~')
            && let Some(digits) = self.mark_digits()
        {
            let bare = digits.start == self.at + 1;
            self.at = digits.end;
            push_tokens(&self.bytes[digits], bare, tokens);
        }
    }

    /// Where the numbers of the mark are, if the `~` here starts one.
    #[inline]
    fn mark_digits(&self) -> Option<Range<usize>> {
        let start = match self.bytes[self.at + 1..] {
            [b'0'..=b'9', ..] => self.at + 1,
            [b'a'..=b'z', b'0'..=b'9', ..] => self.at + 2,
            [b'a'..=b'z', b'.', b'0'..=b'9', ..] => self.at + 3,
            _ => return None,
        };
        let mut end = start;
        while let [b'0'..=b'9', ..] | [b',', b'0'..=b'9', ..] = self.bytes[end..] {
            end += 1;
        }
        self.bytes.get(end).is_none_or(|&byte| ENDS_SYMBOL[byte as usize]).then_some(start..end)
    }
}

/// Appends the tokens that a list of digits and commas stands for, in ascending order.
/// A `bare` pair three or more apart is a half-open range, as IBM's parser writes it.
#[inline]
pub(super) fn push_tokens(list: &[u8], bare: bool, tokens: &mut Vec<u32>) {
    let start = tokens.len();
    tokens.extend(list.split(|&byte| byte == b',').map(|digits| {
        digits
            .iter()
            .fold(0u32, |n, digit| n.saturating_mul(10).saturating_add((digit & 15).into()))
    }));
    match tokens[start..] {
        [_] => {}
        [from, to] if bare && to.saturating_sub(from) >= 3 => {
            tokens.truncate(start);
            tokens.extend(token_range(from, to));
        }
        _ => {
            let mut listed = tokens.split_off(start);
            listed.sort_unstable();
            listed.dedup();
            tokens.append(&mut listed);
        }
    }
}

/// The tokens of a half-open range; of an absurdly long one, the first few and the last.
pub(super) fn token_range(from: u32, to: u32) -> impl Iterator<Item = u32> {
    let last = (from..to).next_back();
    (from..last.unwrap_or(from)).take(MAX_RANGE as usize - 1).chain(last)
}
