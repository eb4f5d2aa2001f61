//! The ways in which servers differ and fail.

use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;

use super::mock::{Request, Server, complete, refuse, respond, say};
use super::{column, queries, workspace};

const ALL_FOUNDED: &str = "founded founded founded founded";

/// Gives the responses in turn, and then "founded".
fn scripted<const N: usize>(responses: [String; N]) -> Server {
    Server::start(move |request| responses.get(request.number).cloned().unwrap_or(say("founded")))
}

#[test]
fn a_request_is_one_user_message_at_temperature_zero() {
    let server = scripted([]);
    let run = workspace().ask(&server, "");
    assert_eq!((run.status, &*column(&run.stdout, "label")), (0, ALL_FOUNDED));
    assert_eq!(
        run.stderr,
        "Pairs: answered 4\nReplies: exact 4\nTokens: prompt 2000, completion 8\n"
    );
    let request = &server.requests()[0];
    assert!(request.head.starts_with("post /v1/chat/completions "), "{request:?}");
    assert!(request.head.contains("\ncontent-type: application/json"), "{request:?}");
    let messages = json!([{"role": "user", "content": request.prompt()}]);
    let body =
        json!({"model": "tiny", "messages": messages, "max_tokens": 256, "temperature": 0.0});
    assert_eq!(request.body, body);
}

#[test]
fn the_limit_and_the_temperature_can_be_chosen_or_left_out() {
    let (workspace, server) = (workspace(), scripted([]));
    workspace.ask(&server, "--max-tokens none --temperature none").records();
    let chosen = "--max-tokens 9 --max-tokens-field max_completion_tokens --temperature 0.5";
    workspace.ask(&server, chosen).records();
    let [bare, chosen] = [0, 4].map(|at| server.requests()[at].clone());
    assert!(!["max_tokens", "max_completion_tokens", "temperature"].iter().any(|it| bare.has(it)));
    assert!(chosen.body["max_completion_tokens"] == 9 && chosen.body["temperature"] == 0.5);
    assert!(!chosen.has("max_tokens"));
}

#[test]
fn a_rejected_parameter_is_switched_once_and_remembered() {
    let server = Server::start(|request| match request {
        _ if request.has("max_tokens") => refuse(400, "'max_tokens' is not supported"),
        _ if request.has("temperature") => {
            respond(400, "", json!({"error": {"message": "Unsupported", "param": "temperature"}}))
        }
        _ => say("founded"),
    });
    let run = workspace().ask(&server, "");
    assert_eq!((run.status, &*column(&run.stdout, "label")), (0, ALL_FOUNDED));
    run.assert_said("needed --max-tokens-field max_completion_tokens, --temperature none");
    assert_eq!(server.requests().len(), 2 + 4);
    let has_one_limit = |it: &Request| it.has("max_tokens") != it.has("max_completion_tokens");
    assert!(server.requests().iter().all(has_one_limit));
}

#[test]
fn a_switch_that_does_not_help_is_forgotten() {
    let too_long = refuse(400, "the prompt plus max_tokens or max_completion_tokens is too long");
    let server = scripted([too_long.clone(), too_long]);
    let run = workspace().ask(&server, "");
    run.assert_failed("line 1: status 400: the prompt plus");
    assert_eq!(column(&run.stdout, "label"), "- founded founded founded");
    assert!(server.requests()[2..].iter().all(|request| request.has("max_tokens")));
}

#[test]
fn no_answer_is_a_miss_with_its_reason_and_reasoning_is_not_searched() {
    let server = scripted([
        complete(json!({"content": null, "reasoning": "none"}), "length", 500),
        complete(json!({"content": "", "reasoning_content": "founded"}), "stop", 500),
        say("<think>none</think>"),
        complete(json!({"content": null, "refusal": "I will not."}), "stop", 500),
        say(""),
        complete(json!({"content": "Is it none? Or"}), "length", 500),
        complete(json!({"content": [{"type": "text", "text": "founded"}]}), "stop", 500),
        say("<think>none</think>founded"),
    ]);
    let workspace = workspace();
    workspace.write("queries.jsonl", &queries(&["A", "B", "C", "D", "E", "F", "G", "H"]));
    let run = workspace.ask(&server, "");
    assert_eq!(column(&run.stdout, "label"), "- - - - - - founded founded");
    for reason in ["raise --max-tokens", "only reasoning", "refused: I will not.", "is empty"] {
        run.assert_failed(reason);
        assert!(run.stdout.contains(reason));
    }

    workspace.write("results.jsonl", &run.stdout);
    let report =
        &workspace.run("evaluate queries.jsonl --results results.jsonl --json").records()[0];
    assert!(report["unanswered"] == 6 && report["accuracy"] == 25.0, "{report}");
}

#[test]
fn a_schema_may_be_enforced_or_rejected() {
    let workspace = workspace();
    let server = Server::start(|request| {
        let schema = &request.body["response_format"]["json_schema"]["schema"];
        say(&json!({"label": schema["properties"]["label"]["enum"][0]}).to_string())
    });
    assert_eq!(column(&workspace.ask(&server, "--json-schema").stdout, "label"), ALL_FOUNDED);

    for (status, message, wasted) in [(400, "no response_format", 1), (500, "Internal error", 2)] {
        let server = Server::start(move |request| {
            if request.has("response_format") { refuse(status, message) } else { say("founded") }
        });
        let run = workspace.ask(&server, "--json-schema --retries 1 --max-wait 0.01");
        assert_eq!((run.status, &*column(&run.stdout, "label")), (0, ALL_FOUNDED));
        run.assert_said("The server needed no --json-schema");
        assert_eq!(server.requests().len(), wasted + 4);
    }
}

