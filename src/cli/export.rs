//! `orbi export`: tasks and runs in other tools' formats, and the grader that an exported task runs.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::archive::{OpenStudy, ReadOptions, no_results, write_output};
use super::calibrate::gate;
use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::{OpenProject, find_root, require};
use crate::Unusable;
use crate::config::{self, Limit};
use crate::grade::{Conclusion, Finding, Rig, ScoreResult, Sources, TaskResult};
use crate::report::{self, Document, count};
use crate::study::Selection;
use crate::study::export::{Export, Portable, Predictions, Target};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Write the patches of one harness's stored runs as SWE-bench predictions
    Predictions(PredictionArgs),
    /// Write the calibrated tasks as a SWE-bench task repository, and as rows
    #[command(alias = "swe-bench")]
    Swebench(TaskArgs),
    /// Write the calibrated tasks for Harbor
    Harbor(TaskArgs),
    /// Grade a candidate in an exported task's repository. The task's own test script runs this
    Grade(GradeArgs),
}

#[derive(clap::Args)]
struct PredictionArgs {
    /// Gets an array if its name ends in .json, and otherwise JSON Lines
    file: PathBuf,
    /// The harness, as NAME or NAME@DIGEST [default: the only one that has runs]
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// Which repeat of each task to take
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    #[command(flatten)]
    read: ReadOptions,
}

#[derive(clap::Args)]
struct TaskArgs {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The tasks to export [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// The image to build on, with the project's toolchain, git and bash [default: the language's official one]
    #[arg(long)]
    image: Option<String>,
    /// The Linux build of orbi that grades in the image [default: this program]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

#[derive(clap::Args)]
struct GradeArgs {
    /// The grader that the export wrote; `-` reads stdin
    grader: PathBuf,
    /// Grade this patch on the base [default: the checkout as it is]
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Print each test's status first, for SWE-bench's log parser
    #[arg(long, conflicts_with = "format")]
    statuses: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        match self.what {
            What::Predictions(args) => args.run(console).await,
            What::Swebench(args) => args.run(Target::SweBench, console).await,
            What::Harbor(args) => args.run(Target::Harbor, console).await,
            What::Grade(args) => args.run(console).await,
        }
    }
}

impl PredictionArgs {
    async fn run(self, console: &Console) -> Result<ExitCode> {
        let OpenStudy { archive, settings, scope, .. } = self.read.open().await?;
        let selection = Selection::new(&archive, &settings, &scope)?;
        ensure!(!selection.records.is_empty(), no_results());
        let all = Predictions::new(&archive, &selection, self.harness.as_deref(), self.repeat.get())?;
        let is_array = self.file.extension().is_some_and(|extension| extension == "json");
        let mut text: String = all.left_out.iter().map(|(task, why)| format!("left out {task}: {why}\n")).collect();
        if !all.exported.is_empty() {
            ensure!(!self.file.is_file(), Unusable::new(format!("{} exists", self.file.display()), "Name a new file."));
            write_output(&self.file, if is_array { all.as_array()? } else { all.as_lines()? })?;
            text += &format!("Wrote {} to {}.\n", count(all.exported.len(), "prediction"), self.file.display());
        }
        console.tell(all.left_out.is_empty(), &all, &text);
        Ok(if all.left_out.is_empty() { Conclusion::Held } else { Conclusion::Undecided }.into())
    }
}

impl TaskArgs {
    async fn run(self, target: Target, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let export = Export::to(target, &self.folder, self.binary, self.image)?;
        let mut project = OpenProject::here(&self.run.cache)?;
        let tasks = project.select(&self.tasks).await?;
        let planned = project.plan(tasks).await?;
        let settings = self.calibration.over(project.loaded.project.calibration).for_scoring();
        let lab = self.run.lab(project.sources, console).await?;

        let counter = console.counter(planned.len(), "tasks");
        let exported = lab.calibrate_each(planned, settings, async |attempted| {
            let added = match &attempted {
                Ok(calibration) => export.add(calibration).await,
                Err(_) => Ok(false),
            };
            counter.inc(1);
            let (is_written, mut result) = (matches!(added, Ok(true)), TaskResult::of(attempted));
            result.problems.extend(added.err().map(|error| Finding::of_error("The task was not exported", error)));
            (is_written, result)
        });
        let exported = exported.await;
        counter.finish_and_clear();
        let names: Vec<_> = exported.iter().filter(|(is_written, _)| *is_written).map(|(_, it)| &*it.name).collect();
        export.finish(&names)?;
        let note = format!("Wrote {} of {} to {}.", names.len(), count(exported.len(), "task"), self.folder.display());
        Ok(console.conclude(&gate(&lab, exported.into_iter().map(|(_, it)| it).collect(), vec![note], start)))
    }
}

impl GradeArgs {
    async fn run(self, console: &Console) -> Result<ExitCode> {
        let damaged = |error| Unusable::new(format!("the grader is damaged: {error}"), "Export the task again.");
        let portable: Portable = serde_json::from_slice(&Limit::BULK.read_named(&self.grader)?).map_err(damaged)?;
        let (root, checkout) = find_root(&std::env::current_dir()?)?;
        // No candidate may leave a trial for the next one to find.
        let sources = Sources::new(&root, checkout, None)?;
        let mut project = OpenProject { sources, loaded: config::load(&portable.files()?) };
        let tasks = project.select(&[]).await?;
        let plan = require(project.plan(tasks).await?.remove(0))?;
        let candidate = match &self.patch {
            Some(path) => plan.store.apply(plan.base_version, &Limit::DATA.read_named(path)?)?,
            None => plan.store.working_tree()?,
        };
        let rig = Rig::new(self.run.quiet_lab(project.sources, console).await?.into(), plan);
        let calibration = rig.calibrate(NonZeroU32::MIN).await?;
        let score = match calibration.calibrated() {
            Some(calibrated) => {
                portable.require_as_strict(&calibration)?;
                calibrated.score("the candidate", candidate).await?
            }
            None => ScoreResult::unscored("the candidate", calibration.result),
        };
        if !self.statuses {
            return Ok(console.conclude(&Document::Score(score)));
        }
        // The log holds what the candidate printed, and none of it may read as a status or a marker.
        let (statuses, document) = (portable.statuses(&score), Document::Score(score));
        let log: String = report::terminal(&document).lines().map(|line| format!("| {line}\n")).collect();
        let log = anstream::adapter::strip_str(&log).to_string().replace(">>>>>", "> > >");
        console.tell(true, &(), &(statuses + &log));
        Ok(document.conclusion().into())
    }
}
