//! The provider's side of the gateway, and the only owner of the key.

use std::time::Duration;

use anyhow::{Context, Result};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue};
use serde_json::Value;

use crate::Unusable;
use crate::config::{Model, Protocol, Provider, Providers};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A model may think for minutes before its first byte.
const READ_TIMEOUT: Duration = Duration::from_mins(10);
/// A shorter key is a local server's placeholder, such as `none`, and hiding it would garble the model's code.
const SHORTEST_SECRET: usize = 12;

#[rustfmt::skip]
const PASSED_ON: &[&str] = &[
    "accept", "anthropic-beta", "anthropic-version", "openai-beta", "originator", "session-id", "session_id",
    "thread-id", "user-agent",
    // Says in which form Codex has written its request.
    "x-openai-internal-codex-responses-lite",
];
const PASSED_BACK: &[&str] = &["content-type", "retry-after", "retry-after-ms", "x-should-retry"];

pub struct Upstream {
    pub model: Model,
    pub provider: Provider,
    key: Option<String>,
    client: reqwest::Client,
}

impl Upstream {
    /// Takes the key from the caller's environment.
    pub fn new(model: &Model, providers: &Providers) -> Result<Self> {
        let provider = providers.get(&model.provider).context("a checked model has a provider")?;
        let key = provider.key_env.as_deref().map(|variable| key_in(variable, model)).transpose()?;
        Self::with_key(model.clone(), provider.clone(), key)
    }

    fn with_key(model: Model, provider: Provider, key: Option<String>) -> Result<Self> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum algorithms, but builds without a C++ toolchain or CMake"
        )]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        // A redirect would take the key to another server.
        let mut client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT);
        if provider.urls.values().all(|url| url.starts_with("http:")) {
            // A proxy would read the key, and no certificate needs loading.
            client = client.no_proxy().tls_certs_only([]);
        }
        Ok(Self { model, provider, key, client: client.build().context("cannot prepare an HTTP client")? })
    }

    pub fn speaks(&self, protocol: Protocol) -> bool {
        self.provider.urls.contains_key(&protocol)
    }

    /// For text that an agent or a model goes on to use.
    pub fn redact(&self, text: String) -> String {
        match &self.key {
            Some(key) if key.len() >= SHORTEST_SECRET && text.contains(key) => self.redact_error(&text),
            _ => text,
        }
    }

    pub(super) fn redact_error(&self, text: &str) -> String {
        let Some(key) = &self.key else { return text.to_owned() };
        text.replace(key, "***").replace(&key.replace('/', "\\/"), "***")
    }

    /// Sends `body` with the real key, and with few of the agent's own headers.
    pub(super) async fn send(&self, protocol: Protocol, head: &Parts, body: &Value) -> Result<reqwest::Response> {
        let query = if head.uri.query() == Some("beta=true") { "?beta=true" } else { "" };
        let url = format!("{}{}{query}", self.provider.urls[&protocol], protocol.path());
        let mut headers = only(PASSED_ON, &head.headers);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if protocol == Protocol::Messages {
            headers.entry("anthropic-version").or_insert(HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = &self.key {
            let (name, value) = match protocol {
                Protocol::Messages => (http::HeaderName::from_static("x-api-key"), key.clone()),
                Protocol::Chat | Protocol::Responses => (AUTHORIZATION, format!("Bearer {key}")),
            };
            let mut value = HeaderValue::try_from(value)?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(self.client.post(url).headers(headers).body(serde_json::to_vec(body)?).send().await?)
    }
}

pub(super) fn headers_for_agent(response: &reqwest::Response) -> HeaderMap {
    only(PASSED_BACK, response.headers())
}

fn only(names: &[&str], headers: &HeaderMap) -> HeaderMap {
    let kept = headers.iter().filter(|(name, _)| names.contains(&name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn key_in(variable: &str, model: &Model) -> Result<String, Unusable> {
    let key = std::env::var(variable).unwrap_or_default().trim().to_owned();
    let cause = match key.as_str() {
        "" => "is not set",
        key if !key.bytes().all(|byte| byte.is_ascii_graphic()) => "holds characters that no key has",
        _ => return Ok(key),
    };
    let suggestion = format!("Set it to your key for `{}`. In a workflow, pass a secret under `env`.", model.provider);
    Err(Unusable::new(format!("the model `{model}` needs {variable}, which {cause}"), suggestion))
}
