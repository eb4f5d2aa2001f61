//! One run over a corpus: read, select, relabel, attach, check, and sum up.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use super::attach::Parses;
use super::format::Entries;
use super::notices::{Remark, Tally};
use super::record::Entry;
use super::relabel::Relabeller;
use super::source::{filled_lines, read_text};
use super::{Format, Item, Options};
use crate::document::{BadDocument, Document, GraphKind};
use crate::{Error, ErrorKind, Result};

/// The [`Item`]s of a corpus: documents in the corpus's order, then the notices.
pub struct Conversion {
    format: Format,
    entries: Option<Entries>,
    selection: Option<Selection>,
    relabeller: Relabeller,
    parses: Vec<Parses>,
    ready: VecDeque<Item>,
    notices: Vec<String>,
    tally: Tally,
    documents: usize,
    pairs: usize,
}

/// The ids to keep, each with its line in `file` until it has been met.
struct Selection {
    file: PathBuf,
    ids: BTreeMap<String, Option<usize>>,
}

impl Conversion {
    pub(super) fn new(format: Format, path: &Path, options: &Options) -> Result<Self> {
        if options.negatives && format != Format::SciErc {
            return Err(Error::argument(
                "negatives can be listed for the scierc format only; for others, ask for them when learning",
            ));
        }
        let (mut notices, mut faults, mut parses) = (Vec::new(), Vec::new(), Vec::new());
        let mut entries = format.read(path, &mut notices)?.peekable();
        if entries.peek().is_none() {
            return Err(Error::input("the corpus is empty").in_file(path));
        }
        for (file, kind) in
            [(&options.conllu, GraphKind::Dependency), (&options.amr, GraphKind::Amr)]
        {
            if let Some(file) = file {
                parses.push(Parses::open(file, kind, options.pairing, &mut faults)?);
            }
        }
        Ok(Self {
            format,
            entries: Some(Box::new(entries)),
            selection: options.ids.as_deref().map(Selection::open).transpose()?,
            relabeller: Relabeller::new(options),
            parses,
            ready: faults.into_iter().map(Item::Fault).collect(),
            notices,
            tally: Tally::default(),
            documents: 0,
            pairs: 0,
        })
    }

    fn take(&mut self, file: &Path, entry: Entry) {
        let Entry { id, line, document, mut remarks } = entry;
        if self.selection.as_mut().is_some_and(|selection| !selection.keeps(id.as_str())) {
            if let Ok(document) = &document {
                self.parses.iter_mut().for_each(|parses| drop(parses.claim(document)));
            }
            return;
        }
        let item = match document.and_then(|document| self.complete(document, &mut remarks)) {
            Ok(mut document) => {
                // An id that is only a line number would otherwise change with the lines left out.
                document.set_id(id.clone());
                self.documents += 1;
                self.pairs += document.relations().map_or(0, <[_]>::len);
                self.tally.add(Some(id.as_str()), remarks);
                Item::Document(document)
            }
            Err(error) => {
                let line = error.line().unwrap_or(line);
                let error = if error.kind() == ErrorKind::Io { error } else { error.at_line(line) };
                Item::BadDocument(BadDocument { id, line, error: error.in_file(file) })
            }
        };
        self.ready.push_back(item);
    }

    fn complete(&mut self, mut document: Document, remarks: &mut Vec<Remark>) -> Result<Document> {
        self.relabeller.apply(&mut document, remarks)?;
        for parses in &mut self.parses {
            parses.attach(&mut document, remarks)?;
        }
        let mut kinds = vec![GraphKind::Dependency, GraphKind::Amr];
        kinds.retain(|&kind| document.has_graph(kind));
        if !kinds.is_empty() {
            document.analyze(&kinds)?;
        }
        Ok(document)
    }

    fn sum_up(&mut self) {
        self.notices.extend(self.tally.notices());
        self.notices.extend(self.relabeller.unused_rules());
        for parses in &self.parses {
            match parses.leftovers() {
                Ok(notice) => self.notices.extend(notice),
                Err(fault) => self.ready.push_back(Item::Fault(fault)),
            }
        }
        self.ready.extend(self.selection.as_ref().and_then(Selection::unmet).map(Item::Fault));
        let mut total = format!("documents: {}, pairs: {}", self.documents, self.pairs);
        if matches!(self.format, Format::Brat | Format::SciErc | Format::Efgc) {
            total += &format!(", unrelated pairs generated: {}", self.relabeller.generated);
        }
        self.ready.extend(self.notices.drain(..).chain([total]).map(Item::Notice));
    }
}

impl Iterator for Conversion {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        while self.ready.is_empty() {
            if let Some((file, entry)) = self.entries.as_mut()?.next() {
                self.take(&file, entry);
            } else {
                self.entries = None;
                self.sum_up();
            }
        }
        self.ready.pop_front()
    }
}

impl Selection {
    fn open(file: &Path) -> Result<Self> {
        let text = read_text(file)?;
        let ids = filled_lines(&text, 1).map(|(line, id)| (id.to_owned(), Some(line))).collect();
        Ok(Self { file: file.to_owned(), ids })
    }

    fn keeps(&mut self, id: &str) -> bool {
        self.ids.get_mut(id).map(Option::take).is_some()
    }

    fn unmet(&self) -> Option<Error> {
        let unmet = || self.ids.iter().filter_map(|(id, line)| Some(((*line)?, id)));
        let ((line, id), count) = (unmet().min()?, unmet().count());
        let cause = format!("ids that no document has: {count}, first {id:?}");
        Some(Error::input(cause).in_file(&self.file).at_line(line))
    }
}
