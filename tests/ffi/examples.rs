//! The programs of examples-c.

use relgraph::learn::EncoderOptions;

use crate::program::{Program, repo};
use crate::{ENCODER, INPUT, TRAIN, documents_in, fit_sample};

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
