//! Writing the files of a tree into a folder.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use gix::bstr::{BStr, BString};
use gix::index::State;
use gix::index::entry::Flags;
use gix::progress::Discard;
use gix::worktree::stack::state::attributes::Source;

use super::diff::PATH_RULES;
use super::{Difference, Entry, Store, folders_above};

/// Below this many files, starting threads costs more than it saves.
const FILES_FOR_THREADS: usize = 200;

impl Store {
    /// Writes the files that `difference` adds or changes, as a checkout would. Nothing may be in their places.
    pub fn check_out(&self, difference: &Difference, folder: &Path) -> Result<()> {
        if difference.written.is_empty() {
            return Ok(());
        }
        let mut index = State::new(self.hash());
        for (path, &entry) in &difference.written {
            push(&mut index, path.as_ref(), entry, Flags::empty());
        }
        // Attributes decide line ends and LFS, so those files are looked at even when they are not written.
        let folders: BTreeSet<_> = difference.written.keys().flat_map(|path| folders_above(path)).collect();
        let rules = folders.iter().map(|folder| BString::from([folder, &b"/.gitattributes"[..]].concat()));
        let mut uses_lfs = false;
        for path in rules.chain([".gitattributes".into()]) {
            let Some(entry) = self.entry(difference.to, &path)?.filter(|entry| entry.is_file()) else { continue };
            uses_lfs |= super::lfs::is_mentioned(&self.read(entry)?);
            if !difference.written.contains_key(&path) {
                push(&mut index, path.as_ref(), entry, Flags::SKIP_WORKTREE);
            }
        }
        index.sort_entries();

        let repo = self.repo();
        let mut options = repo.checkout_options(Source::IdMapping)?;
        options.destination_is_initially_empty = true;
        options.validate = PATH_RULES;
        options.thread_limit = (difference.written.len() < FILES_FOR_THREADS).then_some(1);
        let objects = repo.objects.clone().into_arc()?;
        let outcome =
            gix::worktree::state::checkout(&mut index, folder, objects, &Discard, &Discard, &false.into(), options)
                .context("cannot write the tree's files")?;
        if let Some(failure) = outcome.errors.first() {
            bail!("cannot write {}: {}", failure.path, failure.error);
        }
        if let Some(collision) = outcome.collisions.first() {
            bail!("cannot write {}: this file system takes another name in the tree for the same file", collision.path);
        }
        if uses_lfs { self.replace_lfs_pointers(&index, difference, folder) } else { Ok(()) }
    }
}

pub(super) fn push(index: &mut State, path: &BStr, entry: Entry, flags: Flags) {
    let mode = gix::objs::tree::EntryMode::from(entry.kind).into();
    index.dangerously_push_entry(Default::default(), entry.id, flags, mode, path);
}
