//! Reading a commit as a change that may become a task. All of it reads trees, and so blocks.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::era::{Today, go_module};
use super::task_file::hidden_patterns;
use super::{Candidate, Dropped, Reason, issue};
use crate::Unusable;
use crate::change::Change;
use crate::config::{Defaults, FOLDER, KNOWN_PROJECTS, Source, Task, load_without_tasks, recognise};
use crate::git::{ByteSlice, Commit, Logged, Store, Tree, TreeFiles, Version};

pub(super) struct Reader {
    pub store: Store,
    pub head: Version,
    pub today: Today,
    /// The tasks that exist, by the tree of their known-good.
    pub known: BTreeMap<Tree, Vec<Known>>,
}

pub(super) struct Known {
    pub name: String,
    pub base: Version,
    pub good: Version,
}

impl Reader {
    pub fn new(store: Store, declared: Defaults, tasks: &[Task]) -> Result<Self> {
        let head = store.resolve("HEAD")?;
        let recognised = recognise(&TreeFiles { store: &store, tree: head.tree }).map(|found| found.defaults);
        let defaults = match (&declared.grader, &recognised) {
            (Some(_), _) => declared,
            (None, Some(recognised)) => declared.completed_by(recognised.clone()),
            (None, None) => bail!(unrecognised()),
        };
        let versions = |task: &Task| {
            let base = store.resolve(&task.base.revision.name).ok()?;
            let good = match &task.good[0].source {
                Source::Commit => store.resolve(&task.good[0].name),
                Source::Patch(patch) => store.apply(base, patch),
            };
            Some(Known { name: task.name.clone(), base, good: good.ok()? })
        };
        let own = tasks.iter().filter(|task| task.repo.is_none() && task.good[0].name != "HEAD");
        let go_module = store.read_file(head.tree, "go.mod")?.and_then(|text| go_module(&text.to_str_lossy()));
        let mut known = BTreeMap::<_, Vec<_>>::new();
        own.filter_map(versions).for_each(|task| known.entry(task.good.tree).or_default().push(task));
        Ok(Self { store, head, today: Today { defaults, recognised, go_module }, known })
    }

    /// The change from `base` to a commit.
    pub fn candidate(&self, logged: &Logged, base: Commit) -> Result<Result<Candidate, Dropped>> {
        let (base, head) = (self.version(base)?, self.version(logged.commit)?);
        if let Some(dropped) = self.plain_objection(base, head)? {
            return Ok(Err(dropped));
        }
        let (mut fixes, mut otherwise) = (Vec::new(), "");
        for defaults in self.today.variants(&TreeFiles { store: &self.store, tree: head.tree }) {
            match Change::between(&self.store, base, head, &defaults)? {
                Change::Fix(fix) => fixes.push(*fix),
                other => otherwise = describe(&other),
            }
        }
        if fixes.is_empty() {
            return Ok(Err(Reason::NoFix.because(otherwise)));
        }
        let merged = logged.parents.get(1).and_then(|tip| self.version(*tip).ok());
        let merged = merged.map(|tip| self.store.logged(tip.commit)).transpose()?;
        let mut texts = [logged].into_iter().chain(&merged).map(|logged| issue::from_message(&logged.message));
        let issue = texts.find(|text| !text.is_empty()).unwrap_or_else(|| "Make the hidden tests pass.".to_owned());
        Ok(Ok(Candidate { logged: logged.clone(), base, head, fixes, issue }))
    }

    pub fn version(&self, commit: Commit) -> Result<Version> {
        self.store.resolve(&commit.to_string())
    }

    /// What speaks against a change at first sight. Recognising the project takes a walk through its files, which this
    /// spares most commits.
    pub fn plain_objection(&self, base: Version, head: Version) -> Result<Option<Dropped>> {
        let mut same_fix = self.known.get(&head.tree).into_iter().flatten();
        if let Some(Known { name, .. }) = same_fix.find(|it| it.good == head || it.base.tree == base.tree) {
            return Ok(Some(Reason::HasTask.because(format!("has the task `{name}` already"))));
        }
        Ok(match Change::between(&self.store, base, head, &self.today.defaults)? {
            Change::NoTests if self.may_have_had_tests(base, head)? => None,
            Change::Fix(_) => None,
            other => Some(Reason::NoFix.because(describe(&other))),
        })
    }

    /// Whether the configuration of a change's own time could take one of its files for a test, where today's does not.
    fn may_have_had_tests(&self, base: Version, head: Version) -> Result<bool> {
        let is_suggestive = |path: &[u8]| ["test", "spec", "snap", "__"].iter().any(|part| path.contains_str(part));
        let has_other_tests = || {
            let own = load_without_tasks(&TreeFiles { store: &self.store, tree: head.tree }).project.defaults;
            let today = self.today.defaults.grader.as_ref();
            own.grader.is_some_and(|own| Some(hidden_patterns(&own)) != today.map(hidden_patterns))
        };
        Ok(self.store.entry(head.tree, FOLDER)?.is_some() && has_other_tests()
            || self.store.changes(base.tree, head.tree)?.iter().any(|change| is_suggestive(&change.path)))
    }
}

/// The rest of a change without tests may be mere upkeep, which only parsing it would tell.
fn describe(change: &Change) -> &'static str {
    match change {
        Change::NoTests => "adds or edits no test",
        other => other.describe(),
    }
}

pub(super) fn unrecognised() -> Unusable {
    let advice = format!(
        "orbi recognises {KNOWN_PROJECTS} at the repository's root. For any other, write `grader.checks` in {FOLDER}/config.yml."
    );
    Unusable::new("no command is known that runs this project's tests", advice)
}
