//! Looking through the files of many trees that differ little, without reading each tree whole.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::Result;
use gix::bstr::BString;

use super::{Entry, Store, Tree, as_path};
use crate::config::PathGlobs;

type Files = BTreeMap<BString, Entry>;
type Patterns = Option<Vec<String>>;

/// For each list of globs, the tree that was last asked about, with its matches.
#[derive(Default)]
pub(super) struct Selections(Mutex<HashMap<Patterns, (Tree, Files)>>);

impl Store {
    /// Whether `globs` match some file of `tree` that `counts`.
    pub fn has_match(&self, tree: Tree, globs: &PathGlobs, counts: impl Fn(&[u8]) -> bool) -> Result<bool> {
        let is_match = |path: &[u8]| globs.matches(as_path(path)) && counts(path);
        // The folders that the globs start in come first, so that each task does not walk the whole tree.
        for folder in globs.folders() {
            if let Some(inner) = self.entry(tree, folder)?.and_then(Entry::as_tree)
                && self.find_file(inner, |path, _| is_match(&[folder.as_bytes(), b"/", path].concat()))?
            {
                return Ok(true);
            }
        }
        self.find_file(tree, |path, _| is_match(path))
    }

    /// Shows `look` the files of `tree` that `globs` match, or all without globs. It holds up other callers.
    pub fn select<T>(&self, tree: Tree, globs: Option<&PathGlobs>, look: impl FnOnce(&Files) -> T) -> Result<T> {
        let is_wanted = |path: &[u8]| globs.is_none_or(|globs| globs.matches(as_path(path)));
        let key = globs.map(|globs| globs.patterns().to_vec());
        let mut selections = self.0.selections.0.lock().expect("no holder panics");
        let files = match selections.remove(&key) {
            Some((last, mut files)) => {
                for change in self.changes(last, tree)?.into_iter().filter(|change| is_wanted(&change.path)) {
                    match change.after {
                        Some(entry) => files.insert(change.path, entry),
                        None => files.remove(&change.path),
                    };
                }
                files
            }
            None => self.files_where(tree, is_wanted)?,
        };
        Ok(look(&selections.entry(key).or_insert((tree, files)).1))
    }
}
