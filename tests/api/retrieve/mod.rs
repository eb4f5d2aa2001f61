//! Indexing and retrieving, on the tiny encoders and the sample documents.

mod adding;
mod folder;
mod formats;
mod neighbours;
mod random;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use relgraph::learn::ExampleOptions;
use relgraph::model::By;
use relgraph::retrieve::{Added, Index, Retrieval, RetrieveOptions};
use relgraph::{Document, Embedder, Result};

use crate::model::{encoder, threads};

fn embedder(name: &str, by: By) -> Embedder {
    Embedder::open(&encoder(name), Some(by), &threads(2)).unwrap()
}

fn add(index: &mut Index, documents: &[Document], options: &ExampleOptions) -> Result<Added> {
    let examples = index.select(documents, options)?;
    index.add(&examples, &mut |_| ControlFlow::Continue(()))
}

fn index_of(documents: &[Document], by: By) -> Index {
    let mut index = Index::new(embedder("bert", by).into());
    add(&mut index, documents, &ExampleOptions::default()).unwrap();
    index
}

fn nearest(k: usize) -> RetrieveOptions {
    let mut options = RetrieveOptions::default();
    options.k = NonZeroUsize::new(k).unwrap();
    options
}

fn drawn(k: usize, seed: u64) -> RetrieveOptions {
    let mut options = nearest(k);
    (options.random, options.seed) = (true, seed);
    options
}

fn retrieve(index: &Index, documents: &[Document], options: &RetrieveOptions) -> Vec<Retrieval> {
    index.retrieve(documents, options).into_iter().flat_map(Result::unwrap).collect()
}

fn contexts(retrieval: &Retrieval) -> Vec<&str> {
    retrieval.neighbours.iter().map(|near| &*near.example.context).collect()
}
