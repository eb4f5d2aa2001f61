use relgraph::ErrorKind;
use relgraph::document::{Note, Reader};
use relgraph::learn::Evaluation;

use super::*;

fn meetings() -> Vec<Document> {
    let names = ["Ana", "Bo", "Cy", "Di", "Ed"];
    let meeting = |first: usize| {
        let [a, b, c] = [0, 1, 2].map(|step| names[(first + step) % 5]);
        pair(&format!("[{a}] met [{b}] while [{c}] slept."), "met")
    };
    (0..5).map(meeting).collect()
}

#[test]
fn listed_pairs_are_answered_in_order_with_probabilities() {
    let (model, input) = (fit(&samples("train")), samples("input"));
    let found = predict(&model, &input);
    let listed = input.iter().flat_map(|document| document.relations().unwrap());
    assert!(listed.map(|pair| (pair.head, pair.tail)).eq(found.iter().map(|p| (p.head, p.tail))));
    for Prediction { label, score, top, .. } in &found {
        assert_eq!((top.len(), &top[0].label, top[0].score), (6, label, *score));
        assert!(top.is_sorted_by(|a, b| a.score >= b.score));
        assert!((top.iter().map(|entry| entry.score).sum::<f32>() - 1.0).abs() < 1e-5);
    }
    for top in [0, 2] {
        assert_eq!(model.classify(&input, top)[0].as_ref().unwrap()[0].top, found[0].top[..top]);
    }
}

#[test]
fn a_pair_is_ordered() {
    let mut document = pair("[Ana] pays [Bo].", "pays");
    document.add_relation(1, 0, Some("paid by")).unwrap();
    let train = [document];
    assert_eq!(accuracy(&fit(&train), &train), 1.0);
}

#[test]
fn gold_labels_in_the_input_are_not_read() {
    let model = fit(&samples("train"));
    let mislabelled = edited("test", |json| json["relations"][0]["label"] = json!("sued"));
    assert_eq!(predict(&model, &mislabelled), predict(&model, &samples("test")));
}

#[test]
fn unlisted_pairs_need_a_model_that_learned_negatives() {
    let input = [parse(&marked("[Ed] met [Cy] while [Bo] slept. Then [Di] left."))];
    let mut train = meetings();
    let model = fit_with(&train, &options(|o| o.negatives = true));
    assert_eq!((model.learned_negatives(), model.none_label()), (true, Some("none")));
    let found = predict(&model, &input);
    assert_eq!(Vec::from_iter(found.iter().map(|p| (p.head, p.tail, &*p.label))), [(0, 1, "met")]);

    // A listed pair is answered even when it is unrelated.
    let mut listed = input.clone();
    listed[0].add_relation(2, 0, None).unwrap();
    assert_eq!(&*predict(&model, &listed)[0].label, "none");

    // A "no relation" label alone is not enough.
    train.push(pair("[Ana] slept, and so did [Bo].", "none"));
    let refusal = fit(&train).classify(&input, 0).remove(0).map_err(|bad| bad.error);
    assert_fails(refusal, &["`relations`", "negatives"]);
}

#[test]
fn a_model_with_negatives_is_evaluated_on_the_unlisted_pairs_too() {
    let model = fit_with(&meetings(), &options(|o| o.negatives = true));
    for (listed_only, pairs) in [(false, 30), (true, 5)] {
        let mut evaluation = Evaluation::default();
        assert!(evaluation.add_documents(&model, &meetings(), listed_only).is_empty());
        let report = evaluation.report(model.none_label());
        assert_eq!((report.pairs, report.micro_f1), (pairs, 100.0));
    }
}

#[test]
fn no_documents_and_no_pairs_give_no_predictions() {
    let model = fit_with(&meetings(), &options(|o| o.negatives = true));
    let empty = [
        json!({"text": "", "entities": []}),
        marked("[Ana] slept."),
        json!({"text": "a", "entities": [{"start": 0, "end": 1}], "relations": []}),
    ];
    assert_eq!(predict(&model, &empty.each_ref().map(parse)), []);
    assert_eq!(predict(&model, &[]), []);
}

