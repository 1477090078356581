//! Planning and calibrating many tasks at once.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use futures_util::{StreamExt, stream};

use super::{Calibration, Finding, Lab, Plan, Rig, Sources, TaskResult, Unplanned};
use crate::config::{CalibrationSettings, Located, Mistake, Revision, Source, Task};
use crate::git::Store;
use crate::process::blocking;

/// How many tasks are planned at once. Planning is mostly reading trees.
const PLANNING_WINDOW: usize = 8;

/// A task that is ready, or the result of one whose revisions could not be had.
pub type Planned = Result<Plan, Box<TaskResult>>;
pub type Attempted = Result<Calibration, Box<TaskResult>>;

impl TaskResult {
    /// A task on which nothing was tried.
    pub fn untried(name: &str, file: Option<String>) -> Self {
        let (problems, warnings, fail_to_pass, revisions, probes) = Default::default();
        Self {
            name: name.to_owned(),
            kind: super::Kind::Pinned,
            file,
            calibrated: false,
            problems,
            warnings,
            fail_to_pass,
            required: 0,
            revisions,
            probes,
        }
    }

    pub fn compared(name: &str, file: Option<String>) -> Self {
        Self { kind: super::Kind::Compared, ..Self::untried(name, file) }
    }

    pub fn undecided(task: &Task, error: anyhow::Error) -> Box<Self> {
        let problem = Finding::of_outage("The task could not be tried", error).at(&task.at);
        Box::new(Self { problems: vec![problem], ..Self::untried(&task.name, Some(task.at.file.path.clone())) })
    }

    pub fn of(attempted: Attempted) -> Self {
        attempted.map_or_else(|undecided| *undecided, |calibration| calibration.result)
    }
}

impl Sources {
    /// Resolves every revision of `tasks`, in order. A task with a mistake adds it to `mistakes` and has no plan.
    pub async fn plan(&self, tasks: Vec<Task>, mistakes: &mut Vec<Mistake>) -> Vec<Planned> {
        self.prefetch(&tasks).await;
        let plan = async |task: Task| {
            let plan = match self.store(task.repo.as_ref().map(|repo| repo.value.as_str())) {
                Ok(store) => {
                    let task = task.clone();
                    blocking(move || Ok(Plan::new(task, store))).await.unwrap_or_else(|error| Err(error.into()))
                }
                Err(error) => Err(Unplanned::at(task.repo.as_ref().map_or(&task.at, |repo| &repo.at), error)),
            };
            (task, plan)
        };
        let mut plans = stream::iter(tasks).map(plan).buffered(PLANNING_WINDOW);
        let mut planned = Vec::new();
        while let Some((task, plan)) = plans.next().await {
            match plan {
                Ok(plan) => planned.push(Ok(plan)),
                Err(Unplanned::Failed(error)) => planned.push(Err(TaskResult::undecided(&task, error))),
                Err(Unplanned::Mistakes(found)) => mistakes.extend(found),
            }
        }
        planned
    }

    /// A plan for each task, or else `mistakes` with all that the tasks' and the `salvaged` revisions add, in order.
    pub async fn plan_all(
        &self,
        tasks: Vec<Task>,
        mut mistakes: Vec<Mistake>,
        salvaged: Vec<(Option<Located<String>>, Revision)>,
    ) -> Result<Vec<Planned>, Vec<Mistake>> {
        let planned = self.plan(tasks, &mut mistakes).await;
        self.check_revisions(salvaged, &mut mistakes).await;
        mistakes.sort_by(|a, b| (&a.at.file.path, a.at.span.start).cmp(&(&b.at.file.path, b.at.span.start)));
        mistakes
            .dedup_by(|a, b| (&a.at.file.path, &a.at.span, &a.message) == (&b.at.file.path, &b.at.span, &b.message));
        if mistakes.is_empty() { Ok(planned) } else { Err(mistakes) }
    }

    /// Adds a mistake for each unknown one among the revisions of task files that have other mistakes.
    async fn check_revisions(&self, revisions: Vec<(Option<Located<String>>, Revision)>, mistakes: &mut Vec<Mistake>) {
        for (repo, Revision { name, at, .. }) in revisions {
            let Ok(store) = self.store(repo.as_ref().map(|repo| repo.value.as_str())) else { continue };
            if let Err(error) = blocking(move || store.resolve(&name)).await
                && let Unplanned::Mistakes(found) = Unplanned::at(&at, error)
            {
                mistakes.extend(found);
            }
        }
    }

    /// Gets the commits and their tags in bulk, which spares each task a run of git.
    async fn prefetch(&self, tasks: &[Task]) {
        let mut wanted: HashMap<_, Vec<String>> = HashMap::new();
        for task in tasks {
            let commits = task.revisions().chain(&task.grader.from).filter(|it| matches!(it.source, Source::Commit));
            wanted
                .entry(task.repo.as_ref().map(|repo| repo.value.as_str()))
                .or_default()
                .extend(commits.map(|it| it.name.clone()));
        }
        let stores = wanted.into_iter().filter_map(|(repo, names)| Some((self.store(repo).ok()?, names)));
        let fetch = |(store, names): (Store, Vec<String>)| {
            tokio::task::spawn_blocking(move || store.local_tags(&store.prefetch(names)))
        };
        stream::iter(stores).map(fetch).buffer_unordered(PLANNING_WINDOW).for_each(async |_| {}).await;
    }
}

impl Lab {
    /// Calibrates each task and hands it to `then`, which may keep as little of it as it likes. The order stays.
    pub async fn calibrate_each<T>(
        self: &Rc<Self>,
        planned: Vec<Planned>,
        settings: CalibrationSettings,
        then: impl AsyncFn(Attempted) -> T,
    ) -> Vec<T> {
        let calibrate = async |(index, planned): (usize, Planned)| {
            let attempted = async {
                let rig = Rig::new(self.clone(), planned?);
                rig.calibrate_and_probe(settings).await.map_err(|error| TaskResult::undecided(&rig.plan.task, error))
            };
            (index, then(attempted.await).await)
        };
        // Unordered, so that one slow task does not hold up those behind it.
        let tasks = stream::iter(planned.into_iter().enumerate()).map(calibrate);
        let mut done: Vec<_> = tasks.buffer_unordered(self.window()).collect().await;
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, outcome)| outcome).collect()
    }
}
