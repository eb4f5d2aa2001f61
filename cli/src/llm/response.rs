//! What a server sent back: a reply, or a refusal and what to do about it.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::{HeaderMap, Response};

pub struct Reply {
    pub content: String,
    /// Whether it ended by itself, and not at the limit on tokens.
    pub finished: bool,
    /// Why `content` would hold no answer.
    pub excuse: String,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
}

pub struct Refusal {
    pub status: u16,
    pub message: String,
    /// The parameter at fault, if the server has a field for that.
    pub parameter: String,
    pub remedy: Remedy,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    /// It may pass, and the server may have said when.
    Retry(Option<Duration>),
    /// It may concern this request alone.
    Skip,
    /// Every request would meet it.
    Stop,
}

/// Servers differ in which fields they leave out or set to null, so none is required.
pub fn read(response: &Response<Vec<u8>>) -> Result<Reply, Refusal> {
    let json: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    let choice = &json["choices"][0];
    if !response.status().is_success() || !choice["message"].is_object() {
        return Err(refusal(response, json.get(0).unwrap_or(&json)));
    }
    let (message, ending) = (&choice["message"], choice["finish_reason"].as_str());
    let content = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let field = |name| message[name].as_str().filter(|text: &&str| !text.trim().is_empty());
    let texts = [field("content"), field("reasoning"), field("reasoning_content")];
    let excuse = match (field("refusal"), ending) {
        (Some(refusal), _) => format!("the LLM refused: {refusal}"),
        (_, Some("length")) => "the reply reached the limit; raise --max-tokens".into(),
        (_, Some(ending)) if ending != "stop" => format!("the reply ended with {ending}"),
        _ if texts.iter().any(Option::is_some) => "the reply holds only reasoning".into(),
        _ => "the reply is empty".into(),
    };
    Ok(Reply {
        content,
        finished: !matches!(ending, Some("length" | "content_filter" | "error")),
        excuse,
        prompt_tokens: json["usage"]["prompt_tokens"].as_u64(),
        completion_tokens: json["usage"]["completion_tokens"].as_u64(),
    })
}

fn refusal(response: &Response<Vec<u8>>, json: &Value) -> Refusal {
    let (status, headers) = (response.status().as_u16(), response.headers());
    let error = json.get("error").filter(|error| !error.is_null());
    let fields = error.filter(|error| error.is_object()).unwrap_or(json);
    let said =
        [&fields["message"], &json["error"], &json["detail"]].into_iter().find_map(Value::as_str);
    let said = said.map_or_else(|| String::from_utf8_lossy(response.body()), Into::into);
    let is_out_of_quota = ["code", "type"].iter().any(|name| fields[name] == "insufficient_quota");
    let (remedy, message) = match status {
        _ if is_out_of_quota => (Remedy::Stop, format!("the quota is used up: {said}")),
        // Gateways send their status before the LLM behind them fails.
        200..=299 if error.is_some() => (Remedy::Retry(None), said.into()),
        200..=299 => (Remedy::Skip, format!("this is not a chat completion: {said}")),
        300..=399 => (Remedy::Stop, "redirects are not followed; give the final address".into()),
        401 | 402 | 404 | 405 | 407 | 501 => (Remedy::Stop, said.into()),
        408 | 409 | 429 | 500.. => (Remedy::Retry(told_to_wait(headers)), said.into()),
        _ => (Remedy::Skip, said.into()),
    };
    Refusal { status, message, parameter: fields["param"].as_str().unwrap_or("").into(), remedy }
}

fn told_to_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = |name| httpdate::parse_http_date(header(name)?).ok();
    number("retry-after-ms", 1e-3).or_else(|| number("retry-after", 1.0)).or_else(|| {
        // The server's clock may not be ours.
        let now = date("date").unwrap_or_else(SystemTime::now);
        Some(date("retry-after")?.duration_since(now).unwrap_or_default())
    })
}
