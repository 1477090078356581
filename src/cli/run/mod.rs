//! `orbi run`: have agents fix each task, and score their work with its calibrated grader.

mod dry;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Result;
use futures_util::future::try_join_all;
use serde_json::json;
use tokio::sync::Semaphore;

use super::console::Console;
use super::options::{CalibrationOptions, RunOptions, Shard};
use super::project::OpenProject;
use crate::config::{Harness, Project};
use crate::grade::Planned;
use crate::harness::record::Record;
use crate::harness::results::Results;
use crate::harness::{Crew, Declared, History, Need, Runs, keep_guard, require_seal};
use crate::report::{RunReport, RunSource};
use crate::study::{Receipt, Stamped, Work};

#[derive(clap::Args)]
pub struct Args {
    /// The tasks to run [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// One or more harnesses: plain, reviewed, guarded, enriched, vote, repair, or the name of a file in .orbi/harnesses/
    #[arg(long = "harness", value_name = "NAME", required = true, num_args = 1.., value_delimiter = ',')]
    harnesses: Vec<String>,
    /// How often each harness runs on each task
    #[arg(short = 'k', value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    repeats: u32,
    /// Take only the I-th of N shares of the tasks
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Where records are kept, and found again [default: .orbi/results, which git ignores]
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    /// List the runs, and which of them are stored already; start no agent
    #[arg(long)]
    dry_run: bool,
    /// Copy a guard that a passing fix has met to .orbi/guards/TASK, where later runs use it in place of a tester
    #[arg(long, conflicts_with = "dry_run")]
    keep_guards: bool,
    /// Run agents even where they cannot be kept from the fix, your files and the network
    #[arg(long)]
    unsealed: bool,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

/// What a command is to run, and what is stored already.
pub struct Agenda {
    project: OpenProject,
    planned: Vec<Planned>,
    harnesses: Vec<Harness>,
    results: Results,
    history: History,
    declared: Declared,
    receipt: Receipt,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let agenda = self.agenda(OpenProject::here(&self.run.cache)?).await?;
        if self.dry_run {
            return self.list(agenda, console).await;
        }
        Ok(console.conclude_drawn(&self.carry_out(agenda, console).await?.draw()))
    }

    /// For the demo's own scripts, which need no seal.
    pub fn of_scripts(harnesses: Vec<String>, repeats: u32, run: RunOptions) -> Self {
        let (tasks, calibration) = Default::default();
        Self {
            tasks,
            harnesses,
            repeats,
            shard: None,
            results: None,
            dry_run: false,
            unsealed: true,
            keep_guards: false,
            calibration,
            run,
        }
    }

    pub async fn agenda(&self, mut project: OpenProject) -> Result<Agenda> {
        let (names, harness_names) = self.sort_names(&project.loaded.project);
        let declared = Declared::of(&project.loaded.project, &harness_names);
        let mut tasks = project.select(&names).await?;
        let harnesses = harness_names.iter().map(|name| project.loaded.project.harness(name));
        let harnesses = harnesses.collect::<Result<Vec<_>, _>>()?;
        let asked = (project.version(), &harness_names, &harnesses, self.repeats);
        let receipt = Receipt::begin(Work::Run, &tasks, asked, self.shard);
        if let Some(shard) = self.shard {
            tasks = shard.select(tasks);
        }
        let planned = project.plan(tasks).await?;
        let results = Results::of_project(&project.sources.root, self.results.as_deref());
        let mut stored = results.read_with_drafts()?;
        stored.iter_mut().for_each(|stored| declared.apply_to(&mut stored.record));
        Ok(Agenda { project, planned, harnesses, results, history: History::new(stored), declared, receipt })
    }

    pub async fn carry_out(&self, agenda: Agenda, console: &Console) -> Result<RunReport> {
        let Agenda { project, planned, harnesses, results, history, declared, receipt } = agenda;
        let OpenProject { mut sources, loaded } = project;
        let root = sources.root.clone();
        // It has to exist to be hidden.
        results.create()?;
        sources.private.push(results.folder().to_owned());
        let lab = Rc::new(self.run.quiet_lab(sources, console).await?);
        require_seal(&lab, self.unsealed)?;
        let assemble = |harness| Crew::without_keys(harness, loaded.project.providers.clone(), &lab);
        let crews = try_join_all(harnesses.into_iter().map(assemble)).await?;
        let (mut reused, mut working) = (BTreeMap::new(), BTreeMap::new());
        for slot in planned.iter().flatten().flat_map(|plan| history.slots(plan, &crews, self.repeats)) {
            match slot.need {
                Need::Nothing(stored) => reused.extend([(stored.record.id, RunSource::Stored)]),
                Need::Grade(stored) => reused.extend([(stored.record.id, RunSource::Regraded)]),
                Need::Run(_) => working.extend([(&slot.crew.harness.name, slot.crew)]),
            }
        }
        working.into_values().try_for_each(Crew::require_keys)?;

        let counter = console.counter(planned.len() * crews.len() * self.repeats as usize, "runs");
        let began = jiff::Timestamp::now();
        let on_record = &|record: &Record| {
            counter.inc(1);
            if record.updated >= began {
                tracing::info!("{}: {}", record.label(), json!(record.outcome).as_str().unwrap_or_default());
            }
        };
        let (checks, seats) = (loaded.project.defaults.grader.as_ref(), Semaphore::new(lab.jobs));
        let guards = &loaded.project.guards;
        let runs =
            Runs { crews: &crews, repeats: self.repeats, checks, guards, results: &results, history, seats, on_record };
        let settings = self.calibration.over(loaded.project.calibration).for_scoring();
        let done = lab.calibrate_each(planned, settings, async |attempted| runs.of_task(attempted).await).await;
        let (tasks, records): (Vec<_>, Vec<_>) = done.into_iter().collect::<Result<_>>()?;
        counter.finish_and_clear();
        let runs = records.concat();
        let receipt = receipt.finish(tasks.clone(), runs.iter().map(|run| run.id.clone()).collect());
        receipt.save(&results)?;
        if self.keep_guards {
            let mut stored = results.read()?;
            let ids: BTreeSet<_> = runs.iter().map(|run| &run.id).collect();
            stored.retain(|it| ids.contains(&it.record.id));
            tasks.iter().try_for_each(|task| keep_guard(&root, &task.name, &stored))?;
        }
        Ok(RunReport {
            missing_prices: declared.missing_prices(&runs),
            reused,
            runs,
            tasks,
            results: std::path::absolute(results.folder())?.display().to_string(),
            isolation: lab.sandbox.isolation.as_str().to_owned(),
            seconds: receipt.seconds,
        })
    }

    /// The tasks and the harnesses, each once. `--harness` takes every word after it, so a task's name may be there.
    fn sort_names(&self, project: &Project) -> (Vec<String>, Vec<String>) {
        let (mut tasks, mut harnesses) = (self.tasks.clone(), Vec::new());
        for name in &self.harnesses {
            let is_task = project.harness(name).is_err() && project.tasks.iter().any(|task| task.name == *name);
            let list = if is_task && !harnesses.is_empty() { &mut tasks } else { &mut harnesses };
            list.extend((!list.contains(name)).then(|| name.clone()));
        }
        (tasks, harnesses)
    }
}
