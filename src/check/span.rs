//! The two versions that the gate compares, and how the base is found.

use anyhow::{Context, Result, ensure};

use crate::Unusable;
use crate::git::{Commit, Store, Version};

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub base: Version,
    pub head: Version,
}

/// What a change is made against.
#[derive(Clone, Debug)]
pub enum Base {
    DefaultBranch,
    /// Where the head left this revision.
    ForkedFrom(String),
    /// This revision itself, such as the tip that a push replaced.
    Exactly(String),
    /// The commits that a pull request's event names. Its `base` can be older than the test merge's.
    PullRequest {
        base: String,
        head: String,
    },
}

impl Base {
    /// Fetches what the checkout lacks, so it blocks.
    pub fn find(&self, store: &Store, head: Commit) -> Result<Version> {
        match self {
            Self::Exactly(name) => store.resolve(name),
            Self::ForkedFrom(name) => fork_point(store, name, head),
            Self::DefaultBranch => {
                let unknown = || Unusable::new("cannot tell which branch is the default", "Name it with `--base`.");
                fork_point(store, &store.default_tip()?.ok_or_else(unknown)?, head)
            }
            Self::PullRequest { base, head: proposed } => match store.parents(head)?[..] {
                [target, merged] if merged.to_string() == *proposed => store.resolve(&target.to_string()),
                _ => {
                    let fork = fork_point(store, base, head)?;
                    // As under `pull_request_target`. The change would look empty, and pass.
                    let proposal = store.resolve(proposed)?.commit;
                    let has_proposal = store.merge_base(proposal, head)? == Some(proposal);
                    ensure!(has_proposal, "the checkout does not have the pull request's commits");
                    Ok(fork)
                }
            },
        }
    }
}

fn fork_point(store: &Store, name: &str, head: Commit) -> Result<Version> {
    store.fork_point(store.resolve(name)?.commit, head).with_context(|| format!("cannot tell where HEAD left `{name}`"))
}
