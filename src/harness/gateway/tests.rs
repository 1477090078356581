//! The gateway's decisions, on the forms that requests and answers take.

use std::num::NonZeroU32;

use http::StatusCode;
use serde_json::{Value, json};

use super::admit::admit;
use super::collapse::collapse;
use super::fault::interruption;
use super::usage::Reading;
use super::{Fault, Tally, Tokens};
use crate::config::Price;
use crate::config::Protocol::{self, Chat, Messages, Responses};

fn admitted(request: &Value) -> Result<Value, String> {
    admit(request.to_string().as_bytes(), "m")
}

#[test]
fn nothing_passes_that_has_the_provider_reach_out() {
    let user = |part: Value| json!([{"role": "user", "content": [part]}]);
    let url = "https://example.com/fix.patch";
    let by_url = json!({"type": "document", "source": {"type": "url", "url": url}});
    let tools = ["web_search_20250305", "web_fetch_20250910", "code_execution_20250825", "mcp", "shell", "new_kind"];
    let requests = [
        json!({"model": "m:online"}),
        json!({"Model": "other"}),
        json!({"models": ["other"]}),
        json!({"web_search_options": {}}),
        json!({"mcp_servers": [{"url": url}]}),
        json!({"background": true}),
        json!({"tools": [{"google_search": {}}]}),
        json!({"tools": [{"type": "namespace", "tools": [{"type": "web_search"}]}]}),
        json!({"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]}),
        json!({"messages": user(json!({"type": "tool_addition", "tool": {"definition": {"type": tools[0]}}}))}),
        json!({"input": user(json!({"type": "input_file", "file_url": url}))}),
        json!({"input": user(json!({"type": "input_file", "file_id": "file-1"}))}),
        json!({"messages": user(json!({"type": "image_url", "image_url": {"url": url}}))}),
        json!({"messages": user(json!({"type": "tool_result", "content": [by_url]}))}),
    ];
    for request in requests.into_iter().chain(tools.map(|kind| json!({"tools": [{"type": kind}]}))) {
        assert!(admitted(&request).is_err(), "{request}");
    }
}

#[test]
fn local_tools_and_mere_mentions_of_urls_pass_unchanged() {
    let arguments = json!({"url": "https://example.com", "tools": [{"type": "web_search"}]});
    let request = json!({
        "model": "m",
        "mcp_servers": [],
        "tools": [{"name": "web_search", "input_schema": {}}, {"type": "bash_20250124"}, {"type": "function"}],
        "messages": [
            {"role": "user", "content": "https://example.com"},
            {"role": "assistant", "content": [{"type": "tool_use", "input": arguments}]},
            {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}]},
        ],
    });
    assert_eq!(admitted(&request), Ok(request));
}

