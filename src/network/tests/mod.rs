//! The encoders against `transformers`. `tests/encoders/README.md` describes the checkpoints.

mod checkpoints;
mod pairs;
mod tokenizers;

use std::fs;
use std::path::PathBuf;

use burn_flex::Flex;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::{Batch, Checkpoint, Encode, Pieces};
use crate::Result;
use crate::compute::{Burn, Compute, ComputeTask, Cpu};
use crate::testing::{Portable, relative_error, tiny};

const TINY: [&str; 5] = ["bert", "bert-legacy", "distilbert", "roberta", "xlm-roberta"];

/// A text's ids, and the first columns of its states in the two top layers.
#[derive(Deserialize)]
struct Reference {
    text: String,
    ids: Vec<u32>,
    top: Vec<f32>,
    below: Vec<f32>,
}

fn open(name: &str) -> Checkpoint {
    Checkpoint::open(&tiny(name), None).unwrap()
}

fn references(name: &str) -> Vec<Reference> {
    let lines = fs::read_to_string(tiny(&format!("references/{name}.jsonl"))).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn pieces(checkpoint: &Checkpoint, text: &str) -> Pieces {
    let mut pieces = Pieces::default();
    checkpoint.tokenizer.split(text, 0..text.len(), &mut pieces).unwrap();
    pieces
}

fn load(checkpoint: &Checkpoint, compute: impl Compute) -> Result<Box<dyn Encode>> {
    checkpoint.run(compute)
}

/// The relative error of the sum of the top one or two layers, with all texts in one batch.
fn error(encoder: &dyn Encode, references: &[Reference], layers: usize) -> f32 {
    let (mut batch, mut expected) = (Batch::default(), Vec::new());
    for Reference { ids, top, below, .. } in references {
        batch.push(ids);
        expected.extend(top.iter().zip(below).map(|(top, below)| [*top, top + below][layers - 1]));
    }
    let states = encoder
        .encode(&batch, &Vec::from_iter(0..batch.texts.ids.len() as u32), layers)
        .states
        .unwrap();
    let columns = expected.len() / batch.texts.ids.len();
    let found = Vec::from_iter(states.rows().flat_map(|row| &row[..columns]).copied());
    relative_error(&found, &expected)
}

#[track_caller]
fn assert_same_ids(checkpoint: &Checkpoint, name: &str) {
    let tokenizer = &checkpoint.tokenizer;
    for Reference { text, ids, .. } in references(name) {
        let inner = pieces(checkpoint, &text).ids;
        assert_eq!(
            [&[tokenizer.start_id], &inner[..], &[tokenizer.end_id]].concat(),
            ids,
            "{name}"
        );
    }
}

#[track_caller]
fn assert_same_states(checkpoint: &Checkpoint, compute: impl Compute, name: &str, tolerance: f32) {
    let encoder = load(checkpoint, compute).unwrap();
    for layers in [1, 2] {
        let error = error(&*encoder, &references(name), layers);
        assert!(error < tolerance, "{name}: the relative error of {layers} layers is {error}");
    }
}

/// A copy of a tiny encoder, to edit.
struct Folder(TempDir);

impl Folder {
    fn of(name: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for entry in fs::read_dir(tiny(name)).unwrap().flatten() {
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    /// What a model's folder would hold of the checkpoint.
    fn saved(checkpoint: &Checkpoint) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for file in Checkpoint::FILES {
            checkpoint.write(file, &mut fs::File::create(folder.path(file)).unwrap()).unwrap();
        }
        folder
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(file), contents).unwrap();
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.path(file)).unwrap();
    }

    fn save_on_windows(&self, file: &str) {
        let text = String::from_utf8(self.read(file)).unwrap();
        self.write(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }

    fn json(&self, file: &str) -> Value {
        serde_json::from_slice(&self.read(file)).unwrap()
    }

    /// Sets the keys that `changes` has.
    fn set(&self, file: &str, changes: Value) {
        let mut json = self.json(file);
        json.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.write(file, json.to_string());
    }

    fn open(&self) -> Checkpoint {
        Checkpoint::open(self.0.path(), None).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, parts: &[&str]) {
        let loaded = Checkpoint::open(self.0.path(), None).and_then(|found| load(&found, Cpu::F32));
        let message = loaded.err().expect("it should be refused").to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{parts:?}: {message}");
    }
}

#[test]
fn pieces_match_transformers() {
    TINY.into_iter().for_each(|name| assert_same_ids(&open(name), name));
}

#[test]
fn f32_states_match_transformers_on_the_cpu_and_on_burn() {
    for name in TINY {
        assert_same_states(&open(name), Cpu::F32, name, 1e-5);
        assert_same_states(&open(name), Burn::<Flex>::new(Default::default()), name, 1e-5);
    }
    assert_same_states(&open("bert"), Burn::<Portable>::new(Default::default()), "bert", 1e-5);
}

#[test]
fn int8_states_are_close() {
    TINY.into_iter().for_each(|name| assert_same_states(&open(name), Cpu::Int8, name, 0.04));
}

#[test]
fn some_rows_are_those_of_the_whole() {
    let mut batch = Batch::default();
    for reference in references("bert") {
        batch.push(&reference.ids);
    }
    for cpu in [Cpu::F32, Cpu::Int8] {
        let encoder = load(&open("bert"), cpu).unwrap();
        let whole = encoder
            .encode(&batch, &Vec::from_iter(0..batch.texts.ids.len() as u32), 3)
            .states
            .unwrap();
        for rows in [&[20][..], &[0, 5, 30]] {
            let expected = rows.iter().map(|&row| whole.row(row as usize));
            assert!(
                encoder.encode(&batch, rows, 3).states.unwrap().rows().eq(expected),
                "{cpu:?}, rows {rows:?}"
            );
        }
    }
}

#[test]
fn a_saved_checkpoint_keeps_its_pieces_and_the_layers_that_are_read() {
    for name in TINY {
        let mut checkpoint = open(name);
        let (layers, whole) = (checkpoint.config.layers - 1, Folder::saved(&checkpoint));
        checkpoint.keep_layers(layers).unwrap();
        let cut = Folder::saved(&checkpoint);
        assert!(cut.read("model.safetensors").len() < whole.read("model.safetensors").len());
        assert_eq!(cut.open().config.layers, layers);
        assert_same_ids(&cut.open(), name);

        let mut references = references(name);
        references.iter_mut().for_each(|reference| reference.top = reference.below.clone());
        assert!(error(&*load(&cut.open(), Cpu::F32).unwrap(), &references, 1) < 1e-5, "{name}");
    }
}

#[test]
#[ignore = "needs four encoders in ~/.cache/huggingface"]
fn pretrained_encoders_match_transformers() {
    for (owner, name) in [
        ("google-bert", "bert-base-uncased"),
        ("FacebookAI", "roberta-base"),
        ("FacebookAI", "xlm-roberta-base"),
        ("distilbert", "distilbert-base-uncased"),
    ] {
        let cache = std::env::home_dir().unwrap().join(".cache/huggingface/hub");
        let repository = cache.join(format!("models--{owner}--{name}"));
        let commit = fs::read_to_string(repository.join("refs/main")).unwrap();
        let folder = repository.join("snapshots").join(commit.trim());
        let checkpoint = Checkpoint::open(&folder, None).unwrap();
        assert_same_ids(&checkpoint, name);

        let measure =
            |encoder: Result<Box<dyn Encode>>| error(&*encoder.unwrap(), &references(name), 1);
        let f32 = measure(load(&checkpoint, Cpu::F32));
        let burn = measure(load(&checkpoint, Burn::<Flex>::new(Default::default())));
        let int8 = measure(load(&checkpoint, Cpu::Int8));
        println!("{name}: f32 {f32:.1e}, burn {burn:.1e}, int8 {int8:.1e}");
        assert!(f32 < 1e-4 && burn < 1e-4 && int8 < 0.15);
    }
}
