//! How likely it is that a word is a form of a concept, judged by spelling alone.

/// The strength of a match, out of 100.
pub(super) type Score = u8;

pub(super) const EXACT: Score = 100;
pub(super) const INFLECTED: Score = 97;
pub(super) const DERIVED: Score = 88;
/// The weakest match that is trusted before the graph's structure has had its say.
pub(super) const STRONG: Score = 75;
/// The two only begin alike, or one is inside the other.
pub(super) const SIMILAR: Score = 65;
/// A word that usually means something else.
pub(super) const HINT: Score = 50;

/// How the suffixes that make one word from another begin.
const SUFFIXES: &[&str] = &[
    "ab", "ac", "ag", "al", "an", "ar", "at", "dom", "ed", "ee", "en", "er", "es", "ful", "hood",
    "ia", "ib", "ic", "ie", "if", "il", "in", "io", "is", "it", "iv", "iz", "less", "like", "ly",
    "men", "man", "ness", "or", "ous", "ry", "ship", "sion", "some", "th", "tion", "tur", "ty",
    "ual", "ur", "ward", "y",
];

const PREFIXES: &[&str] = &[
    "a", "anti", "be", "bi", "co", "counter", "de", "dis", "em", "en", "il", "im", "in", "inter",
    "ir", "micro", "mis", "multi", "nano", "non", "out", "over", "post", "pre", "re", "semi",
    "sub", "super", "un", "under", "up",
];

const NEGATIVE_PREFIXES: &[&str] = &["un", "in", "im", "il", "ir", "non", "dis", "a", "de"];

pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// Compares a concept with a word that begins like it. 0 means no match.
pub(super) fn compare(concept: &[u8], word: &[u8]) -> Score {
    let shared = common_prefix(concept, word);
    let (concept_end, word_end) = (&concept[shared..], &word[shared..]);
    if concept_end.is_empty() && word_end.is_empty() {
        return EXACT;
    }
    // Formulas and codes that differ in one character are different things.
    if shared < 2 || word[..shared].iter().chain(concept_end).any(u8::is_ascii_digit) {
        return 0;
    }
    if inflects(concept, word, shared) {
        return INFLECTED;
    }
    if inflects(word, concept, shared) && shared >= 3 {
        return DERIVED;
    }
    let keeps_stem = matches!(concept_end, [] | b"e" | b"y");
    let suffix = undoubled(word, shared);
    match shared {
        2 if concept_end == b"e" && is_suffix(word_end) && word_end.len() > 3 => SIMILAR,
        2 if concept_end == b"y" && word_end.starts_with(b"ie") => STRONG,
        2 => 0,
        _ if keeps_stem && (is_suffix(suffix) || is_agent_or_degree(word, shared)) => DERIVED,
        3 if word_end.is_empty() && is_suffix(undoubled(concept, shared)) => STRONG,
        3 if concept_end.len() <= 2 && concept.len() > 4 && is_suffix(word_end) => SIMILAR,
        3 => 0,
        _ if concept_end.len() <= 3 && !concept_end.is_empty() && shared >= 5 => DERIVED - 4,
        _ if concept_end.len() <= 2 || shared >= 6 => STRONG + 3,
        _ if is_suffix(concept_end) && (word_end.is_empty() || is_suffix(word_end)) => STRONG,
        _ if concept_end.len() <= shared => SIMILAR,
        _ => 0,
    }
}

/// Whether `word` is a regular inflection of `base`, with which it has `shared` bytes in common.
fn inflects(base: &[u8], word: &[u8], shared: usize) -> bool {
    match (base[shared - 1], &base[shared..], &word[shared..]) {
        (_, b"", b"s" | b"es" | b"ed" | b"ing")
        | (b'e', b"", b"d")
        | (_, b"e", b"ing")
        | (_, b"y", b"ies" | b"ied")
        | (_, b"ie", b"ying")
        | (_, b"f" | b"fe", b"ves")
        | (b'c', b"", b"ked" | b"king")
        | (b'm', b"an", b"en")
        // Latin and Greek plurals.
        | (_, b"us", b"i")
        | (_, b"um" | b"on", b"a")
        | (b'a', b"", b"e")
        | (_, b"is", b"es")
        | (_, b"ex", b"ices")
        | (b'i', b"x", b"ces") => true,
        (_, b"", _) => matches!(undoubled(word, shared), b"ed" | b"ing"),
        _ => false,
    }
}

/// The end of `word` after its stem, without the second letter of `stirr-ed`.
fn undoubled(word: &[u8], stem: usize) -> &[u8] {
    let doubled = word.len() > stem + 1 && word[stem] == word[stem - 1];
    &word[stem + usize::from(doubled && word[stem + 1] != b'y')..]
}

fn is_suffix(ending: &[u8]) -> bool {
    SUFFIXES.iter().any(|suffix| common_prefix(ending, suffix.as_bytes()) == suffix.len())
}

/// `bake-r`, `large-st`, `gentl-y`: the stem's last letter begins the suffix.
fn is_agent_or_degree(word: &[u8], stem: usize) -> bool {
    matches!(&word[stem - 1..], b"er" | b"ers" | b"est" | b"ly")
}

