//! Sends one prompt, with as many attempts as it takes and is allowed.

use std::io::ErrorKind;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use twox_hash::XxHash3_64;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error};

use super::endpoint::Endpoint;
use super::request::Parameters;
use super::response::{self, Refusal, Remedy, Reply};
use super::secrets::Secrets;
use crate::progress;

const MAX_RESPONSE_BYTES: u64 = 1 << 20;
const FIRST_WAIT: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct ServerArgs {
    /// The base address of an OpenAI-compatible server, such as http://127.0.0.1:8080/v1
    #[arg(long, required_unless_present = "dry_run")]
    url: Option<String>,

    /// The name of the model on that server
    #[arg(long, value_name = "NAME", required_unless_present = "dry_run")]
    llm: Option<String>,

    /// The environment variable that holds the key [default: none; OPENAI_API_KEY for OpenAI]
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,

    /// How many requests are open at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,

    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    timeout: Duration,

    /// How often to try again after a fault that may pass
    #[arg(long, value_name = "N", default_value_t = 5)]
    retries: u32,

    /// The longest wait between tries; a server that asks for more stops the run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    max_wait: Duration,

    #[command(flatten)]
    parameters: Parameters,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|number| *number > 0.0 && *number <= 86_400.0);
    number.map(Duration::from_secs_f64).ok_or("expected seconds, above 0 and at most 86400")
}

/// Threads share it, and with it what one of them learns about the server.
pub struct Client {
    args: ServerArgs,
    llm: String,
    endpoint: Endpoint,
    agent: Agent,
    state: Mutex<State>,
    stopped: Condvar,
}

struct State {
    parameters: Parameters,
    /// A wait that the server asks of one request holds for all.
    not_before: Instant,
    has_responded: bool,
    stop_cause: Option<String>,
}

pub struct Failure {
    pub cause: String,
    /// Whether the server stayed busy, broken or out of reach through every try.
    pub is_outage: bool,
}

