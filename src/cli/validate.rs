//! `orbi validate`: report every mistake in `.orbi/`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use super::console::Console;
use super::options::CacheOptions;
use super::project::{OpenProject, require};
use crate::Unusable;
use crate::config::FOLDER;
use crate::harness::require_able_agents;
use crate::report::count;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cache: CacheOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let mut project = OpenProject::here(&self.cache)?;
        if !project.sources.root.join(FOLDER).exists() {
            let message = format!("there is no {FOLDER}/ in {}", project.sources.root.display());
            bail!(Unusable::new(message, "Write one with `orbi init`."));
        }
        let tasks = std::mem::take(&mut project.loaded.project.tasks);
        let plans = project.plan(tasks).await?.into_iter().map(require).collect::<Result<Vec<_>>>()?;
        let declared = &project.loaded.project;
        declared.harnesses.values().try_for_each(|harness| require_able_agents(harness, &declared.providers))?;
        let names: Vec<_> = plans.iter().map(|plan| &plan.task.name).collect();
        let guards: Vec<_> = project.loaded.project.guards.iter().map(|guard| &guard.name).collect();
        let more = if guards.is_empty() { String::new() } else { format!(" and {}", count(guards.len(), "guard")) };
        let text = format!("No mistakes in {FOLDER}/, which has {}{more}.\n", count(names.len(), "task"));
        console.tell(true, &json!({"mistakes": [], "tasks": names, "guards": guards}), &text);
        Ok(ExitCode::SUCCESS)
    }
}
