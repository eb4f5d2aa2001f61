//! One run over an input: each pair is settled by its vote, an earlier run or the LLM, and written.

use std::process::ExitCode;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use relgraph::document::{BadDocument, Document};
use relgraph::retrieve::ask::{Found, Prompt, Prompter};
use relgraph::retrieve::{Index, Retrieval};
use serde::Serialize;

use super::ordered::map_in_order;
use super::record::{Answer, Pair, Record, Source, messages};
use super::response::Reply;
use super::tally::Tally;
use super::{Client, Journal};
use crate::output::Output;
use crate::progress;

/// After this many pairs in a row, the server is taken to be down.
const MAX_OUTAGES: usize = 8;

/// English has four or five. Far more means that the server did not read the whole prompt.
const MAX_CHARACTERS_PER_TOKEN: usize = 7;

/// A pair, or the document that gave none.
pub type Job = Result<Question, BadDocument>;

pub struct Question {
    pub pair: Pair,
    pub line: usize,
    /// Whether the document listed the pair. Of the others, only real relations are reported.
    is_listed: bool,
    pub retrieval: Retrieval,
    /// `None` if the vote stands.
    pub prompt: Option<relgraph::Result<Prompt>>,
}

impl Question {
    pub fn new(document: &Document, retrieval: Retrieval, prompter: &Prompter) -> Self {
        Self {
            pair: Pair::new(document, &retrieval),
            line: document.line().unwrap_or(1),
            is_listed: document.relations().is_some(),
            prompt: prompter.should_ask(&retrieval).then(|| prompter.prompt(document, &retrieval)),
            retrieval,
        }
    }
}

pub struct Outcome {
    pub record: Record,
    line: usize,
    is_listed: bool,
    pub origin: Origin,
    /// Whether the budget left out some of its neighbours.
    pub is_shortened: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Vote,
    EarlierRun,
    Reply,
    Failure,
    Outage,
    /// The run stopped before the pair's turn.
    Unasked,
}

pub struct Session<'a> {
    pub index: &'a Index,
    pub prompter: &'a Prompter,
    pub client: Client,
    /// Without one, results go to standard output.
    pub journal: Option<Journal>,
    pub bar: ProgressBar,
}