/// Whether the concept follows a prefix or is either half of a compound: `rebuilt`, `dishwasher`.
pub(super) fn is_inside(concept: &[u8], word: &[u8]) -> bool {
    if concept.len() < 3 || word.len() <= concept.len() {
        return false;
    }
    let begins_compound = word.strip_prefix(concept).is_some_and(|rest| rest.len() >= 3);
    begins_compound
        || (1..word.len().min(24) - 2).any(|start| {
            let (before, rest) = word.split_at(start);
            if rest[..2] != concept[..2] {
                return false;
            }
            let needed = match before.len() {
                _ if is_one_of(before, PREFIXES) => STRONG,
                ..3 => return false,
                _ if concept.len() == 3 => INFLECTED,
                _ => DERIVED,
            };
            compare(concept, rest) >= needed
        })
}

/// Whether two longer words differ in one place, as `yogurt` and `yoghurt` or `sulfate` and
/// `sulphates` do, or the concept is a verb made from the word, as `imprison` is.
pub(super) fn is_respelt(concept: &[u8], word: &[u8]) -> bool {
    if concept.len() < 5 || word.len() < 5 {
        return false;
    }
    if concept[0] != word[0] {
        let (prefix, stem) = concept.split_at(2);
        return is_one_of(prefix, &["be", "em", "en", "im"]) && compare(stem, word) >= DERIVED;
    }
    let shared = common_prefix(concept, word);
    let ends_alike = |(in_concept, in_word): (usize, usize)| {
        let ends = concept.get(shared + in_concept..).zip(word.get(shared + in_word..));
        ends.is_some_and(|(ours, theirs)| {
            shared + ours.len() >= 5 && ours.len() >= 2 && compare(ours, theirs) >= INFLECTED
        })
    };
    let is_ph = word[shared..].starts_with(b"ph") && concept[shared..].starts_with(b"f");
    !word.iter().any(u8::is_ascii_digit)
        && ([(0, 1), (1, 0), (1, 1)].into_iter().any(ends_alike) || is_ph && ends_alike((1, 2)))
}

fn is_one_of(text: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| entry.as_bytes() == text)
}

/// Whether an affix of the word negates the concept: `unsafe`, `careless`, `sugarfree`.
pub(super) fn negates(concept: &[u8], word: &[u8]) -> bool {
    let has_prefix = common_prefix(concept, word) < 3
        && NEGATIVE_PREFIXES.iter().any(|prefix| word.starts_with(prefix.as_bytes()));
    has_prefix || ends_with_any(word, &["less", "lessly", "lessness", "free"])
}

/// `readable`, `visibly`, `solubility`.
pub(super) fn expresses_possibility(word: &[u8]) -> bool {
    ends_with_any(word, &["ble", "bly", "bles", "bility"])
}

pub(super) fn is_comparative(word: &[u8]) -> bool {
    ends_with_any(word, &["er", "worse", "less"])
}

pub(super) fn is_superlative(word: &[u8]) -> bool {
    ends_with_any(word, &["est", "worst", "least"])
}

/// Whether the word names whoever or whatever does something: `teacher`, `servants`.
pub(super) fn names_agent(word: &[u8]) -> bool {
    let singular = word.strip_suffix(b"s").unwrap_or(word);
    ends_with_any(singular, &["er", "or", "ist", "ant", "ent", "ian", "ee", "man", "men", "ar"])
}

pub(super) fn is_demonym(word: &[u8]) -> bool {
    ends_with_any(word, &["an", "ans", "is", "ese", "ers", "men", "ites"])
}

pub(super) fn has_noun_ending(word: &[u8]) -> bool {
    names_agent(word)
        || ends_with_any(word, &["s", "ion", "nce", "ure", "al", "age", "ledge", "ght"])
}

fn ends_with_any(word: &[u8], endings: &[&str]) -> bool {
    endings.iter().any(|ending| word.ends_with(ending.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(concept: &str, word: &str) -> Score {
        compare(concept.as_bytes(), word.as_bytes())
    }

    #[test]
    fn regular_inflections_match() {
        let pairs = [("use", "using"), ("dry", "dried"), ("stir", "stirred"), ("leaf", "leaves")];
        for (concept, word) in pairs {
            assert_eq!(score(concept, word), INFLECTED, "{concept} {word}");
        }
    }

    #[test]
    fn derivations_match_strongly() {
        let pairs = [
            ("decide", "decision"),
            ("apply", "application"),
            ("oxidize", "oxidation"),
            ("big", "biggest"),
            ("mix", "mixture"),
            ("color", "colour"),
            ("beautiful", "beauty"),
        ];
        for (concept, word) in pairs {
            assert!((STRONG..INFLECTED).contains(&score(concept, word)), "{concept} {word}");
        }
    }

    #[test]
    fn lookalikes_do_not_match() {
        for (concept, word) in [("pan", "part"), ("the", "theme"), ("h2o", "h2o2"), ("i", "is")] {
            assert_eq!(score(concept, word), 0, "{concept} {word}");
        }
    }

    #[test]
    fn finds_a_concept_after_a_prefix_or_in_a_compound() {
        assert!(is_inside(b"heat", b"preheated"));
        assert!(is_inside(b"wash", b"dishwasher"));
        assert!(is_inside(b"dish", b"dishwasher"));
        assert!(!is_inside(b"eat", b"heat"));
    }
}