#[test]
fn answers_are_checked_against_the_labels_when_a_schema_is_ignored() {
    let answers = [r#"{"label": "owns"}"#, "sued or founded", "It is founded.", "none or sued"];
    let run = workspace().ask(&scripted(answers.map(say)), "--json-schema");
    assert_eq!(column(&run.stdout, "label"), "- sued founded -");
    assert_eq!(column(&run.stdout, "found"), "no_label several within several");
    run.assert_failed("Replies: no_label 1, several 2, within 1");
}

#[test]
fn a_busy_server_is_waited_for_as_it_says() {
    let server = scripted([
        respond(429, "Retry-After: 100\r\nretry-after-ms: 120\r\n", "{}"),
        respond(429, "Retry-After: 0.15\r\n", "{}"),
        respond(503, "Retry-After: Sun, 06 Nov 1994 08:49:37 GMT\r\n", "{}"),
    ]);
    workspace().ask(&server, "").records();
    let times = Vec::from_iter(server.requests().iter().map(|request| request.time));
    assert_eq!(times.len(), 3 + 4);
    assert!(times[1] - times[0] >= Duration::from_millis(120));
    assert!(times[2] - times[1] >= Duration::from_millis(150));
}

#[test]
fn what_would_fail_every_pair_stops_the_run_at_once() {
    let quota = json!({"error": {"message": "Pay up", "code": "insufficient_quota"}});
    let dated =
        "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nRetry-After: Sun, 06 Nov 1994 09:49:37 GMT\r\n";
    let workspace = workspace();
    for (response, cause) in [
        (respond(429, "Retry-After: 0\r\n", quota), "status 429: the quota is used up: Pay up"),
        (respond(429, "Retry-After: 61\r\n", "{}"), "the server asks for 61 s"),
        (respond(429, dated, "{}"), "the server asks for 3600 s"),
        (refuse(401, "Who are you?"), "status 401: Who are you? (no key was sent"),
        (refuse(404, "No such model"), "status 404: No such model (check --llm"),
    ] {
        let server = scripted([say("sued"), response]);
        let run = workspace.ask(&server, "");
        run.assert_failed(&format!("stopped: {cause}"));
        assert_eq!((&*column(&run.stdout, "label"), server.requests().len()), ("sued -", 2));
    }
}

#[test]
fn tries_are_capped_and_a_server_that_stays_down_stops_the_run() {
    let (workspace, server) = (workspace(), Server::start(|_| refuse(429, "Slow down")));
    let run = workspace.ask(&server, "--retries 2 --max-wait 0.001");
    run.assert_failed("status 429: Slow down");
    assert_eq!((&*column(&run.stdout, "label"), server.requests().len()), ("- - - -", 4 * 3));

    workspace.write("queries.jsonl", &queries(&["Ada"; 40]));
    let run = workspace.ask(&server, "--retries 0");
    run.assert_failed("stopped: the server failed 8 pairs in a row");
    assert!(run.stdout.lines().count() < 40);
}

#[test]
fn broken_responses_are_tried_again_and_senseless_ones_fail_their_pair() {
    let server = scripted([
        String::new(),
        say("sued")[..90].into(),
        refuse(200, "The provider failed"),
        say("founded"),
        respond(200, "", "<html>Welcome</html>"),
        say(&"sued ".repeat(1 << 18)),
        respond(200, "", json!({"choices": [{"message": {"content": "sued"}}]})),
    ]);
    let run = workspace().ask(&server, "--max-wait 0.001");
    assert_eq!(column(&run.stdout, "label"), "founded - - sued");
    run.assert_failed("line 2: status 200: this is not a chat completion: <html>");
    run.assert_said("the response is over 1 MiB");
    run.assert_said("replies without token counts 1");
}

#[test]
fn a_silent_server_times_out_and_an_absent_one_stops_the_run() {
    let (workspace, listener) = (workspace(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut server = scripted([]);
    server.url = format!("http://{}", listener.local_addr().unwrap());
    let run = workspace.ask(&server, "--timeout 0.05 --retries 0 --concurrency 4");
    run.assert_failed("no response within --timeout");
    assert_eq!(column(&run.stdout, "label"), "- - - -");

    // The near end of a connection is a port that nothing can listen on meanwhile.
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    server.url = format!("http://{}", held.local_addr().unwrap());
    workspace.ask(&server, "").assert_failed(&format!("stopped: {}: cannot connect", server.url));
}

#[test]
fn a_prompt_that_the_server_cut_is_noticed() {
    let counted = [20, 0, 30].map(|tokens| complete(json!({"content": "sued"}), "stop", tokens));
    let run = workspace().ask(&scripted(counted), "");
    assert_eq!((run.status, &*column(&run.stdout, "prompt_cut")), (0, "true - true -"));
    assert_eq!(run.stderr.matches("lower --budget").count(), 1);
    run.assert_said("prompts that the server may have cut 2");
}

#[test]
fn a_system_message_is_optional_and_the_servers_complaint_is_shown() {
    let server = Server::start(|request| {
        let bodies = [
            json!({"error": {"message": "Roles must alternate"}}),
            json!({"object": "error", "message": "No system role"}),
            json!({"error": "Bad\n\u{1b}template"}),
            json!([{"error": {"message": "In a list"}}]),
        ];
        let has_system = request.body["messages"][0]["role"] == "system";
        if has_system { respond(400, "", &bodies[request.number]) } else { say("founded") }
    });
    let workspace = workspace();
    let run = workspace.ask(&server, "--system");
    for message in ["Roles must alternate", "No system role", "Bad template", "In a list"] {
        run.assert_failed(&format!("status 400: {message}\n"));
    }
    assert_eq!(column(&workspace.ask(&server, "").stdout, "label"), ALL_FOUNDED);
}
