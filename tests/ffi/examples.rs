//! The programs of examples-c.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::process::{Command, Stdio};

use relgraph::learn::{Architecture, EncoderOptions, Examples, TrainOptions, train};
use relgraph::model::{By, Embedder};
use relgraph::retrieve::Neighbour;
use relgraph::{Model, Runtime};

use crate::program::{Program, library, output_of, repo};
use crate::retrieval::{index_sample, nearest_three};
use crate::{ENCODER, INPUT, TEST, TRAIN, documents_in, fit_sample};

#[test]
fn classify_prints_the_same_however_it_is_linked_and_gets_its_model() {
    let dynamic = Program::dynamic("examples-c/classify.c");
    let printed = dynamic.run(&[INPUT, ENCODER, TRAIN]);
    let (sentence, file) = printed.split_once('\n').unwrap();
    assert!(sentence.starts_with("Zoë Adler -[") && sentence.contains("]-> Café Lumen ("));

    let encoder = EncoderOptions::new(repo(ENCODER));
    let model = fit_sample(&Default::default(), &encoder, &Default::default());
    let answers = model.classify(&documents_in(INPUT), 0).into_iter().flat_map(Result::unwrap);
    let labels = file.lines().map(|line| line.split(['[', ']']).nth(1).unwrap());
    assert_eq!(Vec::from_iter(labels), Vec::from_iter(answers.map(|pair| pair.label.to_string())));

    let folder = dynamic.path("model");
    model.save(&folder).unwrap();
    assert_eq!(dynamic.run(&[INPUT, folder.to_str().unwrap()]), printed);

    let standalone =
        Program::statically_linked("examples-c/classify.c", &[&library("librelgraph.a")]);
    assert_eq!(standalone.run(&[INPUT, ENCODER, TRAIN]), printed);
}

#[test]
fn fit_saves_its_model_and_ranks_both_labels() {
    let program = Program::dynamic("examples-c/fit.c");
    let folder = program.path("model");
    let printed = program.run(&[ENCODER, folder.to_str().unwrap()]);
    let mut labels = Vec::from_iter(printed.lines().map(|line| line.split(' ').next().unwrap()));
    labels.sort_unstable();
    assert_eq!(labels, ["born_in", "founded"]);
    assert_eq!(Model::open(folder, &Runtime::default()).unwrap().labels().len(), 2);
}

#[test]
fn trim_prints_the_marks_and_the_path() {
    let printed = Program::dynamic("examples-c/trim.c").run(&[]);
    assert!(printed.contains("(r / rum~e.2)"), "{printed}");
    assert!(printed.ends_with("2 edges: (r / rum :ARG1-of (p / pour-01 :ARG3 (b / bottle)))\n"));
}

#[test]
fn retrieve_prints_the_neighbours_that_rust_finds() {
    let printed = Program::dynamic("examples-c/retrieve.c").run(&[ENCODER, TRAIN, INPUT]);
    let encoder = EncoderOptions::new(repo(ENCODER));
    let embedder = Embedder::open(&encoder, Some(By::Path), &Runtime::default()).unwrap();
    assert!(printed.starts_with(&format!("{} numbers, from ", embedder.width())));

    let answers = index_sample(embedder).retrieve(&documents_in(INPUT), &nearest_three());
    let neighbours = answers.into_iter().flat_map(Result::unwrap).flat_map(|pair| pair.neighbours);
    let expected = neighbours.map(|Neighbour { similarity, example, .. }| {
        format!("  {similarity:.2} {}: {}", example.label, example.context)
    });
    let found = printed.lines().filter(|line| line.starts_with("  "));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
}

#[test]
fn train_stops_at_ctrl_c_and_keeps_its_progress() {
    let program = Program::dynamic("examples-c/train.c");
    let [model, checkpoint] = ["model", "checkpoint"].map(|name| program.path(name));
    let mut command = program.command();
    command.args([ENCODER, TRAIN, TEST]).args([&model, &checkpoint]);
    command.args(["shots", "1", "epochs", "100000", "patience", "100000"]);
    let mut training = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(training.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("epoch 1: "));

    output_of(Command::new("sh").arg("-c").arg(format!("kill -INT {}", training.id())));
    assert_eq!(lines.last().unwrap(), "stopped; the same command resumes");
    assert_eq!(training.wait().unwrap().code(), Some(1));
    assert!(checkpoint.exists() && !model.exists());
}

#[test]
fn train_saves_the_model_that_rust_trains_with_the_same_options() {
    let (mut options, runtime) = (TrainOptions::default(), Runtime::default());
    (options.architecture, options.paper, options.seed) = (Some(Architecture::Pooled), true, 3);
    [options.epochs, options.batch_size, options.patience] = [2, 8, 1].map(std::num::NonZero::new);
    (options.learning_rate, options.inverse_edges) = (Some(1e-3), Some(true));
    options.bases = Some(2);
    let settings = "arch pooled paper true seed 3 epochs 2 batch-size 8 patience 1 \
                    learning-rate 1e-3 inverse-edges true bases 2";

    let program = Program::dynamic("examples-c/train.c");
    let [model, checkpoint] = ["model", "checkpoint"].map(|name| program.path(name));
    let mut arguments = vec![ENCODER, TRAIN, TEST];
    arguments.extend([&model, &checkpoint].map(|path| path.to_str().unwrap()));
    arguments.extend(settings.split(' '));
    let printed = program.run(&arguments);
    assert!(printed.starts_with("epoch 1: loss ") && printed.ends_with(", 100% done\n"));

    let (documents, dev) = (documents_in(TRAIN), documents_in(TEST));
    let examples = Examples::select(&documents, &Default::default()).unwrap();
    let (dev, encoder) = (examples.for_testing(&dev).unwrap(), EncoderOptions::new(repo(ENCODER)));
    let observer = &mut |_| ControlFlow::Continue(());
    let expected = train(&examples, Some(&dev), &encoder, &options, &runtime, observer).unwrap();
    let (saved, input) = (Model::open(model, &runtime).unwrap(), documents_in(INPUT));
    assert_eq!(saved.classify(&input, 3), expected.classify(&input, 3));
}