impl Client {
    pub fn new(args: ServerArgs) -> Result<Self> {
        let (url, llm) = args.url.as_ref().zip(args.llm.clone()).context("give --url and --llm")?;
        let endpoint = Endpoint::new(url, args.key_env.as_deref())?;
        if endpoint.exposes_key() {
            progress::say(format_args!("warning: the key goes unencrypted to {}", endpoint.origin));
        }
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("relgraph/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(args.concurrency.into())
            .max_idle_connections_per_host(args.concurrency.into())
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_global(Some(args.timeout));
        if !endpoint.may_use_proxy() {
            config = config.proxy(None);
        }
        let state = Mutex::new(State {
            parameters: args.parameters,
            not_before: Instant::now(),
            has_responded: false,
            stop_cause: None,
        });
        let agent = config.build().into();
        Ok(Self { args, llm, endpoint, agent, state, stopped: Condvar::new() })
    }

    pub fn concurrency(&self) -> usize {
        self.args.concurrency.into()
    }

    pub fn secrets(&self) -> &Secrets {
        &self.endpoint.secrets
    }

    /// The same for the same question to the same LLM, in any run.
    pub fn fingerprint(&self, messages: &Value, labels: &[Arc<str>]) -> String {
        let question = json!([self.llm, messages, labels]).to_string();
        format!("{:016x}", XxHash3_64::oneshot(question.as_bytes()))
    }

    /// The options that the server made it change.
    pub fn changes(&self) -> Vec<String> {
        self.state().parameters.changes(self.args.parameters)
    }

    /// No request is sent from now on. The first cause is kept.
    pub fn stop(&self, cause: &str) {
        self.state().stop_cause.get_or_insert_with(|| cause.to_owned());
        self.stopped.notify_all();
    }

    pub fn stop_cause(&self) -> Option<String> {
        self.state().stop_cause.clone()
    }

    /// `None` if the run stopped before the prompt was sent.
    pub fn ask(&self, messages: &Value, labels: &[Arc<str>]) -> Option<Result<Reply, Failure>> {
        let ServerArgs { retries, max_wait, parameters: given, .. } = self.args;
        let shared = self.wait(Duration::ZERO)?;
        let (mut parameters, mut retried) = (shared, 0);
        loop {
            let refusal = match self.post(&parameters.body(&self.llm, messages, labels)) {
                Ok(reply) => {
                    // Only success shows that the parameter was at fault, and not the prompt.
                    if parameters != shared {
                        self.state().parameters = parameters;
                    }
                    return Some(Ok(reply));
                }
                Err(refusal) => refusal,
            };
            let may_be_parameter = matches!(refusal.status, 400 | 422 | 500 | 501);
            let complaint = format!("{} {}", refusal.parameter, refusal.message);
            let cause = self.describe(&refusal);
            let mut pause = Duration::ZERO;
            match (parameters.avoiding(&complaint, given), refusal.remedy) {
                (Some(other), _) if may_be_parameter => parameters = other,
                (_, Remedy::Retry(Some(told))) if told > max_wait => {
                    let told = told.as_secs_f64();
                    self.stop(&format!("the server asks for {told:.0} s of rest, over --max-wait"));
                }
                (_, Remedy::Retry(told)) if retried < retries => {
                    let doubled = FIRST_WAIT.saturating_mul(2u32.saturating_pow(retried));
                    pause = told.unwrap_or(doubled.min(max_wait));
                    retried += 1;
                    let mut state = self.state();
                    state.not_before =
                        state.not_before.max(Instant::now() + told.unwrap_or_default());
                }
                (_, Remedy::Stop) => self.stop(&cause),
                // Some servers fail on a schema without saying so.
                (_, remedy) => match parameters.without_schema().filter(|_| may_be_parameter) {
                    Some(other) => parameters = other,
                    None => return Some(Err(Failure { cause, is_outage: remedy != Remedy::Skip })),
                },
            }
            if self.wait(pause).is_none() {
                return Some(Err(Failure { cause, is_outage: false }));
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits at least `pause`, and gives the parameters that work, unless the run is stopped.
    fn wait(&self, pause: Duration) -> Option<Parameters> {
        let (end, mut state) = (Instant::now() + pause, self.state());
        while state.stop_cause.is_none() {
            let left = end.max(state.not_before).saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Some(state.parameters);
            }
            state = self.stopped.wait_timeout(state, left).ok()?.0;
        }
        None
    }

    fn post(&self, body: &str) -> Result<Reply, Refusal> {
        let mut request = self.agent.post(&self.endpoint.url).content_type("application/json");
        if let Some(key) = &self.endpoint.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let received = request.send(body).and_then(|response| {
            self.state().has_responded = true;
            let (head, body) = response.into_parts();
            let body = body.into_with_config().limit(MAX_RESPONSE_BYTES).read_to_vec()?;
            Ok(Response::from_parts(head, body))
        });
        response::read(&received.map_err(|error| self.lost(&error))?)
    }

    /// A request that got no whole response, as a refusal with status 0.
    fn lost(&self, error: &Error) -> Refusal {
        let is_broken_off = |kind| {
            use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
            matches!(kind, BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        };
        let (remedy, message) = match error {
            Error::BodyExceedsLimit(_) => {
                (Remedy::Skip, format!("the response is over {} MiB", MAX_RESPONSE_BYTES >> 20))
            }
            Error::Timeout(ureq::Timeout::Global) => {
                (Remedy::Retry(None), "no response within --timeout".into())
            }
            Error::Io(io) if is_broken_off(io.kind()) => (Remedy::Retry(None), io.to_string()),
            // A server that has never responded is more likely a wrong address than a restart.
            _ if self.state().has_responded => (Remedy::Retry(None), error.to_string()),
            _ => (Remedy::Stop, format!("cannot connect: {error}")),
        };
        Refusal { status: 0, message, parameter: String::new(), remedy }
    }

    fn describe(&self, Refusal { status, message, .. }: &Refusal) -> String {
        let hint = match status {
            401 | 403 if self.endpoint.key.is_none() => " (no key was sent: see --key-env)",
            404 | 405 => " (check --llm, and --url, which usually ends in /v1)",
            _ => "",
        };
        let source =
            if *status == 0 { self.endpoint.origin.clone() } else { format!("status {status}") };
        format!("{source}: {}{hint}", self.secrets().excerpt(message))
    }
}
