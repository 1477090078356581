//! OpenAI's Codex.

use anyhow::Result;
use serde_json::Value;

use super::driver::{Driver, Invocation, Staging, words};
use super::transcript::Said;
use crate::config::{Agent, Protocol};

pub(super) static DRIVER: Driver = Driver {
    agent: Agent::Codex,
    protocols: &[Protocol::Responses],
    enforces_read_before_edit: false,
    settings_variable: "CODEX_HOME",
    configure,
    read,
};

fn configure(staging: &Staging) -> Result<Invocation> {
    // Codex lists the tree's skills with the step's own, or none at all.
    let instructions = match (staging.session.obeys_tree(), staging.session.step.skills.is_empty()) {
        (true, _) => "",
        (false, false) => "project_doc_max_bytes = 0",
        (false, true) => "project_doc_max_bytes = 0\nskills.include_instructions = false",
    };
    let settings = format!(
        r#"model_provider = "orbi"
approval_policy = "never"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
agents.enabled = false
# Those that come with Codex need the network.
skills.bundled.enabled = false
# A login shell would replace the project's PATH with the system's.
allow_login_shell = false
{instructions}

[features]
apps = false
enable_request_compression = false
image_generation = false
plugins = false
unbounded_connection_retries = false

[model_providers.orbi]
name = "orbi"
base_url = "{}"
wire_api = "responses"
"#,
        staging.url
    );
    staging.write("config.toml", settings)?;
    // Its own sandbox cannot start inside orbi's.
    let mut args = words("exec --json --ephemeral --skip-git-repo-check --sandbox danger-full-access --model");
    args.extend([staging.upstream.model.name.clone(), "-".into()]);
    Ok(Invocation { args, ..Invocation::default() })
}

fn read(event: &Value, said: &mut Said) -> bool {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    match event["type"].as_str().unwrap_or_default() {
        "item.completed" if event["item"]["type"] == "agent_message" => said.text = text(&event["item"]["text"]),
        "turn.completed" => said.failure = None,
        "turn.failed" => said.failure = Some(text(&event["error"]["message"])),
        "item.started" | "item.updated" => return false,
        _ => {}
    }
    true
}
