//! `orbi run --dry-run`: list the runs, and warn of what would keep them from starting.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::{Agenda, Args};
use crate::cli::console::Console;
use crate::cli::project::{OpenProject, require};
use crate::harness::{Crew, require_seal};
use crate::report::count;

impl Args {
    pub(super) async fn list(&self, agenda: Agenda, console: &Console) -> Result<ExitCode> {
        let Agenda { project: OpenProject { sources, loaded }, planned, harnesses, history, .. } = agenda;
        let (lab, project) = (&self.run.quiet_lab(sources, console).await?, loaded.project);
        let mut crews = Vec::new();
        for harness in harnesses {
            let assembled = Crew::without_keys(harness.clone(), project.providers.clone(), lab).await;
            if let Ok(Err(error)) = assembled.as_ref().map(Crew::require_keys) {
                tracing::warn!("new runs would not start: {error:#}");
            }
            crews.push(assembled.unwrap_or_else(|error| {
                tracing::warn!("these runs would not start: {error:#}");
                Crew::unchecked(harness, project.providers.clone(), lab)
            }));
        }
        if let Err(error) = require_seal(lab, self.unsealed) {
            tracing::warn!("these runs would not start: {error:#}");
        }
        let (mut runs, mut text) = (Vec::new(), String::new());
        for planned in planned {
            let plan = require(planned)?;
            for slot in history.slots(&plan, &crews, self.repeats) {
                let (task, harness, need) = (&plan.task.name, &slot.crew.harness.name, slot.need.as_str());
                text += &format!("{need:7}  {task}/{harness}/{}\n", slot.repeat);
                runs.push(json!({"task": task, "harness": harness, "repeat": slot.repeat, "need": need}));
            }
        }
        let [run, regrade, done] =
            ["run", "regrade", "done"].map(|need| runs.iter().filter(|it| it["need"] == need).count());
        text += &format!("{}: {run} to run, {regrade} to regrade, {done} done.\n", count(runs.len(), "run"));
        console.tell(true, &json!({"runs": runs}), &text);
        Ok(ExitCode::SUCCESS)
    }
}
