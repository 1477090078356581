//! A commit on its way to a task, and the reasons why it may not get there.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::change::Fix;
use crate::config::Source;
use crate::git::{Logged, Store, Version};

/// A commit that changes code and tests.
pub struct Candidate {
    pub logged: Logged,
    pub(super) base: Version,
    pub(super) head: Version,
    /// The change under each configuration that is worth trying, best first. Never empty.
    pub(super) fixes: Vec<Fix>,
    /// The commit's message, as an issue text.
    pub issue: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Dropped {
    pub reason: Reason,
    /// The end of a sentence that starts with "The commit".
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoFix,
    HasTask,
    Duplicate,
    Merge,
    Unmerged,
    TooLarge,
    BadPasses,
    GoodFails,
    Flaky,
    Timeout,
    Error,
}

impl Reason {
    pub(super) fn because(self, message: impl Into<String>) -> Dropped {
        Dropped { reason: self, message: message.into() }
    }
}

impl Candidate {
    /// Holds the fix as a patch, which outlives its commit.
    pub(super) fn detach(&mut self, store: &Store) -> Result<()> {
        let patch: Arc<[u8]> = store.patch(self.base.tree, self.head.tree)?.into();
        self.fixes.iter_mut().for_each(|fix| fix.task.good[0].source = Source::Patch(patch.clone()));
        Ok(())
    }
}
