//! The pi coding agent.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::driver::{Driver, Invocation, PLACEHOLDER_KEY, Staging, words};
use super::transcript::Said;
use crate::config::{Agent, Protocol};

pub(super) static DRIVER: Driver = Driver {
    agent: Agent::Pi,
    protocols: &[Protocol::Chat, Protocol::Messages, Protocol::Responses],
    enforces_read_before_edit: true,
    settings_variable: "PI_CODING_AGENT_DIR",
    configure,
    read,
};

/// Providers whose models pi knows, with their context windows and ways of reasoning, and the protocol that it uses.
const CATALOGUE: &[(&str, Protocol)] =
    &[("anthropic", Protocol::Messages), ("deepseek", Protocol::Chat), ("openai", Protocol::Responses)];

const READ_BEFORE_EDIT: &str = "read-before-edit.ts";
const EXACT_MODEL: &str = "exact-model.ts";

fn configure(staging: &Staging) -> Result<Invocation> {
    let Staging { upstream, session, .. } = staging;
    let model = &upstream.model;
    let known = CATALOGUE.iter().find(|&&(name, protocol)| name == model.provider && upstream.speaks(protocol));
    let spoken = DRIVER.protocols.iter().find(|&&protocol| upstream.speaks(protocol));
    let (name, protocol) = known.copied().or(spoken.map(|&it| ("orbi", it))).context("the provider has no protocol")?;
    let mut provider = json!({"baseUrl": staging.url, "apiKey": PLACEHOLDER_KEY});
    if known.is_none() {
        provider["models"] = json!([{"id": model.name}]);
        provider["api"] = match protocol {
            Protocol::Messages => "anthropic-messages".into(),
            Protocol::Chat => "openai-completions".into(),
            Protocol::Responses => "openai-responses".into(),
        };
    }
    staging.write("models.json", json!({"providers": {name: provider}}).to_string())?;

    let mut args = words("--print --mode json --offline --no-session --no-approve --no-extensions --no-skills");
    args.extend(["--provider".into(), name.into(), "--model".into(), model.name.clone()]);
    args.extend((!session.obeys_tree()).then(|| "--no-context-files".into()));
    for skill in &session.step.skills {
        args.extend(["--skill".into(), staging.inside(&format!("skills/{}", skill.name))]);
    }
    if session.options.read_before_edit {
        staging.write(READ_BEFORE_EDIT, include_str!("read-before-edit.ts"))?;
        args.extend(["-e".into(), staging.inside(READ_BEFORE_EDIT)]);
    }
    if known.is_some() {
        // pi takes a name that its catalogue lacks for that of a similar model.
        staging.write(EXACT_MODEL, include_str!("exact-model.ts"))?;
        args.extend(["-e".into(), staging.inside(EXACT_MODEL)]);
    }
    Ok(Invocation { args, ..Invocation::default() })
}

fn read(event: &Value, said: &mut Said) -> bool {
    let (kind, message) = (event["type"].as_str().unwrap_or_default(), &event["message"]);
    if kind == "message_end" && message["role"] == "assistant" {
        let blocks = message["content"].as_array().into_iter().flatten();
        said.text = blocks.filter_map(|block| block["text"].as_str()).collect();
        // pi exits with 0 after a failed call.
        let has_failed = message["stopReason"] == "error" || message["stopReason"] == "aborted";
        said.failure = has_failed.then(|| message["errorMessage"].as_str().unwrap_or_default().to_owned());
    }
    // The other events repeat these, piece by piece or all together.
    matches!(kind, "message_end" | "compaction_end" | "auto_retry_start") && message["role"] != "system"
}
