//! The lines that `ask` writes.

use std::sync::Arc;

use relgraph::document::{Document, Id, Note};
use relgraph::retrieve::Retrieval;
use relgraph::retrieve::ask::Prompt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The start of every line.
#[derive(Serialize)]
pub struct Pair {
    id: Option<Id>,
    head: usize,
    tail: usize,
    head_text: String,
    tail_text: String,
}

impl Pair {
    pub fn new(document: &Document, &Retrieval { head, tail, .. }: &Retrieval) -> Self {
        let [head_text, tail_text] = [head, tail].map(|entity| document.entity_text(entity).into());
        Self { id: document.id().cloned(), head, tail, head_text, tail_text }
    }
}

#[derive(Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub pair: Pair,
    #[serde(flatten)]
    pub answer: Answer,
    pub source: Source,
    pub vote: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demonstrations: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Llm,
    Vote,
}

/// The part of a line that a later run takes over. It has either a label or an error.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_tokens: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prompt_cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
}

impl Answer {
    pub fn failed(cause: impl ToString) -> Self {
        Self { error: Some(cause.to_string()), ..Self::default() }
    }
}

/// The prompt as the chat API takes it.
pub fn messages(prompt: &Prompt) -> Value {
    let system = prompt.system.iter().map(|text| json!({"role": "system", "content": text}));
    system.chain([json!({"role": "user", "content": prompt.user})]).collect()
}
