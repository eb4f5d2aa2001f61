//! The numbers of a sentence, whether in digits or in words.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::pieces::Pieces;

/// The most pieces that one number is read from.
const LONGEST_NUMBER: usize = 10;

const CARDINALS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(&str, f64); 6] = [
    ("dozen", 12.0),
    ("hundred", 1e2),
    ("thousand", 1e3),
    ("million", 1e6),
    ("billion", 1e9),
    ("trillion", 1e12),
];
const IRREGULAR_ORDINALS: [(&str, f64); 7] = [
    ("first", 1.0),
    ("second", 2.0),
    ("third", 3.0),
    ("fifth", 5.0),
    ("eighth", 8.0),
    ("ninth", 9.0),
    ("twelfth", 12.0),
];
const OTHER_WORDS: [(&str, f64); 12] = [
    ("half", 0.5),
    ("halves", 0.5),
    ("quarter", 0.25),
    ("once", 1.0),
    ("single", 1.0),
    ("twice", 2.0),
    ("double", 2.0),
    ("couple", 2.0),
    ("pair", 2.0),
    ("thrice", 3.0),
    ("triple", 3.0),
    ("noon", 12.0),
];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Clone, Copy)]
enum Numeral {
    Digits(f64),
    Cardinal(f64),
    Ordinal(f64),
    Scale(f64),
    /// A word that is never part of a longer number.
    Lone(f64),
}

static WORDS: Lazy<HashMap<Vec<u8>, Numeral>> = Lazy::new(|| {
    let units = CARDINALS.into_iter().zip((0..).map(f64::from));
    let tens = TENS.into_iter().zip((2..).map(|tens| f64::from(tens * 10)));
    let mut words = HashMap::default();
    let mut add = |word: &str, numeral| words.insert(word.as_bytes().to_vec(), numeral);
    for (word, value) in units.chain(tens) {
        let stem = word.strip_suffix('y').map_or(word.to_owned(), |stem| format!("{stem}ie"));
        add(word, Numeral::Cardinal(value));
        add(&format!("{stem}th"), Numeral::Ordinal(value));
    }
    for (word, value) in SCALES {
        add(word, Numeral::Scale(value));
        add(&format!("{word}th"), Numeral::Scale(value));
    }
    for (word, value) in IRREGULAR_ORDINALS {
        add(word, Numeral::Ordinal(value));
    }
    for (word, value) in OTHER_WORDS {
        add(word, Numeral::Lone(value));
    }
    words
});

fn numeral(word: &[u8]) -> Option<Numeral> {
    if word.first()?.is_ascii_digit() {
        return digits(word).map(Numeral::Digits);
    }
    WORDS.get(word).or_else(|| WORDS.get(word.strip_suffix(b"s")?)).copied()
}

pub(super) fn is_number(word: &[u8]) -> bool {
    numeral(word).is_some()
}

fn digits(word: &[u8]) -> Option<f64> {
    word.first().filter(|byte| byte.is_ascii_digit())?;
    str::from_utf8(word).ok()?.parse().ok()
}

/// The number of a month's name or its abbreviation.
pub(super) fn month(word: &[u8]) -> Option<u8> {
    let is_named = |month: &&str| {
        month.as_bytes().starts_with(word) && (word.len() == month.len() || word.len() == 3)
    };
    let index = if word == b"sept" { 8 } else { MONTHS.iter().position(is_named)? };
    Some(index as u8 + 1)
}

/// The value of a constant such as `2.5`, `"1/2"` or `"1 1/2"`, without its sign.
pub(super) fn constant(label: &str) -> Option<f64> {
    let label = label.strip_prefix(['-', '+']).unwrap_or(label);
    let Some((above, below)) = label.split_once('/') else { return digits(label.as_bytes()) };
    let (whole, above) = above.split_once(' ').unwrap_or(("0", above));
    let [whole, above, below] = [whole, above, below].map(|part| digits(part.as_bytes()));
    Some(whole? + above? / below?)
}

/// Reports every number that begins at piece `first`, with its pieces: `two`, `two hundred`.
/// `follows_slash` tells whether a `/` stands before a piece.
pub(super) fn read(
    pieces: &Pieces,
    first: usize,
    follows_slash: impl Fn(usize) -> bool,
    mut report: impl FnMut(f64, RangeInclusive<usize>),
) {
    let end = pieces.list().len().min(first + LONGEST_NUMBER);
    let at = |piece: usize| (piece < end).then(|| numeral(pieces.text(piece))).flatten();
    let Some(mut previous) = at(first) else { return };
    let (Numeral::Digits(mut group)
    | Numeral::Cardinal(mut group)
    | Numeral::Ordinal(mut group)
    | Numeral::Scale(mut group)
    | Numeral::Lone(mut group)) = previous;
    report(group, first..=first);

    // `group` is the part below a thousand that later words may still add to or multiply.
    let mut total = 0.0;
    let mut piece = first + 1;
    while piece < end {
        if matches!(pieces.text(piece), b"and" | b"a") {
            piece += 1;
            continue;
        }
        let Some(next) = at(piece) else { return };
        let is_adjacent = at(piece - 1).is_some();
        match (previous, next) {
            (Numeral::Digits(_), Numeral::Digits(below)) if follows_slash(piece) => group /= below,
            (Numeral::Digits(_), Numeral::Digits(above))
                if piece + 1 < end && follows_slash(piece + 1) =>
            {
                total += std::mem::replace(&mut group, above);
            }
            (Numeral::Ordinal(_), _) => return,
            (_, Numeral::Scale(scale)) if is_adjacent && scale < 1e3 => group *= scale,
            (_, Numeral::Scale(scale)) if is_adjacent => {
                total += std::mem::take(&mut group) * scale;
            }
            (Numeral::Scale(_), Numeral::Cardinal(value) | Numeral::Ordinal(value)) => {
                group += value;
            }
            (Numeral::Cardinal(tens), Numeral::Cardinal(value) | Numeral::Ordinal(value))
                if is_adjacent && tens >= 20.0 && value < 10.0 =>
            {
                group += value;
            }
            (Numeral::Cardinal(_), Numeral::Ordinal(below)) if is_adjacent => group /= below,
            (Numeral::Cardinal(_), Numeral::Lone(part)) if is_adjacent && part < 1.0 => {
                group *= part;
            }
            (_, Numeral::Lone(part)) if part < 1.0 => group += part,
            _ => return,
        }
        report(total + group, first..=piece);
        previous = next;
        piece += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longest(text: &str) -> f64 {
        let mut pieces = Pieces::default();
        pieces.push(text, 0);
        let mut last = f64::NAN;
        read(&pieces, 0, |piece| pieces.list()[piece].after == b'/', |value, _| last = value);
        last
    }

    #[test]
    fn reads_numbers_of_several_words() {
        assert_eq!(longest("twenty-first"), 21.0);
        assert_eq!(longest("three thousand two hundred and five"), 3205.0);
        assert_eq!(longest("2.5 million"), 2_500_000.0);
        assert_eq!(longest("two and a half"), 2.5);
        assert_eq!(longest("three quarters"), 0.75);
        assert_eq!(longest("1 3/4"), 1.75);
    }

    #[test]
    fn keeps_neighbouring_numbers_apart() {
        assert_eq!(longest("two and three"), 2.0);
        assert_eq!(longest("10 20"), 10.0);
    }
}
