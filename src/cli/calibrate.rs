//! `orbi calibrate`: prove each grader.

use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;

use super::console::Console;
use super::options::{CalibrationOptions, RunOptions, Shard};
use super::project::OpenProject;
use crate::config::CalibrationSettings;
use crate::grade::{Lab, Planned, TaskResult};
use crate::harness::results::Results;
use crate::report::{Document, Gate};
use crate::study::{Receipt, Stamped, Work};

#[derive(clap::Args)]
pub struct Args {
    /// The tasks to calibrate [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// Take only the I-th of N shares of the tasks
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep the result in this folder, for `orbi report` to merge or draw
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let mut project = OpenProject::here(&self.run.cache)?;
        let mut tasks = project.select(&self.tasks).await?;
        let settings = self.calibration.over(project.loaded.project.calibration);
        let receipt = Receipt::begin(Work::Calibrate, &tasks, (project.version(), format!("{settings:?}")), self.shard);
        if let Some(shard) = self.shard {
            tasks = shard.select(tasks);
        }
        let planned = project.plan(tasks).await?;
        let lab = self.run.lab(project.sources, console).await?;
        let tasks = calibrate_all(&lab, planned, settings, console).await;
        if let Some(folder) = &self.results {
            receipt.finish(tasks.clone(), Vec::new()).save(&Results::at(folder))?;
        }
        Ok(console.conclude(&gate(&lab, tasks, Vec::new(), start)))
    }
}

pub async fn calibrate_all(
    lab: &Rc<Lab>,
    planned: Vec<Planned>,
    settings: CalibrationSettings,
    console: &Console,
) -> Vec<TaskResult> {
    let counter = console.counter(planned.len(), "tasks");
    lab.calibrate_each(planned, settings, async |attempted| {
        counter.inc(1);
        TaskResult::of(attempted)
    })
    .await
}

pub fn gate(lab: &Lab, tasks: Vec<TaskResult>, notes: Vec<String>, start: Instant) -> Document {
    let isolation = Some(lab.sandbox.isolation.as_str().to_owned());
    Document::Calibration(Gate { tasks, guards: Vec::new(), notes, isolation, seconds: start.elapsed().as_secs_f64() })
}
