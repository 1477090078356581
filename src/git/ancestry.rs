//! Where a change starts: parents, merge bases and the default branch, in shallow checkouts too.

use anyhow::{Context, Result};

use super::cli::Git;
use super::{Commit, Store, Version};

const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

/// While it lives, the name `HEAD` means one version.
pub struct AssumedHead {
    store: Store,
    before: Option<Version>,
}

impl Drop for AssumedHead {
    fn drop(&mut self) {
        let mut versions = self.store.0.versions.lock().expect("no holder panics");
        match self.before {
            Some(version) => versions.insert("HEAD".to_owned(), version),
            None => versions.remove("HEAD"),
        };
    }
}

impl Store {
    /// As the commit lists them, even where a shallow checkout lacks them.
    pub fn parents(&self, commit: Commit) -> Result<Vec<Commit>> {
        Ok(self.repo().find_commit(commit.0)?.parent_ids().map(|id| Commit(id.detach())).collect())
    }

    /// `None` when the two share no history. Fetches the history that the checkout lacks.
    pub fn merge_base(&self, one: Commit, other: Commit) -> Result<Option<Commit>> {
        for (child, parent) in [(one, other), (other, one)] {
            if child == parent || self.parents(child)?.contains(&parent) {
                return Ok(Some(parent));
            }
        }
        let ask = |git: Git| {
            let answer = git.args(["merge-base", &one.to_string(), &other.to_string()]).text();
            answer.ok()?.parse().ok().map(Commit)
        };
        let found = self.checkout().and_then(|checkout| ask(checkout.git()));
        // The history that a shallow clone lacks can hold a later ancestor than the one that it shows.
        let is_sure = found.is_some() && self.checkout().is_some_and(|checkout| !checkout.is_shallow());
        let Some(remote) = self.remotes().first().filter(|_| !is_sure) else { return Ok(found) };
        if let Err(error) = remote.update_history(self) {
            return found.ok_or(error).map(Some);
        }

        // Commits that were never pushed come from the checkout, and their ancestors from the remote.
        let history = || self.history().env("GIT_ALTERNATE_OBJECT_DIRECTORIES", self.path("made.git/objects"));
        Ok(ask(history()).or_else(|| {
            for commit in [one, other] {
                self.history_of(remote, commit.0).inspect_err(|error| tracing::debug!("{error:#}")).ok();
            }
            ask(history()).or(found)
        }))
    }

    /// The merge base with its files, or an error where there is none.
    pub fn fork_point(&self, one: Commit, other: Commit) -> Result<Version> {
        let fork = self.merge_base(one, other)?;
        self.resolve(
            &fork.with_context(|| format!("no commit was found that both {one} and {other} come from"))?.to_string(),
        )
    }

    /// A name for the tip of the default branch. Unlike [`Self::default_branch`] it never guesses, as a branch that is
    /// compared with itself shows no weakening.
    pub fn default_tip(&self) -> Result<Option<String>> {
        let Some(checkout) = self.checkout() else { return Ok(None) };
        let of_origin = ["HEAD"].iter().chain(&USUAL_BRANCHES).map(|name| format!("refs/remotes/origin/{name}"));
        let mut names = of_origin.chain(USUAL_BRANCHES.iter().map(|name| format!("refs/heads/{name}")));
        if let Some(name) = names.find(|name| checkout.find(name).is_some()) {
            return Ok(Some(name));
        }
        if let Some(remote) = self.remotes().first() {
            return Ok(remote.refs(self)?.get("HEAD").map(ToString::to_string));
        }
        let branches = checkout.git().args(["for-each-ref", "--format=%(refname)", "refs/heads"]).text()?;
        Ok((branches.lines().count() == 1).then_some(branches))
    }

    /// Makes a task that names `HEAD` judge `version`, whatever is checked out.
    pub fn assume_head(&self, version: Version) -> AssumedHead {
        let before = self.0.versions.lock().expect("no holder panics").insert("HEAD".to_owned(), version);
        AssumedHead { store: self.clone(), before }
    }
}
