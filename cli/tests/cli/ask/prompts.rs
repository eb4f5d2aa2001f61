//! What is asked, and of which pairs.

use super::mock::{Server, say};
use super::{column, document, queries, workspace};

#[test]
fn a_dry_run_prints_the_prompts() {
    let workspace = workspace();
    workspace.write("one.jsonl", &queries(&["Ada"]));
    workspace.write("meanings.json", r#"{"sued": "the head took the tail to court"}"#);
    let template = "Pick from\n{labels}\n{#examples}\n{head} to {tail} in {text}: {label}\n\
                    {/examples}\n{head} to {tail} in {text}:\n";
    workspace.write("template.txt", template);
    insta::assert_snapshot!(workspace.transcript(&[
        "ask one.jsonl --index index --dry-run --random",
        "ask one.jsonl --index index --dry-run --random -k 2 --system --template template.txt \
         --descriptions meanings.json",
        "ask one.jsonl --index index --dry-run --random --budget 440",
    ]));
}

#[test]
fn a_run_writes_its_results_and_counts() {
    let answers = ["founded", "It is **sued**.", "Who knows?", "none"];
    let server = Server::start(move |request| say(answers[request.number]));
    let run = workspace().ask(&server, "--random");
    insta::assert_snapshot!(format!("{}{}[status {}]", run.stdout, run.stderr, run.status));
}

#[test]
fn a_dry_run_shows_what_would_be_sent_and_touches_nothing() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    let previews = workspace.ask(&server, "--dry-run -o out").records();
    assert!(server.requests().is_empty() && !workspace.path("out").exists());
    workspace.ask(&server, "").records();
    let sent = Vec::from_iter(server.requests().iter().map(|it| it.body["messages"].clone()));
    assert_eq!(sent, Vec::from_iter(previews.iter().map(|it| it["messages"].clone())));
}

#[test]
fn a_pair_is_not_its_own_demonstration() {
    for preview in workspace().run("ask pool.jsonl --index index --dry-run").records() {
        let head = format!("Head: {}", preview["head_text"]);
        let prompt = preview["messages"][0]["content"].as_str().unwrap();
        assert!(prompt.matches(&head).count() == 1 && preview["demonstrations"] == 2, "{prompt}");
    }
}

#[test]
fn the_llm_can_be_kept_for_where_the_neighbours_disagree() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    workspace.write(
        "more.jsonl",
        &(document("Mara", "founded", "founded") + &document("Pia", "sued", "sued")),
    );
    workspace
        .write("pool.jsonl", &(workspace.read("more.jsonl") + &document("Noah", "sued", "sued")));
    std::fs::remove_dir_all(workspace.path("index")).unwrap();
    workspace.run("index pool.jsonl -o index --encoder bert --by sentence").records();
    // Each has the other two as its neighbours, and only Mara's agree.
    workspace.write("queries.jsonl", &workspace.read("pool.jsonl"));
    let run = workspace.ask(&server, "--agreement 1");
    assert_eq!(column(&run.stdout, "source"), "vote llm llm");
    assert_eq!(column(&run.stdout, "label"), "sued founded founded");
    assert_eq!((run.status, server.requests().len()), (0, 2));
}

#[test]
fn a_bad_document_or_an_overlong_pair_fails_alone() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    let long = document("Ben", &"very ".repeat(100), "sued");
    workspace.write("queries.jsonl", &format!("{{\n{long}{}", queries(&["Ada"])));
    for _ in 0..2 {
        let run = workspace.ask(&server, "--budget 700 -o out");
        run.assert_failed("queries.jsonl, line 1: document 1");
        run.assert_said("line 2: the pair does not fit the budget of 700 bytes");
        assert_eq!(column(&workspace.read("out"), "label"), "- - founded");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn mistakes_are_explained() {
    let workspace = workspace();
    workspace.write("template.txt", "{#examples}\n{sentence}");
    workspace.write("meanings.json", r#"{"owns": "has"}"#);
    insta::assert_snapshot!(workspace.transcript(&[
        "ask queries.jsonl --index index",
        "ask queries.jsonl --index index --llm tiny --url localhost/v1",
        "ask queries.jsonl --index index --dry-run --template template.txt",
        "ask queries.jsonl --index index --dry-run --template absent.txt",
        "ask queries.jsonl --index index --dry-run --descriptions meanings.json",
        "ask queries.jsonl --index index --dry-run --budget 100",
        "ask queries.jsonl --index index --dry-run --agreement 80",
        "ask queries.jsonl --index bert --dry-run",
    ]));
}
