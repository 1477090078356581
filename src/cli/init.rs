//! `orbi init`: write the configuration and the workflow, and prove them on HEAD.

use std::process::ExitCode;

use anyhow::Result;

use super::console::Console;
use super::options::RunOptions;
use super::project::OpenProject;
use crate::author::{self, Started};
use crate::grade::{Conclusion, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// Also write the workflow that delivers issues labelled ai-ready
    #[arg(long)]
    deliver: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let (sources, project) = OpenProject::here(&self.run.cache)?.sound().await?;
        let lab = self.run.lab(sources, console).await?;
        let started = author::init(&lab, &project.defaults, self.deliver.then_some(&project)).await?;
        console.tell(started.outcome == Outcome::Pass, &started, &text(&started));
        Ok(ExitCode::from(match started.outcome {
            Outcome::Pass => Conclusion::Held,
            Outcome::Fail => Conclusion::Against,
            Outcome::Error => Conclusion::Undecided,
        }))
    }
}

fn text(started: &Started) -> String {
    let mut lines: Vec<_> = started.project.iter().map(|name| format!("Recognised {name}.")).collect();
    lines.extend(started.written.iter().map(|path| format!("Wrote {path}.")));
    lines.extend(started.kept.iter().map(|path| format!("Kept {path} as it is.")));
    lines.extend(started.notes.iter().cloned());
    lines.extend(started.log.iter().flat_map(|log| log.lines()).map(|line| format!("  | {line}")));
    lines.push(match &started.reason {
        Some(reason) => format!("HEAD does not pass: {reason}.\nCorrect .orbi/config.yml and run `orbi init` again."),
        None => format!(
            "HEAD passes in {:.1} s. Tests passed: {}.\nNext: `orbi mine --limit 5` writes tasks from past fixes.",
            started.seconds, started.passed
        ),
    });
    lines.join("\n") + "\n"
}
