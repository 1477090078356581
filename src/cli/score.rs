//! `orbi score`: grade a candidate with a calibrated grader.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::OpenProject;
use crate::Unusable;
use crate::config::Limit;
use crate::git::Version;
use crate::grade::{Plan, Rig, ScoreResult, TaskResult};
use crate::report::{Document, PredictionReport};
use crate::study::{Offer, read_predictions};

#[derive(clap::Args)]
pub struct Args {
    /// The task whose grader judges; with --predictions, the only one to score
    #[arg(required_unless_present = "predictions")]
    task: Option<String>,
    #[command(flatten)]
    candidate: Candidate,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Candidate {
    /// Score this revision: any that git knows, or one that the task names
    #[arg(long)]
    rev: Option<String>,
    /// Score this patch on the task's base; `-` reads it from stdin
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Score the checkout as it is, uncommitted and new files included
    #[arg(long)]
    worktree: bool,
    /// Score each SWE-bench prediction in this file on the task of its name; `-` reads stdin
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
}

impl Candidate {
    fn name(&self) -> String {
        let patch = self.patch.as_ref().map(|path| path.display().to_string());
        self.rev.clone().or(patch).unwrap_or_else(|| "(working tree)".to_owned())
    }

    fn version(&self, plan: &Plan) -> Result<Version> {
        match (&self.rev, &self.patch) {
            (Some(rev), _) => plan.version_named(rev),
            (_, Some(path)) => plan.store.apply(plan.base_version, &Limit::DATA.read_named(path)?),
            _ => plan.store.working_tree(),
        }
    }
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        match (&self.candidate.predictions, &self.task) {
            (Some(file), _) => self.score_predictions(file, console).await,
            (None, task) => self.score_one(task.as_ref().expect("clap requires one of them"), console).await,
        }
    }

    async fn score_predictions(&self, file: &Path, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let mut offers = read_predictions(file)?;
        let mut project = OpenProject::here(&self.run.cache)?;
        let tasks = project.select(self.task.as_slice()).await?;
        if let Some(only) = &self.task {
            offers.retain(|name, _| name == only);
            let message = format!("{} has no prediction for `{only}`", file.display());
            ensure!(!offers.is_empty(), Unusable::new(message, "Name no task, to score all that it has."));
        }
        let (tasks, unpredicted): (Vec<_>, Vec<_>) = tasks.into_iter().partition(|it| offers.contains_key(&it.name));
        let known: BTreeSet<_> = tasks.iter().map(|task| &task.name).collect();
        let unknown = offers.iter().filter(|(name, _)| !known.contains(name));
        let unknown: Vec<_> = unknown.flat_map(|(_, offers)| offers).map(Offer::without_task).collect();
        let planned = project.plan(tasks).await?;
        let settings = self.calibration.over(project.loaded.project.calibration).for_scoring();
        let lab = self.run.lab(project.sources, console).await?;

        let counter = console.counter(planned.len(), "tasks");
        let scored = lab.calibrate_each(planned, settings, async |attempted| {
            let name = attempted.as_ref().map_or_else(|undecided| &undecided.name, |it| &it.result.name);
            let scores = Offer::score_all(&offers[name], &attempted).await;
            counter.inc(1);
            (scores, TaskResult::of(attempted))
        });
        let (scores, tasks): (Vec<_>, _) = scored.await.into_iter().unzip();
        counter.finish_and_clear();
        let report = PredictionReport {
            predictions: scores.into_iter().flatten().chain(unknown).collect(),
            tasks,
            unpredicted: unpredicted.into_iter().map(|task| task.name).collect(),
            seconds: start.elapsed().as_secs_f64(),
        };
        Ok(console.conclude_drawn(&report.draw()))
    }

    async fn score_one(&self, task: &str, console: &Console) -> Result<ExitCode> {
        let mut project = OpenProject::here(&self.run.cache)?;
        let name = self.candidate.name();
        let plan = match project.plan_one(task).await? {
            Ok(plan) => plan,
            Err(undecided) => return Ok(console.conclude(&Document::Score(ScoreResult::unscored(&name, *undecided)))),
        };
        let candidate = self.candidate.version(&plan)?;
        let settings = self.calibration.over(project.loaded.project.calibration);
        let rig = Rig::new(self.run.lab(project.sources, console).await?, plan);
        let calibration = rig.calibrate_and_probe(settings.for_scoring()).await?;
        let score = match calibration.calibrated() {
            Some(calibrated) => calibrated.score(&name, candidate).await?,
            None => ScoreResult::unscored(&name, calibration.result),
        };
        Ok(console.conclude(&Document::Score(score)))
    }
}
