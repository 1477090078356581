//! Copying the guard of a run into `.orbi/guards/`, where later runs of its task find it.

use std::path::Path;

use anyhow::{Context, Result};

use super::record::{Outcome, Stop};
use super::results::Stored;
use crate::config::Guard;

/// Keeps the guard of `task`'s first run whose fix passed both it and the hidden grader. A guard that only a wrong fix
/// has passed may demand that fix. Nothing is overwritten.
pub fn keep_guard(root: &Path, task: &str, runs: &[Stored]) -> Result<()> {
    let folder = Guard::folder_of(task);
    let target = root.join(&folder);
    if target.symlink_metadata().is_ok() {
        tracing::info!("{task}: {folder} exists, and stays as it is");
        return Ok(());
    }
    let proven = runs.iter().find_map(|Stored { record, results }| {
        let has_passed = record.task == task && record.outcome == Outcome::Pass && record.stop == Stop::Done;
        Some((record, has_passed.then(|| results.guard_of(record).transpose())??))
    });
    let Some((record, guard)) = proven else {
        tracing::warn!("{task}: no guard is kept, since no fix passed both a guard and the grader");
        return Ok(());
    };
    guard?.write_to(&target).with_context(|| format!("cannot write {folder}"))?;
    tracing::info!("{task}: kept the guard of {} in {folder}", record.label());
    Ok(())
}
