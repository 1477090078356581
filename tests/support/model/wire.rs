//! One turn of a script in the form that each protocol gives it.

use serde_json::{Value, json};

use super::{Received, Turn};

#[derive(Clone, Copy)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Usage {
    /// OpenAI counts cached tokens as input too.
    fn openai(self, input: &str, output: &str) -> Value {
        let all = self.input + self.cache_read + self.cache_write;
        json!({
            input: all,
            format!("{input}_details"): {"cached_tokens": self.cache_read, "cache_write_tokens": self.cache_write},
            output: self.output,
            format!("{output}_details"): {"reasoning_tokens": 2},
            "total_tokens": all + self.output,
        })
    }
}

pub fn whole(request: &Received, turn: &Turn, number: usize, usage: Usage) -> Value {
    let (id, call_id, model) = (format!("msg_{number}"), format!("call_{number}"), &request.body["model"]);
    let (text, call) = match turn {
        Turn::Call(name, arguments) => ("", Some((name, arguments))),
        Turn::Say(text) | Turn::Cut(text) | Turn::Fail(_, text) => (text.as_str(), None),
        Turn::Silence => unreachable!("silence has no form"),
    };
    if request.path.starts_with("/v1/messages") {
        let (block, stop) = match call {
            Some((name, input)) => {
                (json!({"type": "tool_use", "id": call_id, "name": name, "input": input}), "tool_use")
            }
            None => (json!({"type": "text", "text": text}), "end_turn"),
        };
        let usage = json!({
            "input_tokens": usage.input,
            "output_tokens": usage.output,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write,
        });
        json!({"type": "message", "id": id, "role": "assistant", "model": model, "content": [block],
            "stop_reason": stop, "usage": usage})
    } else if request.path == "/v1/chat/completions" {
        let (message, stop) = match call {
            Some((name, arguments)) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let call = json!({"index": 0, "id": call_id, "type": "function", "function": function});
                (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
            }
            None => (json!({"role": "assistant", "content": text}), "stop"),
        };
        json!({"id": id, "model": model, "choices": [{"index": 0, "message": message, "finish_reason": stop}],
            "usage": usage.openai("prompt_tokens", "completion_tokens")})
    } else {
        let item = match call {
            Some((name, arguments)) => json!({"type": "function_call", "id": format!("fc_{number}"),
                "call_id": call_id, "name": name, "arguments": arguments.to_string()}),
            None => json!({"type": "message", "id": id, "role": "assistant", "status": "completed",
                "content": [{"type": "output_text", "text": text, "annotations": []}]}),
        };
        json!({"id": format!("resp_{number}"), "model": model, "status": "completed", "error": null, "output": [item],
            "usage": usage.openai("input_tokens", "output_tokens")})
    }
}

pub fn stream(request: &Received, turn: &Turn, number: usize, usage: Usage) -> String {
    let answer = whole(request, turn, number, usage);
    let (mut events, closing) = match request.path.as_str() {
        "/v1/chat/completions" => chat_events(&answer, request.body["stream_options"]["include_usage"] == true),
        "/v1/responses" => responses_events(&answer),
        _ => messages_events(&answer),
    };
    if !matches!(turn, Turn::Cut(_)) {
        events.extend(closing);
    }
    let line = |event: &Value| match (event.as_str(), event["type"].as_str()) {
        (Some(text), _) => format!("data: {text}\n\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    };
    [": queued\n\n".to_owned()].into_iter().chain(events.iter().map(line)).collect()
}

/// Those up to the end of the content, and those after it.
type Events = (Vec<Value>, Vec<Value>);

fn messages_events(answer: &Value) -> Events {
    let (mut start, mut block) = (answer.clone(), answer["content"][0].clone());
    (start["content"], start["stop_reason"], start["usage"]["output_tokens"]) = (json!([]), Value::Null, json!(1));
    let delta = match block["type"] == "text" {
        true => json!({"type": "text_delta", "text": std::mem::replace(&mut block["text"], json!(""))}),
        false => {
            let input = std::mem::replace(&mut block["input"], json!({}));
            json!({"type": "input_json_delta", "partial_json": input.to_string()})
        }
    };
    let opening = vec![
        json!({"type": "message_start", "message": start}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
    ];
    let usage = json!({"output_tokens": answer["usage"]["output_tokens"]});
    let closing = vec![
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": answer["stop_reason"]}, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    (opening, closing)
}

fn chat_events(answer: &Value, with_usage: bool) -> Events {
    let choice = &answer["choices"][0];
    let chunk = |delta: &Value, stop: &Value| json!({"id": answer["id"], "choices": [{"index": 0, "delta": delta, "finish_reason": stop}]});
    let mut closing = vec![chunk(&json!({}), &choice["finish_reason"])];
    closing.extend(with_usage.then(|| json!({"id": answer["id"], "choices": [], "usage": answer["usage"]})));
    closing.push("[DONE]".into());
    (vec![chunk(&choice["message"], &Value::Null)], closing)
}

fn responses_events(answer: &Value) -> Events {
    let item = &answer["output"][0];
    let mut empty = item.clone();
    let (kind, delta) = match item["type"] == "message" {
        true => ("response.output_text.delta", std::mem::replace(&mut empty["content"], json!([]))[0]["text"].take()),
        false => ("response.function_call_arguments.delta", std::mem::replace(&mut empty["arguments"], json!(""))),
    };
    let opening = vec![
        json!({"type": "response.created", "response": {"id": answer["id"], "error": null}}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": empty}),
        json!({"type": kind, "output_index": 0, "content_index": 0, "item_id": item["id"], "delta": delta}),
    ];
    let closing = vec![
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": answer}),
    ];
    (opening, closing)
}
