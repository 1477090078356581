//! The steps that concern the pull request: checking its head, opening it, and merging it.

use anyhow::{Context, Result};

use super::branch;
use super::delivery::Delivery;
use super::description::{self, REPORT_BYTES};
use super::next::Rest;
use super::observe::Seen;
use super::progress::{CheckResult, blocker};
use super::stage::Stage;
use crate::check::{self, Span};
use crate::config;
use crate::git::{Store, TreeFiles};
use crate::github::PullRequest;
use crate::grade::{Code, Conclusion, Key, Kind, Unplanned};
use crate::process::blocking;
use crate::report::{self, Document};

/// What configures orbi, or runs with the repository's secrets.
const PROTECTED: [&str; 2] = [".orbi", ".github"];
/// Each follows a reading of the gate of its own.
const MOST_MERGE_CALLS: u32 = 2;

impl Delivery<'_> {
    /// Runs `orbi check` on the head that the loop has passed, and puts the evidence in the pull request's body.
    pub(super) async fn check(&self) -> Result<()> {
        let (lab, store) = (&self.site.lab, self.site.store.clone());
        let passed = self.progress.borrow().passed.clone().context("there is no head to check")?;
        let (span, protected) = blocking(move || {
            let span = Span { base: store.resolve(&passed.base)?, head: store.resolve(&passed.head)? };
            Ok((span, protected(&store, span)?))
        })
        .await?;
        let mut result = CheckResult { protected, ..CheckResult::default() };

        let start = std::time::Instant::now();
        let document = match check::between(lab, span).await {
            Err(Unplanned::Failed(error)) => return Err(error),
            Err(Unplanned::Mistakes(mistakes)) => Document::Mistakes(mistakes),
            Ok(checked) => {
                let own_tests = checked.tasks.iter().filter(|task| task.kind == Kind::Change && task.calibrated);
                // Tests that did not run on the base were not seen to fail there.
                let own_tests = own_tests.filter(|task| !task.fails_before_tests());
                result.fail_to_pass = own_tests.flat_map(|task| task.fail_to_pass.clone()).collect();
                Document::Calibration(report::Gate {
                    tasks: checked.tasks,
                    guards: checked.guards,
                    notes: checked.notes,
                    isolation: Some(lab.sandbox.isolation.as_str().to_owned()),
                    seconds: start.elapsed().as_secs_f64(),
                })
            }
        };
        let own = document.all_problems().filter(|problem| !problem.existing && problem.code != Code::Error);
        result.findings = own
            .map(|it| {
                blocker(format!("`orbi check`: {} {}\n{}", it.message, it.next, it.log.as_deref().unwrap_or_default()))
            })
            .collect();
        (result.holds, result.report) =
            (document.conclusion() == Conclusion::Held, report::markdown_within(&document, REPORT_BYTES));
        if let Some(passed) = &mut self.progress.borrow_mut().passed {
            passed.check = Some(result);
        }
        self.describe().await?;
        self.save().await
    }

    pub(super) async fn open_pull(&self, seen: &Seen) -> Result<()> {
        let (client, base) = (&self.site.client, &self.site.settings.default_branch);
        let body = description::body(self.number, &self.progress.borrow());
        let title = description::title(&seen.issue.title);
        let pull = client.open_pull_request(&branch::name(self.number), base, &title, &body).await?;
        tracing::info!("issue {}: opened {}", self.number, pull.html_url);
        self.pull.set(Some(pull.number));
        self.progress.borrow_mut().described = Some(self.evidence_digest());
        self.label(Some(Stage::PrOpened)).await
    }

    /// Leaves the body alone, with whatever people have added, until there is new evidence.
    async fn describe(&self) -> Result<()> {
        let digest = Some(self.evidence_digest());
        if let Some(pull) = self.pull.get().filter(|_| self.progress.borrow().described != digest) {
            let body = description::body(self.number, &self.progress.borrow());
            self.site.client.describe_pull_request(pull, &body).await?;
            self.progress.borrow_mut().described = digest;
        }
        Ok(())
    }

    fn evidence_digest(&self) -> String {
        let progress = self.progress.borrow();
        let (head, holds) = (progress.passed.as_ref().map(|it| &it.head), progress.check().map(|it| it.holds));
        Key::of((head, holds, progress.spent.len())).to_string()
    }

    /// No request comes between the gate's last read and the merge.
    pub(super) async fn merge(&self, seen: &Seen) -> Result<Option<Rest>> {
        let (client, pull) = (&self.site.client, open_pull(seen)?);
        let Some(method) = self.site.merge_method().await? else {
            return Ok(Some(Rest::Refused("The repository's rules allow no method of merging.".to_owned())));
        };
        // By default the message can be the pull request's body, where an agent's words are text only as Markdown.
        let answer = client.merge(pull, method, &description::closing(self.number)).await;
        if client.pull_request(pull.number).await?.is_merged() {
            return Ok(Some(Rest::Merged));
        }
        Ok(self.refused(answer))
    }

    pub(super) async fn enqueue(&self, seen: &Seen) -> Result<Option<Rest>> {
        let (client, pull) = (&self.site.client, open_pull(seen)?);
        let answer = client.enqueue(pull).await;
        if answer.is_err() && !client.queue(pull.number).await?.holds_it {
            return Ok(self.refused(answer));
        }
        self.progress.borrow_mut().enqueued = Some(pull.head.sha.clone());
        self.save().await.map(|()| None)
    }

    pub(super) async fn dequeue(&self, seen: &Seen) -> Result<()> {
        self.site.client.dequeue(open_pull(seen)?).await?;
        self.progress.borrow_mut().enqueued = None;
        self.save().await
    }

    /// `None` to go through the gate once more, which may know the cause.
    fn refused(&self, answer: Result<()>) -> Option<Rest> {
        self.refusals.update(|count| count + 1);
        let cause = answer.map_or_else(|error| format!("{error:#}"), |()| "It does not show the merge yet.".to_owned());
        (self.refusals.get() >= MOST_MERGE_CALLS).then_some(Rest::Refused(cause))
    }
}

/// What the change touches that only a person may merge.
fn protected(store: &Store, Span { base, head }: Span) -> Result<Vec<String>> {
    let is_protected = |top: &str| PROTECTED.iter().any(|folder| folder.eq_ignore_ascii_case(top));
    // A prompt, a skill, a patch or a script can live anywhere.
    let named = [base.tree, head.tree].map(|tree| config::named_files(&TreeFiles { store, tree }));
    let changed = store.changes(base.tree, head.tree)?.into_iter().map(|change| change.path.to_string());
    let is_named = |path: &String| named.iter().any(|files| files.contains(path));
    Ok(changed.filter(|path| path.split('/').next().is_some_and(is_protected) || is_named(path)).collect())
}

fn open_pull(seen: &Seen) -> Result<&PullRequest> {
    seen.pull.as_ref().context("there is no pull request")
}
