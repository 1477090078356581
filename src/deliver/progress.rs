//! What one job leaves for the next. It is stored as JSON in the ref.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::notice::Notice;
use crate::git::Tree;
use crate::harness::record::{Finding, Record, Severity, Tokens};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The id of the event that set `ai-ready`.
    pub mandate: Option<u64>,
    /// Pull requests up to this number ended under an earlier mandate.
    pub past_pull: u64,
    /// The head of such a pull request that was merged. New work does not build on it.
    pub merged_head: Option<String>,
    /// How often the loop has started under this mandate.
    pub loops: u32,
    /// Why nothing more happens under this mandate.
    pub blocked: Option<Notice>,
    /// What the implementer has yet to answer.
    pub findings: Vec<Finding>,
    /// The latest request for changes that the implementer was given.
    pub answered_review: u64,
    /// The head whose failures the implementer was given.
    pub answered_head: Option<String>,
    pub plan: Option<String>,
    /// The files of the guard that the tester wrote, so that later loops are held to the same.
    pub guard: Option<Tree>,
    /// What agents wrote in `.orbi/`, which the branch lacks.
    pub left_out: BTreeSet<String>,
    pub passed: Option<Passed>,
    /// The digest of what the pull request's body was last made to say.
    pub described: Option<String>,
    /// The head that orbi put in the merge queue.
    pub enqueued: Option<String>,
    /// By the id of each loop's record.
    pub spent: BTreeMap<String, Spent>,
    /// By id, the records that the results branch lacks.
    pub unpublished: BTreeMap<String, Record>,
}

/// A commit that every gate of the loop has passed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Passed {
    pub head: String,
    /// The commit of the default branch that it includes.
    pub base: String,
    /// The digest of the title and text that the loop was given.
    pub wording: String,
    pub harness: String,
    /// False when the harness has no reviewer.
    pub is_reviewed: bool,
    /// The reviewer's minor findings.
    pub remarks: Vec<Finding>,
    /// The table of the loop's guard, as Markdown.
    pub guard_table: Option<String>,
    pub check: Option<CheckResult>,
}

/// What `orbi check` made of a head.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckResult {
    pub holds: bool,
    /// Those problems that the change brought.
    pub findings: Vec<Finding>,
    /// The changed files that only a person may merge.
    pub protected: Vec<String>,
    pub fail_to_pass: Vec<String>,
    /// The whole result, as Markdown.
    pub report: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spent {
    pub tokens: Tokens,
    pub cost: Option<f64>,
}

/// A pull request that is no longer open.
pub struct Ended {
    pub number: u64,
    pub merged_head: Option<String>,
}

pub fn blocker(text: impl Into<String>) -> Finding {
    Finding { severity: Severity::Blocker, text: text.into() }
}

impl Progress {
    /// Starts counting anew, unless this is the mandate in hand. Work that was not merged is kept, and looked at again.
    pub fn accept(&mut self, mandate: u64, ended: Option<Ended>) {
        if self.mandate == Some(mandate) {
            return;
        }
        let mut old = std::mem::take(self);
        (self.mandate, self.unpublished) = (Some(mandate), old.unpublished);
        (self.past_pull, self.merged_head) = (old.past_pull, old.merged_head);
        if let Some(Ended { number, merged_head }) = ended {
            self.past_pull = number;
            if merged_head.is_some() {
                self.merged_head = merged_head;
                return;
            }
        }
        if old.passed.is_some() {
            old.findings.push(blocker("A maintainer has asked for this work again. Read the issue and its comments."));
        }
        (self.findings, self.plan, self.spent) = (old.findings, old.plan, old.spent);
        self.left_out = old.left_out;
    }

    /// Whether the loop's verdict is for another text of the issue.
    pub fn is_outdated(&self, wording: &str) -> bool {
        self.passed.as_ref().is_some_and(|passed| passed.wording != wording)
    }

    pub fn note(&mut self, record: &Record) {
        self.spent.insert(record.id.clone(), Spent { tokens: record.tokens, cost: record.cost });
        self.unpublished.insert(record.id.clone(), record.clone());
    }

    pub fn check(&self) -> Option<&CheckResult> {
        self.passed.as_ref()?.check.as_ref()
    }
}
