//! `orbi shell`: open the workspace of a trial.

use std::process::ExitCode;

use anyhow::Result;

use super::console::Console;
use super::options::RunOptions;
use super::project::{OpenProject, require};
use crate::grade::Rig;

#[derive(clap::Args)]
pub struct Args {
    /// The task whose hidden files and setup the workspace gets
    task: String,
    /// A revision or patch as the task names it, `base`, `good`, or any other revision
    rev: String,
    /// Run this instead of a shell, and exit as it does
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let mut project = OpenProject::here(&self.run.cache)?;
        let plan = require(project.plan_one(&self.task).await?)?;
        let subject = plan.subject(&self.rev, plan.version_named(&self.rev)?)?;
        let mut args = vec!["--noprofile".to_owned(), "--norc".to_owned()];
        if self.command.is_empty() {
            let checks: Vec<_> = plan.task.grader.checks.iter().map(|check| check.run.trim_end()).collect();
            tracing::info!("nothing done in this workspace is kept. Its checks are:\n{}", checks.join("\n"));
        } else {
            args.extend(["-c", r#"exec "$@""#, "orbi"].map(String::from).into_iter().chain(self.command));
        }
        let exit = Rig::new(self.run.lab(project.sources, console).await?, plan).shell(&subject, args).await?;
        Ok(exit.shell_status().map_or(ExitCode::FAILURE, |status| ExitCode::from(status as u8)))
    }
}
