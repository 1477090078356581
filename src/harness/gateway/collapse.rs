//! Replaces old tool results with a stub, in batches, so that most requests still start with the one before.

use std::num::NonZeroU32;

use serde_json::Value;

use crate::config::Protocol;

const STUB: &str = "[This old tool result was removed. Call the tool again if you need it.]";
const SMALLEST_BATCH: usize = 4;

const RESPONSES_RESULTS: &[&str] =
    &["apply_patch_call_output", "custom_tool_call_output", "function_call_output", "local_shell_call_output"];

/// Keeps the last `keep` results whole, and every result that the model has not seen yet.
pub(super) fn collapse(request: &mut Value, protocol: Protocol, keep: NonZeroU32) {
    let key = if protocol == Protocol::Responses { "input" } else { "messages" };
    let Some(items) = request.get_mut(key).and_then(Value::as_array_mut) else { return };
    let (seen, unseen) = {
        let is_models = |item: &Value| {
            item["role"] == "assistant" || item["type"].as_str().is_some_and(|kind| kind.ends_with("_call"))
        };
        let last_turn = items.iter().rposition(is_models).unwrap_or(0);
        items.split_at_mut(last_turn)
    };
    let (seen, unseen) = (results(seen, protocol), results(unseen, protocol));
    let keep = keep.get() as usize;
    let old = (seen.len() + unseen.len()).saturating_sub(keep).min(seen.len());
    let batch = keep.max(SMALLEST_BATCH);
    for result in seen.into_iter().take(old / batch * batch) {
        *result = STUB.into();
    }
}

/// The content of each tool result, oldest first.
fn results(items: &mut [Value], protocol: Protocol) -> Vec<&mut Value> {
    let items = items.iter_mut();
    match protocol {
        Protocol::Chat => items.filter(|it| it["role"] == "tool").filter_map(|it| it.get_mut("content")).collect(),
        Protocol::Responses => items
            .filter(|item| RESPONSES_RESULTS.iter().any(|kind| item["type"] == *kind))
            .filter_map(|item| item.get_mut("output"))
            .collect(),
        Protocol::Messages => items
            .filter_map(|message| message.get_mut("content")?.as_array_mut())
            .flatten()
            .filter(|block| block["type"] == "tool_result")
            .filter_map(|block| block.get_mut("content"))
            .collect(),
    }
}
