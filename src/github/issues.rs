//! Issues and their labels. A pull request's number works wherever an issue's does.

use std::collections::BTreeSet;

use anyhow::Result;
use http::Method;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Client, User};

#[derive(Clone, Debug, Deserialize)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    pub labels: Labels,
    state: String,
    pull_request: Option<IgnoredAny>,
}

impl Issue {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
    }
}

/// GitHub takes no notice of case in a label's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<Label>")]
pub struct Labels(BTreeSet<String>);

#[derive(Clone, Debug, Deserialize)]
struct Label {
    name: String,
}

impl Labels {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&name.to_lowercase())
    }
}

impl<'a> FromIterator<&'a str> for Labels {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        Self(names.into_iter().map(str::to_lowercase).collect())
    }
}

impl From<Vec<Label>> for Labels {
    fn from(labels: Vec<Label>) -> Self {
        labels.iter().map(|label| label.name.as_str()).collect()
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct IssueEvent {
    pub id: u64,
    /// Such as `labeled`, `unlabeled` or `renamed`.
    pub event: String,
    /// None for a deleted account.
    pub actor: Option<User>,
    pub created_at: Timestamp,
    label: Option<Label>,
}

impl IssueEvent {
    pub fn sets_label(&self, name: &str) -> bool {
        self.event == "labeled" && self.is_about(name)
    }

    /// Whether it sets this label or takes it off.
    pub fn is_about(&self, name: &str) -> bool {
        self.label.as_ref().is_some_and(|it| it.name.to_lowercase() == name.to_lowercase())
    }
}

/// A change to an issue's body.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub edited_at: Timestamp,
    /// None for a deleted account.
    pub editor: Option<User>,
}

impl Client {
    /// The issues that have `label`, without pull requests. `state` is `open` or `all`.
    pub async fn issues_labelled(&self, label: &str, state: &str) -> Result<Vec<Issue>> {
        let issues: Vec<Issue> = self.list("issues", &[("labels", label), ("state", state)]).await?;
        Ok(issues.into_iter().filter(|issue| !issue.is_pull_request()).collect())
    }

    /// The latest hundred, which is all that GitHub keeps.
    pub async fn edits(&self, number: u64) -> Result<Vec<Edit>> {
        let selection =
            "issue(number: $number) { userContentEdits(first: 100) { nodes { editedAt editor { login } } } }";
        self.query_about(number, selection, "/userContentEdits/nodes").await
    }

    /// Gives the labels that the issue has afterwards.
    pub async fn add_label(&self, number: u64, label: &str) -> Result<Labels> {
        let read_back = async || Ok(Some(self.issue(number).await?.labels).filter(|labels| labels.has(label)));
        self.write(Method::POST, &format!("issues/{number}/labels"), Some(json!({"labels": [label]})), read_back).await
    }

    /// Gives the labels that the issue has afterwards.
    pub async fn remove_label(&self, number: u64, label: &str) -> Result<Labels> {
        let read_back = async || Ok(Some(self.issue(number).await?.labels).filter(|labels| !labels.has(label)));
        self.write(Method::DELETE, &format!("issues/{number}/labels/{label}"), None, read_back).await
    }

    pub async fn issue(&self, number: u64) -> Result<Issue> {
        self.get(&format!("issues/{number}")).await
    }

    /// Oldest first.
    pub async fn issue_events(&self, number: u64) -> Result<Vec<IssueEvent>> {
        let mut events: Vec<IssueEvent> = self.list(&format!("issues/{number}/events"), &[]).await?;
        events.sort_by_key(|event| (event.created_at, event.id));
        Ok(events)
    }

    /// The event that last set a label, whether or not the label is still there.
    pub async fn last_labelling(&self, number: u64, label: &str) -> Result<Option<IssueEvent>> {
        Ok(self.issue_events(number).await?.into_iter().rfind(|event| event.sets_label(label)))
    }
}
