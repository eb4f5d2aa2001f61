//! A stand-in for an LLM server on the loopback address.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// Counted from 0.
    pub number: usize,
    pub time: Instant,
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

impl Request {
    pub fn prompt(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }

    pub fn is_about(&self, word: &str) -> bool {
        self.prompt().rsplit("Sentence:").next().unwrap().contains(word)
    }

    pub fn has(&self, parameter: &str) -> bool {
        self.body.get(parameter).is_some()
    }
}

/// A whole HTTP response. Each of `headers` ends in CRLF.
pub fn respond(status: u16, headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    let length = body.len();
    format!(
        "HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    )
}

pub fn complete(message: Value, finish_reason: &str, prompt_tokens: u64) -> String {
    let choice = json!({"message": message, "finish_reason": finish_reason});
    let usage = json!({"prompt_tokens": prompt_tokens, "completion_tokens": 2});
    respond(200, "", json!({"choices": [choice], "usage": usage}))
}

pub fn say(content: &str) -> String {
    complete(json!({"role": "assistant", "content": content}), "stop", 500)
}

pub fn refuse(status: u16, message: &str) -> String {
    respond(status, "", json!({"error": {"message": message}}))
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((requests.clone(), answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    let request = receive(&stream, &shared.0)?;
                    stream.write_all(shared.1(&request).as_bytes()).ok()
                });
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn receive(stream: &TcpStream, requests: &Mutex<Vec<Request>>) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = Vec::from_iter(lines).join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let mut requests = requests.lock().unwrap();
    let request = Request { number: requests.len(), time: Instant::now(), head, body };
    requests.push(request);
    requests.last().cloned()
}
