//! Reads a file or standard input in bounded chunks.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use relgraph::document::{BadDocument, Document, Line, Lines};
use relgraph::graph::penman::{Reader, Record};

/// A chunk ends with the item that takes it past this many bytes, or this many items.
const CHUNK_BYTES: usize = 1 << 20;
const CHUNK_ITEMS: usize = 4096;

/// How far to look for the first character, which tells documents from Penman.
const LONGEST_LEAD: u64 = 1 << 16;

/// A part of an input that is either all documents or all Penman.
pub enum Item {
    Document(Line),
    Graph(relgraph::Result<Record<'static>>),
}

/// An open file, or standard input.
pub struct Input {
    name: String,
    reader: Box<dyn BufRead + Send>,
    /// Known for a regular file, which never keeps its reader waiting.
    size: Option<u64>,
}

impl Input {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        let (name, source, size): (_, Box<dyn Read + Send>, _) = if path == "-" {
            ("standard input".to_owned(), Box::new(io::stdin()), None)
        } else {
            let name = path.display().to_string();
            let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
            let metadata = file.metadata().with_context(|| format!("cannot open {name}"))?;
            if metadata.is_dir() {
                bail!("{name} is a folder, not a file");
            }
            (name, Box::new(file), metadata.is_file().then_some(metadata.len()))
        };
        Ok(Self { name, reader: Box::new(BufReader::with_capacity(1 << 16, source)), size })
    }

    /// What messages call the input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The documents in order, each chunk parsed in parallel.
    pub fn documents(self) -> impl Iterator<Item = Vec<Result<Document, BadDocument>>> {
        self.lines().map(|lines| lines.par_iter().map(Line::parse).collect())
    }

    /// The unparsed lines, for a command that parses and answers each in one parallel step.
    pub fn lines(self) -> impl Iterator<Item = Vec<Line>> {
        self.chunks(Lines::new, |line| line.bytes().len())
    }

    pub fn documents_or_graphs(self) -> impl Iterator<Item = Vec<Item>> {
        self.chunks(read_items, |item| match item {
            Item::Document(line) => line.bytes().len(),
            Item::Graph(record) => record.as_ref().map_or(0, |record| record.bytes().len()),
        })
    }

    /// Groups the items that `read` makes of the input; `bytes` is the size of one. From a pipe, a
    /// chunk is what has arrived, so a program that waits for its answers gets them.
    pub fn chunks<T, I>(
        self,
        read: impl FnOnce(Box<dyn BufRead + Send>) -> I,
        bytes: fn(&T) -> usize,
    ) -> Box<dyn Iterator<Item = Vec<T>>>
    where
        T: Send + 'static,
        I: Iterator<Item = T> + Send + 'static,
    {
        let mut items = read(self.reader);
        if self.size.is_none() {
            return Box::new(Arrivals::of(items, bytes));
        }
        Box::new(std::iter::from_fn(move || {
            let mut chunk = Chunk::default();
            while !chunk.is_full()
                && let Some(item) = items.next()
            {
                chunk.push(item, bytes);
            }
            (!chunk.items.is_empty()).then_some(chunk.items)
        }))
    }
}

/// Input that begins like JSON is documents, and anything else is Penman.
fn read_items(mut input: Box<dyn BufRead + Send>) -> Box<dyn Iterator<Item = Item> + Send> {
    let mut lead = Vec::new();
    // A failed read fails again for the reader below, which reports it.
    for byte in input.by_ref().take(LONGEST_LEAD).bytes().map_while(Result::ok) {
        lead.push(byte);
        if byte.is_ascii_graphic() {
            break;
        }
    }
    let is_json = matches!(lead.last(), Some(b'{' | b'['));
    let input = Cursor::new(lead).chain(input);
    if is_json {
        Box::new(Lines::new(input).map(Item::Document))
    } else {
        Box::new(Reader::new(input).map(Item::Graph))
    }
}

struct Chunk<T> {
    items: Vec<T>,
    bytes: usize,
}

impl<T> Default for Chunk<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bytes: 0 }
    }
}

impl<T> Chunk<T> {
    fn push(&mut self, item: T, bytes: fn(&T) -> usize) {
        self.bytes += bytes(&item);
        self.items.push(item);
    }

    fn is_full(&self) -> bool {
        self.bytes >= CHUNK_BYTES || self.items.len() >= CHUNK_ITEMS
    }
}

/// Chunks that a thread of their own fills while the last one is being answered.
struct Arrivals<T> {
    /// The chunk being filled, and the signal that it was taken.
    shared: Arc<(Mutex<Chunk<T>>, Condvar)>,
    /// One message for each chunk that is begun; it closes at the end of the input.
    begun: Receiver<()>,
}

impl<T: Send + 'static> Arrivals<T> {
    fn of(items: impl Iterator<Item = T> + Send + 'static, bytes: fn(&T) -> usize) -> Self {
        let shared = Arc::new((Mutex::new(Chunk::default()), Condvar::new()));
        let (begin, begun) = mpsc::channel();
        let arrivals = Self { shared: shared.clone(), begun };
        std::thread::spawn(move || -> Option<()> {
            let (chunk, taken) = &*shared;
            for item in items {
                let mut chunk =
                    taken.wait_while(chunk.lock().ok()?, |chunk| chunk.is_full()).ok()?;
                chunk.push(item, bytes);
                if chunk.items.len() == 1 {
                    begin.send(()).ok()?;
                }
            }
            None
        });
        arrivals
    }
}

impl<T> Iterator for Arrivals<T> {
    type Item = Vec<T>;

    fn next(&mut self) -> Option<Vec<T>> {
        self.begun.recv().ok()?;
        let (chunk, taken) = &*self.shared;
        let chunk = std::mem::take(&mut *chunk.lock().ok()?);
        taken.notify_one();
        Some(chunk.items)
    }
}
