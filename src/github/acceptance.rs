//! Whether a maintainer has accepted a pull request's weakening, as it stands now.
//!
//! An author sets the dates of commits. So what the label was put on is told by GitHub's own record of workflow runs.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

use super::{Client, Proposal};
use crate::check::Scope;
use crate::git::{Commit, Store};
use crate::process::blocking;

pub const ACCEPT_WEAKER: &str = "orbi-accept-weaker";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Acceptance {
    By(String),
    NoLabel,
    /// Who set the label has no write permission.
    Unauthorised,
    /// What it covers has changed since the label was set.
    Lapsed,
}

#[derive(Deserialize)]
struct Runs {
    workflow_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    head_sha: String,
    created_at: Timestamp,
    head_repository: Option<Named>,
}

#[derive(Deserialize)]
struct Named {
    full_name: String,
}

impl Client {
    /// `judged` is the pull request's head, or the test merge of it. Only reads.
    pub async fn acceptance(
        &self,
        proposal: &Proposal,
        scope: &Scope,
        store: &Store,
        judged: Commit,
    ) -> Result<Acceptance> {
        if !self.pull_request(proposal.number).await?.labels.has(ACCEPT_WEAKER) {
            return Ok(Acceptance::NoLabel);
        }
        let labelling = self.last_labelling(proposal.number, ACCEPT_WEAKER).await?;
        let labelling = labelling.context("GitHub does not list who set the label")?;
        let login = match labelling.actor {
            Some(actor) if self.may_write(&actor.login).await? => actor.login,
            _ => return Ok(Acceptance::Unauthorised),
        };
        let heads = match &proposal.labelled {
            Some((label, sender)) if label.eq_ignore_ascii_case(ACCEPT_WEAKER) && *sender == login => {
                [proposal.head.clone()].into()
            }
            _ => self.heads_since(proposal, labelling.created_at).await?,
        };

        let (scope, store, proposed) = (scope.clone(), store.clone(), proposal.head.clone());
        blocking(move || {
            let is_test_merge = store.parents(judged)?.get(1).is_some_and(|merged| merged.to_string() == proposed);
            let now = store.resolve(&if is_test_merge { proposed } else { judged.to_string() })?.tree;
            store.prefetch(heads.iter().cloned().collect());
            for head in &heads {
                if !scope.is_same(&store, store.resolve(head)?.tree, now)? {
                    return Ok(Acceptance::Lapsed);
                }
            }
            Ok(Acceptance::By(login))
        })
        .await
    }

    /// The head that the pull request had at `time`, and each that it has had since.
    async fn heads_since(&self, proposal: &Proposal, time: Timestamp) -> Result<BTreeSet<String>> {
        let pages =
            self.pages::<Runs>("actions/runs", &[("event", "pull_request"), ("branch", &proposal.branch)]).await;
        let pages = pages.context("the job needs `actions: read` to see what the label was set on")?;
        let mut runs: Vec<_> = pages.into_iter().flat_map(|page| page.workflow_runs).collect();
        // Any fork can have a branch of the same name.
        runs.retain(|run| run.head_repository.as_ref().map(|it| &it.full_name) == proposal.repository.as_ref());
        let last_before = runs.iter().map(|run| run.created_at).filter(|&created| created < time).max();
        let last_before =
            last_before.context("no workflow ran before the label was set, to show what it was set on")?;
        Ok(runs.into_iter().filter(|run| run.created_at >= last_before).map(|run| run.head_sha).collect())
    }
}
