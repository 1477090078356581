//! What differs between two trees.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use gix::bstr::{BString, ByteSlice};
use gix::diff::tree::recorder::Change as Record;
use gix::objs::TreeRefIter;
use gix::validate::path::component;

use super::{Entry, Kind, Store, Tree, folders_above};

/// One path that is not the same in two trees. Never a folder.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: BString,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// What turns a folder that holds one tree into another. Every path is safe to join to that folder.
#[derive(Debug)]
pub struct Difference {
    pub(super) to: Tree,
    pub written: BTreeMap<BString, Entry>,
    /// The topmost files and folders that are gone, with nothing in their place.
    pub removed: Vec<BString>,
    /// The folders whose contents changed.
    pub(super) folders: Vec<Entry>,
}

impl Store {
    /// Sorted by path. A renamed file is one removed and one added.
    pub fn changes(&self, from: Tree, to: Tree) -> Result<Vec<Change>> {
        let not_folder = |entry: Option<Entry>| entry.filter(|entry| entry.kind != Kind::Tree);
        let changes = self.compare(from, to)?.into_iter();
        let changes =
            changes.map(|(path, [old, new])| Change { path, before: not_folder(old), after: not_folder(new) });
        Ok(changes.filter(|change| change.before != change.after).collect())
    }

    pub fn difference(&self, from: Tree, to: Tree) -> Result<Difference> {
        let mut difference = Difference { to, written: BTreeMap::new(), removed: Vec::new(), folders: Vec::new() };
        let mut covered = BTreeSet::new();
        for (path, [before, after]) in self.compare(from, to)? {
            check_path(&path)?;
            if before.is_some_and(|it| it.kind == Kind::Tree) && after.is_none_or(|it| it.kind != Kind::Tree) {
                covered.insert(path.clone());
            }
            match after {
                Some(folder) if folder.kind == Kind::Tree => difference.folders.push(folder),
                Some(file) => drop(difference.written.insert(path, file)),
                None if folders_above(&path).any(|folder| covered.contains(folder)) => {}
                None => difference.removed.push(path),
            }
        }
        Ok(difference)
    }

    /// Before and after, for every path that differs, folders included.
    fn compare(&self, from: Tree, to: Tree) -> Result<BTreeMap<BString, [Option<Entry>; 2]>> {
        let mut paths = BTreeMap::<_, [Option<Entry>; 2]>::new();
        if from == to {
            return Ok(paths);
        }
        let repo = self.repo();
        let (from, to) = (repo.find_tree(from.0)?, repo.find_tree(to.0)?);
        let [from, to] = [&from, &to].map(|tree| TreeRefIter::from_bytes(&tree.data, self.hash()));
        let mut recorder = gix::diff::tree::Recorder::default();
        gix::diff::tree(from, to, gix::diff::tree::State::default(), &repo.objects, &mut recorder)?;
        let entry = |mode: gix::objs::tree::EntryMode, id| Some(Entry { kind: mode.kind(), id });
        for record in recorder.records {
            match record {
                Record::Deletion { entry_mode, oid, path, .. } => {
                    paths.entry(path).or_default()[0] = entry(entry_mode, oid)
                }
                Record::Addition { entry_mode, oid, path, .. } => {
                    paths.entry(path).or_default()[1] = entry(entry_mode, oid)
                }
                Record::Modification { previous_entry_mode, previous_oid, entry_mode, oid, path } => {
                    paths.insert(path, [entry(previous_entry_mode, previous_oid), entry(entry_mode, oid)]);
                }
            }
        }
        Ok(paths)
    }
}

pub(super) const PATH_RULES: component::Options =
    component::Options { protect_windows: false, protect_hfs: cfg!(target_os = "macos"), protect_ntfs: false };

/// A hand-made tree can hold `..` or `.git`.
fn check_path(path: &BString) -> Result<()> {
    for name in path.split_str("/") {
        gix::validate::path::component(name.as_bstr(), None, PATH_RULES)
            .with_context(|| format!("the tree holds the path {path:?}, which git does not allow"))?;
    }
    Ok(())
}
