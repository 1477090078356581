//! Walking history. What a shallow clone lacks of it comes from the remote, into the store.

use std::collections::HashSet;

use anyhow::Result;

use super::cli::Git;
use super::{Checkout, Commit, Store};

#[derive(Clone, Debug)]
pub struct Logged {
    pub commit: Commit,
    pub parents: Vec<Commit>,
    pub message: String,
}

impl Store {
    /// A commit that has been resolved. It names its parents even at the edge of a shallow clone.
    pub fn logged(&self, commit: Commit) -> Result<Logged> {
        let repo = self.repo();
        let found = repo.find_commit(commit.0)?;
        let parents = found.parent_ids().map(|id| Commit(id.detach())).collect();
        Ok(Logged { commit, parents, message: found.message_raw_sloppy().to_string() })
    }

    /// `start` and all that leads to it, newest first.
    pub fn log(&self, start: Commit) -> Result<Vec<Logged>> {
        let mut log = match self.checkout().filter(|checkout| checkout.find(&start.to_string()).is_some()) {
            Some(checkout) => log_of(checkout.git(), &[start])?,
            None => vec![self.logged(start)?],
        };
        let mut edge = Vec::new();
        for logged in log.iter_mut().filter(|logged| logged.parents.is_empty() || logged.commit == start) {
            *logged = self.logged(logged.commit)?;
            edge.extend(logged.parents.iter().copied());
        }
        let known: HashSet<_> = log.iter().map(|logged| logged.commit).collect();
        edge.retain(|commit| !known.contains(commit));
        if !edge.is_empty() {
            match self.remote_history(&edge).and_then(|history| log_of(history, &edge)) {
                Ok(older) => log.extend(older.into_iter().filter(|logged| !known.contains(&logged.commit))),
                Err(error) => tracing::warn!("this clone is shallow, and older commits are out of reach: {error:#}"),
            }
        }
        Ok(log)
    }

    /// The branch that pull requests go to.
    pub fn default_branch(&self) -> Option<String> {
        let checkout = self.checkout()?;
        let target = |name| checkout.git().args(["symbolic-ref", "--quiet", name]).text().ok();
        let of_origin = target("refs/remotes/origin/HEAD");
        let usual = ["main", "master"].into_iter().find(|name| !checkout.tips(name).is_empty());
        let by_remote = || {
            let refs = self.remotes().first()?.refs(self).ok()?;
            let at_head = refs.iter().filter(|&(_, id)| Some(id) == refs.get("HEAD"));
            at_head.filter_map(|(name, _)| name.strip_prefix("refs/heads/")).min().map(str::to_owned)
        };
        of_origin
            .and_then(|name| Some(name.strip_prefix("refs/remotes/origin/")?.to_owned()))
            .or(usual.map(str::to_owned))
            .or_else(by_remote)
            .or_else(|| Some(target("HEAD")?.strip_prefix("refs/heads/")?.to_owned()))
    }

    /// Those of `start` and its ancestors that neither the default branch nor a tag leads to: a squash would orphan them.
    pub fn unmerged(&self, start: Commit) -> Result<HashSet<Commit>> {
        let up_to = |tip| anyhow::Ok(self.log(tip)?.into_iter().map(|logged| logged.commit).collect::<HashSet<_>>());
        let Some((checkout, branch)) = self.checkout().zip(self.default_branch()) else { return up_to(start) };
        let mut tips = checkout.tips(&branch);
        if tips.is_empty() {
            tips.extend(self.resolve(&branch).ok().map(|version| version.commit));
        }
        if !checkout.is_shallow() && tips.iter().chain([&start]).all(|id| checkout.find(&id.to_string()).is_some()) {
            let git = checkout.git().args(["rev-list", &start.to_string(), "--not", "--tags"]);
            return ids_from(git.args(tips.iter().map(Commit::to_string)));
        }
        let unmerged = &up_to(start)? - &ids_from(checkout.git().args(["rev-list", "--tags"]))?;
        tips.into_iter().try_fold(unmerged, |unmerged, tip| Ok(&unmerged - &up_to(tip)?))
    }

    /// The last two names in the remote's address, which on a forge are `OWNER/NAME`.
    pub fn remote_name(&self) -> Option<String> {
        let url = self.remotes().first()?.url.trim_end_matches('/').trim_end_matches(".git");
        let mut names = url.rsplit(['/', ':']);
        names.next().zip(names.next()).map(|(name, owner)| format!("{owner}/{name}"))
    }

    fn remote_history(&self, commits: &[Commit]) -> Result<Git> {
        let remote = self.remotes().first().ok_or_else(|| anyhow::anyhow!("it has no remote"))?;
        commits.iter().try_for_each(|commit| self.history_of(remote, commit.0))?;
        Ok(self.history())
    }
}

impl Checkout {
    /// Whether git would leave a new file at `path` out of a commit.
    pub fn ignores(&self, path: &str) -> bool {
        self.git().args(["check-ignore", "--quiet", "--", path]).text().is_ok()
    }

    /// Where a branch is, here and on `origin`.
    fn tips(&self, branch: &str) -> Vec<Commit> {
        let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        let mut tips: Vec<_> = names.iter().filter_map(|name| self.find(name)).collect();
        tips.dedup();
        tips
    }
}

fn ids_from(rev_list: Git) -> Result<HashSet<Commit>> {
    rev_list.args(["--"]).text()?.lines().map(|id| Ok(Commit(id.parse()?))).collect()
}

fn log_of(git: Git, starts: &[Commit]) -> Result<Vec<Logged>> {
    let options = ["rev-list", "--date-order", "--encoding=UTF-8", "--no-commit-header", "--format=%H %P%n%B%x00"];
    let listing = git.args(options).args(starts.iter().map(Commit::to_string)).args(["--"]).text()?;
    let records = listing.split('\0').filter_map(|record| record.trim_start().split_once('\n'));
    records
        .map(|(ids, message)| {
            let mut parents = ids.split_whitespace().map(|id| Ok(Commit(id.parse()?))).collect::<Result<Vec<_>>>()?;
            Ok(Logged { commit: parents.remove(0), parents, message: message.to_owned() })
        })
        .collect()
}
