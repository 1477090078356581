//! Claude Code.

use anyhow::Result;
use serde_json::Value;

use super::driver::{Driver, Invocation, PLACEHOLDER_KEY, Staging, words};
use super::read_hook;
use super::transcript::Said;
use crate::config::{Agent, Protocol};

pub(super) static DRIVER: Driver = Driver {
    agent: Agent::Claude,
    protocols: &[Protocol::Messages],
    enforces_read_before_edit: true,
    settings_variable: "CLAUDE_CONFIG_DIR",
    configure,
    read,
};

/// Each is allowed by name, because Claude Code will not skip its permission checks as root.
const TOOLS: &str = "Bash,Edit,Glob,Grep,Read,Skill,Write";

/// Its side jobs would otherwise go to models that the gateway refuses.
const MODEL_VARIABLES: [&str; 5] = [
    "ANTHROPIC_DEFAULT_FABLE_MODEL",
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
];

fn configure(staging: &Staging) -> Result<Invocation> {
    let model = &staging.upstream.model.name;
    // The tree's own settings and hooks stay out: an implementer could leave some for its reviewer.
    let mut args = words(&format!(
        "--print --output-format stream-json --verbose --no-session-persistence --setting-sources user \
         --strict-mcp-config --permission-mode dontAsk --tools {TOOLS} --allowedTools {TOOLS}"
    ));
    args.extend(["--add-dir".into(), staging.exchange.inside.display().to_string(), "--model".into(), model.clone()]);
    let mut env = vec![
        ("ANTHROPIC_BASE_URL", staging.url.to_owned()),
        ("ANTHROPIC_API_KEY", PLACEHOLDER_KEY.to_owned()),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
        ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1".to_owned()),
    ];
    env.extend(MODEL_VARIABLES.map(|name| (name, model.clone())));
    if staging.session.obeys_tree() {
        // Without the tree's settings, only an added folder's CLAUDE.md is read.
        args.extend(["--add-dir".into(), staging.session.workspace.root().display().to_string()]);
        env.push(("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1".to_owned()));
    }
    let alias = staging.session.options.read_before_edit.then_some(read_hook::NAME);
    if alias.is_some() {
        staging.write("settings.json", read_hook::settings().to_string())?;
    }
    Ok(Invocation { args, env, alias })
}

fn read(event: &Value, said: &mut Said) -> bool {
    if event["type"] == "result" {
        said.text = event["result"].as_str().unwrap_or_default().to_owned();
        // After a failed call, `subtype` is still "success".
        said.failure = (event["is_error"] == true).then(|| said.text.clone());
    }
    true
}
