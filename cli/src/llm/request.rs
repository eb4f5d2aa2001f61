//! The body of a request, and the parameters that servers disagree about.

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::options::count;

#[derive(clap::Args, Clone, Copy, PartialEq)]
#[command(next_help_heading = "Request")]
pub struct Parameters {
    /// The most tokens in an answer, reasoning included, or none
    #[arg(long, value_name = "N", default_value = "256", value_parser = max_tokens)]
    max_tokens: Omissible<NonZeroUsize>,

    /// The name to send that limit under
    #[arg(long, value_name = "NAME", default_value = FIELDS[0], value_parser = field)]
    max_tokens_field: &'static str,

    /// The sampling temperature, or none for the server's own
    #[arg(long, value_name = "T", default_value = "0", value_parser = temperature)]
    temperature: Omissible<f64>,

    /// Ask the server to hold the answer to the labels, with response_format
    #[arg(long)]
    json_schema: bool,
}

/// Under this name, clap does not take `None` for an argument that was not given.
type Omissible<T> = Option<T>;

const FIELDS: [&str; 2] = ["max_tokens", "max_completion_tokens"];

fn max_tokens(text: &str) -> Result<Option<NonZeroUsize>, &'static str> {
    (text != "none").then(|| count(text)).transpose()
}

fn field(text: &str) -> Result<&'static str, String> {
    let known = FIELDS.into_iter().find(|field| *field == text);
    known.ok_or_else(|| format!("expected {}", FIELDS.join(" or ")))
}

fn temperature(text: &str) -> Result<Option<f64>, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    (text != "none").then(|| number.ok_or("expected a number, 0 or more, or none")).transpose()
}

impl Parameters {
    pub fn body(&self, llm: &str, messages: &Value, labels: &[Arc<str>]) -> String {
        let mut body = json!({"model": llm, "messages": messages});
        if let Some(limit) = self.max_tokens {
            body[self.max_tokens_field] = json!(limit);
        }
        if let Some(temperature) = self.temperature {
            body["temperature"] = json!(temperature);
        }
        if self.json_schema {
            let schema = json!({
                "type": "object",
                "properties": {"label": {"type": "string", "enum": labels}},
                "required": ["label"],
                "additionalProperties": false,
            });
            body["response_format"] = json!({
                "type": "json_schema",
                "json_schema": {"name": "relation", "strict": true, "schema": schema},
            });
        }
        body.to_string()
    }

    /// Without the parameter that `complaint` names. Each changes at most once from those `given`.
    pub fn avoiding(self, complaint: &str, given: Self) -> Option<Self> {
        let field = self.max_tokens_field;
        if self.max_tokens.is_some() && field == given.max_tokens_field && complaint.contains(field)
        {
            Some(Self { max_tokens_field: FIELDS[usize::from(field == FIELDS[0])], ..self })
        } else if self.temperature.is_some() && complaint.contains("temperature") {
            Some(Self { temperature: None, ..self })
        } else {
            let is_named = complaint.contains("response_format") || complaint.contains("schema");
            self.without_schema().filter(|_| is_named)
        }
    }

    pub fn without_schema(self) -> Option<Self> {
        self.json_schema.then_some(Self { json_schema: false, ..self })
    }

    /// How these differ from those `given`, in the words of the command line.
    pub fn changes(self, given: Self) -> Vec<String> {
        let field = self.max_tokens_field;
        let changes = [
            (field != given.max_tokens_field, format!("--max-tokens-field {field}")),
            (self.temperature != given.temperature, "--temperature none".into()),
            (self.json_schema != given.json_schema, "no --json-schema".into()),
        ];
        changes.into_iter().filter_map(|(differs, words)| differs.then_some(words)).collect()
    }
}
