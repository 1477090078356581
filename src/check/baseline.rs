//! The base branch's `.orbi/`, and how its tasks fare today.

use std::rc::Rc;

use anyhow::Result;

use super::definition::names_head;
use super::pairing::{Successor, successors};
use super::tried::{Tried, try_all};
use crate::config::{self, CalibrationSettings, FOLDER, Mistake, Mode, Project, Task};
use crate::git::{Store, TreeFiles, Version};
use crate::grade::{Finding, Lab};

pub(super) struct Baseline {
    pub store: Store,
    pub version: Version,
    pub project: Project,
    pub mistakes: Vec<Mistake>,
}

/// A task of the base, with what became of it.
pub(super) struct Pair<'a> {
    pub task: &'a Task,
    pub successor: Option<Successor>,
    pub standing: Standing,
}

/// How a task fares on the base.
pub(super) enum Standing {
    /// It is the very task that the head has, or nothing hangs on the answer.
    Untried {
        is_identical: bool,
    },
    /// A revision is gone, or a patch no longer applies.
    Mistaken,
    Tried(Box<Tried>),
}

impl Baseline {
    /// Starts reading at once, beside whatever the caller does next. `None` when the base has no `.orbi/`.
    pub fn read(lab: &Lab, version: Version) -> Result<impl Future<Output = Result<Option<Self>>> + use<>> {
        let store = lab.sources.store(None)?;
        let reading = tokio::task::spawn_blocking(move || {
            if store.entry(version.tree, FOLDER)?.is_none() {
                return Ok(None);
            }
            let config::Loaded { project, mistakes, .. } =
                config::load(&TreeFiles { store: &store, tree: version.tree });
            Ok(Some(Self { store, version, project, mistakes }))
        });
        Ok(async { reading.await? })
    }

    /// Calibrates the base's version of a task only where it can differ from the head's, and that matters.
    pub async fn pair_with(
        &self,
        lab: &Rc<Lab>,
        head: &Project,
        tried: &[Tried],
        calibration: &dyn Fn(CalibrationSettings) -> CalibrationSettings,
    ) -> Result<Vec<Pair<'_>>> {
        let (old, new) = (calibration(self.project.calibration), calibration(head.calibration));
        let same_settings = (old.repeat, old.probes == Mode::Block) == (new.repeat, new.probes == Mode::Block);
        let (mut pairs, mut wanted) = (Vec::new(), Vec::new());
        for (task, successor) in self.project.tasks.iter().zip(successors(&self.project.tasks, &head.tasks)) {
            let unchanged = successor.filter(|successor| successor.is_unchanged);
            let is_identical = unchanged.is_some() && same_settings && !names_head(task);
            let is_settled = is_identical || unchanged.is_some_and(|it| tried[it.index].result.problems.is_empty());
            wanted.extend((!is_settled).then(|| task.clone()));
            let standing = if is_settled { Standing::Untried { is_identical } } else { Standing::Mistaken };
            pairs.push(Pair { task, successor, standing });
        }

        let planned = {
            let _head = self.store.assume_head(self.version);
            lab.sources.plan(wanted, &mut Vec::new()).await
        };
        // They come in order, without those that have a mistake.
        let mut later_pairs = pairs.iter_mut();
        for tried in try_all(lab, planned, old.for_scoring()).await {
            let pair = later_pairs.find(|pair| pair.task.name == tried.result.name).expect("it was planned from one");
            pair.standing = Standing::Tried(Box::new(tried));
        }
        Ok(pairs)
    }
}

impl Pair<'_> {
    /// Marks the successor's problems that this task has on the base too.
    pub fn mark_existing(&self, head: &mut [Tried]) {
        let Some(successor) = self.successor else { return };
        for problem in head[successor.index].result.problems.iter_mut().filter(|problem| !problem.is_outage) {
            let is_the_same = |old: &Finding| (old.code, &old.message) == (problem.code, &problem.message);
            let on_base = match &self.standing {
                Standing::Untried { is_identical } => *is_identical,
                Standing::Mistaken => false,
                Standing::Tried(base) => base.result.problems.iter().any(is_the_same),
            };
            if on_base {
                problem.mark_existing();
            }
        }
    }

    /// Whether the base is shown to have a problem with this task, so that it protects nothing as it stands.
    pub fn is_broken(&self) -> bool {
        // A fork's job has no secrets, and a task that fails for want of them is sound.
        let of_setup = self.task.environment.setup.iter().flat_map(|setup| &setup.pass_env);
        let has_secrets = has_secrets(of_setup.chain(&self.task.grader.pass_env));
        match &self.standing {
            Standing::Untried { .. } => false,
            Standing::Mistaken => true,
            Standing::Tried(base) => has_secrets && base.result.problems.iter().any(|problem| !problem.is_outage),
        }
    }
}

pub(super) fn has_secrets<'a>(mut variables: impl Iterator<Item = &'a String>) -> bool {
    variables.all(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}
