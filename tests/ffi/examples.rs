//! The programs of examples-c.

use std::ops::ControlFlow;

use relgraph::learn::{Architecture, EncoderOptions, Examples, TrainOptions, train};
use relgraph::{Model, Runtime};

use crate::program::{Program, repo};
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

    let standalone = Program::statically_linked("examples-c/classify.c");
    assert_eq!(standalone.run(&[INPUT, ENCODER, TRAIN]), printed);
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
