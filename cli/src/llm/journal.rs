//! Lets a run go on where the last one stopped.
//!
//! Each run writes the results file afresh, in the order of its input. What was paid for is safe
//! meanwhile in a journal beside it, which only grows: the earlier answers are copied there first,
//! and a new one as soon as it arrives. The journal goes once the results hold all of it.

use std::collections::hash_map::{Entry, HashMap};
use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};
use relgraph::document::MAX_BYTES;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::record::{Answer, Record, Source};
use crate::output::write_record;

pub struct Journal {
    results: Log,
    journal: Log,
    /// The earlier runs' answers, by their request.
    saved: HashMap<String, Place>,
    unused: AtomicUsize,
}

struct Place {
    offset: u64,
    length: usize,
    is_used: AtomicBool,
}

impl Journal {
    /// Empties `path`, unless it holds anything but results.
    pub fn open(path: &Path) -> Result<Self> {
        let results = Log::open(path)?;
        match results.file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another run is writing {}", path.display()),
            // Some network file systems have no locks.
            _ => results.scan(|_, _, _| Ok(()))?,
        }
        let journal = Log::open(&path.with_added_extension("journal"))?;
        let mut saved = HashMap::new();
        let place =
            |offset, line: &[u8]| Place { offset, length: line.len(), is_used: false.into() };
        journal.scan(|request, offset, line| {
            saved.insert(request, place(offset, line));
            Ok(())
        })?;
        results.scan(|request, _, line| {
            if let Entry::Vacant(entry) = saved.entry(request) {
                let offset = journal.file.metadata()?.len() + 1;
                journal.append(&[b"\n", line].concat())?;
                entry.insert(place(offset, line));
            }
            Ok(())
        })?;
        journal.act(File::sync_all)?;
        results.act(|file| file.set_len(0))?;
        Ok(Self { results, journal, unused: saved.len().into(), saved })
    }

    /// The answer that an earlier run got.
    pub fn find(&self, request: &str) -> Result<Option<Answer>> {
        let Some(place) = self.saved.get(request) else { return Ok(None) };
        let mut line = vec![0; place.length];
        self.journal.act(|file| file.read_exact_at(&mut line, place.offset))?;
        if !place.is_used.swap(true, Relaxed) {
            self.unused.fetch_sub(1, Relaxed);
        }
        Ok(Some(serde_json::from_slice(&line)?))
    }

    /// Whether some earlier answer has not been asked for.
    pub fn has_unused(&self) -> bool {
        self.unused.load(Relaxed) > 0
    }

    /// The line break comes first, so that a write that was cut short spoils no later one.
    pub fn save(&self, record: &Record) -> Result<()> {
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, record)?;
        self.journal.append(&line)
    }

    pub fn write_result(&self, record: &impl Serialize) -> Result<()> {
        let mut line = Vec::new();
        write_record(&mut line, record)?;
        self.results.append(&line)
    }

    /// Gives the journal's path if it stays: because of answers that were `left_out` of the
    /// results, or that this input had no use for.
    pub fn close(&self, left_out: bool) -> Result<Option<&Path>> {
        self.results.act(File::sync_all)?;
        if left_out || self.has_unused() {
            return Ok(Some(&self.journal.path));
        }
        self.journal.act(|_| fs::remove_file(&self.journal.path))?;
        Ok(None)
    }
}

/// A file of result lines.
struct Log {
    path: PathBuf,
    file: File,
}

/// What tells a result or an error record from any other line.
#[derive(Deserialize)]
struct Marks {
    head_text: Option<IgnoredAny>,
    source: Option<Source>,
    line: Option<usize>,
}

impl Log {
    fn open(path: &Path) -> Result<Self> {
        ensure!(path.is_file() || !path.exists(), "{} is not a regular file", path.display());
        let file = File::options().read(true).append(true).create(true).open(path);
        let file = file.with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self { path: path.into(), file })
    }

    fn act<T>(&self, action: impl FnOnce(&File) -> std::io::Result<T>) -> Result<T> {
        action(&self.file).with_context(|| format!("cannot use {}", self.path.display()))
    }

    fn append(&self, bytes: &[u8]) -> Result<()> {
        self.act(|mut file| file.write_all(bytes))
    }

    /// Visits the request, offset and bytes of each line with a label from the LLM.
    fn scan(&self, mut visit: impl FnMut(String, u64, &[u8]) -> Result<()>) -> Result<()> {
        self.act(|mut file| file.rewind())?;
        let (mut reader, mut bytes, mut end) = (BufReader::new(&self.file), Vec::new(), 0);
        for number in 1.. {
            bytes.clear();
            let mut bounded = reader.by_ref().take(2 * MAX_BYTES as u64);
            if self.act(|_| bounded.read_until(b'\n', &mut bytes))? == 0 {
                break;
            }
            end += bytes.len() as u64;
            let line = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            let (offset, line) = (end - line.len() as u64, line.trim_ascii_end());
            let answer = parse(line).with_context(|| {
                let path = self.path.display();
                format!("{path}, line {number}: not a result of ask, so the file is left alone")
            })?;
            if let (Some(_), Some(request)) = (answer.label, answer.request) {
                visit(request, offset, line)?;
            }
        }
        Ok(())
    }
}

/// `None` for a foreign line. One that is blank or half written is an answer without a label.
fn parse(line: &[u8]) -> Option<Answer> {
    match serde_json::from_slice::<Answer>(line) {
        Ok(answer) => {
            let Marks { head_text, source, line } = serde_json::from_slice(line).ok()?;
            let is_ours =
                head_text.and(source).is_some() || line.and(answer.error.as_ref()).is_some();
            is_ours.then_some(answer)
        }
        Err(error) => {
            let begins_well = line.iter().zip(br#"{"id":"#).all(|(a, b)| a == b);
            (error.is_eof() && begins_well).then(Answer::default)
        }
    }
}
