//! The Rust tests in a file or module that only the fix has. They cannot be laid over other trees, so none is required.
//!
//! A complete report of the base shows which they are. When the base does not compile, or Cargo stops at
//! its first failure, only the source does.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use crate::git::{Entry, Store, Tree};
use crate::grade::hidden::Hidden;

static TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)#\[(?:\w+::)*\w*test.*?\bfn\s+(\w+)"));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:fn|def|func)\s+(\w+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

#[derive(Default)]
pub(in crate::grade) struct Unportable(BTreeSet<Vec<u8>>);

impl Unportable {
    /// Both trees are under the grader's files, so they differ only in the fix.
    pub(in crate::grade) fn added(store: &Store, hidden: &Hidden, base: Tree, good: Tree) -> Result<Self> {
        let names = |pattern: &Regex, entry: Option<Entry>| -> Result<BTreeSet<Vec<u8>>> {
            let source = entry.filter(|entry| entry.is_file()).map(|entry| store.read(entry)).transpose()?;
            Ok(pattern.captures_iter(&source.unwrap_or_default()).map(|found| found[1].to_vec()).collect())
        };
        let mut added = BTreeSet::new();
        for change in store.changes(base, good)?.iter().filter(|change| change.path.ends_with(b".rs")) {
            added.extend(&names(&TEST, change.after)? - &names(&TEST, change.before)?);
        }
        if !added.is_empty() {
            // A hidden test of the same name has to stay required.
            for (_, entry) in store.files(good)?.into_iter().filter(|(path, _)| hidden.supplies(path)) {
                added = &added - &names(&FUNCTION, Some(entry))?;
            }
        }
        Ok(Self(added))
    }

    pub fn contains(&self, id: &str) -> bool {
        id.rsplit("::").next().is_some_and(|name| self.0.contains(name.as_bytes()))
    }
}
