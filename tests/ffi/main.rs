//! The C ABI, as C programs see it.

#![cfg(target_os = "linux")]

mod bindings;
mod examples;
mod header;
mod install;
mod linking;
mod program;
mod retrieval;

use std::io::Cursor;
use std::ops::ControlFlow;

use relgraph::document::{BadDocument, GraphKind, Reader};
use relgraph::learn::{EncoderOptions, Evaluation, ExampleOptions, Examples, Graphs, fit};
use relgraph::{Document, Model, Precision, Runtime};

use program::{Program, read, repo};

const ENCODER: &str = "tests/encoders/bert";
const TRAIN: &str = "examples-c/data/train.jsonl";
const TEST: &str = "examples-c/data/test.jsonl";
const INPUT: &str = "examples-c/data/input.jsonl";

/// A test for each program of ffi-tests that checks itself. The library adds nothing to its output.
macro_rules! silent_programs {
    ($build:ident: $($name:ident),*) => {$(
        #[test]
        fn $name() {
            let program = Program::$build(concat!("ffi-tests/", stringify!($name), ".c"));
            assert_eq!(program.run(&[]), "");
        }
    )*};
}

silent_programs!(dynamic: bad_input, documents, experiment, graphs, progress, training);
silent_programs!(dynamic: damage, extremes, frees, null, prompts, small_stack, threads);
silent_programs!(unsanitized: fork, limits, manners, memory, saves);

fn documents_in(path: &str) -> Vec<Result<Document, BadDocument>> {
    Reader::new(Cursor::new(read(path))).collect()
}

fn fit_sample(options: &ExampleOptions, encoder: &EncoderOptions, runtime: &Runtime) -> Model {
    let documents = documents_in(TRAIN);
    let examples = Examples::select(&documents, options).unwrap();
    fit(&examples, encoder, runtime, &mut |_| ControlFlow::Continue(())).unwrap()
}

#[test]
fn c_gets_the_answers_that_rust_gets() {
    let mut options = ExampleOptions::default();
    (options.graphs, options.no_types) = (Graphs::Only(GraphKind::Dependency), true);
    (options.shots, options.seed) = (3.try_into().ok(), 7);
    let mut encoder = EncoderOptions::new(repo(ENCODER));
    (encoder.layers, encoder.lowercase) = (Some(1), Some(false));
    let mut runtime = Runtime::default();
    runtime.precision = Precision::F32;
    let model = fit_sample(&options, &encoder, &runtime);

    let mut expected = Vec::new();
    let input = documents_in(INPUT);
    for (document, answer) in input.iter().zip(model.classify(&input, 2)) {
        for prediction in answer.unwrap() {
            let record = prediction.record(document.as_ref().unwrap());
            expected.push(serde_json::to_string(&record).unwrap());
        }
    }
    let mut evaluation = Evaluation::default();
    evaluation.add_documents(&model, &documents_in(TEST), false);
    expected.push(serde_json::to_string(&evaluation.report(model.none_label())).unwrap());

    let printed = Program::dynamic("ffi-tests/answers.c").run(&[]);
    assert_eq!(Vec::from_iter(printed.lines()), expected);
}
