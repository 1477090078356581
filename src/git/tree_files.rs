//! A tree, as the files that configuration is read from.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::io;
use std::sync::Arc;

use gix::bstr::{BStr, BString};

use super::{Kind, Store, Tree};
use crate::config::{Entry, FileKind, Files};

/// How many decoded folders are kept. Every commit of a history brings new ones.
const MOST_FOLDERS: usize = 512;

pub struct TreeFiles<'a> {
    pub store: &'a Store,
    pub tree: Tree,
}

impl From<FileKind> for Kind {
    fn from(kind: FileKind) -> Self {
        match kind {
            FileKind::Plain => Self::Blob,
            FileKind::Executable => Self::BlobExecutable,
            FileKind::Symlink => Self::Link,
        }
    }
}

impl TreeFiles<'_> {
    fn find(&self, path: &str) -> io::Result<Option<super::Entry>> {
        let mut found = Some(super::Entry { kind: Kind::Tree, id: self.tree.0 });
        for name in path.split_terminator('/') {
            let Some(folder) = found.and_then(super::Entry::as_tree) else { return Ok(None) };
            found = self.folder(folder)?.get(BStr::new(name)).copied();
        }
        Ok(found)
    }

    /// Kept, as decoding a folder for each of its files would take time in the square of their number.
    fn folder(&self, tree: Tree) -> io::Result<Arc<HashMap<BString, super::Entry>>> {
        let mut folders = self.store.0.folders.lock().expect("no holder panics");
        if folders.len() >= MOST_FOLDERS {
            folders.clear();
        }
        if let Vacant(unknown) = folders.entry(tree) {
            unknown.insert(Arc::new(self.store.list(tree).map_err(io::Error::other)?.into_iter().collect()));
        }
        Ok(folders[&tree].clone())
    }
}

impl Files for TreeFiles<'_> {
    fn entry(&self, path: &str) -> io::Result<Option<Entry>> {
        let Some(entry) = self.find(path)? else { return Ok(None) };
        let kind = match entry.kind {
            Kind::Tree | Kind::Commit => return Ok(Some(Entry::Folder)),
            Kind::Blob => FileKind::Plain,
            Kind::BlobExecutable => FileKind::Executable,
            Kind::Link => FileKind::Symlink,
        };
        let size = self.store.repo().find_header(entry.id).map_err(io::Error::other)?.size();
        Ok(Some(Entry::File { kind, size }))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let Some(tree) = self.find(folder)?.and_then(super::Entry::as_tree) else { return Ok(Vec::new()) };
        Ok(self.store.list(tree).map_err(io::Error::other)?.into_iter().map(|(name, _)| name.to_string()).collect())
    }

    fn read(&self, path: &str, _: FileKind) -> io::Result<Vec<u8>> {
        self.store.read(self.find(path)?.ok_or(io::ErrorKind::NotFound)?).map_err(io::Error::other)
    }
}
