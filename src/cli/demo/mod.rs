//! `orbi demo`: one grader calibrated and one caught, on a repository that is built on the spot.

mod study;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::calibrate::{calibrate_all, gate};
use super::console::Console;
use super::options::RunOptions;
use super::project::OpenProject;
use crate::grade::Code;
use crate::{Unusable, git};

const CODE: &str = "newer.sh";
const TESTS: &str = "tests/cases";

/// Each commit's tag, and the files that it writes.
const HISTORY: &[(&str, &[(&str, &str)])] = &[
    ("buggy", &[(CODE, include_str!("buggy.sh")), ("tests/run.sh", include_str!("run.sh")), (TESTS, "2.0.0 1.0.0\n")]),
    ("half-fixed", &[(CODE, include_str!("half-fixed.sh")), (TESTS, "2.0.0 1.0.0\n1.10.0 1.9.0\n")]),
    ("fixed", &[(CODE, include_str!("fixed.sh")), (TESTS, "2.0.0 1.0.0\n1.10.0 1.9.0\n1.0.10 1.0.9\n10.0.0 9.0.0\n")]),
];

const TASKS: &[(&str, &str)] = &[
    (".orbi/config.yml", include_str!("config.yml")),
    (".orbi/tasks/thorough.yml", include_str!("thorough.yml")),
    (".orbi/tasks/example-only.yml", include_str!("example-only.yml")),
];

const STORY: &[&str] = &[
    "The bug: version 1.10.0 is not seen as newer than 1.9.0. `half-fixed` mends only that example.",
    "Both graders fail before the fix and pass after it. Only `thorough` also fails the half fix.",
    "So orbi refuses `example-only`, and would block a merge. That failure is what this demo set out to show.",
];

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Subject {
    /// One grader calibrated, and one caught passing half a fix
    #[default]
    Calibration,
    /// Three scripted harnesses run and compared, and the page of that study
    Study,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to show
    #[arg(value_enum, default_value_t)]
    subject: Subject,
    /// Where the study's page goes [default: orbi-study.html]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Build the repository in this new folder and leave it there, to try other commands on
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let is_study = self.subject == Subject::Study;
        ensure!(is_study || self.html.is_none(), Unusable::new("only a study has a page", "Try `orbi demo study`."));
        let (start, temporary) = (Instant::now(), tempfile::tempdir()?);
        let folder = self.keep.clone().unwrap_or_else(|| temporary.path().join("demo"));
        let taken = |error| Unusable::new(format!("cannot create {}: {error}", folder.display()), "Name a new folder.");
        fs::create_dir(&folder).map_err(taken)?;
        let folder = folder.canonicalize()?;
        if is_study {
            return study::run(&folder, &self.html.unwrap_or("orbi-study.html".into()), self.run, console).await;
        }
        build(&folder)?;

        let mut project = OpenProject::at(&folder, None)?;
        let tasks = project.select(&[]).await?;
        let planned = project.plan(tasks).await?;
        let lab = self.run.lab(project.sources, console).await?;
        let tasks = calibrate_all(&lab, planned, project.loaded.project.calibration, console).await;

        let codes: Vec<_> =
            tasks.iter().map(|task| task.problems.iter().map(|problem| problem.code).collect::<Vec<_>>()).collect();
        let as_told = codes == [vec![Code::BadPasses], vec![]];
        let notes = STORY.iter().filter(|_| as_told).map(|line| line.to_string()).collect();
        console.conclude(&gate(&lab, tasks, notes, start));
        ensure!(as_told, "the demo did not go as it should on this machine; `orbi doctor` may say why");
        Ok(ExitCode::SUCCESS)
    }
}

fn build(folder: &Path) -> Result<()> {
    git::create_repository(folder, HISTORY)?;
    fs::create_dir_all(folder.join(".orbi/tasks"))?;
    Ok(TASKS.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))?)
}
