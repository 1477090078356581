//! Merging trees, and the conflicts that are left.

use anyhow::{Context, Result, bail};
use gix::bstr::ByteSlice;

use super::{Kind, Store, Tree, folders_above};

pub struct Merged {
    /// A file whose lines conflict holds git's markers.
    pub tree: Tree,
    /// The paths that conflict.
    pub conflicts: Vec<String>,
}

impl Store {
    pub fn merge(&self, ancestor: Tree, ours: Tree, theirs: Tree) -> Result<Merged> {
        if theirs == ancestor || ours == ancestor {
            return Ok(Merged { tree: if theirs == ancestor { ours } else { theirs }, conflicts: Vec::new() });
        }
        let root = self.commit(ancestor, &[], "Ancestor")?;
        let sides = [self.commit(ours, &[root], "Ours")?, self.commit(theirs, &[root], "Theirs")?];
        let git = self.git().args(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let output = git.args(sides.map(|side| side.to_string())).0.output()?;
        // 1 means conflicts.
        if !matches!(output.status.code(), Some(0 | 1)) {
            bail!("cannot merge, which needs git 2.38 or later: {}", output.stderr.to_str_lossy().trim());
        }
        let mut fields = output.stdout.split_str("\0").filter(|it| !it.is_empty()).map(|it| it.as_bstr().to_string());
        let tree = fields.next().context("git merged nothing")?.try_into()?;
        let mut conflicts: Vec<_> = fields.collect();
        // Some conflicts between renamed folders are in no file.
        conflicts.extend((conflicts.is_empty() && !output.status.success()).then(|| ".".to_owned()));
        Ok(Merged { tree, conflicts })
    }

    /// The conflicts for which git has just taken one side, such as a binary file, or one that a side has removed.
    pub fn unmarked(&self, ours: Tree, merged: &Merged) -> Result<Vec<String>> {
        let marked = if merged.conflicts.is_empty() { Vec::new() } else { self.unresolved(ours, merged.tree)? };
        Ok(merged.conflicts.iter().filter(|path| !marked.contains(path)).cloned().collect())
    }

    /// The files that changed from `base` to `tree` and still hold the markers of [`Self::merge`].
    pub fn unresolved(&self, base: Tree, tree: Tree) -> Result<Vec<String>> {
        let marker = regex::bytes::Regex::new(r"(?m)^(<{7}|>{7}) [0-9a-f]{40}").expect("the pattern is fixed");
        let count = |entry: Option<super::Entry>| match entry.filter(|entry| entry.is_file()) {
            Some(entry) => anyhow::Ok(marker.find_iter(&self.read(entry)?).count()),
            None => Ok(0),
        };
        let mut paths = Vec::new();
        for change in self.changes(base, tree)? {
            if count(change.after)? > count(change.before)? {
                paths.push(change.path.to_string());
            }
        }
        Ok(paths)
    }

    /// `committed`, a tree as git has it, with the changes from `before` to `after`, which are trees of a workspace.
    ///
    /// What a workspace does not show stays as it is, and a change inside a submodule is an error.
    pub fn carry_over(&self, committed: Tree, before: Tree, after: Tree) -> Result<Tree> {
        let changes = self.changes(before, after)?;
        for change in &changes {
            for folder in folders_above(&change.path) {
                if self.entry(committed, folder)?.is_some_and(|entry| entry.kind == Kind::Commit) {
                    bail!("the change edits {}, which is in a submodule", change.path);
                }
            }
        }
        self.edit(committed, &changes.into_iter().map(|change| (change.path, change.after)).collect::<Vec<_>>())
    }
}
