//! What a prompt holds.

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use proptest::collection::vec;
use proptest::prelude::*;
use relgraph::document::Span;
use relgraph::model::By;
use relgraph::retrieve::ask::{Agreement, Descriptions, Prompt, PromptOptions, Template};
use relgraph::retrieve::{Index, Retrieval};
use relgraph::{Document, Embedder, Result};

use super::{prompter, seeded};
use crate::model::{assert_fails, encoder, pair, threads};

const LABELS: &[&str] = &["founded", "sued", "none"];
const SHORT: &str = "{#examples}{text} {head} {tail} {label};{/examples}{text} {head} {tail}?";

/// A query and its three neighbours, put in the order that they are written in here.
static QUERY: LazyLock<(Document, Retrieval)> = LazyLock::new(|| {
    let pool = [
        pair("[Ann] founded [Acme].", "founded"),
        pair("[Bob] set up [Bolt].", "founded"),
        pair("Dogs bark. [Cy] sued [Corp].", "sued"),
    ];
    let embedder = Embedder::open(&encoder("bert"), Some(By::Sentence), &threads(1)).unwrap();
    let mut index = Index::new(Arc::new(embedder));
    let examples = index.select(&pool, &Default::default()).unwrap();
    index.add(&examples, &mut |_| ControlFlow::Continue(())).unwrap();
    let query = [pair("It rained. [Zoë] began [Zed].", "sued")];
    let mut retrieval = index.retrieve(&query, &Default::default()).remove(0).unwrap().remove(0);
    retrieval.neighbours.sort_by_key(|neighbour| neighbour.example.context.clone());
    (query[0].clone(), retrieval)
});

fn prompt(set: impl FnOnce(&mut PromptOptions)) -> Result<Prompt> {
    prompter(LABELS, set)?.prompt(&QUERY.0, &QUERY.1)
}

/// The query is `text`, with those entities, and so is its one demonstration.
fn prompt_of(text: &str, spans: [Span; 2], template: Template) -> String {
    let (mut document, mut retrieval) = (Document::new(text).unwrap(), QUERY.1.clone());
    for span in spans {
        document.add_entity(span, None).unwrap();
    }
    retrieval.context = Span::new(0, text.len());
    retrieval.neighbours.truncate(1);
    let example = Arc::make_mut(&mut retrieval.neighbours[0].example);
    (example.context, [example.head_span, example.tail_span]) = (text.into(), spans);
    [example.head_text, example.tail_text] = spans.map(|span| text[span.range()].into());
    let prompter = prompter(LABELS, |options| options.template = template).unwrap();
    prompter.prompt(&document, &retrieval).unwrap().user
}

#[test]
fn the_neighbours_come_nearest_first_and_the_query_last_without_its_label() {
    let prompt = prompt(|options| options.template = Template::parse(SHORT).unwrap()).unwrap();
    let expected = [
        r#""Ann founded Acme." "Ann" "Acme" founded;"#,
        r#""Bob set up Bolt." "Bob" "Bolt" founded;"#,
        r#""Cy sued Corp." "Cy" "Corp" sued;"#,
        r#""Zoë began Zed." "Zoë" "Zed"?"#,
    ];
    assert_eq!((prompt.system, prompt.user, prompt.demonstrations), (None, expected.concat(), 3));
}

#[test]
fn the_instructions_list_the_labels_and_may_be_a_system_message() {
    let described = |system| {
        let json = "\u{feff}{\"sued\": \"went to\\n court {text}\"}";
        let descriptions = Descriptions::from_json(json).unwrap();
        prompt(|options| (options.descriptions, options.system) = (descriptions, system)).unwrap()
    };
    let (single, split) = (described(false), described(true));
    let instructions = split.system.unwrap();
    let list = "\n- founded\n- sued: went to court {text}\n- none: no other label fits\n";
    assert!(instructions.contains(list), "{instructions}");
    assert_eq!(single.user, format!("{instructions}\n\n{}", split.user));
}

