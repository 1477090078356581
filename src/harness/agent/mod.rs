//! One step of a harness: an agent's program, run once in a workspace.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

pub use super::gateway::{Meter, Tokens};
use crate::config::{AgentOptions, Providers, Step};
use crate::process::{Exit, LogTail, Output};
use crate::sandbox::{Sandbox, Spec, Workspace};

pub struct Session<'a> {
    pub step: &'a Step,
    pub providers: &'a Providers,
    pub options: AgentOptions,
    pub role: &'a str,
    pub round: u32,
    pub repeat: u32,
    pub prompt: &'a str,
    pub workspace: &'a Workspace,
    /// Only its `cwd`, `path` and `env` count.
    pub spec: &'a Spec,
    pub limit: Option<Duration>,
    pub meter: &'a Meter,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// With the reason. The work done so far is the agent's answer.
    AgentFailed(String),
    /// With the reason. The session says nothing about the agent.
    ProviderFailed(String),
    BudgetSpent,
    TimedOut,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub tokens: Tokens,
    /// In US dollars. `None` when a price is unknown.
    pub cost: Option<f64>,
    /// Requests that the provider answered.
    pub calls: u32,
    /// The agent's last words; for a `command`, the end of its stdout.
    pub text: String,
    pub transcript: String,
    /// `ORBI_OUT`, which lasts as long as the workspace. The agent wrote it, so follow no symlink in it.
    pub out: PathBuf,
}

/// Checks, at no token cost, that `step` can run. Gives the version of the agent's program; a `command` has none.
pub async fn preflight(
    step: &Step,
    _providers: &Providers,
    _options: AgentOptions,
    _sandbox: &Sandbox,
) -> Result<Option<String>> {
    script(step).map(|_| None)
}

fn script(step: &Step) -> Result<&str> {
    match &step.run {
        Some(script) => Ok(script),
        None => bail!("this orbi cannot start {}", step.agent.as_str()),
    }
}

/// An error is orbi's or the machine's, never the agent's or the provider's.
pub async fn run(session: Session<'_>) -> Result<Outcome> {
    let exchange = session.workspace.exchange()?;
    let out = exchange.outside.join("out");
    fs::create_dir(&out)?;
    fs::write(exchange.outside.join("prompt.md"), session.prompt)?;
    let mut spec = Spec {
        args: ["-eo", "pipefail", "-c", script(session.step)?].map(str::to_owned).into(),
        network: session.step.network,
        limit: session.limit,
        ..session.spec.clone()
    };
    let inside = |name: &str| exchange.inside.join(name).display().to_string();
    let variables = [
        ("ORBI_ROLE", session.role.to_owned()),
        ("ORBI_ROUND", session.round.to_string()),
        ("ORBI_REPEAT", session.repeat.to_string()),
        ("ORBI_PROMPT", inside("prompt.md")),
        ("ORBI_OUT", inside("out")),
    ];
    spec.env.extend(variables.map(|(name, value)| (name.to_owned(), value)));
    let mut log = LogTail::default();
    let exit = session.workspace.run(&spec, &exchange, Output::Capture(&mut |_, chunk| log.push(chunk))).await?;
    let ending = match exit {
        Exit::Code(0) => Ending::Finished,
        Exit::TimedOut => Ending::TimedOut,
        exit => Ending::AgentFailed(format!("the agent {exit}")),
    };
    let transcript = log.into_text();
    Ok(Outcome {
        ending,
        tokens: Tokens::default(),
        cost: Some(0.0),
        calls: 0,
        text: transcript.clone(),
        transcript,
        out,
    })
}
