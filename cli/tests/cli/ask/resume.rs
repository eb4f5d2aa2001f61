//! Results that are written as they come, and runs that go on from them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use serde_json::json;

use super::mock::{Server, refuse, respond, say};
use super::{NAMES, column, queries, workspace};

/// Whom the server was asked about, after its first `skipped` requests.
fn asked(server: &Server, skipped: usize) -> Vec<&'static str> {
    let requests = server.requests().into_iter().skip(skipped);
    requests.map(|it| NAMES.into_iter().find(|name| it.is_about(name)).unwrap()).collect()
}

#[test]
fn requests_overlap_and_results_keep_the_inputs_order() {
    let all_open = Barrier::new(NAMES.len());
    let server = Server::start(move |request| {
        all_open.wait();
        if request.is_about("Ada") {
            std::thread::sleep(Duration::from_millis(50));
            return say("sued");
        }
        say("founded")
    });
    let run = workspace().ask(&server, "--concurrency 4 --timeout 60 --retries 0");
    assert_eq!(column(&run.stdout, "id"), NAMES.join(" "));
    assert_eq!(column(&run.stdout, "label"), "sued founded founded founded");
}

#[test]
fn a_result_comes_before_the_input_ends() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    let mut command = workspace.asking(&server, "- --concurrency 2");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for name in NAMES {
        child.stdin.as_ref().unwrap().write_all(queries(&[name]).as_bytes()).unwrap();
        assert_eq!(column(&lines.next().unwrap().unwrap(), "id"), name);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn only_the_failed_and_the_unasked_pairs_are_asked_again() {
    let server = Server::start(|request| match request.number {
        0 => say("Hard to say."),
        1 => say("sued"),
        2 => respond(429, "", json!({"error": {"type": "insufficient_quota"}})),
        _ => say("founded"),
    });
    let workspace = workspace();
    workspace.ask(&server, "-o out").assert_failed("stopped");
    assert_eq!(column(&workspace.read("out"), "label"), "- sued -");

    let run = workspace.ask(&server, "-o out");
    assert_eq!((run.status, &*run.stdout), (0, ""));
    run.assert_said(
        "Pairs: answered 3, from an earlier run 1\nReplies: exact 3\nTokens: prompt 1500,",
    );
    assert_eq!(asked(&server, 3), ["Ada", "Cleo", "Dov"]);
    assert_eq!(column(&workspace.read("out"), "label"), "founded sued founded founded");
    assert!(!workspace.path("out.journal").exists());
}

#[test]
fn a_killed_run_loses_no_answer_even_one_ahead_of_its_turn() {
    let stalling = Server::start(|request| {
        while request.is_about("Ben") {
            std::thread::park();
        }
        say("sued")
    });
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    let mut child = workspace.asking(&stalling, "-o out --concurrency 2").spawn().unwrap();
    let count = |name| {
        std::fs::read_to_string(workspace.path(name)).unwrap_or_default().matches('}').count()
    };
    let deadline = Instant::now() + Duration::from_secs(60);
    while (count("out"), count("out.journal")) != (1, 3) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    let meanwhile = workspace.ask(&server, "-o out");
    child.kill().and_then(|()| child.wait()).unwrap();
    meanwhile.assert_failed("another run is writing out");

    workspace.write("out.journal", &(workspace.read("out.journal") + "\n{\"id\":\"Be"));
    workspace.ask(&server, "-o out").records();
    assert_eq!(asked(&server, 0), ["Ben"]);
    assert_eq!(column(&workspace.read("out"), "label"), "sued founded sued sued");
}

#[test]
fn a_half_written_line_is_asked_again_and_an_editors_marks_do_no_harm() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    workspace.ask(&server, "-o out").records();
    let whole = workspace.read("out");
    let edited = format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n"));
    workspace.write("out", &edited[..edited.len() - 40]);
    workspace.ask(&server, "-o out").records();
    assert_eq!((asked(&server, 4), workspace.read("out")), (vec!["Dov"], whole));
}

#[test]
fn an_earlier_answer_that_is_no_label_is_asked_again() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    workspace.ask(&server, "-o out").records();
    let whole = workspace.read("out");
    workspace.write("out", &whole.replacen(r#""label":"founded""#, r#""label":"fonded""#, 1));
    workspace.ask(&server, "-o out").records();
    assert_eq!((asked(&server, 4), workspace.read("out")), (vec!["Ada"], whole));
}

#[test]
fn answers_follow_their_prompts_through_a_changed_input() {
    let server =
        Server::start(|request| say(if request.is_about("sued") { "sued" } else { "founded" }));
    let workspace = workspace();
    workspace.ask(&server, "-o out").records();
    let whole = workspace.read("out");

    let changed = queries(&["Dov"]) + &super::document("Ada", "sued", "sued");
    workspace.write("queries.jsonl", &changed);
    workspace.ask(&server, "-o out").assert_said("out.journal keeps the answers");
    assert_eq!(column(&workspace.read("out"), "label"), "founded sued");
    workspace.write("queries.jsonl", &queries(&NAMES));
    workspace.ask(&server, "-o out").records();
    assert_eq!((asked(&server, 4), workspace.read("out")), (vec!["Ada"], whole));

    workspace.ask(&server, "-o out --system").records();
    assert_eq!(asked(&server, 5), NAMES);
}

#[test]
fn a_run_that_stops_early_still_writes_the_earlier_answers() {
    let server = Server::start(|request| match request.number {
        0 => refuse(400, "Not now"),
        1..4 => say("sued"),
        _ => refuse(401, "Expired"),
    });
    let workspace = workspace();
    workspace.ask(&server, "-o out").assert_failed("Not now");
    workspace.ask(&server, "-o out").assert_failed("Expired");
    assert_eq!(column(&workspace.read("out"), "label"), "- sued sued sued");
}

#[test]
fn a_file_that_is_not_asks_is_left_alone() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    workspace.write("notes", "Buy milk");
    workspace.write("votes", &workspace.run("retrieve queries.jsonl --index index").stdout);
    for name in ["queries.jsonl", "notes", "votes"] {
        let before = workspace.read(name);
        let run = workspace.ask(&server, &format!("-o {name}"));
        run.assert_failed(&format!("{name}, line 1: not a result of ask"));
        assert_eq!(workspace.read(name), before);
    }
    workspace.ask(&server, "-o index").assert_failed("not a regular file");
    assert!(server.requests().is_empty());
}

#[test]
fn of_unlisted_pairs_only_relations_are_reported_and_none_is_paid_for_twice() {
    let workspace = workspace();
    workspace.run("index pool.jsonl -o all --encoder bert --by sentence --negatives").records();
    std::fs::remove_dir_all(workspace.path("index")).unwrap();
    std::fs::rename(workspace.path("all"), workspace.path("index")).unwrap();
    workspace.write("queries.jsonl", &queries(&["Ada"]).replace("relations", "unused"));
    let server =
        Server::start(|it| say(if it.is_about("Head: \"Ada") { "founded" } else { "none" }));
    for _ in 0..2 {
        workspace.ask(&server, "-o out").records();
        assert_eq!(
            (&*column(&workspace.read("out"), "head_text"), server.requests().len()),
            ("Ada", 2)
        );
    }
}
