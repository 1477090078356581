//! `orbi mine`: write a task for each past fix that calibrates.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use super::console::Console;
use super::options::RunOptions;
use super::project::OpenProject;
use crate::author::{Kept, Mined, Mining, Reason, Skipped, Workshop};
use crate::grade::Conclusion;

#[derive(clap::Args)]
pub struct Args {
    /// Stop at this many new tasks [default: try every commit]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Let each task run all tests, and not only the files that its commit touches
    #[arg(long)]
    all_tests: bool,
    /// Drop a commit whose tests take longer, such as 90s [default: from the time that HEAD takes]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let (sources, project) = OpenProject::here(&self.run.cache)?.sound().await?;
        let workshop = Workshop::new(self.run.lab(sources, console).await?, project).await?;
        let limit = self.limit.map_or(usize::MAX, NonZeroUsize::get);
        let mined = workshop.mine(Mining { limit, all_tests: self.all_tests, timeout: self.timeout }).await?;

        let any = |reason| mined.dropped.iter().any(|skipped| skipped.why.reason == reason);
        let conclusion = if !mined.tasks.is_empty() || any(Reason::HasTask) {
            Conclusion::Held
        } else if any(Reason::Error) || any(Reason::Timeout) {
            Conclusion::Undecided
        } else {
            Conclusion::Against
        };
        console.tell(conclusion == Conclusion::Held, &mined, &text(&mined));
        Ok(conclusion.into())
    }
}

fn text(Mined { tasks, dropped, untried }: &Mined) -> String {
    let mut text = String::new();
    for Skipped { commit, subject, why } in dropped {
        text += &format!("dropped {commit:.7} ({subject:.50}): {}\n", why.message.replace('\n', " "));
    }
    for Kept { commit, result } in tasks {
        let (file, turned) = (result.file.as_deref().unwrap_or_default(), result.fail_to_pass.len());
        text += &format!("kept    {commit:.7} {file}: {turned} of {} tests need the fix\n", result.required);
        for warning in &result.warnings {
            text += &format!("        warning {}: {}\n", warning.code.as_str(), warning.message);
        }
    }
    text + &format!("Kept {}, dropped {}, left {untried} untried.\n", tasks.len(), dropped.len())
}
