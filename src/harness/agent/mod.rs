//! One step of a harness: an agent's program, run once in a workspace.

mod claude;
mod codex;
mod command;
mod driver;
mod pi;
mod preflight;
pub mod read_hook;
mod transcript;

use std::fs;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, bail};
use driver::{Driver, Staging};
pub use preflight::{check_abilities, check_key, preflight};
use transcript::{Said, Transcript};

use super::gateway::{Fault, Gateway, Tally, Upstream};
pub use super::gateway::{Meter, Tokens};
use super::{Role, code_tools};
use crate::config::{AgentOptions, Providers, Step};
use crate::process::{Exit, Output};
use crate::sandbox::{Exchange, Spec, Workspace, from_caller};

const PROMPT: &str = "prompt.md";
const OUT: &str = "out";
const FILES: &str = "files";
/// What a shell exits with when it cannot execute a command, and when it cannot find one.
const NOT_STARTED: [Exit; 2] = [Exit::Code(126), Exit::Code(127)];

pub struct Session<'a> {
    pub step: &'a Step,
    pub providers: &'a Providers,
    pub options: AgentOptions,
    pub role: Role,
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
    /// With the reason. A `command` could not start a program, and had called no model.
    NotStarted(String),
    BudgetSpent,
    TimedOut,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub tokens: Tokens,
    /// Requests that the provider answered.
    pub calls: u32,
    /// Those of them for which it gave no final count, so that `tokens` holds an estimate.
    pub estimated_calls: u32,
    /// The agent's last words; for a `command`, the end of its stdout.
    pub text: String,
    pub transcript: String,
    /// `ORBI_OUT`, which lasts as long as the workspace. The agent wrote it, so follow no symlink in it.
    pub out: PathBuf,
}

/// An error is orbi's or the machine's, never the agent's or the provider's.
pub async fn run(session: Session<'_>) -> Result<Outcome> {
    let Session { step, workspace, .. } = session;
    let exchange = workspace.exchange()?;
    let out = exchange.outside.join(OUT);
    fs::create_dir(&out)?;
    fs::write(exchange.outside.join(PROMPT), [session.prompt, briefing(session.options)].concat())?;
    let files = exchange.outside.join(FILES);
    fs::create_dir(&files)?;
    step.files.iter().chain(&step.scripts).try_for_each(|file| file.write_in(&files))?;
    let mut spec = session.base_spec(&exchange);
    let driver = Driver::of(step.agent);
    let mut transcript = Transcript::new(driver);
    let mut sink = |stream, chunk: &[u8]| transcript.push(stream, chunk);

    let upstream = step.model.as_ref().map(|model| Upstream::new(model, session.providers)).transpose()?;
    let (exit, tally) = match &upstream {
        None => (workspace.run(&spec, &exchange, Output::Capture(&mut sink)).await?, Tally::default()),
        Some(upstream) => {
            let port = workspace.port(step.network).await?;
            let gateway = Gateway::new(&port, upstream, session.meter, session.options.collapse_observations)?;
            spec.relay = port.relay();
            spec.env.insert("ORBI_MODEL_URL".into(), gateway.url.clone());
            spec.env.insert("ORBI_MODEL".into(), upstream.model.name.clone());
            if let Some(driver) = driver {
                let staging = Staging { session: &session, upstream, url: &gateway.url, exchange: &exchange };
                driver.prepare(&staging, &mut spec)?;
            }
            let exit = {
                let out_of_budget = pin!(gateway.out_of_budget());
                let output = Output::CaptureUntil(&mut sink, out_of_budget);
                gateway.serve(port, workspace.run(&spec, &exchange, output)).await?
            };
            (exit, gateway.into_tally())
        }
    };

    let redact = |text: String| upstream.iter().fold(text, |text, upstream| upstream.redact(text));
    let (Said { text, failure, complaint }, transcript) = transcript.finish();
    let ending = match ending(exit, &tally, failure.map(redact)) {
        Ending::AgentFailed(_) if driver.is_none() && tally.sent == 0 && NOT_STARTED.contains(&exit) => {
            let reason = format!("the command of `{}` {exit}: {}", session.role.as_str(), redact(complaint));
            Ending::NotStarted(reason.trim_end_matches([':', ' ']).to_owned())
        }
        Ending::AgentFailed(reason) if driver.is_none() && !complaint.is_empty() => {
            Ending::AgentFailed(format!("{reason}\n{}", redact(complaint)))
        }
        ending => ending,
    };
    if let (Ending::AgentFailed(reason), Some(_), 0) = (&ending, driver, tally.sent) {
        // No model had a say, so a score would be that of the installation.
        bail!("{} did not get as far as its model: {reason}", step.agent.as_str());
    }
    let Tally { tokens, calls, estimated_calls, .. } = tally;
    Ok(Outcome { ending, tokens, calls, estimated_calls, text: redact(text), transcript: redact(transcript), out })
}

