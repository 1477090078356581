//! `orbi add`: write and calibrate the task of one fix.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use super::calibrate::{calibrate_all, gate};
use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::{OpenProject, plan_written};
use crate::Unusable;
use crate::author::{Added, Drafter};
use crate::github::{Client, refusal};
use crate::grade::{Finding, Sources};

#[derive(clap::Args)]
pub struct Args {
    /// The commit or merge that fixes something and tests it
    #[arg(value_name = "COMMIT")]
    commit: String,
    /// Take the issue text from this GitHub issue [default: the commit's message]
    #[arg(long, value_name = "N")]
    issue: Option<u64>,
    /// The task's name [default: the first words of its issue, and the short id]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let (sources, project) = OpenProject::here(&self.run.cache)?.sound().await?;
        let issue = match self.issue {
            Some(number) => Some(issue_text(&sources, number).await?),
            None => None,
        };
        let settings = self.calibration.over(project.calibration);
        let lab = self.run.lab(sources, console).await?;
        let drafter = Drafter::new(lab.clone(), project).await?;
        let Added { file, warning, notes } = drafter.add(self.commit, self.name, issue).await?;

        let planned = plan_written(&lab.sources, |name| name == file.name).await?;
        let mut tasks = calibrate_all(&lab, planned, settings, console).await;
        file.note_warning(&lab.sources.root, &tasks[0])?;
        tasks[0].warnings.extend(warning.map(|warning| Finding { path: Some(file.path()), line: Some(1), ..warning }));
        Ok(console.conclude(&gate(&lab, tasks, notes, start)))
    }
}

/// From `GITHUB_REPOSITORY`, or else the repository that the remote names.
async fn issue_text(sources: &Sources, number: u64) -> Result<String> {
    let is_named = std::env::var_os("GITHUB_REPOSITORY").is_some_and(|name| !name.is_empty());
    let of_remote = sources.store(None)?.remote_name().filter(|_| !is_named).and_then(|name| name.parse().ok());
    let client = Client::from_env(of_remote)?;
    let issue = client.issue(number).await.map_err(|error| match refusal(&error) {
        Some(404 | 410) => {
            let advice = "Check the number, and that GITHUB_TOKEN can read the repository.";
            Unusable::new(format!("{} has no issue {number}", client.repository), advice).into()
        }
        _ => error,
    })?;
    Ok(match issue.body.filter(|body| !body.trim().is_empty()) {
        Some(body) => format!("{}\n\n{body}", issue.title),
        None => issue.title,
    })
}
