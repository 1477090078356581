//! `orbi demo study`: scripted agents go through the real loop, gateway and graders, and are then compared.

mod model;
mod project;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use self::project::HARNESSES;
use crate::cli::archive::write_output;
use crate::cli::console::Console;
use crate::cli::options::RunOptions;
use crate::cli::project::OpenProject;
use crate::cli::run::Args;
use crate::grade::Conclusion;
use crate::harness::results::Results;
use crate::report;
use crate::study::{Archive, Question, REPEATS, Scope, Selection, Stamped, Summary, compare};

const LABEL: &str = "These agents are scripts that roll dice, and their tokens and prices are made up. \
                     The graders, the loop and the statistics are real.";

pub async fn run(folder: &Path, page: &Path, options: RunOptions, console: &Console) -> Result<ExitCode> {
    project::build(folder, &model::start().await?)?;
    let project = OpenProject::at(folder, None)?;
    let settings = project.loaded.project.study.clone();
    let command = Args::of_scripts(HARNESSES.map(String::from).into(), REPEATS as u32, options);
    let ran = command.carry_out(command.agenda(project).await?, console).await?.draw();
    ensure!(ran.conclusion == Conclusion::Held, "the demo did not go as it should on this machine:\n{}", ran.text);

    let (results, scope) = (Results::of_project(folder, None), Scope::default());
    let archive = Archive::of_folder(&results)?;
    for b in &HARNESSES[1..] {
        let question = Question { a: None, b, k: REPEATS, margin: None, seed: 0, of_budgets: false };
        compare(&Selection::new(&archive, &settings, &scope)?, &question)?.save(&results)?;
    }
    let archive = Archive::of_folder(&results)?;
    let mut summary = Summary::new(&archive, &Selection::new(&archive, &settings, &scope)?, None, None);
    summary.warnings.insert(0, LABEL.to_owned());
    write_output(page, report::page(&summary, &archive)?)?;
    Ok(console.conclude_drawn(&report::draw_summary(&summary, &[page])))
}