#[test]
fn nested_adjacent_partial_and_unknown_entities_are_scored() {
    let spans = [(0, 14), (0, 7), (8, 11), (11, 14), (15, 17), (17, 18)];
    let entities = spans.map(|(start, end)| json!({"start": start, "end": end}));
    let pairs = (0..36).map(|index| json!({"head": index / 6, "tail": index % 6}));
    let text = "Harbour Bakery 東京😀";
    let input =
        [parse(&json!({"text": text, "entities": entities, "relations": Vec::from_iter(pairs)}))];
    for name in ["bert", "roberta", "xlm-roberta"] {
        let model = try_fit(&samples("test"), &options(|_| ()), &encoder(name), &threads(2));
        let found = predict(&model.unwrap(), &input);
        assert_eq!(found.iter().filter(|found| (0.1..=1.0).contains(&found.score)).count(), 36);
    }
}

#[test]
fn sentences_outside_the_context_change_nothing() {
    let model = fit(&samples("train"));
    let [alone, among] = ["[Ana] sued [Bo].", "It rained.\n\n[Ana] sued [Bo]. Then it snowed."]
        .map(|text| predict(&model, &[pair(text, "")]));
    assert_eq!(alone, among);
}

#[test]
fn a_long_context_keeps_both_entities_and_their_surroundings() {
    let filler = |words| "and so on ".repeat(words);
    let train = [("rum", "bottle"), ("rum", "bank"), ("tea", "bottle"), ("tea", "bank")]
        .map(|(a, b)| pair(&format!("{0}[{a}] {0}[{b}] {0}", filler(5)), &format!("{a} {b}")));
    let model = fit(&train);
    for [before, between, after] in [[500, 5, 5], [5, 5, 500], [5, 3000, 5], [500, 500, 500]] {
        let [before, between, after] = [before, between, after].map(filler);
        let input = [("rum", "bank"), ("tea", "bottle")].map(|(a, b)| {
            pair(&format!("{before}[{a}] {between}[{b}] {after}"), &format!("{a} {b}"))
        });
        assert_eq!(accuracy(&model, &input), 1.0);
        assert!(predict(&model, &input).iter().all(|found| found.notes == [Note::ContextCut]));
    }
}

#[test]
fn a_context_is_cut_only_past_the_encoders_length() {
    for (name, fitting) in [("bert", 126), ("xlm-roberta", 62)] {
        let train = ["a", "b"].map(|label| pair(&format!("[a] {label} [a]"), label));
        let model = try_fit(&train, &options(|_| ()), &encoder(name), &threads(1)).unwrap();
        let notes = |pieces: usize| {
            predict(&model, &[pair(&format!("[a] {}[a]", "a ".repeat(pieces - 2)), "")])
                .remove(0)
                .notes
        };
        assert_eq!([fitting, fitting + 1].map(notes), [vec![], vec![Note::ContextCut]], "{name}");
    }
}

#[test]
fn a_bad_document_is_an_error_in_its_place_and_the_rest_go_on() {
    let (model, good) = (fit(&samples("train")), samples("input"));
    let mut broken_graph = pair("[Ana] met [Bo].", "");
    broken_graph.set_conllu("1\tAna\n").unwrap();
    let lines = [
        good[0].to_json(),
        "not JSON".into(),
        broken_graph.to_json(),
        pair("[Ana] met [\u{200b}] today.", "").to_json(),
        pair(&format!("[{0}] met [{0}].", "a ".repeat(70)), "").to_json(),
        good[1].to_json(),
    ];
    let answers = model.classify(&Vec::from_iter(Reader::new(lines.join("\n").as_bytes())), 9);

    let causes = ["JSON", "conllu", "entity 1", "126 word pieces"];
    for (index, cause) in (1..).zip(causes) {
        let bad = answers[index].clone().unwrap_err();
        assert_eq!(bad.line, index + 1);
        assert_eq!(bad.error.kind(), if index == 4 { ErrorKind::Limit } else { ErrorKind::Input });
        assert_fails::<()>(Err(bad.error), &[cause]);
    }
    let kept = Vec::from_iter(answers.into_iter().flatten().flatten());
    assert_eq!(kept, predict(&model, &good[..2]));
}
