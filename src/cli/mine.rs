//! `orbi mine`: write a task for each past fix that calibrates.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use super::console::Console;
use super::options::RunOptions;
use super::project::OpenProject;
use crate::author::{Drafter, Kept, Mined, Mining, Reason, Skipped};
use crate::grade::Conclusion;

const LONGEST_SUBJECT: usize = 50;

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
        let drafter = Drafter::new(self.run.lab(sources, console).await?, project).await?;
        let limit = self.limit.map_or(usize::MAX, NonZeroUsize::get);
        let mined = drafter.mine(Mining { limit, all_tests: self.all_tests, timeout: self.timeout }).await?;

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
        text += &format!("dropped {commit:.7} ({}): {}\n", first_words(subject), why.message.replace('\n', " "));
    }
    for Kept { commit, result } in tasks {
        let (file, required) = (result.file.as_deref().unwrap_or_default(), result.required);
        let shown = match result.fails_before_tests() {
            true => format!("the base fails, but none of {required} tests is shown to need the fix"),
            false => format!("{} of {required} tests need the fix", result.fail_to_pass.len()),
        };
        text += &format!("kept    {commit:.7} {file}: {shown}\n");
        for warning in &result.warnings {
            text += &format!("        warning {}: {}\n", warning.code.as_str(), warning.message);
        }
    }
    text + &format!("Kept {}, dropped {}, left {untried} untried.\n", tasks.len(), dropped.len())
}

/// Cuts a long subject at a space, if it has one, and shows that there was more.
fn first_words(subject: &str) -> String {
    let Some((end, _)) = subject.char_indices().nth(LONGEST_SUBJECT) else { return subject.to_owned() };
    let start = &subject[..end];
    format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words))
}
