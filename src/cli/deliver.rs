//! `orbi deliver`: the loop on GitHub's issues, through to the merge.

use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::console::Console;
use super::options::RunOptions;
use super::project::OpenProject;
use crate::deliver::{Requirement, Site, draw};
use crate::github::{Client, Repository};
use crate::grade::Lab;
use crate::harness::require_seal;
use crate::harness::results::Results;

#[derive(clap::Args)]
pub struct Args {
    /// The issue to work on [default: the event's, or else each that has a label of a delivery under way]
    #[arg(long, value_name = "N")]
    issue: Option<u64>,
    /// The repository on GitHub [default: GITHUB_REPOSITORY]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<Repository>,
    /// How long to wait for CI before leaving the issue to a later job
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = humantime::parse_duration)]
    wait: Duration,
    /// Where records, patches and transcripts are kept [default: .orbi/results, which git ignores]
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    /// Run agents even where they cannot be kept from the token, your files and the network
    #[arg(long)]
    unsealed: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let client = Client::from_env(self.repo)?;
        let mut sources = OpenProject::here(&self.run.cache)?.sources;
        sources.store(None)?;
        let results = Results::of_project(&sources.root, self.results.as_deref());
        // It has to exist to be hidden.
        results.create()?;
        sources.private.push(results.folder().to_owned());
        let lab = Rc::new(self.run.quiet_lab(sources, console).await?);
        require_seal(&lab, self.unsealed)?;

        let site = Site::open(client, lab, results, self.wait).await?;
        let mut delivered = Vec::new();
        for number in site.issues(self.issue).await? {
            delivered.extend(site.deliver(number).await?);
        }
        Ok(console.conclude_drawn(&draw(&delivered)))
    }
}

/// For `doctor`. `None` when no repository was named, here or by a workflow.
pub async fn requirements(repository: Option<Repository>, lab: Rc<Lab>) -> Result<Option<Vec<Requirement>>> {
    let client = match (repository.is_some(), Client::from_env(repository)) {
        (false, Err(_)) => return Ok(None),
        (_, client) => client?,
    };
    let results = Results::of_project(&lab.sources.root, None);
    Ok(Some(match Site::open(client, lab, results, Duration::ZERO).await {
        Ok(site) => site.requirements().await,
        Err(error) => vec![Requirement::of("repository", Err(error))],
    }))
}
