//! What a maintainer's acceptance covers, and which changes concern a guard.

use anyhow::Result;

use super::definition::fingerprint;
use crate::config::{FOLDER, PathGlobs};
use crate::git::{Change, Store, Tree, as_path};

/// `.orbi/`, the files that it names, and the code in which a guard found a regression.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) regressed: Vec<Option<PathGlobs>>,
}

impl Scope {
    /// Whether what was accepted in one tree is what another has. Reads trees, so it blocks.
    pub fn is_same(&self, store: &Store, accepted: Tree, now: Tree) -> Result<bool> {
        let changes = store.changes(accepted, now)?;
        Ok(changes.is_empty()
            || (!self.regressed.iter().any(|paths| touches(&changes, paths.as_ref()))
                && fingerprint(store, accepted)? == fingerprint(store, now)?))
    }
}

/// `None` stands for every file. No workspace has `.orbi/`, so nothing in there can change what the code does.
pub(super) fn touches(changes: &[Change], paths: Option<&PathGlobs>) -> bool {
    let mut changed = changes.iter().map(|change| as_path(&change.path));
    changed.any(|path| !path.starts_with(FOLDER) && paths.is_none_or(|globs| globs.matches(path)))
}
