//! Embedding pairs and graphs, before and after training.

mod training;
mod vectors;

use relgraph::graph::Graph;
use relgraph::model::{By, Embedding};
use relgraph::{Document, Embedder, Precision};

use crate::model::{encoder, pair, threads};

fn open(name: &str, by: By) -> Embedder {
    let mut runtime = threads(2);
    runtime.precision = Precision::F32;
    Embedder::open(&encoder(name), Some(by), &runtime).unwrap()
}

/// A pair between the [bracketed] words, and the sentence's graph.
fn parsed(marked: &str, graph: &str) -> Document {
    let mut document = pair(marked, "related");
    document.set_amr(format!("# ::snt {}\n{graph}", document.text())).unwrap();
    document
}

fn graph(text: &str) -> Graph {
    Graph::from_penman(text).unwrap()
}

fn embed(embedder: &Embedder, documents: &[Document]) -> Vec<Embedding> {
    embedder.embed(documents).into_iter().flat_map(Result::unwrap).collect()
}

fn vectors(embedder: &Embedder, documents: &[Document]) -> Vec<Vec<f32>> {
    embed(embedder, documents).into_iter().map(|embedding| embedding.vector).collect()
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
