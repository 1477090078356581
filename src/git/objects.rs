//! Reading and writing files and trees.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;

use anyhow::Result;
use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice, ByteVec};
pub use gix::object::tree::EntryKind as Kind;
use serde::{Deserialize, Serialize};

use super::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Tree(pub(super) ObjectId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Commit(pub(super) ObjectId);

/// What a tree holds at one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub(super) id: ObjectId,
}

impl Entry {
    pub fn is_executable(self) -> bool {
        self.kind == Kind::BlobExecutable
    }

    /// Neither a link, a folder nor a submodule.
    pub fn is_file(self) -> bool {
        matches!(self.kind, Kind::Blob | Kind::BlobExecutable)
    }

    pub fn as_tree(self) -> Option<Tree> {
        (self.kind == Kind::Tree).then_some(Tree(self.id))
    }
}

impl From<Tree> for Entry {
    fn from(tree: Tree) -> Self {
        Self { kind: Kind::Tree, id: tree.0 }
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Tree> for String {
    fn from(tree: Tree) -> Self {
        tree.to_string()
    }
}

impl TryFrom<String> for Tree {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> Result<Self> {
        Ok(Self(hex.parse()?))
    }
}

impl Store {
    pub fn empty_tree(&self) -> Tree {
        Tree(ObjectId::empty_tree(self.hash()))
    }

    pub fn entry(&self, tree: Tree, path: impl AsRef<[u8]>) -> Result<Option<Entry>> {
        let repo = self.repo();
        let found = repo.find_tree(tree.0)?.lookup_entry(path.as_ref().split_str("/"))?;
        Ok(found.map(|entry| Entry { kind: entry.mode().kind(), id: entry.object_id() }))
    }

    /// What is directly in `tree`, by name.
    pub fn list(&self, tree: Tree) -> Result<Vec<(BString, Entry)>> {
        list(&self.repo(), tree)
    }

    /// The content of a file, or the target of a link.
    pub fn read(&self, entry: Entry) -> Result<Vec<u8>> {
        self.reader()(entry)
    }

    /// [`Self::read`] for many entries, with the caches that make packed ones quick.
    pub fn reader(&self) -> impl Fn(Entry) -> Result<Vec<u8>> + use<> {
        let repo = self.repo();
        move |entry| Ok(repo.find_blob(entry.id)?.take_data())
    }

    /// The content of the file at `path`, if there is one.
    pub fn read_file(&self, tree: Tree, path: impl AsRef<[u8]>) -> Result<Option<Vec<u8>>> {
        self.entry(tree, path)?.filter(|entry| entry.is_file()).map(|entry| self.read(entry)).transpose()
    }

    pub fn write(&self, kind: Kind, content: &[u8]) -> Result<Entry> {
        Ok(Entry { kind, id: self.repo().write_blob(content)?.detach() })
    }

    /// `tree` with each path set, or removed for `None`. Whatever is in the way of a path gives way.
    pub fn edit(&self, tree: Tree, edits: &[(BString, Option<Entry>)]) -> Result<Tree> {
        if edits.is_empty() {
            return Ok(tree);
        }
        let repo = self.repo();
        let mut editor = repo.edit_tree(tree.0)?.detach();
        for (path, _) in edits.iter().filter(|(_, entry)| entry.is_none()) {
            editor.remove(path.split_str("/").map(BStr::new))?;
        }
        for (path, entry) in edits.iter().filter_map(|(path, entry)| Some((path, (*entry)?))) {
            editor.upsert(path.split_str("/").map(BStr::new), entry.kind, entry.id)?;
        }
        Ok(Tree(editor.write(|tree| repo.write_object(tree).map(gix::Id::detach))?))
    }

    /// Everything but folders, by path.
    pub fn files(&self, tree: Tree) -> Result<BTreeMap<BString, Entry>> {
        self.files_where(tree, |_| true)
    }

    pub fn files_where(&self, tree: Tree, is_wanted: impl Fn(&[u8]) -> bool) -> Result<BTreeMap<BString, Entry>> {
        let mut files = Vec::new();
        self.find_file(tree, |path, entry| {
            files.extend(is_wanted(path).then(|| (path.to_owned(), entry)));
            false
        })?;
        Ok(files.into_iter().collect())
    }

    /// Whether `wanted` accepts some file. Files are offered in git's order.
    pub fn find_file(&self, tree: Tree, mut wanted: impl FnMut(&BStr, Entry) -> bool) -> Result<bool> {
        Ok(walk(&self.repo(), tree, &mut BString::default(), &mut wanted)?.is_break())
    }
}

fn list(repo: &gix::Repository, tree: Tree) -> Result<Vec<(BString, Entry)>> {
    let tree = repo.find_tree(tree.0)?;
    let entries = tree.decode()?.entries.into_iter();
    Ok(entries.map(|it| (it.filename.to_owned(), Entry { kind: it.mode.kind(), id: it.oid.to_owned() })).collect())
}

fn walk(
    repo: &gix::Repository,
    tree: Tree,
    path: &mut BString,
    wanted: &mut impl FnMut(&BStr, Entry) -> bool,
) -> Result<ControlFlow<()>> {
    let folder = path.len();
    for (name, entry) in list(repo, tree)? {
        path.truncate(folder);
        path.push_str(name);
        let found = match entry.as_tree() {
            Some(inner) => {
                path.push(b'/');
                walk(repo, inner, path, wanted)?.is_break()
            }
            None => wanted(path.as_bstr(), entry),
        };
        if found {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}
