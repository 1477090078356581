//! The repository that a job delivers in, and the issues that have something left to do.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::sync::OnceCell;

use super::delivery::Delivery;
use super::mandate::was_stopped;
use super::stage::Stage;
use super::{Delivered, branch};
use crate::Unusable;
use crate::config::{self, Project};
use crate::git::{Commit, Store, Tree, TreeFiles};
use crate::github::{Client, Issue, MergeMethod, Settings, Subject, refusal};
use crate::grade::Lab;
use crate::harness::results::Results;
use crate::process::blocking;

pub struct Site {
    pub(super) client: Client,
    pub(super) lab: Rc<Lab>,
    pub(super) store: Store,
    pub(super) settings: Settings,
    pub(super) results: Results,
    /// How long a job waits for CI.
    pub(super) patience: Duration,
    /// The path of the workflow that this job belongs to.
    pub(super) own_workflow: Option<String>,
    merge_method: OnceCell<Option<MergeMethod>>,
}

impl Site {
    pub async fn open(client: Client, lab: Rc<Lab>, results: Results, patience: Duration) -> Result<Self> {
        let (settings, store) = (client.settings().await?, lab.sources.store(None)?);
        store.log_in(&settings.clone_url, client.token())?;
        let own_workflow = std::env::var("GITHUB_WORKFLOW_REF").ok().and_then(|name| {
            let (_, path) = name.split_once("/.github/")?;
            Some(format!(".github/{}", path.split('@').next()?))
        });
        Ok(Self { client, lab, store, settings, results, patience, own_workflow, merge_method: OnceCell::new() })
    }

    /// The one that was `named`, or else the event's, or else all that are under way.
    pub async fn issues(&self, named: Option<u64>) -> Result<BTreeSet<u64>> {
        let only = match named.map_or_else(Subject::from_env, |number| Ok(Some(Subject::Issue(number))))? {
            Some(Subject::Issue(number)) => Some(number),
            Some(Subject::Branch(name)) => branch::issue_of(&name),
            None => None,
        };
        if let Some(number) = only {
            return Ok([number].into());
        }
        let mut numbers = BTreeSet::new();
        for stage in Stage::UNDER_WAY {
            // A merge closes its issue.
            let state = if stage == Stage::Ready { "open" } else { "all" };
            numbers.extend(self.client.issues_labelled(stage.label(), state).await?.iter().map(|issue| issue.number));
        }
        Ok(numbers)
    }

    /// Takes the issue as far as it goes for now. `None` when it has no delivery to go on with.
    pub async fn deliver(&self, number: u64) -> Result<Option<Delivered>> {
        let no_issue =
            |what| Unusable::new(format!("{} has {what} {number}", self.client.repository), "Name an issue.");
        let issue = match self.client.issue(number).await {
            Err(error) if matches!(refusal(&error), Some(404 | 410)) => bail!(no_issue("no issue")),
            Ok(issue) if issue.is_pull_request() => bail!(no_issue("a pull request, and no issue, with the number")),
            Err(error) => return Ok(Some(Delivered::failed(number, None, &error))),
            Ok(issue) => issue,
        };
        Ok(match self.needs_a_turn(&issue).await {
            Ok(true) => Some(Delivery::run(self, number).await),
            Ok(false) => None,
            Err(error) => Some(Delivered::failed(number, None, &error)),
        })
    }

    /// A delivery whose label was taken off has yet to say so, and to leave the merge queue.
    async fn needs_a_turn(&self, issue: &Issue) -> Result<bool> {
        let has_ended = [Stage::Merged, Stage::Blocked].iter().any(|stage| issue.labels.has(stage.label()));
        Ok(Stage::is_under_way(&issue.labels)
            || (!has_ended && was_stopped(&self.client.issue_events(issue.number).await?)))
    }

    /// The default branch's tip, and the configuration there. A checkout of anything else has no say.
    pub(super) async fn base(&self) -> Result<(Commit, Project)> {
        let (store, branch) = (self.store.clone(), self.settings.default_branch.clone());
        blocking(move || {
            let (commit, tree) =
                store.branch_tip(&branch)?.with_context(|| format!("there is no branch `{branch}`"))?;
            Ok((commit, project_in(&store, tree, &branch)?))
        })
        .await
    }

    pub(super) async fn merge_method(&self) -> Result<Option<MergeMethod>> {
        self.merge_method.get_or_try_init(|| self.client.merge_method(&self.settings)).await.copied()
    }
}

fn project_in(store: &Store, tree: Tree, branch: &str) -> Result<Project> {
    let config::Loaded { project, mistakes, .. } = config::load_without_tasks(&TreeFiles { store, tree });
    if !mistakes.is_empty() {
        let message = format!("the configuration on `{branch}` has mistakes\n{}", config::render_mistakes(&mistakes));
        bail!(Unusable::new(message, "Correct them there. `orbi validate` shows them too."));
    }
    Ok(project)
}
