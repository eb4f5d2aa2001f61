//! A whole file of documents or of Penman graphs, for an embedder to learn from.

use std::path::Path;

use anyhow::{Result, ensure};
use relgraph::Document;
use relgraph::graph::Graph;

use crate::input::{Input, Item};

const MOST_LISTED: usize = 100;

#[derive(Default)]
pub struct Unlabelled {
    pub name: String,
    pub documents: Vec<Document>,
    pub graphs: Vec<Graph>,
}

impl Unlabelled {
    /// Fails, listing them, if any records cannot be read.
    pub fn read(path: &Path) -> Result<Self> {
        let input = Input::open(path)?;
        let mut file = Self { name: input.name().to_owned(), ..Self::default() };
        let mut faults = Vec::new();
        for item in input.documents_or_graphs().flatten() {
            faults.extend(match item {
                Item::Document(line) => {
                    line.parse().map(|it| file.documents.push(it)).err().map(|bad| bad.to_string())
                }
                Item::Graph(record) => {
                    let graph = record.and_then(|record| record.parse());
                    graph.map(|it| file.graphs.push(it)).err().map(|error| error.to_string())
                }
            });
        }
        let (count, listed) = (faults.len(), faults[..faults.len().min(MOST_LISTED)].join("\n  "));
        ensure!(count == 0, "{}: cannot learn from {count} of the records:\n  {listed}", file.name);
        Ok(file)
    }
}
