//! A task from one commit.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::{Result, bail};

use super::reader::Reader;
use super::screen::Manner;
use super::{Candidate, Drafter, Reason, TaskFile, issue};
use crate::Unusable;
use crate::git::Commit;
use crate::grade::Finding;
use crate::process::blocking;

pub struct Added {
    pub file: TaskFile,
    pub warning: Option<Finding>,
    /// Sentences on what was written.
    pub notes: Vec<String>,
}

impl Drafter {
    /// Writes the task of a commit or merge, whether or not it will calibrate.
    pub async fn add(&self, revision: String, name: Option<String>, issue: Option<String>) -> Result<Added> {
        let (reader, root) = (self.reader.clone(), &self.lab.sources.root);
        let candidate = blocking(move || reader.named(&revision)).await?;
        let issue = issue.unwrap_or_else(|| candidate.issue.clone());
        let name = name.unwrap_or_else(|| issue::task_name(&issue, &candidate.logged));
        TaskFile::require_free(root, &name)?;

        let screened = self.screen(&candidate, Manner { narrow: false, limit: Duration::MAX }).await?;
        let warning = issue::gives_away(&self.reader.store, &candidate, &issue)?;
        let file = self.file(&candidate, &screened.task, name, issue);
        file.write(root)?;

        let mut notes = vec![format!("Wrote {}.", file.path())];
        notes.extend(Some(file.comment.clone()).filter(|comment| !comment.is_empty()));
        let new_module = candidate.fixes[0].new_module.as_ref().filter(|_| screened.is(Reason::BadPasses));
        notes.extend(new_module.map(|path| format!("The tests in the new module `{path}` cannot run on the base.")));
        if candidate.base.commit != candidate.logged.parents[0] {
            notes.push("A squash would orphan its parent too, so the fix is the whole branch up to it.".to_owned());
        }
        Ok(Added { file, warning, notes })
    }
}

impl Reader {
    fn named(&self, revision: &str) -> Result<Candidate> {
        let logged = &self.store.logged(self.store.resolve(revision)?.commit)?;
        let Some(&first_parent) = logged.parents.first() else {
            bail!(Unusable::new(format!("`{revision}` has no parent"), "Name a commit that fixes an earlier one."));
        };
        let unmerged = self.store.unmerged(logged.commit)?;
        let base = match unmerged.contains(&first_parent) {
            true => self.fork_point(first_parent, &unmerged)?.unwrap_or(first_parent),
            false => first_parent,
        };
        let mut candidate = self.candidate(logged, base)?.map_err(|dropped| {
            let advice = match dropped.reason {
                Reason::HasTask => "Edit that task, or remove it to write it anew.",
                _ => "Name a commit or merge that changes code and its tests, or write the task by hand.",
            };
            Unusable::new(format!("`{revision}` {}", dropped.message), advice)
        })?;
        if unmerged.contains(&logged.commit) {
            candidate.detach(&self.store)?;
        }
        Ok(candidate)
    }

    /// The nearest of the first parents of `start` that is merged.
    fn fork_point(&self, start: Commit, unmerged: &HashSet<Commit>) -> Result<Option<Commit>> {
        let log = self.store.log(start)?;
        let parents: HashMap<_, _> = log.iter().filter_map(|it| Some((it.commit, *it.parents.first()?))).collect();
        let mut ancestors = std::iter::successors(Some(start), |commit| parents.get(commit).copied());
        Ok(ancestors.find(|commit| !unmerged.contains(commit)))
    }
}
