//! `orbi publish`: add results to the branch that keeps them.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::archive::{FolderOptions, no_results};
use super::console::Console;
use super::project::OpenProject;
use crate::process::blocking;
use crate::report::count;
use crate::study::{BRANCH, Published, Transcripts, publish};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    folders: FolderOptions,
    /// Add the agents' transcripts too. Whoever can read the repository can then read them
    #[arg(long)]
    transcripts: bool,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let sources = OpenProject::here(&self.folders.cache)?.sources;
        let (archive, store) = (self.folders.read(&sources.root)?, sources.store(None)?);
        ensure!(!archive.is_empty(), no_results());
        let transcripts = if self.transcripts { Transcripts::Include } else { Transcripts::Leave };
        let Published { commit, added } = blocking(move || publish(&store, &archive, transcripts)).await?;
        let text = match commit {
            Some(commit) => format!("Pushed {commit} to {BRANCH}, with {}.\n", count(added, "new record")),
            None => format!("{BRANCH} has all of these results already.\n"),
        };
        let commit = commit.map(|commit| commit.to_string());
        console.tell(true, &json!({"branch": BRANCH, "commit": commit, "added": added}), &text);
        Ok(ExitCode::SUCCESS)
    }
}
