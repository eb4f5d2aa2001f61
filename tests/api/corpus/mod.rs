//! Corpora in, documents out.

mod attach;
mod brat;
mod formats;

use std::path::{Path, PathBuf};

use relgraph::document::Document;
use relgraph::document::corpus::{Format, Item, Options, convert};
use tempfile::TempDir;

#[derive(Debug, Default)]
struct Outcome {
    documents: Vec<Document>,
    errors: Vec<String>,
    notices: Vec<String>,
}

impl Outcome {
    fn of(format: Format, path: &Path, options: &Options) -> Self {
        let mut outcome = Self::default();
        for item in convert(format, path, options).unwrap() {
            match item {
                Item::Document(document) => outcome.documents.push(document),
                Item::BadDocument(bad) => outcome.errors.push(bad.error.to_string()),
                Item::Fault(error) => outcome.errors.push(error.to_string()),
                Item::Notice(notice) => outcome.notices.push(notice),
            }
        }
        outcome
    }

    fn of_text(format: Format, corpus: &str, options: &Options) -> Self {
        Self::of(format, &Files::new().write("corpus", corpus), options)
    }

    /// Every pair, as `head -label-> tail`.
    fn pairs(&self) -> Vec<String> {
        self.documents.iter().flat_map(pairs).collect()
    }

    fn ids(&self) -> Vec<&str> {
        self.documents.iter().map(|document| document.id().unwrap().as_str()).collect()
    }

    #[track_caller]
    fn assert_notice(&self, part: &str) {
        assert!(self.notices.iter().any(|notice| notice.contains(part)), "{:?}", self.notices);
    }

    /// One error for each of `parts`, in order, and no others.
    #[track_caller]
    fn assert_errors(&self, parts: &[&str]) {
        let all_named = self.errors.iter().zip(parts).all(|(error, part)| error.contains(part));
        assert!(all_named && self.errors.len() == parts.len(), "{:#?}", self.errors);
    }
}

fn pairs(document: &Document) -> Vec<String> {
    let relations = document.relations().unwrap().iter();
    let pairs = relations.map(|pair| {
        let (head, tail) = (document.entity_text(pair.head), document.entity_text(pair.tail));
        format!("{head} -{}-> {tail}", pair.label.as_deref().unwrap_or("?"))
    });
    pairs.collect()
}

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}
