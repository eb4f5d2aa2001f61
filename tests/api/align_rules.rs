//! Each family of alignment rules, on sentences and graphs written for it.

use relgraph::graph::{Graph, Node};

fn aligned(sentence: &str, penman: &str) -> Graph {
    let mut graph = Graph::from_penman(&format!("# ::snt {sentence}\n{penman}")).unwrap();
    graph.align();
    graph
}

/// The node with that variable, or the first constant with that label.
fn node<'g>(graph: &'g Graph, key: &str) -> Node<'g> {
    let found = graph.nodes().find(|node| node.variable().unwrap_or(node.label()) == key);
    found.unwrap_or_else(|| panic!("no node {key}"))
}

fn words(graph: &Graph, tokens: &[u32]) -> String {
    tokens.iter().map(|&token| graph.token(token as usize).form()).collect::<Vec<_>>().join(" ")
}

/// `expected` lists `node=words`, separated by semicolons.
#[track_caller]
fn check(sentence: &str, penman: &str, expected: &str) {
    let graph = aligned(sentence, penman);
    for (key, text) in expected.split("; ").map(|item| item.split_once('=').unwrap()) {
        assert_eq!(words(&graph, node(&graph, key).tokens()), text, "{key}\n{}", graph.to_penman());
    }
}

#[test]
fn inflections_and_derivations() {
    check(
        "The children forgot their decisions about oxidation.",
        "(f / forget-01 :ARG0 (c / child) :ARG1 (d / decide-01 :topic (o / oxidize-01)))",
        "f=forgot; c=children; d=decisions; o=oxidation",
    );
}

#[test]
fn prefixes_compounds_and_other_spellings() {
    check(
        "Reheat the yoghurt by the dishwasher.",
        "(h / heat-01 :ARG1 (y / yogurt) :location (t / thing :ARG0-of (w / wash-01 :ARG1 (d / dish))))",
        "h=Reheat; y=yoghurt; t=dishwasher; w=dishwasher; d=dishwasher",
    );
}

#[test]
fn numbers_in_words_and_digits() {
    check(
        "Twenty-five crews laid 1,200 pipes for 2.1 million homes on the third try.",
        "(l / lay-01 :ARG0 (c / crew :quant 25) :ARG1 (p / pipe :quant 1200)
            :beneficiary (h / home :quant 2100000) :time (t / try-01 :ord (o / ordinal-entity :value 3)))",
        "25=Twenty - five; 1200=1,200; 2100000=2.1 million; 3=third; o=third",
    );
    check("Add 1 1/2 cups.", "(a / add-02 :ARG1 (c / cup :quant 1.5))", "1.5=1 1/2");
}

#[test]
fn dates_and_times() {
    check(
        "It opened on 4 Sept 1991 at five pm.",
        r#"(o / open-01 :time (d / date-entity :day 4 :month 9 :year 1991) :time (e / date-entity :time "17:00"))"#,
        "9=Sept; d=4 Sept 1991; 17:00=five pm; e=five pm",
    );
}

#[test]
fn units_and_their_symbols() {
    check(
        "Keep 20mL at 80 °C for an hour.",
        "(k / keep-01 :ARG1 (v / volume-quantity :quant 20 :unit (m / milliliter))
            :manner (t / temperature-quantity :quant 80 :scale (c / celsius))
            :duration (t2 / temporal-quantity :quant 1 :unit (h / hour)))",
        "v=20mL; m=20mL; c=C; t=80 ° C; t2=hour; 1=an hour",
    );
}

#[test]
fn a_unit_symbol_needs_its_number() {
    check(
        "In the end we cut a board of 3 in.",
        "(c / cut-01 :ARG1 (b / board :mod (d / distance-quantity :quant 3 :unit (i / inch))))",
        "i=in",
    );
}

#[test]
fn formulas_and_elements() {
    check(
        "Coat Cu with Ni(OH)2 and TiO₂.",
        r#"(c / coat-01 :ARG1 (k / copper) :ARG2 (a / and
            :op1 (s / small-molecule :name (n / name :op1 "Ni(OH)2"))
            :op2 (s2 / small-molecule :name (n2 / name :op1 "TiO2"))))"#,
        "k=Cu; s=Ni ( OH ) 2; s2=TiO₂",
    );
    check("We used H2O2.", r#"(u / use-01 :ARG1 (s / thing :name (n / name :op1 "H2O")))"#, "H2O=");
}