impl Session<'_> {
    pub fn run(&self, mut jobs: impl Iterator<Item = Job>, input_name: &str) -> Result<ExitCode> {
        // A stopped run reads on only to put the earlier answers back into the results.
        let has_unused = || self.journal.as_ref().is_some_and(Journal::has_unused);
        let goes_on = || self.client.stop_cause().is_none() || has_unused();
        let jobs = std::iter::from_fn(|| goes_on().then(|| jobs.next())?);

        let (mut output, mut tally) = (Output::new(input_name), Tally::default());
        let settle = |job: Job| job.map(|question| self.settle(question));
        let written = map_in_order(jobs, self.client.concurrency(), settle, |settled| {
            let written = match settled {
                Ok(outcome) => outcome.and_then(|it| self.report(&it, &mut output, &mut tally)),
                Err(bad) => {
                    self.bar.suspend(|| output.report(&bad));
                    self.write(&bad, &mut output)
                }
            };
            written.inspect_err(|error| self.client.stop(&error.to_string()))
        });
        self.bar.finish_and_clear();
        tally.summarise(&self.client.changes());
        written?;
        if let Some(journal) = &self.journal
            && let Some(path) = journal.close(tally.left_out)?
        {
            let path = path.display();
            progress::say(format_args!("{path} keeps the answers that are not in the results"));
        }
        match (self.client.stop_cause(), &self.journal) {
            (Some(cause), Some(_)) => bail!("stopped, and the same command goes on: {cause}"),
            (Some(cause), None) => bail!("stopped: {cause}"),
            (None, _) => output.finish(),
        }
    }

    fn settle(&self, question: Question) -> Result<Outcome> {
        let Question { pair, line, is_listed, retrieval, prompt } = question;
        let Retrieval { label: vote, notes, neighbours, .. } = retrieval;
        let (origin, answer) = match &prompt {
            None => (Origin::Vote, Answer { label: Some(vote.to_string()), ..Answer::default() }),
            Some(Err(error)) => (Origin::Failure, Answer::failed(error)),
            Some(Ok(prompt)) => self.answer(prompt)?,
        };
        let source = if origin == Origin::Vote { Source::Vote } else { Source::Llm };
        let demonstrations = prompt.and_then(Result::ok).map(|prompt| prompt.demonstrations);
        let record = Record { pair, answer, source, vote, demonstrations, notes };
        if let (Some(journal), Origin::Reply, Some(_)) =
            (&self.journal, origin, &record.answer.label)
        {
            journal.save(&record)?;
        }
        let is_shortened = demonstrations.is_some_and(|shown| shown < neighbours.len());
        Ok(Outcome { record, line, is_listed, origin, is_shortened })
    }

    fn answer(&self, prompt: &Prompt) -> Result<(Origin, Answer)> {
        let (messages, labels) = (messages(prompt), self.index.labels());
        let request = self.client.fingerprint(&messages, labels);
        if let Some(journal) = &self.journal
            && let Some(answer) = journal.find(&request)?
            && labels.iter().any(|label| answer.label.as_deref() == Some(label))
        {
            return Ok((Origin::EarlierRun, answer));
        }
        Ok(match self.client.ask(&messages, labels) {
            None => (Origin::Unasked, Answer::default()),
            Some(Ok(reply)) => (Origin::Reply, self.read(prompt, &reply, request)),
            Some(Err(failure)) if failure.is_outage => {
                (Origin::Outage, Answer::failed(failure.cause))
            }
            Some(Err(failure)) => (Origin::Failure, Answer::failed(failure.cause)),
        })
    }

    fn read(&self, prompt: &Prompt, reply: &Reply, request: String) -> Answer {
        let secrets = self.client.secrets();
        let reading = self.prompter.read(&reply.content, reply.finished);
        let error = reading.label.is_none().then(|| match reading.found {
            Found::NoAnswer => format!("no answer: {}", secrets.excerpt(&reply.excuse)),
            Found::Several => "the answer names several labels".into(),
            _ => "the answer names no label".into(),
        });
        let sent = prompt.system.iter().chain([&prompt.user]).flat_map(|text| text.chars()).count();
        // Ollama has counted 0 for a prompt that it had cached.
        let too_few = 1..(sent / MAX_CHARACTERS_PER_TOKEN) as u64;
        Answer {
            label: reading.label.map(|label| label.to_string()),
            error,
            found: Some(reading.found.as_str().into()),
            answer: Some(secrets.hide(&reply.content)),
            prompt_tokens: reply.prompt_tokens,
            completion_tokens: reply.completion_tokens,
            prompt_cut: reply.prompt_tokens.is_some_and(|tokens| too_few.contains(&tokens)),
            request: Some(request),
        }
    }

    fn report(&self, outcome: &Outcome, output: &mut Output, tally: &mut Tally) -> Result<()> {
        let Outcome { record, line, origin, .. } = outcome;
        if *origin == Origin::Unasked {
            return Ok(());
        }
        if record.answer.prompt_cut && tally.prompts_cut == 0 {
            self.bar.suspend(|| {
                progress::say(
                    "warning: the server counts far fewer tokens than were sent, so it may be \
                     cutting prompts: enlarge its context, or lower --budget",
                )
            });
        }
        if let Some(cause) = record.answer.error.as_ref().filter(|cause| tally.is_news(cause)) {
            self.bar.suspend(|| output.report(format_args!("line {line}: {cause}")));
        }
        tally.add(outcome);
        output.count(&record.notes);
        if tally.outages_in_a_row == MAX_OUTAGES {
            self.client.stop(&format!("the server failed {MAX_OUTAGES} pairs in a row"));
        }
        self.bar.set_position(*line as u64);
        self.bar.set_message(tally.brief());

        let label = record.answer.label.as_deref();
        if !outcome.is_listed && label.is_some() && label == self.index.none_label() {
            tally.left_out |= record.source == Source::Llm;
            return Ok(());
        }
        self.write(record, output)
    }

    fn write(&self, record: &impl Serialize, output: &mut Output) -> Result<()> {
        match &self.journal {
            Some(journal) => journal.write_result(record),
            None => output.record(record).and_then(|()| output.flush()),
        }
    }
}
