//! `orbi score`: grade a candidate with a calibrated grader.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::OpenProject;
use crate::Unusable;
use crate::git::Version;
use crate::grade::{Plan, Rig, ScoreResult};
use crate::report::Document;

#[derive(clap::Args)]
pub struct Args {
    /// The task whose grader judges
    task: String,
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
}

impl Candidate {
    fn name(&self) -> String {
        let patch = self.patch.as_ref().map(|path| path.display().to_string());
        self.rev.clone().or(patch).unwrap_or_else(|| "(working tree)".to_owned())
    }

    fn version(&self, plan: &Plan) -> Result<Version> {
        match (&self.rev, &self.patch) {
            (Some(rev), _) => plan.version_named(rev),
            (_, Some(path)) => {
                let patch = std::fs::read(if path.as_os_str() == "-" { "/dev/stdin".as_ref() } else { path.as_path() });
                let unreadable =
                    |error| Unusable::new(format!("cannot read {}: {error}", path.display()), "Name a patch file.");
                plan.store.apply(plan.base_version, &patch.map_err(unreadable)?)
            }
            _ => plan.store.working_tree(),
        }
    }
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let mut project = OpenProject::here(&self.run.cache)?;
        let name = self.candidate.name();
        let plan = match project.plan_one(&self.task).await? {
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
