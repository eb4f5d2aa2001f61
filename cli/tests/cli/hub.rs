//! Fetching an encoder by name, from a stand-in for Hugging Face on the loopback address.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::workspace::Workspace;
use crate::{Run, repo, run};

const COMMIT: &str = "c0ffee";

#[derive(Default)]
struct State {
    /// The last part of each path that was asked for.
    requests: Vec<String>,
    needs_token: bool,
    /// A file whose download breaks off halfway.
    cut_off: Option<&'static str>,
    /// A file that the model lacks.
    hidden: Option<&'static str>,
}

/// Serves each tiny encoder as `tiny/NAME`.
struct Hub {
    endpoint: String,
    state: Arc<Mutex<State>>,
    workspace: Workspace,
}

impl Hub {
    fn start(state: State) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| shared.lock().unwrap().answer(stream))
        });
        Self { endpoint, state, workspace: Workspace::new() }
    }

    /// Fits with the named encoder. Nothing of the caller's environment, such as a proxy, is used.
    fn fit(&self, name: &str, variables: &[(&str, &str)]) -> Run {
        let mut command =
            self.workspace.command(&format!("fit test.jsonl -o model --encoder {name}"));
        command.env_clear().env("HF_ENDPOINT", &self.endpoint).env("HF_HOME", "home");
        run(command.envs(variables.iter().copied()))
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

impl State {
    fn answer(&mut self, mut stream: TcpStream) {
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let parts = Vec::from_iter(head[0].split(' ').nth(1).unwrap().split('/').skip(1));
        let has_token =
            head.iter().any(|line| line.eq_ignore_ascii_case("authorization: bearer made-up"));
        let (status, body) = match self.content(&parts) {
            _ if self.needs_token && !has_token => (401, Vec::new()),
            Some(body) => (200, body),
            None => (404, Vec::new()),
        };
        let last = parts[parts.len() - 1];
        self.requests.push(last.into());
        let length = body.len();
        let sent = if self.cut_off == Some(last) { length / 2 } else { length };
        let head =
            format!("HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
        stream.write_all(&[head.as_bytes(), &body[..sent]].concat()).unwrap();
    }

    fn content(&self, parts: &[&str]) -> Option<Vec<u8>> {
        let folder = |name| Path::new(&repo("tests/encoders")).join(name);
        match *parts {
            ["api", "models", "tiny", name, "revision", "main"] => {
                let files = fs::read_dir(folder(name)).ok()?.flatten();
                let siblings = (files.map(|file| file.file_name().into_string().unwrap()))
                    .chain(["tf_model.h5".into()])
                    .filter(|file| Some(file.as_str()) != self.hidden)
                    .map(|file| json!({"rfilename": file}));
                Some(
                    json!({"sha": COMMIT, "siblings": Vec::from_iter(siblings)}).to_string().into(),
                )
            }
            ["tiny", name, "resolve", COMMIT, file] => fs::read(folder(name).join(file)).ok(),
            _ => None,
        }
    }
}

#[test]
fn only_the_needed_files_are_fetched_and_only_once() {
    let hub = Hub::start(State::default());
    for (name, files) in [
        ("tiny/bert", "main config.json tokenizer_config.json tokenizer.json model.safetensors"),
        ("tiny/bert-legacy", "main config.json vocab.txt pytorch_model.bin"),
    ] {
        hub.fit(name, &[]).records();
        assert_eq!(hub.take_requests().join(" "), files);
        hub.fit(name, &[]).records();
        hub.fit(name, &[("HF_HUB_OFFLINE", "1")]).records();
        assert_eq!(hub.take_requests(), [""; 0]);
    }
    assert_eq!(hub.workspace.read("home/hub/models--tiny--bert/refs/main"), COMMIT);
}

#[test]
fn a_download_that_breaks_off_is_not_kept_and_the_next_run_finishes_it() {
    let hub = Hub::start(State { cut_off: Some("model.safetensors"), ..State::default() });
    hub.fit("tiny/bert", &[]).assert_failed("model.safetensors");
    let snapshot = hub.workspace.path("home/hub/models--tiny--bert/snapshots").join(COMMIT);
    assert_eq!(fs::read_dir(snapshot).unwrap().count(), 3);

    *hub.state.lock().unwrap() = State::default();
    hub.fit("tiny/bert", &[]).records();
    assert_eq!(hub.take_requests(), ["main", "model.safetensors"]);
}

#[test]
fn a_private_model_needs_the_token() {
    let hub = Hub::start(State { needs_token: true, ..State::default() });
    let refused = hub.fit("tiny/bert", &[("HF_TOKEN", "expired")]);
    refused.assert_failed("HF_TOKEN");
    assert!(!refused.stderr.contains("expired"));
    hub.fit("tiny/bert", &[("HF_TOKEN", "made-up")]).records();

    hub.workspace.write("home/token", "made-up\n");
    hub.fit("tiny/roberta", &[]).records();
}

#[test]
fn a_model_that_is_absent_or_has_no_weights_is_refused_before_any_download() {
    let hub = Hub::start(State { hidden: Some("model.safetensors"), ..State::default() });
    hub.fit("tiny/absent", &[]).assert_failed("there is no such model");
    hub.fit("tiny/bert", &[]).assert_failed("it has no model.safetensors");
    assert_eq!(hub.take_requests(), ["main", "main"]);
}

#[test]
fn folders_and_offline_runs_ask_for_nothing() {
    let hub = Hub::start(State::default());
    hub.fit("bert", &[]).records();
    hub.fit("./tiny/bert", &[]).assert_failed("no such folder");
    hub.fit("tiny/bert", &[("HF_HUB_OFFLINE", "TRUE")]).assert_failed("HF_HUB_OFFLINE");
    assert_eq!(hub.take_requests(), [""; 0]);
}
