//! A branch on the checkout's remote: reading its present tip, and adding to it while others do too.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::remote::Remote;
use super::{Commit, Store, Tree};
use crate::Unusable;

/// A push may lose a lock to another that then fails too, so one refusal says little.
const REFUSALS_OF_ONE_TIP: u32 = 4;
const REFUSED: &str = "the remote refuses the push; a workflow needs `contents: write`";

impl Store {
    pub fn has_remote(&self) -> bool {
        !self.remotes().is_empty()
    }

    /// What `branch` is at on the remote right now, fetched.
    pub fn branch_tip(&self, branch: &str) -> Result<Option<(Commit, Tree)>> {
        let (remote, name) = (self.first_remote()?, full_name(branch));
        let listing = remote.git(self, "fetched.git").args(["ls-remote", "origin", &name]).text();
        let listing = listing.map_err(|error| anyhow!(remote.failure("fetch from", &error)))?;
        let tip = listing.lines().filter_map(|line| line.split_once('\t')).find(|(_, listed)| *listed == name);
        let Some((id, _)) = tip else { return Ok(None) };
        let commit = Commit(id.parse()?);
        anyhow::ensure!(self.obtain(remote, commit.0)?, "the remote does not hand out the branch `{branch}`");
        Ok(Some((commit, self.tree_of(commit)?)))
    }

    /// A commit by orbi, dated now.
    pub fn commit(&self, tree: Tree, parents: &[Commit], message: &str) -> Result<Commit> {
        let time = format!("{} +0000", jiff::Timestamp::now().as_second());
        let orbi = gix::actor::SignatureRef { name: "orbi".into(), email: "orbi@localhost".into(), time: &time };
        let parents = parents.iter().map(|parent| parent.0);
        Ok(Commit(self.repo().new_commit_as(orbi, orbi, message, tree.0, parents)?.id))
    }

    /// Sets `branch` on the remote to `commit`, only if it is still at `expected`, or still absent for `None`.
    ///
    /// The remote must have the commit's parents.
    fn push(&self, commit: Commit, branch: &str, expected: Option<Commit>) -> Result<()> {
        let (remote, name) = (self.first_remote()?, full_name(branch));
        let lease = format!("--force-with-lease={name}:{}", expected.map(|tip| tip.to_string()).unwrap_or_default());
        let options = ["--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", &lease];
        // History that the remote has is often not here, so git is told to look no further than what that has.
        let boundary = tempfile::NamedTempFile::new_in(self.path(""))?;
        let known: BTreeSet<_> = self.parents(commit)?.into_iter().chain(expected).collect();
        std::fs::write(&boundary, known.iter().map(|id| format!("{id}\n")).collect::<String>())?;
        let push = remote.git(self, "made.git").env("GIT_SHALLOW_FILE", boundary.path()).args(["push"]).args(options);
        let pushed = push.args(["origin", &format!("{commit}:{name}")]).text();
        pushed.map(drop).map_err(|error| anyhow!(remote.failure("push to", &error)))
    }

    /// Goes through the remote's check of the right to push, and sends nothing.
    pub fn rehearse_push(&self) -> Result<()> {
        let (remote, commit) = (self.first_remote()?, self.commit(self.empty_tree(), &[], "Rehearse\n")?);
        let push = remote.git(self, "made.git").args(["push", "--dry-run", "--quiet", "--no-follow-tags", "origin"]);
        let rehearsed = push.args([format!("+{commit}:refs/orbi/rehearsal")]).text();
        rehearsed.map(drop).map_err(|error| anyhow!(remote.failure("push to", &error)))
    }

    /// [`Self::push`], for a caller that must know what came of it. `false` when someone else was first.
    pub fn swap(&self, commit: Commit, branch: &str, expected: Option<Commit>) -> Result<bool> {
        for refusals in 1.. {
            let Err(error) = self.push(commit, branch, expected) else { break };
            match self.branch_tip(branch)?.map(|(tip, _)| tip) {
                // Only the reply was lost.
                Some(tip) if tip == commit => break,
                tip if tip != expected => return Ok(false),
                _ if refusals == REFUSALS_OF_ONE_TIP => return Err(error).context(REFUSED),
                _ => std::thread::sleep(Duration::from_millis(200)),
            }
        }
        Ok(true)
    }

    /// Commits what `edit` makes of the branch's tree, and starts over whenever someone else was first.
    ///
    /// Gives `None` when `edit` changed nothing.
    pub fn extend_branch(
        &self,
        branch: &str,
        message: &str,
        mut edit: impl FnMut(Tree) -> Result<Tree>,
    ) -> Result<Option<Commit>> {
        loop {
            let (parent, before) = self.branch_tip(branch)?.unzip();
            let before = before.unwrap_or(self.empty_tree());
            let after = edit(before)?;
            if after == before {
                return Ok(None);
            }
            let commit = self.commit(after, parent.as_slice(), message)?;
            if self.swap(commit, branch, parent)? {
                return Ok(Some(commit));
            }
            // A random wait spreads out the jobs that lost together.
            std::thread::sleep(Duration::from_millis(uuid::Uuid::new_v4().as_bytes()[0].into()));
        }
    }

    pub(super) fn first_remote(&self) -> Result<&Remote> {
        let none = || Unusable::new("the repository has no remote", "Add one with `git remote add origin URL`.");
        Ok(self.remotes().first().ok_or_else(none)?)
    }
}

/// A name that starts with `refs/` is taken as it is.
fn full_name(branch: &str) -> String {
    if branch.starts_with("refs/") { branch.to_owned() } else { format!("refs/heads/{branch}") }
}
