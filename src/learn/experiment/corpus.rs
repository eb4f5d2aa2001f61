//! A corpus's files, each read once.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::condition::{Case, Shots};
use super::plan::{CorpusFiles, Plan};
use super::store::Digest;
use crate::document::{BadDocument, Document, Reader};
use crate::graph::GraphKind;
use crate::learn::labels::labelled_pairs;
use crate::learn::{ExampleOptions, Examples};
use crate::model::Job;
use crate::{Error, Result};

pub(super) struct Split {
    path: PathBuf,
    pub digest: Digest,
    pub documents: Vec<Document>,
}

impl Split {
    fn read(path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&path).map_err(|cause| Error::io(&path, cause))?;
        let documents =
            Reader::new(&bytes[..]).collect::<Result<_, _>>().map_err(|bad| fault(&path, bad))?;
        Ok(Self { path, digest: Digest::of(&bytes), documents })
    }

    pub fn examples(&self, options: &ExampleOptions) -> Result<Examples<'_>> {
        Examples::select(&self.documents, options).map_err(|error| error.in_file(&self.path))
    }

    pub fn for_testing(&self, examples: &Examples) -> Result<Examples<'_>> {
        examples.for_testing(&self.documents).map_err(|error| error.in_file(&self.path))
    }

    /// A model answers without its graphs or types if it must, so a run would otherwise carry
    /// the name of evidence that it never had.
    fn check(&self, kinds: &[GraphKind], options: &ExampleOptions) -> Result<()> {
        let refuse = |cause: &str| Err(Error::input(cause).in_file(&self.path));
        for &kind in kinds {
            if !self.documents.iter().any(|document| document.has_graph(kind)) {
                let key = if kind == GraphKind::Amr { "amr" } else { "conllu" };
                return refuse(&format!("no document has `{key}`, which the plan's cases need"));
            }
        }
        let is_typed = |document: &Document| {
            (0..document.entities().len()).any(|entity| document.entity_type(entity).is_some())
        };
        if !options.no_types && !self.documents.iter().any(is_typed) {
            return refuse("no entity has a type, and the plan asks for `types`");
        }
        let unlisted_label = options.negatives.then_some("");
        let count = |document| {
            Job::new(document, kinds, |analysis| labelled_pairs(analysis, unlisted_label))
                .map(|job| job.pairs.len())
        };
        let counts: Vec<_> = self.documents.par_iter().map(count).collect();
        match counts.into_iter().sum() {
            Ok(0_usize) => refuse("there are no labelled pairs"),
            Ok(_) => Ok(()),
            Err(bad) => Err(fault(&self.path, bad)),
        }
    }
}

fn fault(path: &Path, bad: BadDocument) -> Error {
    Error::new(bad.error.kind(), bad.error.cause()).at_line(bad.line).in_file(path)
}

pub(super) struct Corpus {
    pub train: Split,
    pub dev: Option<Split>,
    pub test: Option<Split>,
    options: ExampleOptions,
}

impl Corpus {
    pub fn read(files: &CorpusFiles, plan: &Plan) -> Result<Self> {
        let read = |path: &PathBuf| Split::read(plan.base.join(path));
        Ok(Self {
            train: read(&files.train)?,
            dev: files.dev.as_ref().map(read).transpose()?,
            test: files.test.as_ref().map(read).transpose()?,
            options: ExampleOptions {
                no_types: !plan.keys.types,
                no_unlabelled: plan.keys.unlabelled == Some(false),
                negatives: files.negatives,
                none_label: files.none_label.clone(),
                ..ExampleOptions::default()
            },
        })
    }

    pub fn options(&self, case: Case, shots: Shots, seed: u64) -> ExampleOptions {
        // The full data leaves nothing over, so its kept models do not depend on this option.
        let no_unlabelled = self.options.no_unlabelled && shots != Shots::Full;
        ExampleOptions {
            graphs: case.graphs(),
            shots: shots.limit(),
            seed,
            no_unlabelled,
            ..self.options.clone()
        }
    }

    /// Finds now what would otherwise stop the grid hours in.
    pub fn check(&self, cases: &[Case]) -> Result<()> {
        let mut kinds = Case::Both.kinds().to_vec();
        kinds.retain(|kind| cases.iter().any(|case| case.kinds().contains(kind)));
        for split in [&self.train].into_iter().chain(&self.dev).chain(&self.test) {
            split.check(&kinds, &self.options)?;
        }
        self.train.examples(&self.options(Case::Baseline, Shots::Full, 0)).map(drop)
    }
}
