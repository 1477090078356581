//! The tag that `git describe --tags` would start from, which version plugins build on.

use std::collections::HashMap;
use std::fs;
use std::io::Write;

use sha2::{Digest, Sha256};

use super::cli::Git;
use super::{Checkout, Commit, Store};

/// Well within the limit on the length of a command.
const COMMITS_IN_A_CALL: usize = 1000;

/// What the checkout's tags say of commits. Answers are kept in a file for as long as no tag changes.
pub(super) struct LocalTags {
    /// `None` when the checkout has no tags.
    memo: Option<fs::File>,
    known: HashMap<Commit, Option<String>>,
}

impl LocalTags {
    fn read(store: &Store, checkout: &Checkout) -> Self {
        let tags = checkout.git().args(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]).bytes(b"");
        let Some(tags) = tags.ok().filter(|tags| !tags.is_empty()) else {
            return Self { memo: None, known: HashMap::new() };
        };
        let depth = fs::read(checkout.common_dir().join("shallow")).unwrap_or_default();
        let path = store.path(&format!("tags-{}", hex::encode(Sha256::digest([tags, depth].concat()))));
        let text = fs::read_to_string(&path).unwrap_or_default();
        let answers = text.lines().filter_map(|line| line.strip_suffix(':')?.split_once(' '));
        let known = answers
            .filter_map(|(id, tag)| Some((Commit(id.parse().ok()?), (!tag.is_empty()).then(|| tag.to_owned()))))
            .collect();
        Self { memo: fs::File::options().create(true).append(true).open(path).ok(), known }
    }
}

impl Store {
    /// The nearest tag that the checkout has. It asks no remote, so it is quick enough for a cache key.
    pub fn local_tag(&self, commit: Commit) -> Option<String> {
        self.local_tags(&[commit]).pop().flatten()
    }

    /// [`Self::local_tag`] of each commit, from one run of git.
    pub fn local_tags(&self, commits: &[Commit]) -> Vec<Option<String>> {
        let Some(checkout) = self.checkout() else { return vec![None; commits.len()] };
        let mut tags = self.0.local_tags.lock().expect("no holder panics");
        let LocalTags { memo, known } = tags.get_or_insert_with(|| LocalTags::read(self, checkout));
        if let Some(memo) = memo {
            let mut unknown = commits.to_vec();
            unknown.retain(|commit| !known.contains_key(commit) && checkout.find(&commit.to_string()).is_some());
            for commits in unknown.chunks(COMMITS_IN_A_CALL) {
                for (&commit, tag) in commits.iter().zip(describe(checkout.git(), commits)) {
                    // No tag has a colon in its name, so one marks a line that was written whole.
                    let _only_slower =
                        memo.write_all(format!("\n{commit} {}:", tag.as_deref().unwrap_or("")).as_bytes());
                    known.insert(commit, tag);
                }
            }
        }
        commits.iter().map(|commit| known.get(commit).cloned().flatten()).collect()
    }

    /// Asks the remote where the checkout lacks the commit or its history.
    pub(super) fn nearest_tag(&self, commit: Commit) -> Option<String> {
        self.local_tag(commit).or_else(|| {
            if let Some(tag) = self.0.tags.lock().expect("no holder panics").get(&commit) {
                return tag.clone();
            }
            let tag = self.remote_tag(commit);
            self.0.tags.lock().expect("no holder panics").entry(commit).or_insert(tag).clone()
        })
    }

    fn remote_tag(&self, commit: Commit) -> Option<String> {
        if self
            .checkout()
            .is_some_and(|checkout| !checkout.is_shallow() && checkout.find(&commit.to_string()).is_some())
        {
            return None;
        }
        let remote = self.remotes().first()?;
        // Offline, the history of an earlier run still knows the answer.
        if remote.refs(self).is_ok_and(|refs| refs.keys().any(|name| name.starts_with("refs/tags/"))) {
            self.history_of(remote, commit.0).inspect_err(|error| tracing::debug!("{error:#}")).ok();
        }
        describe(self.history(), &[commit]).pop().flatten()
    }
}

/// Empty when git fails.
fn describe(git: Git, commits: &[Commit]) -> Vec<Option<String>> {
    let ids: Vec<_> = commits.iter().map(Commit::to_string).collect();
    // With `--always`, a commit that no tag leads to stands for itself, and does not end the call.
    let names = git.args(["describe", "--tags", "--abbrev=0", "--always"]).args(&ids).text().unwrap_or_default();
    names.lines().zip(&ids).map(|(name, id)| (name != id).then(|| name.to_owned())).collect()
}
