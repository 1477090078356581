//! Sending one request: timeouts, rate limits, and which failures may be tried again.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use http::{HeaderMap, Method, StatusCode};
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(60);
/// Seconds before each further try of a request.
const PAUSES: [u64; 3] = [0, 1, 4];
/// A rate limit that lasts longer ends the command.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// When a request may be sent again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Again {
    /// A read.
    Always,
    /// A write. Only a rate limit proves that it had no effect.
    AfterRateLimit,
    /// A write that rests on what was read just before it.
    Never,
}

/// GitHub answered, and did not do what was asked. After any other error, a write may have taken effect.
#[derive(Debug)]
pub struct Refused {
    pub status: u16,
    pub message: String,
    request: String,
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GitHub refused {} ({}): {}", self.request, self.status, self.message)?;
        match self.status {
            401 => write!(f, "\nGITHUB_TOKEN is wrong or has expired."),
            403 | 404 => write!(f, "\nCheck the token's permissions on this repository."),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Refused {}

/// The status with which GitHub refused, if that is what `error` is.
pub fn refusal(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refused>().map(|refused| refused.status)
}

pub(super) struct Reply {
    request: String,
    status: StatusCode,
    headers: HeaderMap,
    pub body: String,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.body).with_context(|| format!("cannot read GitHub's reply to {}", self.request))
    }

    pub fn next_page(&self) -> Result<Option<Url>> {
        let link = self.header("link").and_then(|links| links.split('<').find(|link| link.contains(r#"rel="next""#)));
        let url = link.map(|link| Url::parse(link.split('>').next().unwrap_or_default())).transpose();
        url.with_context(|| format!("cannot read the next page in GitHub's reply to {}", self.request))
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn message(&self) -> String {
        let body: Value = self.json().unwrap_or_default();
        let details = body["errors"].as_array().into_iter().flatten().map(|error| &error["message"]);
        let parts: Vec<_> = [&body["message"]].into_iter().chain(details).filter_map(Value::as_str).collect();
        if parts.is_empty() { self.status.to_string() } else { parts.join(": ") }
    }

    /// How long a rate limit asks to wait after this many `retries`. `now` is in seconds since the epoch.
    fn rate_limit(&self, now: u64, retries: usize) -> Option<Duration> {
        let says_so = || self.message().contains("rate limit");
        // GraphQL reports one with the status 200.
        if !(matches!(self.status.as_u16(), 403 | 429) || (self.request.ends_with("/graphql") && says_so())) {
            return None;
        }
        let number = |name| self.header(name)?.parse::<u64>().ok();
        let used_up = number("x-ratelimit-remaining") == Some(0);
        let until_reset = number("x-ratelimit-reset").filter(|_| used_up).map(|reset| reset.saturating_sub(now));
        let unspecified = (self.status == 429 || says_so()).then_some(60 << retries);
        number("retry-after").or(until_reset).or(unspecified).map(Duration::from_secs)
    }
}

pub(super) struct Transport(Octocrab);

impl Transport {
    /// The token goes only to the host of `api`.
    pub fn new(api: &Url, token: &str) -> Result<Self> {
        let builder = Octocrab::builder().base_uri(api.origin().ascii_serialization())?.personal_token(token);
        // octocrab's own retries would repeat writes.
        Ok(Self(builder.add_retry_config(RetryConfig::None).build()?))
    }

    pub async fn send(&self, method: Method, url: &Url, body: Option<&Value>, again: Again) -> Result<Reply> {
        let request = format!("{method} {}", url.path());
        let mut retries = 0;
        loop {
            tracing::debug!("{request}");
            let (error, wait) = match self.exchange(&method, url, body, &request).await {
                Ok(reply) => match reply.rate_limit(jiff::Timestamp::now().as_second().unsigned_abs(), retries) {
                    Some(wait) => {
                        let left = humantime::format_duration(wait);
                        (anyhow!("GitHub's rate limit holds back {request} for {left}. Try again then."), Some(wait))
                    }
                    None if reply.status.is_success() => return Ok(reply),
                    None if reply.status.is_client_error() => {
                        bail!(Refused { status: reply.status.as_u16(), message: reply.message(), request })
                    }
                    None => (anyhow!("GitHub failed on {request}: {}", reply.message()), None),
                },
                Err(error) => (error.context(format!("no reply from GitHub to {request}")), None),
            };
            let allowed = again == Again::Always || (again == Again::AfterRateLimit && wait.is_some());
            match PAUSES.get(retries).map(|&pause| Duration::from_secs(pause).max(wait.unwrap_or_default())) {
                Some(pause) if allowed && pause <= LONGEST_WAIT => tokio::time::sleep(pause).await,
                _ => return Err(error),
            }
            retries += 1;
        }
    }

    async fn exchange(&self, method: &Method, url: &Url, body: Option<&Value>, name: &str) -> Result<Reply> {
        let head = http::Request::builder().method(method).uri(url.as_str());
        let request = self.0.build_request(head.header("accept", "application/vnd.github+json"), body)?;
        let exchange = async {
            let response = self.0.execute(request).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            Ok(Reply { request: name.to_owned(), status, headers, body: self.0.body_to_string(response).await? })
        };
        let reply: octocrab::Result<Reply> = tokio::time::timeout(TIMEOUT, exchange).await?;
        // octocrab's own message holds a backtrace.
        reply.map_err(|error| anyhow!("{}", anyhow::Error::from(error).root_cause()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(status: u16, headers: &[(&'static str, &str)], body: &str) -> Reply {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let status = StatusCode::from_u16(status).unwrap();
        Reply { request: "POST /graphql".to_owned(), status, headers, body: body.to_owned() }
    }

    fn wait(status: u16, headers: &[(&'static str, &str)], body: &str) -> Option<u64> {
        reply(status, headers, body).rate_limit(1000, 0).map(|wait| wait.as_secs())
    }

    #[test]
    fn the_next_page_is_found_among_the_other_links() {
        let links = r#"<http://a/?page=1>; rel="prev", <http://a/?l=b,c&after=x>; rel="next", <http://a/>; rel="last""#;
        let next = |links| reply(200, &[("link", links)], "").next_page().unwrap();
        assert_eq!(next(links).unwrap().query(), Some("l=b,c&after=x"));
        assert_eq!(next(links.split(", ").next().unwrap()), None);
    }

    #[test]
    fn a_rate_limit_is_told_from_a_refusal_and_says_how_long_to_wait() {
        let used_up = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1030")];
        assert_eq!(wait(403, &used_up, ""), Some(30));
        assert_eq!(wait(429, &[used_up[0], used_up[1], ("retry-after", "7")], ""), Some(7));
        assert_eq!(wait(429, &[], ""), Some(60));
        assert_eq!(wait(403, &[], r#"{"message": "You have exceeded a secondary rate limit"}"#), Some(60));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "9"), used_up[1]], r#"{"message": "Forbidden"}"#), None);
        assert_eq!(wait(404, &used_up, ""), None);
        assert_eq!(wait(200, &used_up, r#"{"errors": [{"message": "API rate limit exceeded"}]}"#), Some(30));
        assert_eq!(wait(200, &used_up, r#"{"data": {}}"#), None);
        assert_eq!(reply(429, &[], "").rate_limit(0, 1), Some(Duration::from_secs(120)));
    }
}
