//! What a delivery tells people: where it stands, and what they should do.

use serde::{Deserialize, Serialize};

use super::gate::{Hold, Reserved};
use super::next::Rest;
use super::pause::Pause;
use crate::grade::some_of;
use crate::harness::record::Finding;
use crate::report::{code_block, count, prose};

const ASK_AGAIN: &str = "To go on, remove `ai-blocked` and add `ai-ready`.";
const NOTHING: &str = "Nothing: a later job goes on by itself.";

/// Plain text, any of which may be untrusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub why: String,
    pub next: String,
    /// Such as findings.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

impl Notice {
    pub fn new(why: impl Into<String>, next: impl Into<String>) -> Self {
        Self { why: why.into(), next: next.into(), detail: String::new() }
    }

    /// For a delivery that needs a new mandate. `advice` is a sentence.
    pub fn blocked(why: impl Into<String>, advice: &str, findings: &[Finding]) -> Self {
        Self { why: why.into(), next: format!("{advice} {ASK_AGAIN}"), detail: listed(findings) }
    }

    pub fn out_of_loops(loops: u32, findings: &[Finding]) -> Self {
        let why = format!(
            "There is more to do after {}, which is all that `deliver.loops` allows.",
            count(loops as usize, "loop")
        );
        Self::blocked(why, "Say in a comment what is missing, or finish the branch yourself.", findings)
    }

    pub fn unmarked_conflicts(paths: &[String], base: &str) -> Self {
        let names = some_of(paths.iter().map(String::as_str));
        let why = format!("The branch conflicts with `{base}` in {names}, where git can leave no markers.");
        Self::blocked(why, &format!("Merge `{base}` into the branch yourself."), &[])
    }

    pub fn left_the_queue() -> Self {
        Self::blocked("The pull request left the merge queue unmerged.", "Its timeline says why.", &[])
    }

    pub fn failed(error: &anyhow::Error) -> Self {
        let next = "The next job tries again. If the error stays, `orbi doctor` checks the token and the settings.";
        Self { detail: format!("{error:#}"), ..Self::new("The job ended with an error.", next) }
    }

    pub fn markdown(&self) -> String {
        let detail = if self.detail.is_empty() { String::new() } else { format!("\n{}\n", code_block(&self.detail)) };
        format!("{}\n{detail}\n**Next:** {}\n", prose(&self.why), prose(&self.next))
    }
}

pub fn left_out<'a>(paths: impl IntoIterator<Item = &'a String>) -> String {
    let names = some_of(paths.into_iter().map(String::as_str));
    format!("The agent wrote {names}, which the branch lacks: agents cannot change `.orbi/`.")
}

pub fn listed(findings: &[Finding]) -> String {
    let line =
        |finding: &Finding| format!("{}: {}", finding.severity.as_str(), crate::report::shorten(&finding.text, 2000));
    findings.iter().take(10).map(line).collect::<Vec<_>>().join("\n")
}

impl Rest {
    pub fn notice(&self) -> Notice {
        match self {
            Self::Merged => Notice::new("The pull request is merged.", "Nothing."),
            Self::Queued => Notice::new("The pull request is in the merge queue.", NOTHING),
            Self::Waiting(hold) | Self::Dropped(hold) => hold.notice(),
            Self::Refused(message) => Notice {
                detail: message.clone(),
                ..Notice::new("GitHub did not merge the pull request.", "Remove that cause, or merge it yourself.")
            },
            Self::Blocked(notice) => notice.clone(),
        }
    }
}

impl Hold {
    pub fn notice(&self) -> Notice {
        let names = |names: &[String]| some_of(names.iter().map(String::as_str));
        match self {
            Self::IssueClosed => Notice::new("The issue is closed.", "To go on, reopen it and add `ai-ready`."),
            Self::Withdrawn => Notice::new(
                "The delivery was stopped: its label was taken off, or the issue was closed.",
                "To go on, a maintainer adds `ai-ready`.",
            ),
            Self::Paused(Pause::Labelled(label)) => Notice::new(
                format!("Paused by the label `{label}`."),
                "To go on, a maintainer removes it from the issue and from the pull request.",
            ),
            Self::Paused(Pause::NotLifted(label)) => Notice::new(
                format!("Still paused: the label `{label}` was not taken off by someone with write permission."),
                "To go on, a maintainer puts it back where it was, and removes it.",
            ),
            Self::Unauthorised => Notice::blocked(
                "`ai-ready` was not set by someone with write permission.",
                "A maintainer has to read the issue.",
                &[],
            ),
            Self::Edited => Notice::blocked(
                "The issue was edited by someone else after `ai-ready` was set.",
                "A maintainer has to read it again.",
                &[],
            ),
            Self::PullClosed => {
                Notice::blocked("The pull request was closed unmerged.", "Say in a comment what should differ.", &[])
            }
            Self::Rewritten | Self::NotReviewed | Self::Unchecked | Self::NoPull | Self::Conflict | Self::BaseMoved => {
                Notice::new("An agent is at work, and its commits go to the branch as they are made.", "Nothing yet.")
            }
            Self::HeadMoving => Notice::new("GitHub has yet to show the latest push.", NOTHING),
            Self::MergeabilityUnknown => Notice::new("GitHub has yet to say that the pull request can merge.", NOTHING),
            Self::ChangesRequested => Notice::new(
                "The implementer has answered a request for changes, which still stands.",
                "Review the pull request again, or dismiss that review.",
            ),
            Self::CiFailed(checks) => Notice::new(
                format!("CI fails, and the implementer found nothing to change: {}.", names(checks)),
                "Run it again, push a fix, or request changes in a review.",
            ),
            Self::CheckFails => Notice::new(
                "`orbi check` does not pass, as the pull request shows.",
                "Mend that on the branch or on the base. Each job runs it again.",
            ),
            Self::CiStalled(checks) => Notice::new(
                format!("CI was cancelled or waits for approval: {}.", names(checks)),
                "Approve it or run it again. With an App token, CI starts unattended.",
            ),
            Self::CiRunning(checks) => Notice::new(format!("CI is running: {}.", names(checks)), NOTHING),
            Self::NoChecks => Notice::new(
                "No check has passed on the pull request yet.",
                "If none starts, give orbi an App token: the default token starts no CI unattended.",
            ),
            Self::Restricted => Notice::new(
                "A rule of the base branch is not met, such as a required approval.",
                "Review the pull request. A later job merges it.",
            ),
            Self::ForAPerson(reserved) => Notice::new(
                match reserved {
                    Reserved::Protected(paths) => format!("Only a person merges a change to {}.", names(paths)),
                    Reserved::LeftOut(paths) => left_out(paths),
                    Reserved::MergingIsOff => "The pull request is ready, and `deliver.merge` is off.".into(),
                    Reserved::NoReviewer => "The harness has no reviewer, so orbi does not merge its work.".into(),
                    Reserved::Draft => "The pull request was made a draft.".into(),
                    Reserved::Retargeted => "The pull request no longer goes to the default branch.".into(),
                },
                "Review the pull request, and merge it or request changes.",
            ),
        }
    }
}
