//! The branch of one delivery. Nothing that anyone has pushed to it is ever overwritten. Every function blocks.

use anyhow::{Result, ensure};

use super::progress::Passed;
use crate::git::{Commit, Store, Tree, Version};

/// The branch while orbi adds to it. Trees here are as git has them, with submodules as links.
#[derive(Clone)]
pub struct Branch {
    store: Store,
    name: String,
    /// On the remote, when last seen.
    tip: Option<Commit>,
    /// Those of the next commit.
    parents: Vec<Commit>,
    /// The tree of the first parent.
    on_remote: Tree,
    /// The last tree that came from this job. It differs from `on_remote` by what others have pushed since.
    own: Tree,
    /// The earlier work with the base merged in. Files that conflict hold git's markers.
    pub start: Tree,
    pub conflicts: Vec<String>,
    /// Those of them that have no markers, so that nothing would show whether an agent has resolved them.
    pub unmarked: Vec<String>,
}

const PREFIX: &str = "orbi/issue-";

pub fn name(issue: u64) -> String {
    format!("{PREFIX}{issue}")
}

pub fn issue_of(name: &str) -> Option<u64> {
    name.strip_prefix(PREFIX)?.parse().ok()
}

impl Branch {
    /// `merged` is a tip whose work the base has already, so that the branch starts afresh.
    pub fn open(store: &Store, name: String, tip: Option<Commit>, base: Commit, merged: Option<&str>) -> Result<Self> {
        let (store, on_base) = (store.clone(), store.tree_of(base)?);
        let Some(head) = tip.filter(|tip| Some(tip.to_string().as_str()) != merged) else {
            let (parents, start, conflicts, unmarked) = (vec![base], on_base, Vec::new(), Vec::new());
            return Ok(Self { store, name, tip, parents, on_remote: start, own: start, start, conflicts, unmarked });
        };
        let (ancestor, own) = (store.fork_point(head, base)?.commit, store.tree_of(head)?);
        let merged = store.merge(store.tree_of(ancestor)?, own, on_base)?;
        let parents = if ancestor == base { vec![head] } else { vec![head, base] };
        let unmarked = store.unmarked(own, &merged)?;
        Ok(Self {
            store,
            name,
            tip,
            parents,
            on_remote: own,
            own,
            start: merged.tree,
            conflicts: merged.conflicts,
            unmarked,
        })
    }

    /// Adds `tree` to the branch, merged with whatever others have pushed meanwhile.
    pub fn push(&mut self, tree: Tree, message: &str) -> Result<()> {
        while tree != self.own || self.parents.len() > 1 {
            let merged = self.store.merge(self.own, tree, self.on_remote)?;
            let (unmarked, merged) = (self.store.unmarked(tree, &merged)?, merged.tree);
            ensure!(unmarked.is_empty(), "it conflicts with what was pushed meanwhile, in {}", unmarked.join(", "));
            let commit = self.store.commit(merged, &self.parents, message)?;
            if self.store.swap(commit, &self.name, self.tip)? {
                (self.tip, self.parents, self.on_remote, self.own) = (Some(commit), vec![commit], merged, tree);
                break;
            }
            let now = self.store.branch_tip(&self.name)?;
            self.tip = now.map(|(commit, _)| commit);
            if let Some(pushed) = now {
                (self.parents[0], self.on_remote) = pushed;
            }
        }
        Ok(())
    }

    /// The pushed commit, if it holds this job's last tree and nothing else.
    pub fn own_tip(&self) -> Option<Commit> {
        self.tip.filter(|&tip| self.parents == [tip] && self.on_remote == self.own)
    }
}

/// The commit of the default branch on which `head` is the change that `passed`, with no conflict and no more.
pub fn rebased_on(store: &Store, passed: &Passed, head: Commit, base: Commit) -> Result<Option<Commit>> {
    let tree = |name: &str| store.resolve(name).and_then(|Version { commit, .. }| store.tree_of(commit));
    // After a forced push, the remote may no longer have them.
    let (Ok(old_base), Ok(old_head)) = (tree(&passed.base), tree(&passed.head)) else { return Ok(None) };
    let new_base = store.fork_point(head, base)?.commit;
    let merged = store.merge(old_base, old_head, store.tree_of(new_base)?)?;
    Ok((merged.conflicts.is_empty() && merged.tree == store.tree_of(head)?).then_some(new_base))
}
