//! The client: where GitHub is, which repository is meant, and the kinds of request.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use http::Method;
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::transport::{Again, Reply, Transport};
use crate::Unusable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub owner: String,
    pub name: String,
}

impl FromStr for Repository {
    type Err = Unusable;

    fn from_str(text: &str) -> Result<Self, Unusable> {
        let is_name = |part: &str| {
            !matches!(part, "" | "." | "..") && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        match text.split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => {
                Ok(Self { owner: owner.to_owned(), name: name.to_owned() })
            }
            _ => Err(Unusable::new(format!("`{text}` is not a GitHub repository"), "Write it as OWNER/NAME.")),
        }
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

pub struct Client {
    transport: Transport,
    api: Url,
    token: String,
    pub repository: Repository,
    pub(super) own_login: OnceCell<String>,
    /// By login: when GitHub was asked whether they may write, and its answer.
    pub(super) permissions: RefCell<HashMap<String, (Instant, bool)>>,
}

impl Client {
    /// From `GITHUB_TOKEN`, `GITHUB_API_URL` and, unless `repository` is given, `GITHUB_REPOSITORY`.
    pub fn from_env(repository: Option<Repository>) -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let needed = |name, advice| variable(name).ok_or_else(|| Unusable::new(format!("{name} is not set"), advice));
        let token = needed("GITHUB_TOKEN", "Set it to a token for the repository.")?;
        let repository = match repository {
            Some(repository) => repository,
            None => needed("GITHUB_REPOSITORY", "Set it to OWNER/NAME.")?.parse()?,
        };
        Self::new(variable("GITHUB_API_URL").as_deref().unwrap_or("https://api.github.com"), token.trim(), repository)
    }

    fn new(api: &str, token: &str, repository: Repository) -> Result<Self> {
        let Some(api) = Url::parse(api).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            bail!(Unusable::new("GITHUB_API_URL is not a web address", "Write it as https://HOST/api/v3."));
        };
        if !token.chars().all(|it| it.is_ascii_graphic()) {
            bail!(Unusable::new("GITHUB_TOKEN holds characters that no token has", "Set it to the token alone."));
        }
        let transport = Transport::new(&api, token).context("cannot set up a connection to GitHub")?;
        let (own_login, permissions) = Default::default();
        Ok(Self { transport, api, token: token.to_owned(), repository, own_login, permissions })
    }

    /// For git, which needs it to fetch and push.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The address of `route` under the repository. Each part between slashes is escaped.
    pub(super) fn url(&self, route: &str) -> Url {
        let Repository { owner, name } = &self.repository;
        let parts = ["repos", owner, name].into_iter().chain(route.split('/').filter(|part| !part.is_empty()));
        let mut url = self.api.clone();
        url.path_segments_mut().expect("a web address has a path").pop_if_empty().extend(parts);
        url
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.send(Method::GET, &self.url(route), None, Again::Always).await?.json()
    }

    /// Every page of a list.
    pub(super) async fn list<T: DeserializeOwned>(&self, route: &str, query: &[(&str, &str)]) -> Result<Vec<T>> {
        Ok(self.pages::<Vec<T>>(route, query).await?.into_iter().flatten().collect())
    }

    pub(super) async fn pages<T: DeserializeOwned>(&self, route: &str, query: &[(&str, &str)]) -> Result<Vec<T>> {
        let (mut pages, mut url) = (Vec::new(), self.url(route));
        url.query_pairs_mut().extend_pairs(query).append_pair("per_page", "100");
        loop {
            let reply = self.send(Method::GET, &url, None, Again::Always).await?;
            pages.push(reply.json()?);
            // The link's query has the page or the cursor. Its host may be a proxy's other side.
            let Some(next) = reply.next_page()? else { return Ok(pages) };
            url.set_query(next.query());
        }
    }

    /// Sends a write once. If that fails, `read_back` looks for its effect.
    pub(super) async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<Value>,
        read_back: impl AsyncFnOnce() -> Result<Option<T>>,
    ) -> Result<T> {
        match self.send(method, &self.url(route), body.as_ref(), Again::AfterRateLimit).await.and_then(|it| it.json()) {
            Ok(written) => Ok(written),
            Err(error) => read_back().await.ok().flatten().ok_or(error),
        }
    }

    /// A GraphQL query, for what the REST API does not tell.
    pub(super) async fn query<T: DeserializeOwned>(&self, query: &str, variables: Value) -> Result<T> {
        self.graphql(query, variables, Again::Always).await
    }

    /// What the JSON pointer `part` leads to in a query's `selection` of the repository, whose `$number` is `number`.
    pub(super) async fn query_about<T: DeserializeOwned>(&self, number: u64, selection: &str, part: &str) -> Result<T> {
        let query = format!(
            "query($owner: String!, $name: String!, $number: Int!) \
             {{ repository(owner: $owner, name: $name) {{ it: {selection} }} }}"
        );
        let variables = json!({"owner": self.repository.owner, "name": self.repository.name, "number": number});
        let data: Value = self.query(&query, variables).await?;
        T::deserialize(data.pointer(&format!("/repository/it{part}")).unwrap_or(&Value::Null))
            .with_context(|| unexpected(selection))
    }

    pub(super) async fn graphql<T: DeserializeOwned>(&self, query: &str, variables: Value, again: Again) -> Result<T> {
        let body = json!({"query": query, "variables": variables});
        let mut reply: Value = self.send(Method::POST, &self.graphql_url(), Some(&body), again).await?.json()?;
        if let Some(message) = reply["errors"][0]["message"].as_str() {
            bail!("GitHub refused the GraphQL request `{query}`: {message}");
        }
        serde_json::from_value(reply["data"].take()).with_context(|| unexpected(query))
    }

    pub(super) async fn send(&self, method: Method, url: &Url, body: Option<&Value>, again: Again) -> Result<Reply> {
        self.transport.send(method, url, body, again).await
    }

    /// Enterprise Server has it beside `/api/v3`, not under it.
    fn graphql_url(&self) -> Url {
        let mut url = self.api.clone();
        url.set_path(&format!("{}/graphql", self.api.path().trim_end_matches('/').trim_end_matches("/v3")));
        url
    }
}

fn unexpected(query: &str) -> String {
    format!("cannot read GitHub's reply to the GraphQL request `{query}`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn addresses_keep_an_enterprise_prefix_and_escape_their_parts() {
        for (api, rest, graphql) in [("", "", "/graphql"), ("/api/v3/", "/api/v3", "/api/graphql")] {
            let client = Client::new(&format!("http://127.0.0.1:1{api}"), "dummy", "o/r".parse().unwrap()).unwrap();
            assert_eq!(client.url("labels/a b?#").path(), format!("{rest}/repos/o/r/labels/a%20b%3F%23"));
            assert_eq!(client.url("").path(), format!("{rest}/repos/o/r"));
            assert_eq!(client.graphql_url().path(), graphql);
        }
    }

    #[test]
    fn a_repository_is_an_owner_and_a_name() {
        for wrong in ["", "a", "a/", "a/b/c", "a/..", "a b/c"] {
            assert!(wrong.parse::<Repository>().is_err(), "{wrong}");
        }
    }
}
