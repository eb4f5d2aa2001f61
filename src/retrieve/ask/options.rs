//! What a user chooses about prompts.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::Template;
use crate::graph::lines::{BOM, MAX_BYTES, too_long, utf8};
use crate::{Error, Result};

/// How prompts are built, and for which pairs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PromptOptions {
    pub template: Template,
    pub descriptions: Descriptions,
    /// The most UTF-8 bytes in a prompt. Tokens cannot be counted without the LLM's tokenizer.
    pub budget: usize,
    /// Whether the instructions are a system message, which some chat templates reject.
    pub system: bool,
    /// How many neighbours must agree for their vote to stand. With `None`, every pair is asked.
    pub agreement: Option<Agreement>,
}

impl PromptOptions {
    /// About 1,500 tokens of English, which leaves room for an answer in a context of 2,048.
    pub const DEFAULT_BUDGET: usize = 6000;
}

impl Default for PromptOptions {
    fn default() -> Self {
        Self {
            template: Template::default(),
            descriptions: Descriptions::default(),
            budget: Self::DEFAULT_BUDGET,
            system: false,
            agreement: None,
        }
    }
}

/// A share of a pair's neighbours: above 0, and at most 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement(pub(super) f32);

impl FromStr for Agreement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let share = text.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0);
        share.map(Self).ok_or_else(|| {
            Error::argument(format_args!(
                "the agreement is a share above 0 and at most 1, such as 0.8, not {text:?}"
            ))
        })
    }
}

/// What some of the labels mean, written as a JSON object from labels to text.
#[derive(Clone, Debug, Default)]
pub struct Descriptions(pub(super) BTreeMap<String, String>);

impl Descriptions {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        parse_file(path.as_ref(), Self::from_json)
    }

    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json.trim_start_matches(BOM)).map(Self).map_err(|error| {
            let example = r#"{"founded": "the head started the tail"}"#;
            Error::argument(format_args!("descriptions are a JSON object like {example}: {error}"))
        })
    }
}

pub(super) fn parse_file<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    let read = |file: File| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    if File::open(path).and_then(read).map_err(|error| Error::io(path, error))? > MAX_BYTES {
        return Err(too_long("file").in_file(path));
    }
    utf8(&bytes, 1).and_then(parse).map_err(|error| error.in_file(path))
}
