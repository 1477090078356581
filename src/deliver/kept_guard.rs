//! The tester's guard as a tree, which the ref carries from one job to the next.

use anyhow::Result;

use crate::config::Guard;
use crate::git::{Store, Tree, TreeFiles};
use crate::grade::entries_of;
use crate::harness::{Role, Work};

pub const FOLDER: &str = "guard";

pub fn store(store: &Store, work: &Work) -> Result<Option<Tree>> {
    let Some(guard) = &work.guard else { return Ok(None) };
    store.edit(store.empty_tree(), &entries_of(store, &guard.files)?).map(Some)
}

/// Without one that can be read, the tester writes another.
pub fn load(store: &Store, tree: Tree) -> Option<Guard> {
    let tree = store.edit(store.empty_tree(), &[(FOLDER.into(), Some(tree.into()))]).ok()?;
    Guard::load(&TreeFiles { store, tree }, FOLDER, Role::Tester.as_str(), &mut Vec::new())
}
