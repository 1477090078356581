//! The servers that run models: where they are, what they speak and what they charge.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checker::Checker;
use super::yaml::{Spanned, Text, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Anthropic Messages.
    Messages,
    /// OpenAI Chat Completions.
    Chat,
    /// OpenAI Responses.
    Responses,
}

impl Protocol {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Messages => "messages",
            Self::Chat => "chat",
            Self::Responses => "responses",
        }
    }

    /// Of its inference endpoint, from a provider's URL.
    pub fn path(self) -> &'static str {
        match self {
            Self::Messages => "/messages",
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Provider {
    /// For each protocol that it speaks, the URL that the endpoint's path is appended to, without a final `/`.
    pub urls: BTreeMap<Protocol, String>,
    /// The variable that holds the key. `None` for a server that needs none.
    pub key_env: Option<String>,
    /// By the model's name.
    pub prices: BTreeMap<String, Price>,
}

/// US dollars for a million tokens. A run that uses a kind of token without a price has no cost.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For input that is neither read from the provider's cache nor written to it.
    pub input: Option<f64>,
    /// For output, reasoning included.
    pub output: Option<f64>,
    /// For input that is read from the provider's cache.
    pub cache_read: Option<f64>,
    /// For input that is written to the provider's cache.
    pub cache_write: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Providers(BTreeMap<String, Provider>);

impl Providers {
    pub fn get(&self, name: &str) -> Option<&Provider> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// The built-in providers. They have no prices, which change without a new orbi.
impl Default for Providers {
    fn default() -> Self {
        use Protocol::{Chat, Messages, Responses};
        let provider = |name: &str, key_env: &str, urls: &[(Protocol, &str)]| {
            let urls = urls.iter().map(|&(protocol, url)| (protocol, url.to_owned())).collect();
            (name.to_owned(), Provider { urls, key_env: Some(key_env.to_owned()), prices: BTreeMap::new() })
        };
        let (openai, deepseek) = ("https://api.openai.com/v1", "https://api.deepseek.com");
        Self(BTreeMap::from([
            provider("anthropic", "ANTHROPIC_API_KEY", &[(Messages, "https://api.anthropic.com/v1")]),
            provider("openai", "OPENAI_API_KEY", &[(Chat, openai), (Responses, openai)]),
            provider(
                "deepseek",
                "DEEPSEEK_API_KEY",
                &[(Chat, deepseek), (Responses, deepseek), (Messages, "https://api.deepseek.com/anthropic/v1")],
            ),
        ]))
    }
}

pub type WrittenProviders = HashMap<Spanned<String>, Spanned<WrittenProvider>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenProvider {
    /// What `/messages`, `/chat/completions` and `/responses` are appended to. It usually ends in `/v1`.
    pub url: Option<Text>,
    /// What the server at `url` speaks. Default: those of the built-in provider of this name, or else `[chat]`.
    #[schemars(length(min = 1))]
    pub protocols: Option<Vec<Protocol>>,
    /// The name of the variable that holds the key. Default: that of the built-in provider, or else no key.
    pub key_env: Option<Text>,
    /// Prices by the model's name.
    pub prices: Option<HashMap<String, Spanned<Price>>>,
}

impl Checker<'_> {
    pub fn providers(&mut self, written: WrittenProviders) -> Providers {
        let mut providers = Providers::default();
        for (name, written) in written {
            if name.value.contains('/') {
                self.report(&name.span, "a provider's name holds `/`", "Remove it: in a model, it ends the provider.");
            }
            let provider = providers.0.entry(name.value.clone()).or_default();
            let url_refused = written.refused("url");
            let WrittenProvider { url, protocols, key_env, prices } = written.value;
            let built_in: Vec<Protocol> = provider.urls.keys().copied().collect();
            let protocols = protocols.unwrap_or(if built_in.is_empty() { vec![Protocol::Chat] } else { built_in });
            if let Some(url) = url {
                let url = self.url(&url).unwrap_or_default();
                provider.urls = protocols.iter().map(|&protocol| (protocol, url.clone())).collect();
            } else if !url_refused && !protocols.iter().all(|protocol| provider.urls.contains_key(protocol)) {
                let message = format!("the provider {} has no `url`", quoted(&name.value));
                self.report(&name.span, message, "Add `url`, such as `http://127.0.0.1:8080/v1`.");
            }
            provider.urls.retain(|protocol, _| protocols.contains(protocol));
            provider.key_env = key_env.and_then(|name| self.variable(name)).or(provider.key_env.take());
            for (model, price) in prices.into_iter().flatten() {
                let Price { input, output, cache_read, cache_write } = price.value;
                if [input, output, cache_read, cache_write].into_iter().flatten().any(f64::is_sign_negative) {
                    self.report(&price.span, "a price is negative", "Write US dollars for a million tokens.");
                }
                provider.prices.insert(model, price.value);
            }
        }
        providers
    }

    fn url(&mut self, text: &Text) -> Option<String> {
        let url = reqwest::Url::parse(&text.value).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let (message, suggestion) = match url {
            None => ("`url` is no HTTP URL", "Write one such as `http://127.0.0.1:8080/v1`."),
            Some(url) if url.authority().contains('@') || url.query().or(url.fragment()).is_some() => {
                ("`url` holds a login, a query or a fragment", "Remove it. `key_env` names the variable with the key.")
            }
            Some(url) => return Some(url.as_str().trim_end_matches('/').to_owned()),
        };
        self.report(&text.span, message, suggestion);
        None
    }
}
