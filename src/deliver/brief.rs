//! What agents are told. Apart from the issue's own text, only the words of people with write permission get here.

use anyhow::Result;

use super::delivery::Delivery;
use super::observe::Seen;
use super::progress::blocker;
use crate::github::{Check, CheckState};
use crate::harness::record::Finding;
use crate::report::{plain, shorten};

const LOG_LINES: usize = 120;

impl Delivery<'_> {
    /// The issue, and what maintainers have said on it and on its pull request.
    pub(super) async fn brief(&self, seen: &Seen) -> Result<String> {
        let client = &self.site.client;
        let (mut comments, mut on_lines) = (client.comments(self.number).await?, Vec::new());
        let past = Some(self.progress.borrow().past_pull).filter(|&number| number > 0);
        for pull in past.into_iter().chain(self.pull.get()) {
            comments.extend(client.comments(pull).await?);
            on_lines.extend(client.review_comments(pull).await?);
        }
        comments.retain(|comment| !comment.is_marked());

        let mut said: Vec<_> =
            client.by_writers(comments, |it| &it.user).await?.into_iter().map(|it| it.body).collect();
        said.extend(seen.reviews.iter().filter(|it| it.state != "PENDING").map(|review| review.body.clone()));
        for comment in client.by_writers(on_lines, |it| &it.user).await? {
            let line = comment.line.map(|line| format!(":{line}")).unwrap_or_default();
            said.push(format!("On {}{line}: {}", comment.path, comment.body));
        }
        let mut brief = format!("{}\n\n{}", seen.issue.title, seen.issue.body.as_deref().unwrap_or_default());
        brief.extend(said.iter().filter(|it| !it.trim().is_empty()).map(|it| format!("\n\nA maintainer adds:\n{it}")));
        Ok(brief)
    }

    /// What has come up against the branch's tip since the implementer last had it.
    pub(super) async fn new_findings(&self, seen: &Seen) -> Vec<Finding> {
        let (progress, mut findings) = (self.progress.borrow().clone(), Vec::new());
        if progress.passed.as_ref().map(|passed| &passed.head) == seen.facts.head.as_ref() {
            findings.extend(progress.check().into_iter().flat_map(|check| check.findings.clone()));
        }
        if let Some(pull) = &seen.facts.pull {
            let is_new = |id| id > progress.answered_review && pull.requests.contains(&id);
            for review in seen.reviews.iter().filter(|review| is_new(review.id)) {
                findings
                    .push(blocker(format!("A maintainer requests changes; see their comments too.\n{}", review.body)));
            }
            for check in pull.checks.iter().filter(|check| check.state == CheckState::Failed) {
                let log = self.log_of(check).await;
                findings.push(blocker(format!("CI fails: {}\n{}\n{log}", check.name, shorten(&check.summary, 4000))));
            }
        }
        findings
    }

    async fn log_of(&self, check: &Check) -> String {
        let Some(job) = check.job else { return String::new() };
        let log = self.site.client.job_log(job).await;
        failing_part(
            &log.inspect_err(|error| tracing::warn!("no log of `{}`: {error:#}", check.name)).unwrap_or_default(),
        )
    }
}

/// The lines up to the last error. What follows that is the runner's cleaning up.
fn failing_part(log: &str) -> String {
    let lines: Vec<_> = log.lines().collect();
    let end = lines.iter().rposition(|line| line.contains("##[error]")).map_or(lines.len(), |last| last + 1);
    lines[end.saturating_sub(LOG_LINES)..end].iter().map(|line| shorten(&plain(line), 500) + "\n").collect()
}
