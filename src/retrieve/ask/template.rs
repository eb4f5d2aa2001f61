//! The wording of a prompt, with places for the labels, the demonstrations and the query.

use std::path::Path;

use super::options::parse_file;
use crate::graph::lines::{BOM, count_newlines};
use crate::{Error, Result};

/// Instructions, then the form of a demonstration between `{#examples}` and `{/examples}`, then
/// the query.
///
/// `{labels}` is the list of labels. A pair is `{text}`, `{head}` and `{tail}`, each of which
/// brings its own quotes, and a demonstration also has `{label}`. Other braces are ordinary text.
#[derive(Clone, Debug)]
pub struct Template {
    pub(super) instructions: Section,
    pub(super) example: Section,
    pub(super) query: Section,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Section(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Literal(String),
    /// An index into [`PLACEHOLDERS`].
    Placeholder(usize),
}

const PLACEHOLDERS: [&str; 5] = ["{labels}", "{text}", "{head}", "{tail}", "{label}"];

/// What stands in for each placeholder, in their order.
pub(super) type Values<'a> = [&'a str; PLACEHOLDERS.len()];

/// Each section's name, the tag that ends it, and how many of the first placeholders it may hold.
const SECTIONS: [(&str, Option<&str>, usize); 3] = [
    ("the instructions", Some("{#examples}"), 1),
    ("the demonstration", Some("{/examples}"), 5),
    ("the query", None, 4),
];

impl Template {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        parse_file(path.as_ref(), Self::parse)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches(BOM).replace("\r\n", "\n").replace('\r', "\n");
        let text = text.trim_end();
        let mut sections = <[Section; 3]>::default();
        let (mut current, mut copied) = (0, 0);
        for (start, tag) in tags(text) {
            let (name, ending, allowed) = SECTIONS[current];
            let (parts, mut literal) = (&mut sections[current].0, &text[copied..start]);
            copied = start + tag.len();
            let placeholder = PLACEHOLDERS[..allowed].iter().position(|known| *known == tag);
            if Some(tag) == ending {
                current += 1;
                // A tag with a line to itself leaves no empty line behind.
                let before = text[..start].trim_end_matches([' ', '\t']);
                if let Some(after) =
                    text[copied..].trim_start_matches([' ', '\t']).strip_prefix('\n')
                    && (before.is_empty() || before.ends_with('\n'))
                {
                    literal = literal.trim_end_matches([' ', '\t']);
                    copied = text.len() - after.len();
                }
            } else if placeholder.is_none() {
                let known = Vec::from_iter(PLACEHOLDERS[..allowed].iter().copied().chain(ending));
                let cause = format!("{tag} cannot stand in {name}; use {}", known.join(", "));
                let line = 1 + count_newlines(&text.as_bytes()[..start]);
                return Err(Error::argument(cause).at_line(line));
            }
            parts.extend((!literal.is_empty()).then(|| Part::Literal(literal.into())));
            parts.extend(placeholder.map(Part::Placeholder));
        }
        if let Some(ending) = SECTIONS[current].1 {
            return Err(Error::argument(format_args!("the template has no {ending}")));
        }
        sections[current].0.push(Part::Literal(text[copied..].into()));
        for (section, (name, _, allowed)) in sections.iter().zip(SECTIONS) {
            let lacking = (1..allowed).find(|&at| !section.0.contains(&Part::Placeholder(at)));
            if let Some(at) = lacking.filter(|_| !section.is_empty()) {
                return Err(Error::argument(format_args!("{name} has no {}", PLACEHOLDERS[at])));
            }
        }
        let [instructions, example, query] = sections;
        Ok(Self { instructions, example, query })
    }
}

impl Default for Template {
    fn default() -> Self {
        Self::parse(include_str!("default.txt")).expect("the default template is valid")
    }
}

impl Section {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The values are never scanned, so a placeholder inside one stays as it is.
    pub fn fill(&self, values: Values) -> String {
        String::from_iter(self.0.iter().map(|part| match part {
            Part::Literal(text) => text,
            Part::Placeholder(at) => values[*at],
        }))
    }
}

/// Each `{word}`, `{#word}` and `{/word}`, with its offset.
fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('{').filter_map(|(start, _)| {
        let inside = &text[start + 1..];
        let word = inside.strip_prefix(['#', '/']).unwrap_or(inside);
        let rest = word.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
        let after = rest.strip_prefix('}').filter(|_| rest.len() < word.len())?;
        Some((start, &text[start..text.len() - after.len()]))
    })
}
