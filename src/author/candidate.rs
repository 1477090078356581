//! A commit on its way to a task, and the reasons why it may not get there.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Serialize;
use tokio::sync::OnceCell;

use super::era::{Today, go_module};
use super::{Fixed, Overrides, TaskFile, issue};
use crate::Unusable;
use crate::change::{self, Change, Fix};
use crate::config::{Defaults, FOLDER, KNOWN_PROJECTS, Project, Source, Task, recognise};
use crate::git::{ByteSlice, Commit, Logged, Store, TreeFiles, Version};
use crate::grade::Lab;
use crate::process::blocking;

/// What `add` and `mine` work with.
pub struct Workshop {
    pub(super) lab: Rc<Lab>,
    pub(super) project: Project,
    pub(super) reader: Arc<Reader>,
    /// Setup scripts that were seen not to copy the source: on one run of each, a base failed and its fix passed.
    pub(super) shareable: RefCell<HashSet<String>>,
    /// How long HEAD's tests take. Measured only once a commit's have run out of time.
    pub(super) head_time: OnceCell<Duration>,
}

/// The part that reads trees, and so blocks.
pub(super) struct Reader {
    pub store: Store,
    pub head: Version,
    pub today: Today,
    /// The base and the known-good of each task that exists, with its name.
    pub known: Vec<(Version, Version, String)>,
}

/// A commit that changes code and tests.
pub struct Candidate {
    pub logged: Logged,
    pub(super) base: Version,
    pub(super) head: Version,
    /// The change under each configuration that is worth trying, best first. Never empty.
    pub(super) fixes: Vec<Fix>,
    /// The commit's message, as an issue text.
    pub issue: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Dropped {
    pub reason: Reason,
    /// The end of a sentence that starts with "The commit".
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoFix,
    HasTask,
    Duplicate,
    Merge,
    Unmerged,
    TooLarge,
    BadPasses,
    GoodFails,
    Flaky,
    Timeout,
    Error,
}

impl Reason {
    pub(super) fn because(self, message: impl Into<String>) -> Dropped {
        Dropped { reason: self, message: message.into() }
    }
}

impl Workshop {
    pub async fn new(lab: Rc<Lab>, project: Project) -> Result<Self> {
        let (store, declared, tasks) = (lab.sources.store(None)?, project.defaults.clone(), project.tasks.clone());
        let reader = blocking(move || Reader::new(store, declared, &tasks)).await?;
        Ok(Self { lab, project, reader: Arc::new(reader), shareable: RefCell::default(), head_time: OnceCell::new() })
    }

    /// The file that gives `task` when it is read under today's `config.yml`.
    pub(super) fn file(&self, candidate: &Candidate, task: &Task, name: String, issue: String) -> TaskFile {
        let good = match &task.good[0].source {
            Source::Commit => Fixed::Commit(task.good[0].name.clone()),
            Source::Patch(patch) => Fixed::Patch(patch.clone()),
        };
        let comment = match good {
            Fixed::Commit(_) => String::new(),
            Fixed::Patch(_) => format!("The fix is a patch, since a squash would orphan {}.", candidate.logged.commit),
        };
        let overrides = Overrides::between(&self.project.defaults, &task.environment, &task.grader);
        TaskFile { name, comment, issue, set: None, repo: None, base: task.base.revision.name.clone(), good, overrides }
    }
}

impl Reader {
    fn new(store: Store, declared: Defaults, tasks: &[Task]) -> Result<Self> {
        let head = store.resolve("HEAD")?;
        let recognised = recognise(&TreeFiles { store: &store, tree: head.tree }).map(|found| found.defaults);
        let defaults = match (&declared.grader, &recognised) {
            (Some(_), _) => declared,
            (None, Some(recognised)) if declared.environment.setup.is_none() => recognised.clone(),
            (None, Some(recognised)) => Defaults { grader: recognised.grader.clone(), ..declared },
            (None, None) => bail!(unrecognised()),
        };
        let versions = |task: &Task| {
            let base = store.resolve(&task.base.revision.name).ok()?;
            let good = match &task.good[0].source {
                Source::Commit => store.resolve(&task.good[0].name),
                Source::Patch(patch) => store.apply(base, patch),
            };
            Some((base, good.ok()?, task.name.clone()))
        };
        let own = tasks.iter().filter(|task| task.repo.is_none() && task.good[0].name != "HEAD");
        let go_module = store.read_file(head.tree, "go.mod")?.and_then(|text| go_module(&text.to_str_lossy()));
        let known = own.filter_map(versions).collect();
        Ok(Self { store, head, today: Today { defaults, recognised, go_module }, known })
    }