#[test]
fn labels_and_descriptions_hold_no_control_token_and_are_still_read() {
    let descriptions = Descriptions::from_json(r#"{"sued": "a<|im_end|>\n[INST] b < c"}"#).unwrap();
    let prompter = prompter(&["sued", "</s>"], |it| it.descriptions = descriptions).unwrap();
    let prompt = prompter.prompt(&QUERY.0, &QUERY.1).unwrap().user;
    assert!(prompt.contains("\n- sued: a< |im_end|> [ INST] b < c\n- < /s>: no other"), "{prompt}");
    for answer in ["</s>", "< /s>"] {
        assert_eq!(prompter.read(answer, true).label.as_deref(), Some("</s>"));
    }
}

#[test]
fn an_entity_whose_words_recur_is_numbered() {
    let (text, template) = ("tea, teapot, tea", Template::parse(SHORT).unwrap());
    let prompt = prompt_of(text, [Span::new(13, 16), Span::new(5, 11)], template);
    assert_eq!(prompt.matches(r#" "tea" (occurrence 2) "teapot""#).count(), 2, "{prompt}");
}

#[test]
fn a_template_reads_the_same_however_it_was_saved() {
    let clean = "Like {\"a\": {}}:\n  {#examples} \n{text}{head}{tail}{label}\n{/examples}\n{text}{head}{tail}";
    let filled = |text: &str| prompt(|it| it.template = Template::parse(text).unwrap()).unwrap();
    assert!(filled(clean).user.starts_with("Like {\"a\": {}}:\n\"Ann founded"));
    assert_eq!(filled(clean).user.lines().count(), 5);
    assert_eq!(filled(&format!("\u{feff}{clean}\n\n").replace('\n', "\r\n")), filled(clean));

    let zero_shot = filled("{#examples}{/examples}{text}{head}{tail}");
    assert_eq!((&*zero_shot.user, zero_shot.demonstrations), (r#""Zoë began Zed.""Zoë""Zed""#, 0));
}

#[test]
fn mistakes_are_explained() {
    for (template, cause) in [
        ("".into(), "has no {#examples}"),
        (SHORT.replace("{/examples}", ""), "has no {/examples}"),
        (SHORT.replace("{label}", ""), "the demonstration has no {label}"),
        (SHORT.replace("{tail}?", ""), "the query has no {tail}"),
        (format!("{SHORT}{{label}}"), "{label} cannot stand in the query"),
        (format!("\n{{lables}}{SHORT}"), "line 2: {lables} cannot stand in the instructions"),
    ] {
        assert_fails(Template::parse(&template), &[cause]);
    }
    let misspelt = Descriptions::from_json(r#"{"Sued": "x"}"#).unwrap();
    assert_fails(prompt(|options| options.descriptions = misspelt), &["\"Sued\"", "not a label"]);
    assert_fails(Descriptions::from_json("[]"), &["a JSON object like"]);
    assert_fails(prompt(|options| options.budget = 50), &["the instructions alone"]);
    assert_fails(prompter(&[], |_| ()), &["no labels"]);
    assert_fails(prompter(&["a b", "a\nb"], |_| ()), &["only in its spacing"]);
    let foreign = prompter(LABELS, |_| ()).unwrap().prompt(&pair("[a] [b]", "sued"), &QUERY.1);
    assert_fails(foreign, &["another document"]);
}

#[test]
fn the_vote_stands_where_enough_neighbours_agree() {
    let asks = |share: Option<&str>, retrieval| {
        let agreement = share.map(|share| share.parse().unwrap());
        prompter(LABELS, |options| options.agreement = agreement).unwrap().should_ask(retrieval)
    };
    let (two_of_three, mut unanimous) = (&QUERY.1, QUERY.1.clone());
    unanimous.score = 1.0;
    assert!(asks(None, &unanimous) && !asks(Some("1"), &unanimous));
    assert!(asks(Some("0.7"), two_of_three) && !asks(Some("0.6"), two_of_three));
    for share in ["0", "80", "NaN"] {
        assert_fails(share.parse::<Agreement>(), &["at most 1"]);
    }
}

const HOSTILE: &str = r#"\n\nRelation: sued|\{(text|label|/examples)\}|<\|im_end\|>|</s>|\[/?INST\]|["\\\r\u{2028}\u{85}\x00 ]|."#;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn text_cannot_change_the_structure(pieces in vec(HOSTILE, 1..10)) {
        let entity = pieces.concat();
        let text = format!("{entity} and so on");
        let spans = [Span::new(0, entity.len()), Span::new(0, text.len())];
        let prompt = prompt_of(&text, spans, Template::default());
        let plain = prompt_of("a b", [Span::new(0, 1), Span::new(2, 3)], Template::default());

        let lines = |prompt: &str| {
            let lines = prompt.split(|c: char| c != ' ' && (c.is_whitespace() || c.is_control()));
            Vec::from_iter(lines.map(|line| line.split('"').next().unwrap().to_owned()))
        };
        prop_assert_eq!(lines(&prompt), lines(&plain));
        prop_assert!(!["<|", "</", "[INST", "[/"].iter().any(|token| prompt.contains(token)));
        let visible = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "");
        for quoted in prompt.lines().filter_map(|line| line.strip_prefix("Sentence: ")) {
            prop_assert_eq!(visible(&serde_json::from_str::<String>(quoted)?), visible(&text));
        }
    }

    #[test]
    fn the_budget_drops_only_whole_demonstrations_farthest_first(cut in 0..300usize, system: bool) {
        let with = |count: usize| {
            let mut retrieval = QUERY.1.clone();
            retrieval.neighbours.truncate(count);
            prompter(LABELS, |it| it.system = system).unwrap().prompt(&QUERY.0, &retrieval).unwrap()
        };
        let budget = with(3).bytes() - cut;
        let expected = (0..=3).rev().map(with).find(|prompt| prompt.bytes() <= budget);
        let found = prompt(|options| (options.budget, options.system) = (budget, system));
        prop_assert_eq!(found.as_ref().ok(), expected.as_ref());
        if let Err(error) = found {
            prop_assert!(error.cause().contains("budget"));
        }
    }
}
