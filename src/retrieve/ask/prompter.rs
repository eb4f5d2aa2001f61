//! Builds a pair's prompt from its neighbours.

use std::sync::Arc;

use super::names::Names;
use super::quote::{bare, mention, quote};
use super::template::Section;
use super::{PromptOptions, Reading, reading};
use crate::document::Document;
use crate::retrieve::Retrieval;
use crate::{Error, Result};

const NONE_DESCRIPTION: &str = "no other label fits";

/// Builds prompts and reads their answers, for one set of labels. Threads may share it.
#[derive(Clone, Debug)]
pub struct Prompter {
    options: PromptOptions,
    names: Names,
    label_list: String,
    instructions: String,
}

/// The messages for one pair.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    /// The instructions, if they were to be a message of their own.
    pub system: Option<String>,
    pub user: String,
    /// How many of the nearest neighbours it shows.
    pub demonstrations: usize,
}

impl Prompt {
    /// The length that counts against the budget.
    pub fn bytes(&self) -> usize {
        self.system.as_ref().map_or(0, String::len) + self.user.len()
    }
}

impl Prompter {
    /// `labels` and `none_label` are those of the index.
    pub fn new(
        labels: &[Arc<str>],
        none_label: Option<&str>,
        options: &PromptOptions,
    ) -> Result<Self> {
        let names = Names::new(labels, none_label)?;
        let descriptions = &options.descriptions.0;
        let is_label = |name: &str| labels.iter().any(|label| **label == *name);
        if let Some(name) = descriptions.keys().find(|name| !is_label(name)) {
            return Err(Error::argument(format_args!(
                "{name:?} has a description but is not a label; the labels are {labels:?}"
            )));
        }
        let lines = names.iter().map(|name| {
            let given = descriptions.get(&*name.label).map(|text| bare(text));
            match given.filter(|text| !text.is_empty()) {
                Some(description) => format!("- {}: {description}", name.shown),
                None if name.is_none_label => format!("- {}: {NONE_DESCRIPTION}", name.shown),
                None => format!("- {}", name.shown),
            }
        });
        let label_list = Vec::from_iter(lines).join("\n");
        let mut instructions = options.template.instructions.fill([&label_list, "", "", "", ""]);
        if options.system {
            instructions.truncate(instructions.trim_end().len());
        }
        if instructions.len() >= options.budget {
            return Err(Error::argument(format_args!(
                "the instructions alone take {} bytes, and the budget is {}",
                instructions.len(),
                options.budget
            )));
        }
        Ok(Self { options: options.clone(), names, label_list, instructions })
    }

    /// False if so many neighbours have the label of their vote that it is to stand.
    pub fn should_ask(&self, retrieval: &Retrieval) -> bool {
        self.options.agreement.is_none_or(|agreement| retrieval.score < agreement.0)
    }

    /// The prompt for a pair of `document`, with as many of its nearest neighbours as fit.
    pub fn prompt(&self, document: &Document, retrieval: &Retrieval) -> Result<Prompt> {
        let PromptOptions { template, budget, system, .. } = &self.options;
        let &Retrieval { head, tail, context, .. } = retrieval;
        let text = (document.text().get(context.range()))
            .filter(|_| head.max(tail) < document.entities().len())
            .ok_or_else(|| Error::argument("the neighbours were retrieved for another document"))?;
        let pair = [head, tail].map(|entity| {
            let start = document.entities()[entity].span.start.saturating_sub(context.start);
            (document.entity_text(entity), start)
        });
        let mut room = budget - self.instructions.len();
        let query = self.fit(&template.query, text, pair, "", &mut room).ok_or_else(|| {
            Error::limit(format_args!(
                "the pair does not fit the budget of {budget} bytes even without demonstrations: \
                 its text has {} and the instructions {}",
                text.len(),
                self.instructions.len()
            ))
        })?;

        let shown = retrieval.neighbours.iter().filter(|_| !template.example.is_empty());
        let examples = Vec::from_iter(shown.map_while(|neighbour| {
            let example = &neighbour.example;
            let head = (&*example.head_text, example.head_span.start);
            let tail = (&*example.tail_text, example.tail_span.start);
            self.fit(&template.example, &example.context, [head, tail], &example.label, &mut room)
        }));
        let (system, opening) = match &self.instructions {
            instructions if *system && !instructions.is_empty() => (Some(instructions.clone()), ""),
            instructions => (None, instructions.as_str()),
        };
        let user = [opening, &examples.concat(), &query].concat();
        Ok(Prompt { system, user, demonstrations: examples.len() })
    }

    /// The label that `answer` names. It is not `finished` if the limit on tokens cut it off.
    pub fn read(&self, answer: &str, finished: bool) -> Reading {
        reading::read(&self.names, answer, finished)
    }

    /// Fills `section` and takes its length from `room`, unless it is too long.
    fn fit(
        &self,
        section: &Section,
        text: &str,
        entities: [(&str, usize); 2],
        label: &str,
        room: &mut usize,
    ) -> Option<String> {
        // A huge sentence may have many pairs, so it is refused unread.
        if text.len() > self.options.budget {
            return None;
        }
        let [head, tail] = entities.map(|(entity, start)| mention(text, entity, start));
        let filled = section.fill([&self.label_list, &quote(text), &head, &tail, &bare(label)]);
        *room = room.checked_sub(filled.len())?;
        Some(filled)
    }
}
