//! The dry run: prompts in place of answers.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::record::{Pair, messages};
use super::session::{Job, Question};
use super::tally::{SHORTENED, say_counts};
use crate::output::Output;

#[derive(Serialize)]
struct Preview {
    #[serde(flatten)]
    pair: Pair,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content {
    Prompt { demonstrations: usize, messages: Value },
    Fault { error: String },
}

/// Prints a line for each pair that the LLM would be asked about.
pub fn preview(jobs: impl Iterator<Item = Job>, input_name: &str) -> Result<ExitCode> {
    let mut output = Output::new(input_name);
    let (mut prompts, mut bytes, mut voted, mut shortened) = (0, 0, 0, 0);
    for job in jobs {
        match job {
            Err(bad) => output.bad_document(&bad)?,
            Ok(Question { prompt: None, .. }) => voted += 1,
            Ok(Question { prompt: Some(Err(error)), pair, line, .. }) => {
                output.report(format_args!("line {line}: {error}"));
                let content = Content::Fault { error: error.to_string() };
                output.record(&Preview { pair, content })?;
            }
            Ok(Question { prompt: Some(Ok(prompt)), pair, retrieval, .. }) => {
                let demonstrations = prompt.demonstrations;
                (prompts, bytes) = (prompts + 1, bytes + prompt.bytes());
                shortened += usize::from(demonstrations < retrieval.neighbours.len());
                let content = Content::Prompt { demonstrations, messages: messages(&prompt) };
                output.record(&Preview { pair, content })?;
            }
        }
        output.flush()?;
    }
    say_counts("Pairs", [("to ask", prompts), ("by vote", voted)]);
    say_counts("Size", [("bytes", bytes), ("tokens at four bytes each", bytes / 4)]);
    say_counts("Note", [(SHORTENED, shortened)]);
    output.finish()
}
