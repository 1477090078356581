//! Pull requests.

use anyhow::Result;
use serde::Deserialize;

use super::{Client, Labels};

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

impl Client {
    pub async fn pull_request(&self, number: u64) -> Result<PullRequest> {
        self.get(&format!("pulls/{number}")).await
    }
}