/// What `options` add to the end of every prompt.
pub fn briefing(options: AgentOptions) -> &'static str {
    if options.code_tools { code_tools::DESCRIPTION } else { "" }
}

impl Session<'_> {
    /// Whether files such as `AGENTS.md` instruct the agent. A judge of the implementer's work must not obey it.
    fn obeys_tree(&self) -> bool {
        matches!(self.role, Role::Enrich | Role::Implement)
    }

    /// All that a `command` without a model needs.
    fn base_spec(&self, exchange: &Exchange) -> Spec {
        let script = command::script(self.step.run.as_deref().unwrap_or_default());
        let mut spec = Spec {
            args: ["-eo", "pipefail", "-c", &script].map(str::to_owned).into(),
            read_only: Some(FILES),
            aliases: if self.options.code_tools { code_tools::NAMES.into() } else { Vec::new() },
            network: self.step.network,
            limit: self.limit,
            ..self.spec.clone()
        };
        let inside = |name: &str| exchange.inside.join(name).display().to_string();
        let variables = [
            ("ORBI_ROLE", self.role.as_str().to_owned()),
            ("ORBI_ROUND", self.round.to_string()),
            ("ORBI_REPEAT", self.repeat.to_string()),
            ("ORBI_PROMPT", inside(PROMPT)),
            ("ORBI_OUT", inside(OUT)),
            ("ORBI_FILES", inside(FILES)),
        ];
        spec.env.extend(variables.map(|(name, value)| (name.to_owned(), value)));
        if self.step.network {
            // The caller's proxy comes with the network, and cannot reach the gateway.
            let names = ["NO_PROXY", "no_proxy"];
            let direct: Vec<_> = from_caller(names).into_values().chain(["127.0.0.1".into()]).collect();
            spec.env.extend(names.map(|name| (name.to_owned(), direct.join(","))));
        }
        spec
    }
}

/// `failure` is what the agent's own output reports, which its exit code may not.
fn ending(exit: Exit, tally: &Tally, failure: Option<String>) -> Ending {
    match (&tally.fault, exit) {
        _ if tally.budget_spent => Ending::BudgetSpent,
        (Some(Fault::Provider(reason)), _) => Ending::ProviderFailed(reason.clone()),
        (None, Exit::TimedOut) if tally.sent > 0 && tally.calls == 0 => {
            Ending::ProviderFailed("the provider gave no answer within the time limit".into())
        }
        (_, Exit::TimedOut) => Ending::TimedOut,
        (_, Exit::Code(0)) if failure.is_none() => Ending::Finished,
        // The agent's patience may be shorter than the gateway's.
        _ if tally.settled < tally.sent => Ending::ProviderFailed("the agent gave up waiting for the provider".into()),
        (Some(Fault::Agent(reason)), _) => Ending::AgentFailed(reason.clone()),
        (None, _) => Ending::AgentFailed(failure.unwrap_or_else(|| match &tally.refusal {
            Some(refusal) => format!("the agent {exit}, after {refusal}"),
            None => format!("the agent {exit}"),
        })),
    }
}
