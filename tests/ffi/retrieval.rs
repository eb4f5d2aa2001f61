//! Embedding, retrieving and prompting give C what they give Rust.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use relgraph::learn::{EncoderOptions, GraphCorpus, TrainOptions, train_embedder};
use relgraph::model::Embedder;
use relgraph::retrieve::ask::{Descriptions, PromptOptions, Prompter};
use relgraph::retrieve::{Index, RetrieveOptions};
use relgraph::{Document, Precision, Runtime};

use crate::program::{Program, repo};
use crate::{ENCODER, INPUT, TRAIN, documents_in};

pub fn index_sample(embedder: Embedder) -> Index {
    let mut index = Index::new(embedder.into());
    let documents = documents_in(TRAIN);
    let examples = index.select(&documents, &Default::default()).unwrap();
    index.add(&examples, &mut |_| ControlFlow::Continue(())).unwrap();
    index
}

pub fn nearest_three() -> RetrieveOptions {
    let mut options = RetrieveOptions::default();
    options.k = NonZeroUsize::new(3).unwrap();
    options
}

fn sound_documents(path: &str) -> Vec<Document> {
    documents_in(path).into_iter().map(Result::unwrap).collect()
}

fn train_sample() -> Embedder {
    let mut options = TrainOptions::default();
    (options.architecture, options.objective) = ("tagsim".parse().ok(), "tension".parse().ok());
    [options.epochs, options.batch_size] = [1, 16].map(NonZeroUsize::new);
    let (mut encoder, mut runtime) = (EncoderOptions::new(repo(ENCODER)), Runtime::default());
    (options.seed, encoder.layers, runtime.precision) = (5, Some(1), Precision::F32);
    let documents = sound_documents(TRAIN);
    let corpus = GraphCorpus::Documents(&Vec::from_iter(&documents));
    let observer = &mut |_| ControlFlow::Continue(());
    train_embedder(&corpus, &encoder, &options, &runtime, observer).unwrap()
}

/// The text that `show` makes of each pair of each document, a line each.
fn lines<T, E: std::fmt::Debug>(
    documents: &[Document],
    answers: Vec<Result<Vec<T>, E>>,
    show: impl Fn(&Document, &T) -> String,
) -> String {
    let of_document = |(document, pairs): (_, Result<Vec<T>, E>)| {
        String::from_iter(pairs.unwrap().iter().map(|pair| show(document, pair) + "\n"))
    };
    documents.iter().zip(answers).map(of_document).collect()
}

#[test]
fn c_gets_the_vectors_neighbours_and_prompts_that_rust_gets() {
    let (embedder, input) = (train_sample(), &sound_documents(INPUT));
    let mut expected = lines(input, embedder.embed(input), |document, pair| {
        serde_json::to_string(&pair.record(document)).unwrap()
    });

    let (index, mut options) = (index_sample(embedder), nearest_three());
    for is_random in [true, false] {
        (options.random, options.seed) = (is_random, 5);
        expected += &lines(input, index.retrieve(input, &options), |document, pair| {
            serde_json::to_string(&pair.record(document)).unwrap()
        });
    }

    let mut wording = PromptOptions::default();
    wording.descriptions = Descriptions::from_json(r#"{"sued": "took to court"}"#).unwrap();
    wording.system = true;
    let prompter = Prompter::new(index.labels(), index.none_label(), &wording).unwrap();
    expected += &lines(input, index.retrieve(input, &options), |document, pair| {
        let prompt = prompter.prompt(document, pair).unwrap();
        format!("{}\n{}", prompt.system.unwrap(), prompt.user)
    });

    assert!(expected.contains("took to court"));
    assert_eq!(Program::dynamic("ffi-tests/retrieval.c").run(&[]), expected);
}
