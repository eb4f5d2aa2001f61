//! Fetches encoders by name into the cache that Hugging Face's own clients use.
//!
//! The `hf-hub` crate would do this, but its light releases ignore the system's certificates, which
//! fails behind company proxies.

use std::env;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::progress;

/// From each group, the first choice that the model has. Weights come last: they mark it complete.
const FILES: [&[&[&str]]; 4] = [
    &[&["config.json"]],
    &[&["tokenizer_config.json"], &[]],
    &[&["tokenizer.json"], &["vocab.txt"], &["vocab.json", "merges.txt"]],
    &[&["model.safetensors"], &["pytorch_model.bin"]],
];

/// The folder of an encoder that is given by path or by name.
pub fn locate(encoder: &str) -> Result<PathBuf> {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_name = encoder.split('/').count() <= 2 && encoder.split('/').all(is_part);
    if !is_name || Path::new(encoder).exists() {
        return Ok(encoder.into());
    }
    let repository =
        home("HF_HUB_CACHE", "hub")?.join(format!("models--{}", encoder.replace('/', "--")));
    let cached = fs::read_to_string(repository.join("refs/main"))
        .map(|commit| repository.join("snapshots").join(commit.trim()));
    match cached {
        Ok(folder) if choose_files(|name| folder.join(name).is_file()).is_ok() => Ok(folder),
        _ => download(encoder, &repository).with_context(|| {
            format!("{encoder} is not a folder, and cannot be fetched from Hugging Face")
        }),
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The path in the variable `name`, or else `inside` Hugging Face's home folder.
fn home(name: &str, inside: &str) -> Result<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    path(name).or_else(|| Some(home?.join(inside))).context("there is no home folder: set HF_HOME")
}

fn choose_files(exists: impl Fn(&str) -> bool) -> Result<Vec<&'static str>> {
    let mut chosen = Vec::new();
    for group in FILES {
        let choice = group.iter().find(|names| names.iter().all(|name| exists(name)));
        chosen.extend(*choice.with_context(|| format!("it has no {}", group[0][0]))?);
    }
    Ok(chosen)
}

fn download(name: &str, repository: &Path) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Listing {
        sha: String,
        siblings: Vec<Sibling>,
    }
    #[derive(Deserialize)]
    struct Sibling {
        rfilename: String,
    }

    let is_set =
        |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
    ensure!(
        !variable("HF_HUB_OFFLINE").is_some_and(is_set),
        "it is not cached, and HF_HUB_OFFLINE is set"
    );
    let hub = Hub::from_environment();
    let listing = hub.get(&format!("api/models/{name}/revision/main"))?.read_to_vec()?;
    let Listing { sha, siblings } = serde_json::from_slice(&listing)?;
    ensure!(
        !sha.is_empty() && sha.chars().all(|c| c.is_ascii_hexdigit()),
        "the commit {sha:?} is malformed"
    );

    let folder = repository.join("snapshots").join(&sha);
    let files = choose_files(|name| siblings.iter().any(|sibling| sibling.rfilename == name))?;
    progress::say(format_args!("Fetching {name} into {}", repository.display()));
    for file in files.into_iter().filter(|file| !folder.join(file).is_file()) {
        let body = hub.get(&format!("{name}/resolve/{sha}/{file}"))?;
        let bar = progress::bar(file, body.content_length().unwrap_or(0), "{bytes}/{total_bytes}");
        write_whole(&folder.join(file), bar.wrap_read(body.into_reader()))?;
    }
    write_whole(&repository.join("refs/main"), sha.as_bytes())?;
    Ok(folder)
}

/// An interrupted download leaves no file that looks complete.
fn write_whole(path: &Path, mut content: impl io::Read) -> Result<()> {
    let mut attempt = || -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        let mut buffered = io::BufWriter::with_capacity(1 << 20, &mut file);
        io::copy(&mut content, &mut buffered)?;
        buffered.flush()?;
        drop(buffered);
        file.persist(path)?.sync_all()
    };
    attempt().with_context(|| format!("cannot fetch {}", path.display()))
}

struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

impl Hub {
    fn from_environment() -> Self {
        let saved_token = || fs::read_to_string(home("HF_TOKEN_PATH", "token").ok()?).ok();
        // ureq drops the Authorization header on redirects, so the token reaches no other host.
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("relgraph/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_body(Some(Duration::from_secs(2 * 3600)))
            .timeout_recv_response(Some(Duration::from_secs(600)));
        Self {
            agent: config.build().into(),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN").or_else(saved_token),
        }
    }

    fn get(&self, path: &str) -> Result<ureq::Body> {
        let mut request = self.agent.get(format!("{}/{path}", self.endpoint.trim_end_matches('/')));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {}", token.trim()));
        }
        match request.call() {
            Err(ureq::Error::StatusCode(status @ (401 | 403 | 404))) => {
                bail!(
                    "there is no such model, or it is private and needs HF_TOKEN (status {status})"
                )
            }
            response => Ok(response?.into_body()),
        }
    }
}
