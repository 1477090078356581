//! The command line. Each command has a file that parses, calls and prints.

mod add;
mod archive;
mod cache;
mod calibrate;
mod check;
mod compare;
mod completions;
mod console;
mod deliver;
mod demo;
mod doctor;
mod export;
mod guard;
mod import;
mod init;
mod mine;
mod options;
mod pin;
mod plan;
mod project;
mod publish;
#[cfg(test)]
mod reference;
mod report;
mod run;
mod score;
mod shell;
mod validate;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgAction, Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;

use self::console::{Console, Format};
use self::options::SHARED;
use crate::harness::agent::read_hook;
use crate::harness::code_tools;
use crate::process::supervisor;
use crate::{Unusable, sandbox};

const FIRST_STEPS: &str = "To start, try `orbi demo`, or run `orbi init` and `orbi mine --limit 5` in a project.";
const EXIT_CODES: &str =
    "Exit codes: 0 all held, 1 a verdict went against, 2 bad usage or configuration, 3 could not decide.";

#[derive(Parser)]
#[command(version, about, after_help = format!("{FIRST_STEPS}\n\n{EXIT_CODES}"), max_term_width = 100)]
pub struct Cli {
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, help_heading = SHARED, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// How to print the result
    #[arg(long, global = true, help_heading = SHARED, value_enum, default_value_t)]
    format: Format,
    /// Log each setup and trial; twice, each git command too
    #[arg(short, long, global = true, help_heading = SHARED, action = ArgAction::Count)]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the configuration and the workflow for this project, and prove them on HEAD
    Init(init::Args),
    /// Write and calibrate the task of a commit or merge that fixes something
    Add(add::Args),
    /// Write a task for each past fix that calibrates
    Mine(mine::Args),
    /// Prove each grader: the base and every known-bad fail, every known-good passes
    Calibrate(calibrate::Args),
    /// Gate a change: calibrate, refuse a weaker .orbi/, test the change's own tests, run guards
    Check(check::Args),
    /// Calibrate a task if needed, then grade a candidate
    Score(score::Args),
    /// Save the fix without one of its parts as a known-bad of the task
    Pin(pin::Args),
    /// Compare two revisions on the inputs that a guard generates
    Guard(guard::Args),
    /// Have agents fix each task, and score their work with its calibrated grader
    Run(run::Args),
    /// Show what the stored runs say of each harness, and merge shards
    Report(report::Args),
    /// Decide between two harnesses, task by task
    Compare(compare::Args),
    /// Add results to the remote's branch orbi-results
    Publish(publish::Args),
    /// Print the matrix of jobs that split the tasks
    Plan(plan::Args),
    /// Write and calibrate a task for each SWE-bench instance in a file
    Import(import::Args),
    /// Write calibrated tasks for SWE-bench or Harbor, or stored runs as predictions
    Export(export::Args),
    /// Take issues labelled ai-ready to a reviewed pull request, and merge it if that is on
    Deliver(deliver::Args),
    /// Report every mistake in .orbi/, without running anything
    Validate(validate::Args),
    /// Open the workspace of a trial
    Shell(shell::Args),
    /// Say how trials are isolated on this machine, and how to get better
    Doctor(doctor::Args),
    /// Show or clear the cache
    Cache(cache::Args),
    /// See a grader caught, or a study of harnesses, on a small built-in repository
    Demo(demo::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

impl Command {
    async fn run(self, console: &Console) -> Result<ExitCode> {
        match self {
            Self::Init(args) => args.run(console).await,
            Self::Add(args) => args.run(console).await,
            Self::Mine(args) => args.run(console).await,
            Self::Calibrate(args) => args.run(console).await,
            Self::Check(args) => args.run(console).await,
            Self::Score(args) => args.run(console).await,
            Self::Pin(args) => args.run(console).await,
            Self::Guard(args) => args.run(console).await,
            Self::Run(args) => args.run(console).await,
            Self::Report(args) => args.run(console).await,
            Self::Compare(args) => args.run(console).await,
            Self::Publish(args) => args.run(console).await,
            Self::Plan(args) => args.run(console).await,
            Self::Import(args) => args.run(console).await,
            Self::Export(args) => args.run(console).await,
            Self::Deliver(args) => args.run(console).await,
            Self::Validate(args) => args.run(console).await,
            Self::Shell(args) => args.run(console).await,
            Self::Doctor(args) => args.run(console).await,
            Self::Cache(args) => args.run(console),
            Self::Demo(args) => args.run(console).await,
            Self::Completions(args) => args.run(console),
        }
    }
}

pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == supervisor::ARGUMENT) {
        return sandbox::supervise();
    }
    let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    if code_tools::NAMES.iter().any(|name| program.ends_with(name)) {
        return code_tools::main();
    }
    if program.ends_with(read_hook::NAME) {
        return read_hook::main();
    }
    let cli = Cli::parse();
    // A demo's hundreds of scripted steps would bury its result.
    let usual = if matches!(cli.command, Command::Demo(_)) { Level::WARN } else { Level::INFO };
    let console = Console::new(cli.format, [usual, Level::DEBUG, Level::TRACE][usize::from(cli.verbose).min(2)]);
    run(cli, &console).unwrap_or_else(|error| console.fail(&error))
}

fn run(cli: Cli, console: &Console) -> Result<ExitCode> {
    if let Some(folder) = &cli.directory {
        let missing =
            |error| Unusable::new(format!("cannot enter {}: {error}", folder.display()), "Pass `-C` a folder.");
        std::env::set_current_dir(folder).map_err(missing)?;
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let outcome = runtime.block_on(async {
        // Dropping the command ends its processes and removes its workspaces.
        tokio::select! {
            biased;
            number = stop_signal() => Ok(ExitCode::from(128 + number? as u8)),
            outcome = cli.command.run(console) => outcome,
        }
    });
    // A fetch that is under way is not waited for.
    runtime.shutdown_background();
    outcome
}

async fn stop_signal() -> Result<i32> {
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let mut signals = kinds.into_iter().map(signal).collect::<Result<Vec<_>, _>>()?;
    let (_, index, _) =
        futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    Ok(kinds[index].as_raw_value())
}
