//! A tree, as the files that configuration is read from.

use std::io;

use super::{Kind, Store, Tree};
use crate::config::{Entry, FileKind, Files};

pub struct TreeFiles<'a> {
    pub store: &'a Store,
    pub tree: Tree,
}

impl TreeFiles<'_> {
    fn find(&self, path: &str) -> io::Result<Option<super::Entry>> {
        match path {
            "" => Ok(Some(super::Entry { kind: Kind::Tree, id: self.tree.0 })),
            _ => self.store.entry(self.tree, path).map_err(io::Error::other),
        }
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
