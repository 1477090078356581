//! `orbi pin`: save a probe as a known-bad of its task.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::console::Console;
use super::options::CacheOptions;
use super::project::{OpenProject, require};
use crate::author::pin;

#[derive(clap::Args)]
pub struct Args {
    /// The task that has an `unpinned` finding
    task: String,
    /// The part of the fix to leave out, as the `unpinned` finding names it
    #[arg(value_name = "PATH:LINE")]
    place: String,
    #[command(flatten)]
    cache: CacheOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let mut project = OpenProject::here(&self.cache)?;
        let plan = require(project.plan_one(&self.task).await?)?;
        let (task, name) = (&plan.task, pin(&project.sources.root, &plan, &self.place)?);
        let text =
            format!("Added {name} to the known-bads of {}. It now needs a test that fails on that patch.\n", task.name);
        console.tell(true, &json!({"task": task.name, "patch": name}), &text);
        Ok(ExitCode::SUCCESS)
    }
}
