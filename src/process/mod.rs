//! Starting, limiting, logging and ending child processes.

mod launch;
mod log;
pub mod supervisor;
mod tool;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use launch::{Output, Stream, launch};
pub use log::LogTail;
use serde::{Deserialize, Serialize};
pub use tool::output_of;

/// A program to start, with its whole environment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Keeps the caller's terminal, for a person to work in.
    pub interactive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

impl Exit {
    pub fn success(self) -> bool {
        self == Self::Code(0)
    }

    /// The status as a shell reports it, which is the same whether or not the shell outlived its command.
    pub fn shell_status(self) -> Option<i32> {
        match self {
            Self::Code(code) => Some(code),
            Self::Signal(signal) => Some(128 + signal),
            Self::TimedOut => None,
        }
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exited with {code}"),
            Self::Signal(signal) => write!(f, "was ended by signal {signal}"),
            Self::TimedOut => write!(f, "timed out"),
        }
    }
}

/// Runs file and git work off the thread that reads the output of every running command.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
