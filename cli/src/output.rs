//! Writes results to standard output, and errors both in their place and on standard error.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use relgraph::document::{BadDocument, Document, Note};
use serde::Serialize;

use crate::progress;

/// Buffered results. Call [`flush`](Self::flush) after each chunk of input, and
/// [`finish`](Self::finish) at the end.
pub struct Output {
    stdout: BufWriter<Stdout>,
    input_name: String,
    failed: bool,
    outlives_reader: bool,
    notes: BTreeMap<Note, usize>,
}

impl Output {
    /// `input_name` is what messages about bad documents call their file.
    pub fn new(input_name: &str) -> Self {
        let stdout = BufWriter::with_capacity(1 << 16, io::stdout());
        let (input_name, notes) = (input_name.to_owned(), BTreeMap::new());
        Self { stdout, input_name, failed: false, outlives_reader: false, notes }
    }

    /// Goes on when standard output is closed, for a command that also writes a file.
    pub fn outlive_reader(&mut self) {
        self.outlives_reader = true;
    }

    /// Gives each result to `write`, puts errors in their documents' places, and flushes.
    pub fn answers<T>(
        &mut self,
        documents: &[Result<Document, BadDocument>],
        answers: Vec<Result<Vec<T>, BadDocument>>,
        mut write: impl FnMut(&mut Self, &Document, &T) -> Result<()>,
    ) -> Result<()> {
        for (document, answer) in documents.iter().zip(&answers) {
            match (document, answer) {
                (Ok(document), Ok(results)) => {
                    results.iter().try_for_each(|result| write(self, document, result))?;
                }
                (Err(bad), _) | (_, Err(bad)) => self.bad_document(bad)?,
            }
        }
        self.flush()
    }

    /// Counts a result's notes, for [`finish`](Self::finish) to sum up.
    pub fn count(&mut self, notes: &[Note]) {
        notes.iter().for_each(|&note| *self.notes.entry(note).or_default() += 1);
    }

    /// Writes `record` as a line of JSON.
    pub fn record(&mut self, record: &impl Serialize) -> Result<()> {
        let outcome = write_record(&mut self.stdout, record);
        self.check(outcome)
    }

    /// Writes text that is ready, such as lines that other threads made with [`write_record`].
    pub fn text(&mut self, text: impl AsRef<[u8]>) -> Result<()> {
        let outcome = self.stdout.write_all(text.as_ref());
        self.check(outcome)
    }

    /// Writes the error record in the document's place, and reports it.
    pub fn bad_document(&mut self, bad: &BadDocument) -> Result<()> {
        self.report(bad);
        self.record(bad)
    }

    /// Reports a fault whose message begins with its line, and makes the exit status 1.
    pub fn report(&mut self, fault: impl Display) {
        self.failed = true;
        let _ = io::stderr().write_all(format!("error: {}, {fault}\n", self.input_name).as_bytes());
    }

    pub fn flush(&mut self) -> Result<()> {
        let outcome = self.stdout.flush();
        self.check(outcome)
    }

    pub fn finish(mut self) -> Result<ExitCode> {
        self.flush()?;
        say_notes(&self.notes);
        Ok(ExitCode::from(u8::from(self.failed)))
    }

    /// A closed pipe, as after `| head`, means that the reader has all it wants.
    fn check(&self, outcome: io::Result<()>) -> Result<()> {
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            if self.outlives_reader {
                return Ok(());
            }
            std::process::exit(self.failed.into());
        }
        outcome.context("cannot write to standard output")
    }
}

/// Writes `record` as a line of JSON.
pub fn write_record(out: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, record)?;
    out.write_all(b"\n")
}

/// Says how many results had each note, if any had.
pub fn say_notes(notes: &BTreeMap<Note, usize>) {
    let counts =
        Vec::from_iter(notes.iter().map(|(note, count)| format!("{} {count}", note.as_str())));
    if !counts.is_empty() {
        progress::say(format_args!("Pairs with a note: {}", counts.join(", ")));
    }
}
