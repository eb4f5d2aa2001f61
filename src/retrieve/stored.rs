//! An index's folder.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::example::Passage;
use super::identity::Identity;
use super::pool::Entry;
use super::{Index, npy_header};
use crate::document::{Id, Span};
use crate::model::By;
use crate::model::folder::{self, Kind, Manifest};
use crate::network::{Checkpoint, read_file};
use crate::{Embedder, Error, Result, Runtime};

const SETTINGS: &str = "index.json";
const EXAMPLES: &str = "examples.jsonl";
const VECTORS: &str = "vectors.npy";

#[derive(Serialize, Deserialize)]
struct Settings {
    by: By,
    none_label: Option<String>,
    negatives: bool,
}

/// A line of the examples' file.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    id: Option<Id>,
    head: usize,
    tail: usize,
    label: Cow<'a, str>,
    context: Cow<'a, str>,
    head_bytes: [usize; 2],
    tail_bytes: [usize; 2],
    origin: u64,
}

fn files() -> Vec<&'static str> {
    [&Checkpoint::FILES[..], &[SETTINGS, EXAMPLES, VECTORS]].concat()
}

impl Index {
    /// Loads a saved index. A file that is not exactly as it was saved is refused by name.
    pub fn open(folder: impl AsRef<Path>, runtime: &Runtime) -> Result<Self> {
        Self::open_path(folder.as_ref(), runtime)
    }

    fn open_path(folder: &Path, runtime: &Runtime) -> Result<Self> {
        let manifest = Manifest::read_as(Kind::INDEX, folder)?;
        let loaded = Self::load(folder, runtime);
        // Checking afterwards also finds a folder that was replaced while it was being read.
        manifest.verify(folder, &files()).and(loaded)
    }

    fn load(folder: &Path, runtime: &Runtime) -> Result<Self> {
        let path = folder.join(SETTINGS);
        let Settings { by, none_label, negatives } = serde_json::from_str(&read_file(&path)?)
            .map_err(|cause| Error::model(cause).in_file(&path))?;
        let runtime = &runtime.with_one_pool()?;
        // The caller's stack may be too small for a tokenizer.
        let checkpoint = runtime.thread_pool()?.install(|| Checkpoint::open(folder, None))?;
        let embedder = Arc::new(Embedder::from_checkpoint(checkpoint, Some(by), runtime)?);
        let mut index = Self { none_label, negatives, ..Self::new(embedder.clone()) };

        let path = folder.join(EXAMPLES);
        let file = File::open(&path).map_err(|cause| Error::io(&path, cause))?;
        for (number, line) in (1..).zip(BufReader::new(file).lines()) {
            let line = line.map_err(|cause| Error::io(&path, cause))?;
            index.read_example(&line).map_err(|error| error.in_file(&path).at_line(number))?;
        }
        let values = read_vectors(&folder.join(VECTORS), index.len(), embedder.width())?;
        embedder.pool().install(|| index.vectors.add(values))?;
        Ok(index)
    }

    fn read_example(&mut self, line: &str) -> Result<()> {
        let stored: Stored = serde_json::from_str(line).map_err(Error::model)?;
        let spans =
            [stored.head_bytes, stored.tail_bytes].map(|[start, end]| Span::new(start, end));
        if spans.iter().any(|span| stored.context.get(span.range()).is_none()) {
            return Err(Error::model("an entity is not a part of its context"));
        }
        let passage = Passage { text: &stored.context, spans };
        self.pool.push(Entry {
            id: stored.id.as_ref(),
            entities: [stored.head, stored.tail],
            label: &stored.label,
            passage,
            identity: Identity::new(passage, stored.origin),
        });
        Ok(())
    }

    /// Saves it, with its embedder, to a new or empty folder, or in place of an earlier index,
    /// which a failure leaves whole.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::save_as(Kind::INDEX, folder.as_ref(), &files(), |name, out| self.write(name, out))
    }

    /// Fails if [`save`](Self::save) would refuse the folder. Worth asking before adding much.
    pub fn check_destination(folder: impl AsRef<Path>) -> Result<()> {
        folder::destination_as(Kind::INDEX, folder.as_ref()).map(drop)
    }

    /// Whether the folder has an index's manifest. Its other files may yet be damaged.
    pub fn is_saved_in(folder: impl AsRef<Path>) -> bool {
        Manifest::read_as(Kind::INDEX, folder.as_ref()).is_ok()
    }

    fn write(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        match name {
            SETTINGS => {
                let (by, none_label) = (self.embedder.by(), self.none_label.clone());
                Ok(serde_json::to_writer(
                    out,
                    &Settings { by, none_label, negatives: self.negatives },
                )?)
            }
            EXAMPLES => self.write_examples(out),
            VECTORS => {
                out.write_all(&npy_header(self.len(), self.embedder.width()))?;
                out.write_all(bytemuck::cast_slice(self.vectors.values()))
            }
            _ => self.embedder.checkpoint().write(name, out),
        }
    }

    fn write_examples(&self, out: &mut dyn Write) -> io::Result<()> {
        let bytes = |span: Span| [span.start, span.end];
        for (example, &origin) in self.pool.examples.iter().zip(&self.pool.origins) {
            let stored = Stored {
                id: example.id.clone(),
                head: example.head,
                tail: example.tail,
                label: Cow::Borrowed(&example.label),
                context: Cow::Borrowed(&example.context),
                head_bytes: bytes(example.head_span),
                tail_bytes: bytes(example.tail_span),
                origin,
            };
            writeln!(out, "{}", serde_json::to_string(&stored)?)?;
        }
        Ok(())
    }
}

fn read_vectors(path: &Path, rows: usize, width: usize) -> Result<Vec<f32>> {
    let io_error = |cause| Error::io(path, cause);
    let mut file = File::open(path).map_err(io_error)?;
    let expected = npy_header(rows, width);
    let mut header = vec![0; expected.len()];
    file.read_exact(&mut header).map_err(io_error)?;
    if header != expected {
        let cause = format!("it does not hold {rows} vectors of {width} values");
        return Err(Error::model(cause).in_file(path));
    }
    let mut values = vec![0.0; rows * width];
    file.read_exact(bytemuck::cast_slice_mut(&mut values)).map_err(io_error)?;
    Ok(values)
}
