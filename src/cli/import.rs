//! `orbi import`: write and calibrate a task for each SWE-bench instance.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use futures_util::{StreamExt, stream};

use super::calibrate::gate;
use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::{OpenProject, plan_written};
use crate::author::import::{Importer, Importing, Instance};
use crate::config::FOLDER;
use crate::grade::{Finding, TaskResult, some_of};
use crate::report::count;

#[derive(clap::Args)]
pub struct Args {
    /// SWE-bench instances, as JSON or JSON Lines; `-` reads stdin
    file: PathBuf,
    /// The instances to take, where `*` matches anything [default: all]
    #[arg(value_name = "INSTANCE")]
    instances: Vec<String>,
    /// Where the code is: a URL, or a folder from this repository's root. `{repo}` stands for a row's OWNER/NAME
    /// [default: this repository if it has the commit, or else GitHub]
    #[arg(long, value_name = "URL", value_parser = word)]
    repo: Option<String>,
    /// The tasks' group in reports
    #[arg(long, value_name = "NAME", value_parser = word)]
    set: Option<String>,
    /// The Python that uv installs with [default: the newest at the start of the instance's year, and at least 3.9]
    #[arg(long, value_name = "VERSION", value_parser = word)]
    python: Option<String>,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

fn word(text: &str) -> Result<String, &'static str> {
    match text.trim().is_empty() || text.starts_with('-') || text.contains(char::is_control) {
        true => Err("it has to be one line of text that does not start with `-`"),
        false => Ok(text.to_owned()),
    }
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let instances = Instance::read(&self.file, &self.instances)?;
        let (sources, project) = OpenProject::here(&self.run.cache)?.sound().await?;
        let existing: BTreeSet<_> = project.tasks.iter().map(|task| &task.name).collect();
        let (known, new): (Vec<_>, Vec<_>) = instances.iter().partition(|it| existing.contains(&it.instance_id));
        let lab = self.run.lab(sources, console).await?;
        let options = Importing { repo: self.repo, set: self.set, python: self.python };
        let importer = Importer::new(lab.clone(), project.defaults, options);

        let counter = console.counter(new.len(), "instances written");
        let import = async |instance: &&Instance| {
            let refusal = importer.import(instance).await.err();
            counter.inc(1);
            refusal.map(|error| refused(&instance.instance_id, error))
        };
        let refusals: Vec<_> = stream::iter(&new).map(import).buffer_unordered(lab.window()).collect().await;
        let mut tasks: Vec<_> = refusals.into_iter().flatten().collect();
        counter.finish_and_clear();
        let mut notes = vec![format!("Wrote {} to {FOLDER}/tasks.", count(new.len() - tasks.len(), "task"))];
        if !known.is_empty() {
            let names = some_of(known.iter().map(|instance| instance.instance_id.as_str()));
            notes.push(format!("Left as they were: {names}. Remove a task's files to import it anew."));
        }

        let by_name: BTreeMap<_, _> = instances.iter().map(|instance| (&*instance.instance_id, instance)).collect();
        let planned = plan_written(&lab.sources, |name| by_name.contains_key(name)).await?;
        let counter = console.counter(planned.len(), "tasks");
        let calibrated = lab.calibrate_each(planned, self.calibration.over(project.calibration), async |attempted| {
            counter.inc(1);
            let sound = attempted.as_ref().ok().filter(|calibration| calibration.result.calibrated);
            let differences = sound.map(|calibration| by_name[&*calibration.result.name].differences(calibration));
            let mut result = TaskResult::of(attempted);
            result.warnings.extend(differences.into_iter().flatten());
            result
        });
        tasks.extend(calibrated.await);
        counter.finish_and_clear();
        tasks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(console.conclude(&gate(&lab, tasks, notes, start)))
    }
}

fn refused(name: &str, error: anyhow::Error) -> TaskResult {
    let problem = Finding::of_error("The instance was not imported", error);
    TaskResult { problems: vec![problem], ..TaskResult::untried(name, None) }
}
