//! Pull requests.

use anyhow::Result;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::comments::fitted;
use super::{Client, Labels, User};

#[derive(Clone, Debug, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub html_url: String,
    pub title: String,
    pub body: Option<String>,
    pub labels: Labels,
    pub head: Side,
    pub base: Side,
    #[serde(default)]
    pub draft: bool,
    /// None while GitHub works it out, and in a list.
    pub mergeable: Option<bool>,
    /// Such as `clean`, `behind` or `blocked`. None in a list.
    pub mergeable_state: Option<String>,
    pub(super) node_id: String,
    state: String,
    merged_at: Option<String>,
}

/// The head or the base of a pull request.
#[derive(Clone, Debug, Deserialize)]
pub struct Side {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: String,
    /// None for a deleted fork.
    repo: Option<Identified>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct Identified {
    id: u64,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_merged(&self) -> bool {
        self.merged_at.is_some()
    }

    pub fn is_from_fork(&self) -> bool {
        self.head.repo != self.base.repo
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Review {
    pub id: u64,
    /// None for a deleted account.
    pub user: Option<User>,
    /// Such as `APPROVED`, `CHANGES_REQUESTED`, `COMMENTED` or `DISMISSED`.
    pub state: String,
    pub body: String,
}

/// A reviewer's comment on a place in the diff.
#[derive(Clone, Debug, Deserialize)]
pub struct ReviewComment {
    pub user: Option<User>,
    pub path: String,
    pub line: Option<u64>,
    pub body: String,
}

impl Client {
    /// The latest pull request from this repository's own `branch`, open or not.
    pub async fn pull_request_from(&self, branch: &str) -> Result<Option<PullRequest>> {
        let head = format!("{}:{branch}", self.repository.owner);
        let pulls: Vec<PullRequest> = self.list("pulls", &[("head", &head), ("state", "all")]).await?;
        let ours = pulls.into_iter().filter(|pull| pull.head.branch == branch && !pull.is_from_fork());
        Ok(ours.max_by_key(|pull| pull.number))
    }

    pub async fn open_pull_request(&self, branch: &str, base: &str, title: &str, body: &str) -> Result<PullRequest> {
        let fields = json!({"head": branch, "base": base, "title": title, "body": fitted(body)});
        let read_back = async || Ok(self.pull_request_from(branch).await?.filter(PullRequest::is_open));
        self.write(Method::POST, "pulls", Some(fields), read_back).await
    }

    pub async fn describe_pull_request(&self, number: u64, body: &str) -> Result<PullRequest> {
        let body = Some(fitted(body));
        let read_back = async || Ok(Some(self.pull_request(number).await?).filter(|pull| pull.body == body));
        self.write(Method::PATCH, &format!("pulls/{number}"), Some(json!({"body": body})), read_back).await
    }

    /// Oldest first.
    pub async fn reviews(&self, number: u64) -> Result<Vec<Review>> {
        self.list(&format!("pulls/{number}/reviews"), &[]).await
    }

    pub async fn review_comments(&self, number: u64) -> Result<Vec<ReviewComment>> {
        self.list(&format!("pulls/{number}/comments"), &[]).await
    }

    pub async fn pull_request(&self, number: u64) -> Result<PullRequest> {
        self.get(&format!("pulls/{number}")).await
    }
}
