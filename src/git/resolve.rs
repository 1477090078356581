//! From the name of a revision to its tree, fetching what is missing.

use anyhow::{Context, Result, bail};
use gix::ObjectId;

use super::cli::Git;
use super::remote::Remote;
use super::{Commit, Store, Tree};
use crate::Unusable;

/// The files of a commit, or of a patch on it, with the contents of submodules in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub commit: Commit,
    pub tree: Tree,
}

impl Store {
    /// The error is an [`Unusable`] when neither the checkout nor a remote knows the name.
    pub fn resolve(&self, name: &str) -> Result<Version> {
        if let Some(&version) = self.0.versions.lock().expect("no holder panics").get(name) {
            return Ok(version);
        }
        let found = self.find(name).with_context(|| format!("cannot get `{name}`, which the checkout lacks"))?;
        let Some(commit) = found else { bail!(self.unknown(name)) };
        let tree = self.with_submodules(self.tree_of(commit)?)?;
        // A branch that moves meanwhile keeps one meaning.
        let mut versions = self.0.versions.lock().expect("no holder panics");
        Ok(*versions.entry(name.to_owned()).or_insert(Version { commit, tree }))
    }

    /// Fetches in one request those of `names` that are missing, and gives the others' commits.
    /// What it cannot get, [`Self::resolve`] reports.
    pub fn prefetch(&self, mut names: Vec<String>) -> Vec<Commit> {
        names.sort();
        names.dedup();
        let mut here = Vec::new();
        names.retain(|name| self.find_here(name).inspect(|&commit| here.push(commit)).is_none());
        let Some(remote) = (names.len() > 1).then(|| self.remotes().first()).flatten() else { return here };
        let ids = names.iter().filter_map(|name| self.advertised(remote, name).ok().flatten());
        let ids: Vec<_> = ids.filter(|&id| !self.has_commit(id)).collect();
        if !ids.is_empty()
            && let Err(error) = remote.fetch(self, &ids)
        {
            tracing::debug!("{error:#}");
        }
        here
    }

    /// As git has it, with submodules as links.
    pub fn tree_of(&self, commit: Commit) -> Result<Tree> {
        let tree = Tree(self.repo().find_commit(commit.0)?.tree_id()?.detach());
        if self.checkout().is_some_and(|checkout| checkout.is_partial()) {
            self.complete(tree)?;
        }
        Ok(tree)
    }

    pub(super) fn has_commit(&self, id: ObjectId) -> bool {
        self.repo().find_commit(id).is_ok()
    }

    /// Gets a commit by id. `false` when the remote answers and does not have it.
    pub(super) fn obtain(&self, remote: &Remote, id: ObjectId) -> Result<bool> {
        if self.has_commit(id) {
            return Ok(true);
        }
        if let Err(error) = remote.fetch(self, &[id]) {
            remote.refs(self)?;
            let said = |words: &[&str]| words.iter().any(|words| error.to_string().contains(words));
            if said(&["unadvertised object", "does not support shallow"]) {
                remote.fetch_everything(self)?;
            } else if !said(&["not our ref", "couldn't find remote ref"]) {
                return Err(error);
            }
        }
        Ok(self.has_commit(id))
    }

    fn full_id(&self, name: &str) -> Option<ObjectId> {
        name.parse().ok().filter(|id: &ObjectId| id.kind() == self.hash())
    }

    fn find_here(&self, name: &str) -> Option<Commit> {
        let known_id = self.full_id(name).filter(|&id| self.has_commit(id)).map(Commit);
        known_id.or_else(|| self.checkout()?.find(name))
    }

    fn find(&self, name: &str) -> Result<Option<Commit>> {
        if let Some(commit) = self.find_here(name) {
            return Ok(Some(commit));
        }
        let mut unreachable = None;
        for remote in self.remotes() {
            match self.find_on(remote, name) {
                Ok(Some(commit)) => return Ok(Some(commit)),
                Ok(None) => {}
                Err(error) => unreachable = unreachable.or(Some(error)),
            }
        }
        unreachable.map_or(Ok(None), Err)
    }

    fn find_on(&self, remote: &Remote, name: &str) -> Result<Option<Commit>> {
        let in_history = |spec: &str| rev_parse(self.history(), &format!("{spec}^{{commit}}")).map(|commit| commit.0);
        let id = if let Some(steps @ 1..) = name.find(['~', '^']) {
            let Some(start) = self.find(&name[..steps])? else { return Ok(None) };
            self.history_of(remote, start.0)?;
            in_history(&format!("{start}{}", &name[steps..]))
        } else if let Some(id) = self.advertised(remote, name)? {
            Some(id)
        } else if name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            remote.update_history(self)?;
            in_history(name)
        } else {
            None
        };
        Ok(match id {
            Some(id) if self.obtain(remote, id)? => {
                self.repo().find_object(id)?.peel_to_commit().ok().map(|it| Commit(it.id))
            }
            _ => None,
        })
    }

    /// A full id as it is, or what a tag or branch of the remote points to.
    fn advertised(&self, remote: &Remote, name: &str) -> Result<Option<ObjectId>> {
        if let Some(id) = self.full_id(name) {
            return Ok(Some(id));
        }
        let refs = remote.refs(self)?;
        let branch = name.strip_prefix("origin/").unwrap_or(name);
        let spellings =
            [name.to_owned(), format!("refs/{name}"), format!("refs/tags/{name}"), format!("refs/heads/{branch}")];
        Ok(spellings.iter().find_map(|spelling| refs.get(spelling)).copied())
    }

    pub(super) fn history(&self) -> Git {
        Git::new(&self.path("history.git")).env("GIT_NO_LAZY_FETCH", "1")
    }

    /// Makes sure that `history.git` has all that leads to a commit, even one on no branch.
    pub(super) fn history_of(&self, remote: &Remote, id: ObjectId) -> Result<()> {
        remote.update_history(self)?;
        match rev_parse(self.history(), &format!("{id}^{{commit}}")) {
            Some(_) => Ok(()),
            None => remote.fetch_history(self, &format!("{id}\n")),
        }
    }

    /// Fetches the files of `tree` that a partial clone left out.
    fn complete(&self, tree: Tree) -> Result<()> {
        let missing: Vec<ObjectId> = match self.repo().has_object(tree.0) {
            false => vec![tree.0],
            true => {
                let listing =
                    self.git().args(["rev-list", "--objects", "--missing=print", &tree.to_string()]).text()?;
                listing.lines().filter_map(|line| line.strip_prefix('?')?.parse().ok()).collect()
            }
        };
        match self.remotes().first() {
            _ if missing.is_empty() => Ok(()),
            Some(remote) => remote.fetch(self, &missing),
            None => bail!("this partial clone lacks files of the tree {tree}, and has no remote to fetch them from"),
        }
    }

    fn unknown(&self, name: &str) -> Unusable {
        let list =
            |git: Git| git.args(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags", "refs/heads"]).text();
        let local = self.checkout().and_then(|checkout| list(checkout.git()).ok()).unwrap_or_default();
        let remote = self.remotes().iter().filter_map(|remote| remote.refs(self).ok()).flat_map(|refs| refs.keys());
        let known = local.lines().chain(remote.filter_map(|name| name.splitn(3, '/').nth(2)));
        let advice = "Name a tag, a branch or a commit id, and push it if it exists on one machine only.";
        Unusable::unknown("revision", name, known, advice)
    }
}

pub(super) fn rev_parse(git: Git, spec: &str) -> Option<Commit> {
    Some(Commit(git.args(["rev-parse", "--verify", "--quiet", "--end-of-options", spec]).text().ok()?.parse().ok()?))
}
