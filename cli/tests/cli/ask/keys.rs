//! Where the key goes, and where it never does.

use super::mock::{Server, refuse, respond, say};
use super::workspace;
use crate::run;

const KEY: &str = "made-up/0123456789abcdef";

#[test]
fn only_a_key_that_was_named_is_sent() {
    let (workspace, server) = (workspace(), Server::start(|_| say("founded")));
    run(workspace.asking(&server, "").env("OPENAI_API_KEY", KEY)).records();
    run(workspace.asking(&server, "--key-env MINE").env("MINE", format!("{KEY}\r\n"))).records();
    let [unnamed, named] = [0, 4].map(|at| server.requests()[at].head.clone());
    assert!(!unnamed.contains("authorization"), "{unnamed}");
    assert!(named.lines().any(|line| line == format!("authorization: bearer {KEY}")), "{named}");
}

#[test]
fn a_key_that_the_server_echoes_is_neither_printed_nor_stored() {
    let mut server = Server::start(|request| match request.number {
        0 => say(&format!("founded, says {KEY}")),
        1 => respond(400, "", format!("<p>{}</p>", request.head.replace('/', "%2F"))),
        2 => refuse(400, &format!("{} {KEY}", "x".repeat(390))),
        _ => refuse(401, &format!("Wrong key {}***", &KEY[..12])),
    });
    server.url += "?token=also-secret";
    let workspace = workspace();
    let run = run(workspace.asking(&server, "--key-env MINE -o out").env("MINE", KEY));
    run.assert_failed("status 401: Wrong key [hidden]***");
    assert!(server.requests()[0].head.contains("/v1/chat/completions?token=also-secret "));
    let everything = [run.stdout, run.stderr, workspace.read("out")].concat();
    assert!(everything.contains("founded, says [hidden]"));
    for piece in ["made-up/", "01234567", "also-secret"] {
        assert!(!everything.contains(piece), "{everything}");
    }
}

#[test]
fn a_key_in_the_wrong_place_is_refused_unrepeated() {
    let (workspace, mut server) = (workspace(), Server::start(|_| say("founded")));
    let as_name = workspace.ask(&server, &format!("--key-env {KEY}"));
    as_name.assert_failed("the name of an environment variable");
    let broken =
        run(workspace.asking(&server, "--key-env MINE").env("MINE", format!("{KEY}\nX: y")));
    broken.assert_failed("a header cannot carry");
    server.url = server.url.replace("//", &format!("//me:{KEY}@"));
    let in_url = workspace.ask(&server, "");
    in_url.assert_failed("must not hold a user name or password");
    assert!([as_name, broken, in_url].iter().all(|run| !run.stderr.contains("made-up")));
    assert!(server.requests().is_empty());
}

#[test]
fn neither_a_redirect_nor_a_proxy_takes_a_local_request_elsewhere() {
    let elsewhere = Server::start(|_| say("founded"));
    let location = format!("Location: {}/chat/completions\r\n", elsewhere.url);
    let (workspace, proxy) = (workspace(), elsewhere.url.trim_end_matches("/v1"));
    for status in [302, 307] {
        let redirect = respond(status, &location, "");
        let server = Server::start(move |_| redirect.clone());
        let mut command = workspace.asking(&server, "--key-env MINE");
        run(command.env("MINE", KEY).env("HTTP_PROXY", proxy)).assert_failed("not followed");
    }
    assert!(elsewhere.requests().is_empty());
}
