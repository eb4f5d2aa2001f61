//! The alignment notations in `tests/cases/penman`, and the nodes they give to entities.

use relgraph::document::GraphKind::Amr;
use relgraph::graph::Graph;

use crate::cases;
use crate::penman::{counts, graph, path, source};

fn words(graph: &Graph, tokens: &[u32]) -> String {
    tokens.iter().map(|&token| graph.token(token as usize).form()).collect::<Vec<_>>().join("+")
}

/// `variable=words` for each marked node, then for each marked role and re-entrant mention.
fn marks(graph: &Graph) -> String {
    let nodes = graph
        .nodes()
        .map(|node| (node.variable().unwrap_or(node.written()).to_owned(), node.tokens()));
    let edges = graph.edges().flat_map(|edge| {
        let mention = format!("@{}", edge.child().variable().unwrap_or_default());
        [(format!(":{}", edge.role()), edge.role_tokens()), (mention, edge.mention_tokens())]
    });
    let marked = nodes.chain(edges).filter(|(_, tokens)| !tokens.is_empty());
    marked
        .map(|(name, tokens)| format!("{name}={}", words(graph, tokens)))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_notation_gives_its_marks() {
    let expected = [
        (
            "isi_inline_alignments",
            (6, 7, 2),
            r#"p=promised b=brewery s=shut+down p2=plant "Tarn"=Tarn "Valley"=Valley :ARG2=to :poss=its @b=its"#,
        ),
        (
            "isi_address_line_counts_reentrancy",
            (5, 5, 0),
            "t=tried p=pilot l=land g=glider s=sand :location=on",
        ),
        (
            "jamr_spans_skip_reentrancy",
            (6, 6, 2),
            r#"t=tried p=Orla+Venn n=Orla+Venn l=land g=glider s=sand "Orla"=Orla+Venn "Venn"=Orla+Venn"#,
        ),
        ("ibm_node_lines_numeric_ids", (5, 4, 0), "f=feeds p=pump l=large p2=pump s=small"),
        (
            "ibm_bare_tilde_alignments",
            (5, 4, 4),
            r#"h=hire c=Norvik n=Norvik p=welders w=welders "Norvik"=Norvik "Steel"=Steel 40=40 -=not"#,
        ),
        (
            "ibm_tilde_pair_is_range",
            (4, 3, 3),
            r#"c=closed f=Floods b=Upper+Lenn+Bridge n=Upper+Lenn+Bridge "Upper"=Upper "Lenn"=Lenn "Bridge"=Bridge"#,
        ),
        ("ibm_alignments_line_by_variable", (3, 2, 1), "c=cracked f=Frost p=pipes 2=two"),
        ("amrlib_json_tokens", (7, 6, 1), "r=repair o=owner c=café o2=oven w=worn -=n't"),
        ("leamr_node_lines_without_spans", (4, 3, 0), ""),
        ("alignment_past_last_token", (3, 2, 1), ""),
        ("unaligned_repeated_word", (5, 4, 0), ""),
        ("entity_is_constant_or_same_node", (4, 3, 6), ""),
        ("no_break_space_in_symbol", (4, 3, 1), ""),
        ("variable_or_constant", (5, 5, 2), ""),
        ("reserved_characters_in_text", (4, 3, 5), ""),
        ("inverse_roles_cycle_duplicate", (4, 5, 0), ""),
        ("multi_sentence_root", (5, 4, 0), ""),
    ];
    for (name, expected_counts, expected_marks) in expected {
        let graph = graph(name);
        let again = Graph::from_penman(&graph.to_penman()).unwrap();
        for graph in [&graph, &again] {
            assert_eq!(
                (counts(graph), &*marks(graph)),
                (expected_counts, expected_marks),
                "{name}"
            );
        }
        assert_eq!(again.to_penman(), graph.to_penman(), "{name}");
    }
}

#[test]
fn isi_marks_lead_to_entities() {
    let name = "isi_inline_alignments";
    assert_eq!(
        path(name, "The brewery promised to shut down its [Tarn Valley] [plant]."),
        "(v / valley :location-of (p2 / plant))"
    );
    assert_eq!(
        path(name, "The [brewery] promised to shut down its Tarn Valley [plant]."),
        "(b / brewery :poss-of (p2 / plant))"
    );
    for _ in 0..20 {
        let tied = path(name, "The brewery [promised] to shut down its Tarn Valley [plant].");
        assert_eq!(tied, "(p / promise-01 :ARG2 (s / shut-down-05 :ARG1 (p2 / plant)))");
    }
    let reentrant = path(
        "isi_address_line_counts_reentrancy",
        "The [pilot] tried to land the [glider] on sand.",
    );
    assert_eq!(reentrant, "(p / pilot :ARG0-of (l / land-01 :ARG1 (g / glider)))");
}

#[test]
fn jamr_keeps_the_keys_after_its_alignments() {
    let again = Graph::from_penman(&graph("jamr_spans_skip_reentrancy").to_penman()).unwrap();
    assert_eq!(
        (again.metadata("annotator"), again.metadata("alignments")),
        (Some("Aligner v.03"), None)
    );
}

#[test]
fn ibm_node_lines_do_not_swap_the_pumps() {
    let graph = graph("ibm_node_lines_numeric_ids");
    let tokens =
        |variable| graph.nodes().find(|node| node.variable() == Some(variable)).unwrap().tokens();
    assert_eq!((tokens("p2"), tokens("p"), graph.tokens().len()), (&[2][..], &[6][..], 8));
}

#[test]
fn node_lines_reach_constants_through_their_edges() {
    let text = "# ::tok two pumps <ROOT>\n# ::node\t1\t2\t0-1\n# ::node\t2\tpump\t1-2\n\
                # ::edge\tpump\tquant\t2\t2\t1\t\n# ::short\t{1: '2', 2: 'p'}\t\n(p / pump :quant 2)";
    assert_eq!(marks(&Graph::from_penman(text).unwrap()), "p=pumps 2=two");
}

#[test]
fn an_entity_of_several_nodes_is_anchored_nearest_the_root() {
    let document = cases::document(
        "[Norvik Steel] did not hire 40 [welders].",
        Amr,
        &source("ibm_bare_tilde_alignments"),
    );
    let analysis = document.analyze(&[Amr]).unwrap();
    let anchors = [0, 1].map(|entity| analysis.anchor(Amr, entity).unwrap());
    assert_eq!(
        anchors.map(|anchor| (anchor.node.label(), anchor.role)),
        [("company", "ARG0"), ("person", "ARG1")]
    );
}

#[test]
fn a_bare_pair_is_a_range_only_when_three_or_more_apart() {
    let marked =
        |mark| marks(&Graph::from_penman(&format!("# ::tok a b c d\n(x / y{mark})")).unwrap());
    assert_eq!(
        ["~0,1", "~0,2", "~0,3", "~e.0,3"].map(marked),
        ["x=a+b", "x=a+c", "x=a+b+c", "x=a+d"]
    );
}

#[test]
fn amrlib_tokens_bring_their_lemmas() {
    let graph = graph("amrlib_json_tokens");
    assert_eq!((graph.tokens().len(), graph.token(10).lemma()), (13, Some("wear")));
}

#[test]
fn graphs_without_marks_are_aligned() {
    let mut wasps = graph("leamr_node_lines_without_spans");
    wasps.align();
    assert_eq!(marks(&wasps), "d=damage w=Wasps p=plums r=ripe");
    let banks = path("unaligned_repeated_word", "The old [bank] sued the new [bank].");
    assert_eq!(banks, "(z3 / bank :ARG0-of (z0 / sue-02 :ARG1 (z1 / bank)))");
}

#[test]
fn marks_that_do_not_fit_are_distrusted_and_redone() {
    let name = "alignment_past_last_token";
    assert_eq!(graph(name).distrust(), Some("a mark has index 6, but there are only 5 tokens"));
    assert_eq!(
        path(name, "The mill's [wheel] doesn't [turn]."),
        "(w / wheel :ARG1-of (t / turn-01))"
    );

    let from_one = "(e / eat-01~e.2 :ARG0 (m / moth~e.1) :ARG1 (w / wool~e.3))";
    let from_zero = "(e / eat-01~e.1 :ARG0 (m / moth~e.0) :ARG1 (w / wool~e.2))";
    for comment in
        ["# ::tok Moths eat wool .", "# ::snt Moths eat wool .", "# ::snt Moths eat wool."]
    {
        let read = |body| Graph::from_penman(&format!("{comment}\n{body}")).unwrap();
        assert!(read(from_one).distrust().is_some() && !read(from_one).has_marks(), "{comment}");
        assert_eq!(marks(&read(from_zero)), "e=eat m=Moths w=wool", "{comment}");
    }
    let no_such_address =
        Graph::from_penman("# ::tok a b\n# ::alignments 0-1 1-1.4\n(a / a)").unwrap();
    assert_eq!(no_such_address.distrust(), Some("the alignment `1-1.4` fits no part of the graph"));
}

#[test]
fn constants_count_as_the_node_they_describe() {
    let path = |marked| path("entity_is_constant_or_same_node", marked);
    assert_eq!(
        path("[Kestrel Bay Ferries] was founded in [March 1987]."),
        "(c / company :ARG1-of (f / found-01 :time (d / date-entity)))"
    );
    assert_eq!(path("Kestrel Bay Ferries was founded in [March] [1987]."), "(d / date-entity)");
    assert_eq!(path("[Kestrel Bay] [Ferries] was founded in March 1987."), "(c / company)");
}
