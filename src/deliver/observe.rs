//! Reading the facts. What a person can change with one click is read last, so that it is newest at the merge.

use std::collections::BTreeMap;

use anyhow::Result;

use super::branch;
use super::delivery::Delivery;
use super::facts::{Facts, Mergeability, Pull, PullState};
use super::mandate::{Mandate, asker, movers};
use super::pause::{Pause, not_lifted};
use super::progress::Ended;
use super::stage::Stage;
use crate::config::Project;
use crate::git::Commit;
use crate::github::{Issue, IssueEvent, PullRequest, Queue, Review};
use crate::grade::Key;
use crate::process::blocking;

/// The facts, with what the steps need of their sources.
pub struct Seen {
    pub facts: Facts,
    /// Its text is the one that the mandate was judged on.
    pub issue: Issue,
    pub pull: Option<PullRequest>,
    pub reviews: Vec<Review>,
    pub project: Project,
    pub base: Commit,
    pub head: Option<Commit>,
}

impl Delivery<'_> {
    pub(super) async fn observe(&self) -> Result<Seen> {
        let (site, client) = (self.site, &self.site.client);
        // The text comes before its history, so that no edit slips between the two.
        let mut issue = client.issue(self.number).await?;
        let (mandate, events) = self.mandate().await?;
        let mut pull = client.pull_request_from(&branch::name(self.number)).await?;
        if let Mandate::Given(id) = mandate {
            let ended = pull.as_ref().filter(|pull| !pull.is_open());
            let merged_head = ended.filter(|pull| pull.is_merged()).map(|pull| pull.head.sha.clone());
            self.progress.borrow_mut().accept(id, ended.map(|pull| Ended { number: pull.number, merged_head }));
        }
        pull.take_if(|pull| !pull.is_open() && pull.number <= self.progress.borrow().past_pull);
        self.pull.set(pull.as_ref().map(|pull| pull.number));

        let (store, name) = (site.store.clone(), branch::name(self.number));
        let head = blocking(move || store.branch_tip(&name)).await?.map(|(commit, _)| commit);
        let open = pull.as_ref().filter(|pull| pull.is_open()).map(|pull| pull.number);
        let (mut checks, mut reviews, mut queue) = (Vec::new(), Vec::new(), Queue::default());
        if let Some((number, head)) = open.zip(head) {
            site.merge_method().await?;
            queue = client.queue(number).await?;
            reviews = self.maintainers_reviews(number).await?;
            checks = client.checks(&head.to_string(), site.own_workflow.as_deref()).await?;
        }
        let (base, project) = site.base().await?;
        let rebased_on = self.rebased_on(head.filter(|_| open.is_some() || pull.is_none()), base).await?;
        let pauses = [&project.deliver.pause[..], &[Stage::Blocked.label().to_owned()]].concat();
        let asked = asker(&events).map(|(event, _)| event.created_at);
        let mut pause = not_lifted(client, &pauses, &events, asked).await?;
        let mut is_open = issue.is_open();
        if let Some(number) = open {
            pause = pause.or(not_lifted(client, &pauses, &client.issue_events(number).await?, asked).await?);
            pull = Some(client.pull_request(number).await?);
            let latest = client.issue(self.number).await?;
            // The mandate was judged before that.
            let is_asked_anew = latest.labels.has(Stage::Ready.label()) && !issue.labels.has(Stage::Ready.label());
            if is_asked_anew || wording(&latest) != wording(&issue) {
                return Box::pin(self.observe()).await;
            }
            (is_open, issue.labels) = (latest.is_open(), latest.labels);
        }
        self.labels.replace(issue.labels.clone());

        let is_there = |name: &String| issue.labels.has(name) || pull.as_ref().is_some_and(|it| it.labels.has(name));
        let facts = Facts {
            settings: project.deliver.clone(),
            is_open,
            is_wanted: Stage::is_under_way(&issue.labels),
            pause: pauses.into_iter().find(is_there).map(Pause::Labelled).or(pause),
            mandate,
            wording: wording(&issue),
            base: base.to_string(),
            head: head.map(|head| head.to_string()),
            rebased_on,
            pull: pull.as_ref().map(|pull| Pull {
                state: match pull.is_merged() {
                    true => PullState::Merged,
                    false if pull.is_open() => PullState::Open,
                    false => PullState::Closed,
                },
                head: pull.head.sha.clone(),
                targets_default_branch: pull.base.branch == site.settings.default_branch,
                is_draft: pull.draft,
                mergeability: Mergeability::of(pull.mergeable, pull.mergeable_state.as_deref()),
                checks,
                requests: standing_requests(&reviews),
                queue,
            }),
        };
        Ok(Seen { facts, issue, pull, reviews, project, base, head })
    }

    /// With the events that it rests on.
    async fn mandate(&self) -> Result<(Mandate, Vec<IssueEvent>)> {
        let client = &self.site.client;
        let (edits, events) = (client.edits(self.number).await?, client.issue_events(self.number).await?);
        let asker = asker(&events).map(|(_, user)| user);
        let people = movers(&events).filter(|user| !user.is_bot()).chain(asker).map(|user| Some(user.clone()));
        let writers = client.by_writers(people.collect(), |user| user).await?;
        let writers = writers.iter().flatten().map(|user| user.login.as_str()).collect();
        Ok((Mandate::of(&events, &edits, &writers), events))
    }

    async fn maintainers_reviews(&self, pull: u64) -> Result<Vec<Review>> {
        let client = &self.site.client;
        client.by_writers(client.reviews(pull).await?, |review| &review.user).await
    }

    async fn rebased_on(&self, head: Option<Commit>, base: Commit) -> Result<Option<String>> {
        let moved = self.progress.borrow().passed.clone().zip(head).filter(|(it, head)| it.head != head.to_string());
        let (Some((passed, head)), store) = (moved, self.site.store.clone()) else { return Ok(None) };
        Ok(blocking(move || branch::rebased_on(&store, &passed, head, base)).await?.map(|base| base.to_string()))
    }
}

fn wording(issue: &Issue) -> String {
    Key::of((&issue.title, &issue.body)).to_string()
}

/// A reviewer's request stands until they approve or it is dismissed. A later comment does not lift it.
fn standing_requests(reviews: &[Review]) -> Vec<u64> {
    let decisive = reviews.iter().filter(|review| !matches!(review.state.as_str(), "COMMENTED" | "PENDING"));
    let latest: BTreeMap<_, _> = decisive.map(|review| (review.user.as_ref().map(|it| &it.login), review)).collect();
    latest.into_values().filter(|review| review.state == "CHANGES_REQUESTED").map(|review| review.id).collect()
}
