//! Whether the token and the repository's settings allow a delivery. Nothing is written.

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::Site;
use super::stage::Stage;
use crate::process::blocking;

const OPENING: &str = "Allow GitHub Actions to create and approve pull requests";

#[derive(Debug, Serialize)]
pub struct Requirement {
    pub name: &'static str,
    pub ok: bool,
    /// What was found, or what to do.
    pub detail: String,
}

impl Requirement {
    pub fn of(name: &'static str, finding: Result<String>) -> Self {
        Self { name, ok: finding.is_ok(), detail: finding.unwrap_or_else(|error| format!("{error:#}")) }
    }

    pub fn line(&self) -> String {
        let standing = if self.ok { "ok" } else { "PROBLEM" };
        format!("deliver, {}: {standing}: {}\n", self.name, self.detail.replace('\n', "\n  "))
    }
}

impl Site {
    pub async fn requirements(&self) -> Vec<Requirement> {
        vec![
            Requirement::of("token", self.client.own_login().await.map(|login| format!("acts as {login}"))),
            Requirement::of("issues", self.issues_work().await),
            Requirement::of("push", self.pushes_work().await),
            Requirement::of("pull requests", self.pull_requests_work().await),
            Requirement::of("checks", self.checks_work().await),
            Requirement::of("configuration", self.configuration_works().await),
        ]
    }

    async fn issues_work(&self) -> Result<String> {
        ensure!(!self.settings.archived, "the repository is archived");
        ensure!(self.settings.has_issues, "they are turned off; turn them on in the repository's settings");
        let ready = self.client.issues_labelled(Stage::Ready.label(), "open").await?;
        Ok(format!("{} labelled ai-ready", ready.len()))
    }

    async fn pushes_work(&self) -> Result<String> {
        let store = self.store.clone();
        blocking(move || store.rehearse_push()).await.context("the token needs `contents: write`")?;
        Ok("allowed".to_owned())
    }

    async fn pull_requests_work(&self) -> Result<String> {
        let allowed = self.client.workflows_may_open_pull_requests().await?;
        ensure!(
            allowed != Some(false),
            "the default token cannot open them; use an App token, or turn on \"{OPENING}\""
        );
        let doubt = if allowed.is_none() { format!("needs \"{OPENING}\", and ") } else { String::new() };
        Ok(format!("the default token {doubt}starts no CI unattended; an App token does"))
    }

    async fn checks_work(&self) -> Result<String> {
        let (store, branch) = (self.store.clone(), self.settings.default_branch.clone());
        let (tip, _) = blocking(move || store.branch_tip(&branch)).await?.context("the default branch is empty")?;
        let checks = self.client.checks(&tip.to_string(), self.own_workflow.as_deref()).await;
        let checks = checks.context("the token needs to read `actions`, `checks` and `statuses`")?;
        Ok(format!("{} on the default branch; a merge needs at least one on the pull request", checks.len()))
    }

    async fn configuration_works(&self) -> Result<String> {
        let (_, project) = self.base().await?;
        let harness = project.harness(&project.deliver.harness)?;
        if !project.deliver.merge {
            return Ok(format!("the harness `{}`; a person merges", harness.name));
        }
        ensure!(harness.review.is_some(), "`merge` is on, but the harness `{}` has no reviewer", harness.name);
        let method = self.merge_method().await?.context("the repository's rules allow no method of merging")?;
        Ok(format!("the harness `{}`; orbi merges by {}", harness.name, format!("{method:?}").to_lowercase()))
    }
}