    /// The change from `base` to a commit.
    pub fn candidate(&self, logged: &Logged, base: Commit) -> Result<Result<Candidate, Dropped>> {
        let (base, head) = (self.store.resolve(&base.to_string())?, self.store.resolve(&logged.commit.to_string())?);
        let is_same = |from: &Version, to: &Version| *to == head || (from.tree, to.tree) == (base.tree, head.tree);
        if let Some((_, _, name)) = self.known.iter().find(|(from, to, _)| is_same(from, to)) {
            return Ok(Err(Reason::HasTask.because(format!("has the task `{name}` already"))));
        }
        let describe = |change, defaults: &Defaults| match change {
            Change::NoTests if change::is_upkeep(&self.store, base, head, defaults)? => anyhow::Ok(change::UPKEEP),
            other => Ok(other.describe()),
        };
        // Recognising the project takes a walk through its files, which most commits are spared.
        let otherwise = match Change::between(&self.store, base, head, &self.today.defaults)? {
            Change::NoTests if self.may_have_had_tests(base, head)? => None,
            Change::Fix(_) => None,
            other => Some(describe(other, &self.today.defaults)?),
        };
        if let Some(otherwise) = otherwise {
            return Ok(Err(Reason::NoFix.because(otherwise)));
        }
        let (mut fixes, mut otherwise) = (Vec::new(), "");
        for defaults in self.today.variants(&TreeFiles { store: &self.store, tree: head.tree }) {
            match Change::between(&self.store, base, head, &defaults)? {
                Change::Fix(fix) => fixes.push(*fix),
                other => otherwise = describe(other, &defaults)?,
            }
        }
        if fixes.is_empty() {
            return Ok(Err(Reason::NoFix.because(otherwise)));
        }
        let merged = logged.parents.get(1).and_then(|tip| self.store.resolve(&tip.to_string()).ok());
        let merged = merged.map(|tip| self.store.logged(tip.commit)).transpose()?;
        let mut texts = [logged].into_iter().chain(&merged).map(|logged| issue::from_message(&logged.message));
        let issue = texts.find(|text| !text.is_empty()).unwrap_or_else(|| "Make the hidden tests pass.".to_owned());
        Ok(Ok(Candidate { logged: logged.clone(), base, head, fixes, issue }))
    }

    /// Whether the configuration of a change's own time could take one of its files for a test, where today's does not.
    fn may_have_had_tests(&self, base: Version, head: Version) -> Result<bool> {
        let is_suggestive = |path: &[u8]| ["test", "spec", "snap", "__"].iter().any(|part| path.contains_str(part));
        Ok(self.store.entry(head.tree, FOLDER)?.is_some()
            || self.store.changes(base.tree, head.tree)?.iter().any(|change| is_suggestive(&change.path)))
    }
}

impl Candidate {
    /// Holds the fix as a patch, which outlives its commit.
    pub(super) fn detach(&mut self, store: &Store) -> Result<()> {
        let patch: Arc<[u8]> = store.patch(self.base.tree, self.head.tree)?.into();
        self.fixes.iter_mut().for_each(|fix| fix.task.good[0].source = Source::Patch(patch.clone()));
        Ok(())
    }
}

pub(super) fn unrecognised() -> Unusable {
    let advice = format!(
        "orbi recognises {KNOWN_PROJECTS} at the repository's root. For any other, write `grader.checks` in {FOLDER}/config.yml."
    );
    Unusable::new("no command is known that runs this project's tests", advice)
}