#[test]
fn frames_of_several_words() {
    check(
        "She gave up at last and turned the lamp off.",
        "(a / and :op1 (g / give-up-07 :time (l / at-last)) :op2 (t / turn-off-07 :ARG1 (m / lamp)))",
        "g=gave up; l=at last; t=turned",
    );
}

#[test]
fn negation_by_word_and_by_affix() {
    check("It doesn't leak.", "(l / leak-01 :polarity -)", "-=n't");
    check("A careless cut.", "(c / cut-01 :manner (c2 / care-04 :polarity -))", "-=careless");
    check("It never rains.", "(r / rain-01 :polarity - :time (e / ever))", "-=never; e=never");
    check(
        "The seal is unbreakable.",
        "(p / possible-01 :polarity - :ARG1 (b / break-01 :ARG1 (s / seal)))",
        "b=unbreakable; p=unbreakable; -=unbreakable",
    );
}

#[test]
fn names_and_their_adjectives() {
    check(
        "Ada Quill left the city of Lyon on a Dutch barge.",
        r#"(l / leave-11 :ARG0 (p / person :wiki "Lyon" :name (n / name :op1 "Ada" :op2 "Quill"))
            :ARG1 (c / city :name (n2 / name :op1 "Lyon"))
            :instrument (b / barge :mod (c2 / country :name (n3 / name :op1 "Netherlands"))))"#,
        "p=Ada Quill; n=Ada Quill; Lyon=; c=city; n2=Lyon; c2=Dutch",
    );
}

#[test]
fn concepts_that_amr_adds() {
    check(
        "My sister must leave because the teacher is taller.",
        "(c / cause-01 :ARG1 (o / obligate-01 :ARG2 (l / leave-11
                :ARG0 (p / person :ARG0-of (h / have-rel-role-91 :ARG1 (i / i) :ARG2 (s / sister)))))
            :ARG0 (d / have-degree-91 :ARG1 (p2 / person :ARG0-of (t / teach-01))
                :ARG2 (t2 / tall) :ARG3 (m / more)))",
        "c=because; o=must; p=sister; h=sister; i=My; p2=teacher; m=taller; d=taller",
    );
    check(
        "Stir it.",
        "(s / stir-01 :mode imperative :ARG0 (y / you) :ARG1 (i / it))",
        "imperative=Stir; y=Stir; i=it",
    );
}

#[test]
fn repeated_numbers_and_units_follow_the_graph() {
    let graph = aligned(
        "Mix 5 g of salt with 5 g of sugar.",
        "(m / mix-01 :ARG2 (s / sugar :quant (q / mass-quantity :quant 5 :unit (g / gram)))
            :ARG1 (s2 / salt :quant (q2 / mass-quantity :quant 5 :unit (g2 / gram))))",
    );
    assert_eq!(node(&graph, "q").tokens(), [6, 7]);
    assert_eq!(node(&graph, "q2").tokens(), [1, 2]);
}

#[test]
fn later_mentions_are_marked_on_their_edges() {
    let graph = aligned(
        "Shape the dough, rest the dough and bake it.",
        "(a / and :op1 (s / shape-01 :ARG1 (d / dough)) :op2 (r / rest-01 :ARG1 d) :op3 (b / bake-01 :ARG1 d))",
    );
    assert_eq!(node(&graph, "d").tokens(), [2]);
    let mentions = graph.edges().filter(|edge| edge.is_reentrant());
    assert_eq!(mentions.map(|edge| edge.mention_tokens()).collect::<Vec<_>>(), [[6], [9]]);
}

#[test]
fn a_concept_with_no_word_is_not_guessed() {
    check("The heron caught a newt.", "(c / catch-01 :ARG0 (h / heron) :ARG1 (l / lizard))", "l=");
}

#[test]
fn given_marks_stay_and_guide_the_rest() {
    let text = "# ::tok tin bells and tin cups\n(a / and :op1 (c / cup~e.1 :mod (t / tin)))";
    let mut graph = Graph::from_penman(text).unwrap();
    graph.align();
    assert_eq!(node(&graph, "c").tokens(), [1]);
    assert_eq!(node(&graph, "t").tokens(), [0]);
}

#[test]
fn questions_initials_and_people_named_by_their_origin() {
    check(
        "Did Italians join the NRB?",
        r#"(j / join-01 :polarity (u / amr-unknown)
            :ARG0 (p / person :mod (c / country :name (n / name :op1 "Italy")))
            :ARG1 (o / organization :name (n2 / name :op1 "National" :op2 "Rivers" :op3 "Board")))"#,
        "u=?; p=Italians; o=NRB",
    );
}
