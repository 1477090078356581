//! Rust tests that live beside the code they test. They are the grader's, like hidden files.

mod items;
mod unportable;

use anyhow::Result;
pub use items::{graft, test_ranges};
pub(super) use unportable::Unportable;

use crate::git::{ByteSlice, Store, Tree};

/// Whether two versions of a Rust file have different tests.
pub fn differ(before: &[u8], after: &[u8]) -> bool {
    graft(before, after).is_some()
}

/// A Rust file less its `#[cfg(test)]` and `#[test]` items.
pub fn without_tests(source: &[u8]) -> Vec<u8> {
    graft(source, b"").unwrap_or_else(|| source.to_owned())
}

/// Whether the file at `path` is compiled only for tests, because a `#[cfg(test)] mod name;` leads to it.
pub fn is_test_module(store: &Store, tree: Tree, path: &[u8]) -> Result<bool> {
    let Some(module) = path.strip_suffix(b".rs") else { return Ok(false) };
    let mut module = module.strip_suffix(b"/mod").unwrap_or(module);
    while let Some((folder, name)) = module.rsplit_once_str("/") {
        for parent in [".rs", "/mod.rs", "/lib.rs", "/main.rs"] {
            let source = store.read_file(tree, [folder, parent.as_bytes()].concat())?;
            if source.is_some_and(|source| items::declares_test_module(&source, name)) {
                return Ok(true);
            }
        }
        module = folder;
    }
    Ok(false)
}
