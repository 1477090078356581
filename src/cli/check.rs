//! `orbi check`: the gate for a pull request.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use super::calibrate::{calibrate_all, gate};
use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::OpenProject;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let mut project = OpenProject::here(&self.run.cache)?;
        let tasks = std::mem::take(&mut project.loaded.project.tasks);
        let planned = project.plan(tasks).await?;
        let settings = self.calibration.over(project.loaded.project.calibration);
        let lab = self.run.lab(project.sources, console).await?;
        let tasks = calibrate_all(&lab, planned, settings, console).await;
        let scope = "Pinned tasks prove their graders. They say nothing about the code of this change.";
        let notes = (!tasks.is_empty()).then(|| scope.to_owned()).into_iter().collect();
        Ok(console.conclude(&gate(&lab, tasks, notes, start)))
    }
}
