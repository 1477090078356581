//! The event that started a workflow, as far as orbi needs it.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::check::Base;
use crate::config::Limit;

#[derive(Clone, Debug)]
pub enum Event {
    PullRequest(Proposal),
    /// A push or a merge queue's group. Whatever review the change gets, it has had or will have elsewhere.
    Landing(Base),
}

/// A pull request at the time of the event.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub number: u64,
    pub base: String,
    pub head: String,
    pub(super) branch: String,
    /// `OWNER/NAME` of the repository that has the branch.
    pub(super) repository: Option<String>,
    /// The label that this very event set, and who set it.
    pub(super) labelled: Option<(String, String)>,
}

/// What `parse` makes of the event's name and payload. `None` outside a workflow.
fn read<T>(parse: impl Fn(&str, &Value) -> Result<Option<T>>) -> Result<Option<T>> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let Some((name, path)) = variable("GITHUB_EVENT_NAME").zip(variable("GITHUB_EVENT_PATH")) else {
        return Ok(None);
    };
    let read = || parse(&name, &serde_json::from_slice(&Limit::DATA.read(&path)?)?);
    read().with_context(|| format!("cannot read the `{name}` event in {path}"))
}

/// What an event that can resume a delivery is about.
pub enum Subject {
    Issue(u64),
    /// A workflow has ended on this branch of the repository itself.
    Branch(String),
}

impl Subject {
    pub fn from_env() -> Result<Option<Self>> {
        read(|name, payload| {
            let run = &payload["workflow_run"];
            Ok(match name {
                "issues" => payload["issue"]["number"].as_u64().map(Self::Issue),
                "workflow_run" if run["head_repository"]["full_name"] == payload["repository"]["full_name"] => {
                    run["head_branch"].as_str().map(|branch| Self::Branch(branch.to_owned()))
                }
                _ => None,
            })
        })
    }
}

impl Event {
    /// `None` outside a workflow, and for an event that names no change.
    pub fn from_env() -> Result<Option<Self>> {
        read(Self::parse)
    }

    fn parse(name: &str, payload: &Value) -> Result<Option<Self>> {
        let text = |pointer: &str| payload.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
        let needed = |pointer: &str| text(pointer).with_context(|| format!("it has no {pointer}"));
        Ok(Some(match name {
            _ if name.starts_with("pull_request") => Self::PullRequest(Proposal {
                number: payload["pull_request"]["number"]
                    .as_u64()
                    .or(payload["number"].as_u64())
                    .context("it has no number")?,
                base: needed("/pull_request/base/sha")?,
                head: needed("/pull_request/head/sha")?,
                branch: text("/pull_request/head/ref").unwrap_or_default(),
                repository: text("/pull_request/head/repo/full_name"),
                labelled: text("/label/name").zip(text("/sender/login")).filter(|_| payload["action"] == "labeled"),
            }),
            "merge_group" => Self::Landing(Base::Exactly(needed("/merge_group/base_sha")?)),
            "push" => {
                let default = text("/repository/default_branch");
                let is_default = default.as_ref().is_none_or(|name| payload["ref"] == format!("refs/heads/{name}"));
                // A new branch has a `before` of zeros.
                let before = text("/before").filter(|id| is_default && id.contains(|digit| digit != '0'));
                let forked = default.map_or(Base::DefaultBranch, |name| Base::ForkedFrom(format!("origin/{name}")));
                Self::Landing(before.map_or(forked, Base::Exactly))
            }
            _ => return Ok(None),
        }))
    }

    pub fn base(&self) -> Base {
        match self {
            Self::PullRequest(Proposal { base, head, .. }) => {
                Base::PullRequest { base: base.clone(), head: head.clone() }
            }
            Self::Landing(base) => base.clone(),
        }
    }
}
