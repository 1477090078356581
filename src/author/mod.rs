//! Writing `.orbi/` for people: the configuration of a project, and tasks from its commits.

mod add;
mod candidate;
pub mod deliver_workflow;
mod drafter;
mod duplicates;
mod era;
mod history;
pub mod import;
mod init;
mod issue;
mod mine;
mod narrow;
mod pin;
mod reader;
mod screen;
mod task_file;
mod workflow;

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

pub use add::Added;
pub use candidate::{Candidate, Dropped, Reason};
pub use drafter::Drafter;
pub use init::{Started, init};
pub use mine::{Kept, Mined, Mining, Skipped};
pub use pin::pin;
pub use task_file::{Fixed, Overrides, TaskFile};

/// Writes a file whole or not at all. `false` when something is at `path` already, which stays as it is.
pub fn create(path: &Path, content: &[u8]) -> Result<bool> {
    let create = || {
        let folder = path.parent().expect("it was joined to one");
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
        draft.write_all(content)?;
        match draft.persist_noclobber(path) {
            Err(refusal) if refusal.error.kind() != ErrorKind::AlreadyExists => Err(refusal.error),
            persisted => Ok(persisted.is_ok()),
        }
    };
    create().with_context(|| format!("cannot write {}", path.display()))
}

/// [`create`], for a patch beside a task.
fn create_patch(path: &Path, patch: &[u8]) -> Result<bool> {
    // Line endings that git converted would keep the patch from applying.
    create(&path.with_file_name(".gitattributes"), b"*.patch -text\n")?;
    create(path, patch)
}
