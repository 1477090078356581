//! Which requests pass: inference on the declared model, with nothing that has the provider reach out.

use serde_json::{Map, Value};

use crate::config::Protocol;

/// Keys that bring in hosted tools, other models or stored prompts, or whose tokens no answer reports.
#[rustfmt::skip]
const REFUSED_KEYS: &[&str] = &[
    "background", "container", "data_sources", "fallbacks", "mcp_servers", "models", "plugins", "preset", "prompt",
];

/// The types of tool that the agent itself carries out. Anthropic's end in a date.
#[rustfmt::skip]
const LOCAL_TOOLS: &[&str] = &[
    "apply_patch", "bash", "custom", "function", "local_shell", "memory", "namespace", "text_editor", "tool_search",
];

/// The protocol whose inference endpoint is at `path`.
pub(super) fn endpoint(path: &str) -> Option<Protocol> {
    let path = path.strip_prefix("/v1").unwrap_or(path);
    [Protocol::Messages, Protocol::Chat, Protocol::Responses].into_iter().find(|protocol| protocol.path() == path)
}

/// The request to send on, or why there is none. The provider gets this value, never the bytes that it came from.
pub(super) fn admit(body: &[u8], model: &str) -> Result<Value, String> {
    let mut request: Map<String, Value> =
        serde_json::from_slice(body).map_err(|error| format!("the body is no JSON object: {error}"))?;
    if request.entry("model").or_insert_with(|| model.into()) != model {
        return Err(format!("only the model `{model}` is declared for this step"));
    }
    for (key, value) in &request {
        // Some servers read keys without regard to case.
        let is_odd = !key.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
        let is_on =
            !matches!(value, Value::Null | Value::Bool(false)) && value.as_array().is_none_or(|it| !it.is_empty());
        if is_odd || is_on && (REFUSED_KEYS.contains(&key.as_str()) || key.contains("search")) {
            return Err(format!("`{key:.60}` is not allowed"));
        }
    }
    let request = Value::Object(request);
    for part in [&request, &request["messages"], &request["input"], &request["system"], &request["instructions"]] {
        check_content(part)?;
    }
    Ok(request)
}

/// Walks messages and their parts, and stays out of the arguments of tool calls, which are the model's own data.
fn check_content(content: &Value) -> Result<(), String> {
    let part = match content {
        Value::Array(parts) => return parts.iter().try_for_each(check_content),
        Value::Object(part) => part,
        _ => return Ok(()),
    };
    for (key, value) in part.iter().filter(|(_, value)| !value.is_null()) {
        match (key.as_str(), value) {
            ("tools", Value::Array(tools)) => tools.iter().try_for_each(check_tool)?,
            ("tools" | "definition", tool) => check_tool(tool)?,
            ("file_id", _) => return Err("files that the provider stores are not allowed".into()),
            (_, Value::String(url)) if (key.ends_with("url") || key == "file_data") && is_remote(url) => {
                return Err("the provider may not fetch a URL; send the content itself".into());
            }
            ("content" | "output" | "source" | "file" | "tool", _) => check_content(value)?,
            _ if key.ends_with("_url") => check_content(value)?,
            _ => {}
        }
    }
    Ok(())
}

fn is_remote(url: &str) -> bool {
    !url.starts_with("data:") && url.contains(':')
}

fn check_tool(tool: &Value) -> Result<(), String> {
    let is_local = match tool["type"].as_str() {
        None => tool["type"].is_null() && tool["name"].is_string(),
        Some("shell") => tool["environment"]["type"] == "local",
        Some(kind) => LOCAL_TOOLS.contains(&kind.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_')),
    };
    if !is_local {
        return Err(format!("the hosted tool {:.60} is not allowed", tool["type"].to_string()));
    }
    tool["tools"].as_array().into_iter().flatten().try_for_each(check_tool)
}
