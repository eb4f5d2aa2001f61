//! Where requests go, and which key goes with them. No message repeats either as it was given.

use std::env;
use std::net::IpAddr;

use anyhow::{Context, Result, ensure};
use ureq::http::Uri;

use super::secrets::{PIECE, Secrets};

const ROUTE: &str = "/chat/completions";

pub struct Endpoint {
    pub url: String,
    /// The scheme, host and port: what messages may show.
    pub origin: String,
    is_local: bool,
    pub key: Option<String>,
    pub secrets: Secrets,
}

impl Endpoint {
    pub fn new(url: &str, key_variable: Option<&str>) -> Result<Self> {
        let mut endpoint = Self::parse(url)?;
        let read =
            |name| Some(env::var(name).ok()?.trim().to_owned()).filter(|key| !key.is_empty());
        endpoint.key = match key_variable {
            Some(name) => Some(read(name).context(
                "--key-env takes the name of an environment variable, and that one is not set",
            )?),
            None => endpoint.own_variable().and_then(read),
        };
        if let Some(key) = &endpoint.key {
            let is_plain = key.bytes().all(|byte| byte.is_ascii_graphic());
            ensure!(is_plain, "the key holds a space, or a character that a header cannot carry");
            endpoint.secrets.add(key);
        }
        Ok(endpoint)
    }

    fn parse(url: &str) -> Result<Self> {
        ensure!(
            !url.contains('@'),
            "--url must not hold a user name or password: name the key's variable with --key-env"
        );
        let expected = "--url must be a web address, such as http://127.0.0.1:8080/v1";
        let uri: Uri = url.trim().parse().ok().context(expected)?;
        let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme));
        let (scheme, authority) = scheme.zip(uri.authority()).context(expected)?;
        let host = authority.host().to_lowercase();
        let port = &authority.as_str()[host.len()..];
        ensure!(!host.is_empty() && (port.is_empty() || authority.port().is_some()), expected);

        let origin = format!("{scheme}://{host}{port}");
        let base = match uri.path().trim_end_matches('/') {
            "" => "/v1",
            path => path.strip_suffix(ROUTE).unwrap_or(path),
        };
        let (mut url, mut secrets) = (format!("{origin}{base}{ROUTE}"), Secrets::default());
        if let Some(query) = uri.query() {
            url = format!("{url}?{query}");
            let values = query.split('&').map(|pair| pair.split_once('=').map_or(pair, |it| it.1));
            values.filter(|value| value.len() >= PIECE).for_each(|value| secrets.add(value));
        }
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        // Servers announce themselves as 0.0.0.0, which people copy.
        let is_local =
            address.map_or(host == "localhost", |it| it.is_loopback() || it.is_unspecified());
        Ok(Self { url, origin, is_local, key: None, secrets })
    }

    /// The variable that is read without being named: a service's own, for that service alone.
    fn own_variable(&self) -> Option<&'static str> {
        (self.origin == "https://api.openai.com").then_some("OPENAI_API_KEY")
    }

    pub fn exposes_key(&self) -> bool {
        self.key.is_some() && !self.is_local && self.origin.starts_with("http:")
    }

    /// A proxy cannot reach this machine, and must not read the key.
    pub fn may_use_proxy(&self) -> bool {
        !self.is_local && !self.exposes_key()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Endpoint {
        Endpoint::parse(url).unwrap()
    }

    #[test]
    fn the_route_is_added_once_and_the_query_stays() {
        for url in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            let url = parse(&format!("http://LocalHost:1{url}")).url;
            assert_eq!(url, "http://localhost:1/v1/chat/completions");
        }
        assert_eq!(parse("http://[::1]/a?v=2").url, "http://[::1]/a/chat/completions?v=2");
    }

    #[test]
    fn openais_key_is_for_openai_alone() {
        assert_eq!(parse("https://API.openai.com/v1").own_variable(), Some("OPENAI_API_KEY"));
        for url in ["http://api.openai.com/v1", "https://api.openai.com.invalid/api.openai.com"] {
            assert_eq!(parse(url).own_variable(), None);
        }
    }

    #[test]
    fn a_key_is_exposed_by_plain_http_to_another_machine() {
        let exposes = |url| Endpoint { key: Some("k".into()), ..parse(url) }.exposes_key();
        assert!(exposes("http://llm.invalid") && exposes("http://127.0.0.1.invalid"));
        assert!(
            !["https://llm.invalid", "http://[::1]:1", "http://localhost"].into_iter().any(exposes)
        );
    }

    #[test]
    fn no_proxy_sees_the_key() {
        let keyed = |url| Endpoint { key: Some("k".into()), ..parse(url) };
        assert!(keyed("https://llm.invalid").may_use_proxy());
        assert!(parse("http://llm.invalid").may_use_proxy());
        assert!(!keyed("http://llm.invalid").may_use_proxy());
    }
}
