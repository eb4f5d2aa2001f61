//! Keeps users' text from becoming part of a prompt's structure.

/// The words of `text` with one space between them, and so no line break or control character.
fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// Servers turn `<|im_end|>`, `</s>` or `[INST]` into control tokens wherever they stand in a
/// message. This is true of the first bracket of anything like those.
fn opens_control_token(text: &str, at: usize) -> bool {
    match &text.as_bytes()[at..] {
        [b'<'] | [b'<', b' ' | b'=' | b'0'..=b'9', ..] => false,
        [b'<', ..] | [b'[', b'/' | b'|', ..] | [b'[', _, b'A'..=b'Z', b'A'..=b'Z', ..] => true,
        _ => false,
    }
}

/// [`one_line`] for labels and descriptions, which have no quotes: a space breaks control tokens.
pub(super) fn bare(text: &str) -> String {
    let text = one_line(text);
    let spaced = |(at, c)| [Some(c), opens_control_token(&text, at).then_some(' ')];
    text.char_indices().flat_map(spaced).flatten().collect()
}

/// [`one_line`] as a JSON string, with control tokens escaped.
pub(super) fn quote(text: &str) -> String {
    let text = one_line(text);
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if opens_control_token(&text, at) => quoted += &format!("\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The quoted `entity`, which is at `start` in `text`. If `text` has those words more than once,
/// a number says which are meant.
pub(super) fn mention(text: &str, entity: &str, start: usize) -> String {
    // Scripts without letter case mostly lack spaces too.
    let in_word = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_numeric();
    let mut others = (text.match_indices(entity).map(|(at, _)| at))
        .filter(|&at| at != start)
        .filter(|&at| !text[..at].ends_with(in_word))
        .filter(|&at| !text[at + entity.len()..].starts_with(in_word))
        .peekable();
    if others.peek().is_none() {
        return quote(entity);
    }
    format!("{} (occurrence {})", quote(entity), 1 + others.filter(|&at| at < start).count())
}