#[test]
fn of_a_repeated_key_the_provider_sees_only_what_was_checked() {
    let request = admit(br#"{"model": "other", "tools": [{"type": "mcp"}], "model": "m", "tools": []}"#, "m");
    assert_eq!(request.unwrap().to_string(), r#"{"model":"m","tools":[]}"#);
}

/// A conversation in which each of the model's turns makes that many calls.
fn conversation(protocol: Protocol, turns: &[usize]) -> Value {
    let items = turns.iter().flat_map(|&calls| {
        let (call, result) = match protocol {
            Chat => (json!({"role": "assistant"}), json!({"role": "tool", "content": "whole"})),
            Responses => (json!({"type": "function_call"}), json!({"type": "function_call_output", "output": "whole"})),
            Messages => (
                json!({"role": "assistant", "content": []}),
                json!({"role": "user", "content": [{"type": "tool_result", "content": [{"text": "whole"}]}]}),
            ),
        };
        [call].into_iter().chain(vec![result; calls])
    });
    json!({if protocol == Responses { "input" } else { "messages" }: Value::from_iter(items)})
}

#[test]
fn old_results_collapse_in_batches_and_unseen_ones_never() {
    for protocol in [Messages, Chat, Responses] {
        let whole = |turns: &[usize]| {
            let mut request = conversation(protocol, turns);
            collapse(&mut request, protocol, NonZeroU32::new(5).unwrap());
            request.to_string().matches("whole").count()
        };
        let by_turn: Vec<_> = (4..=16).map(|turns| whole(&vec![1; turns])).collect();
        assert_eq!(by_turn, [4, 5, 6, 7, 8, 9, 5, 6, 7, 8, 9, 5, 6], "{protocol:?}");
        assert_eq!(whole(&[5, 20]), 20, "{protocol:?}");
    }
}

#[test]
fn a_failure_is_the_agents_only_when_its_request_was_at_fault() {
    let error = |message: &str| json!({"error": {"type": "invalid_request_error", "message": message}});
    let failed = |code: &str| json!({"response": {"instructions": "context window", "error": {"code": code}}});
    let cases = [
        (400, error("prompt is too long: 210000 tokens > 200000 maximum"), true),
        (400, error("messages: roles must alternate"), true),
        (500, error("the request exceeds the available context size"), true),
        (200, failed("context_length_exceeded"), true),
        (400, error("Your credit balance is too low"), false),
        (400, error("You have reached your specified workspace API usage limits"), false),
        (400, error("Model Not Exist"), false),
        (402, error("Insufficient Balance"), false),
        (404, error("no such model"), false),
        (429, error("too many tokens for the context window of a minute"), false),
        (529, error("Overloaded"), false),
        (200, json!({"type": "error", "error": {"type": "overloaded_error"}}), false),
        (200, failed("server_error"), false),
    ];
    for (status, body, is_agents) in cases {
        let fault = Fault::of(StatusCode::from_u16(status).unwrap(), &body.to_string());
        assert_eq!(matches!(fault, Fault::Agent(_)), is_agents, "{fault:?}");
    }
}

#[test]
fn a_chat_that_ends_for_lack_of_servers_is_an_outage() {
    let ended = |reason: &str| interruption(&json!({"choices": [{"finish_reason": reason}]}));
    for reason in ["insufficient_system_resource", "aborted"] {
        assert!(matches!(ended(reason), Some(Fault::Provider(_))), "{reason}");
    }
    assert_eq!(["stop", "length", "tool_calls"].map(ended), [None, None, None]);
}

#[test]
fn only_a_call_that_began_after_an_outage_ends_it() {
    let mut tally = Tally { sent: 2, ..Tally::default() };
    tally.settle(1, Some(Fault::Provider("down".into())));
    tally.settle(2, None);
    tally.refuse("a hosted tool");
    assert_eq!(tally.fault, Some(Fault::Provider("down".into())));
    tally.settle(3, None);
    assert_eq!(tally.fault, None);
}

#[test]
fn deepseeks_cache_hits_are_no_input() {
    let mut reading = Reading::new(Chat);
    reading.whole(&json!({"usage": {"prompt_tokens": 100, "prompt_cache_hit_tokens": 64, "completion_tokens": 5}}));
    assert_eq!(reading.tokens(|| 0), Some((Tokens { input: 36, output: 5, cache_read: 64, cache_write: 0 }, false)));
}

#[test]
fn anthropics_compaction_is_counted_once_beside_the_answer() {
    let compaction =
        json!({"type": "compaction", "input_tokens": 900, "output_tokens": 50, "cache_read_input_tokens": 7});
    let answer = json!({"type": "message", "input_tokens": 100, "output_tokens": 5});
    let usage = json!({"input_tokens": 100, "output_tokens": 5, "iterations": [compaction, answer]});
    let mut reading = Reading::new(Messages);
    for _ in 0..2 {
        reading.event(&json!({"type": "message_delta", "usage": usage}));
    }
    assert_eq!(reading.tokens(|| 0), Some((Tokens { input: 1000, output: 55, cache_read: 7, cache_write: 0 }, false)));
}

#[test]
fn an_answer_without_counts_is_estimated_so_that_a_budget_still_holds() {
    let mut reading = Reading::new(Chat);
    assert_eq!(reading.tokens(|| 400), None);
    reading.event(&json!({"choices": [{"delta": {"role": "assistant", "content": "12345678"}}]}));
    assert_eq!(reading.tokens(|| 400), Some((Tokens { input: 100, output: 2, ..Tokens::default() }, true)));
}

#[test]
fn a_missing_price_gives_no_cost_unless_its_tokens_were_not_used() {
    let price = Price { input: Some(2.0), output: Some(10.0), ..Price::default() };
    let tokens = Tokens { input: 500_000, output: 100_000, ..Tokens::default() };
    assert_eq!(tokens.cost(price), Some(2.0));
    assert_eq!(Tokens { cache_read: 1, ..tokens }.cost(price), None);
}
