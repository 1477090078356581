//! Finds what would stop a step, before any token is spent.

use std::time::Duration;

use anyhow::Result;

use super::command;
use super::driver::Driver;
use crate::Unusable;
use crate::config::{AgentOptions, Providers, Step};
use crate::harness::gateway::Upstream;
use crate::process::{LogTail, Output, Stream};
use crate::sandbox::{Sandbox, Spec, Workspace, folders::Scratch};

const VERSION_LIMIT: Duration = Duration::from_mins(1);

/// Checks that `step`'s agent can run, and gives the version of its program.
pub async fn preflight(
    step: &Step,
    providers: &Providers,
    options: AgentOptions,
    sandbox: &Sandbox,
) -> Result<Option<String>> {
    check_abilities(step, providers, options)?;
    match Driver::of(step.agent) {
        Some(driver) => version(driver, sandbox).await.map(Some),
        None => Ok(step.run.as_ref().and_then(|run| command::version(run, &sandbox.host))),
    }
}

pub fn check_key(step: &Step, providers: &Providers) -> Result<()> {
    step.model.iter().try_for_each(|model| Upstream::new(model, providers).map(drop))
}

/// Checks that the step asks nothing of its agent that it cannot do, on any machine.
pub fn check_abilities(step: &Step, providers: &Providers, options: AgentOptions) -> Result<(), Unusable> {
    let driver = Driver::of(step.agent);
    let refuse = |cause: &str, suggestion: &str| {
        Err(Unusable::new(format!("the agent `{}` {cause}", step.agent.as_str()), suggestion))
    };
    if driver.is_none() && !step.skills.is_empty() {
        return refuse("cannot take skills", "Remove `skills`, or use `pi`, `claude` or `codex`.");
    }
    if options.read_before_edit && !driver.is_some_and(|driver| driver.enforces_read_before_edit) {
        return refuse(
            "cannot enforce `read_before_edit`",
            "Write `read_before_edit: false`, or use `pi` or `claude`.",
        );
    }
    if options.collapse_observations.is_some() && step.model.is_none() {
        return refuse("has no model for `collapse_observations`", "Give the step a `model`, or remove the option.");
    }
    if let Some((driver, model)) = driver.zip(step.model.as_ref())
        && let Some(provider) = providers.get(&model.provider)
        && !driver.protocols.iter().any(|protocol| provider.urls.contains_key(protocol))
    {
        let needed = driver.protocols[0].as_str();
        let cause = format!("needs the protocol `{needed}`, which the provider `{}` lacks", model.provider);
        return refuse(&cause, "Use another agent or provider, or add it to the provider's `protocols`.");
    }
    Ok(())
}

/// Asked in a sandbox, which shows that the program starts there and keeps it from the user's settings.
async fn version(driver: &Driver, sandbox: &Sandbox) -> Result<String> {
    let args = driver.bash_args(&sandbox.host, "", vec!["--version".into()])?;
    let spec = Spec { args, limit: Some(VERSION_LIMIT), ..Spec::default() };
    let empty = Scratch::new_in(sandbox.scratch())?;
    let workspace = Workspace::empty(sandbox, empty.path())?;
    let (mut stdout, mut stderr) = (LogTail::default(), LogTail::default());
    let mut sink = |stream, chunk: &[u8]| if stream == Stream::Stdout { &mut stdout } else { &mut stderr }.push(chunk);
    let exit = workspace.run(&spec, &workspace.exchange()?, Output::Capture(&mut sink)).await?;
    let version = stdout.into_text().trim().to_owned();
    if exit.success() && !version.is_empty() {
        return Ok(version);
    }
    let message = format!("`{} --version` {exit} in the sandbox: {:.600}", driver.agent.as_str(), stderr.into_text());
    let suggestion =
        format!("With Node 24 first on PATH, run: npm install --global {}", driver.agent.package().unwrap_or_default());
    Err(Unusable::new(message.trim_end(), suggestion).into())
}
