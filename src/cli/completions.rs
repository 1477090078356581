//! `orbi completions`: a script that completes commands and flags.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "orbi", &mut script);
        let script = String::from_utf8(script)?;
        console.tell(true, &serde_json::json!({"script": script}), &script);
        Ok(ExitCode::SUCCESS)
    }
}
