//! Reads the counts of tokens from an answer, whole or event by event, alike for every protocol.

use serde_json::Value;

use super::Tokens;
use crate::config::Protocol;

/// For the estimate that stands in where a provider gave no count.
const BYTES_PER_TOKEN: usize = 4;

/// What is known of one answer so far.
pub(super) struct Reading {
    protocol: Protocol,
    reported: Tokens,
    /// What Anthropic spent on summarising the conversation, which its totals leave out.
    compaction: Tokens,
    /// Whether `reported` is the provider's last word.
    is_final: bool,
    /// Of text, reasoning and tool calls.
    bytes_generated: usize,
    /// Whether the model came to its end.
    pub is_complete: bool,
}

impl Reading {
    pub fn new(protocol: Protocol) -> Self {
        let (reported, compaction) = Default::default();
        Self { protocol, reported, compaction, is_final: false, bytes_generated: 0, is_complete: false }
    }

    pub fn whole(&mut self, answer: &Value) {
        self.is_final = self.count(&answer["usage"]);
        self.is_complete = true;
        self.bytes_generated = ["content", "choices", "output"].iter().map(|key| text_bytes(&answer[key])).sum();
    }

    pub fn event(&mut self, event: &Value) {
        self.bytes_generated += text_bytes(&event["delta"]);
        match (self.protocol, event["type"].as_str().unwrap_or_default()) {
            (Protocol::Messages, "message_start") => drop(self.count(&event["message"]["usage"])),
            (Protocol::Messages, "message_delta") => self.is_final |= self.count(&event["usage"]),
            (Protocol::Messages, "message_stop") => self.is_complete = true,
            (Protocol::Responses, kind @ ("response.completed" | "response.incomplete" | "response.failed")) => {
                self.is_final = self.count(&event["response"]["usage"]);
                self.is_complete = kind != "response.failed";
            }
            (Protocol::Chat, _) => {
                for choice in event["choices"].as_array().into_iter().flatten() {
                    self.bytes_generated += text_bytes(&choice["delta"]);
                    self.is_complete |= choice["finish_reason"].is_string();
                }
                self.is_final |= self.count(&event["usage"]);
            }
            _ => {}
        }
    }

    /// Counts are running totals, so a later one replaces an earlier one. Gives whether there were any.
    fn count(&mut self, usage: &Value) -> bool {
        let at = |pointer: &str| usage.pointer(pointer).and_then(Value::as_u64);
        let (input, output) = match self.protocol {
            Protocol::Chat => ("/prompt_tokens", "/completion_tokens"),
            Protocol::Messages | Protocol::Responses => ("/input_tokens", "/output_tokens"),
        };
        let detail = |name: &str| at(&format!("{input}_details/{name}"));
        let cache_read = at("/cache_read_input_tokens").or(detail("cached_tokens")).or(at("/prompt_cache_hit_tokens"));
        let cache_write = at("/cache_creation_input_tokens").or(detail("cache_write_tokens"));
        let known = self.reported;
        let (cache_read, cache_write) = (cache_read.unwrap_or(0), cache_write.unwrap_or(0));
        let (all_input, output) = (at(input), at(output));
        if all_input.or(output).is_none() {
            return false;
        }
        self.reported = match self.protocol {
            // The closing event may leave out, or zero, what the opening one gave.
            Protocol::Messages if all_input.unwrap_or(0) == 0 && cache_read == 0 && cache_write == 0 => known,
            Protocol::Messages => Tokens {
                input: all_input.unwrap_or(known.input),
                cache_read: cache_read.max(known.cache_read),
                cache_write: cache_write.max(known.cache_write),
                ..known
            },
            // Here the input includes what was cached.
            Protocol::Chat | Protocol::Responses => {
                let input = all_input.unwrap_or(0).saturating_sub(cache_read).saturating_sub(cache_write);
                Tokens { input, cache_read, cache_write, ..known }
            }
        };
        self.reported.output = output.unwrap_or(known.output);
        if let Some(steps) = usage["iterations"].as_array() {
            let spent = |step| {
                let mut reading = Self::new(self.protocol);
                reading.count(step);
                reading.reported
            };
            self.compaction = steps.iter().filter(|step| step["type"] == "compaction").map(spent).sum();
        }
        true
    }

    /// The tokens, and whether an estimate is among them. `None` when the model never began.
    pub fn tokens(&self, request_bytes: impl FnOnce() -> usize) -> Option<(Tokens, bool)> {
        if self.is_final {
            return Some((self.reported + self.compaction, false));
        }
        if self.reported.total() == 0 && self.bytes_generated == 0 && !self.is_complete {
            return None;
        }
        let estimate = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let mut tokens = self.reported;
        if tokens.total() == tokens.output {
            tokens.input = estimate(request_bytes());
        }
        tokens.output = tokens.output.max(estimate(self.bytes_generated));
        Some((tokens + self.compaction, true))
    }
}

fn text_bytes(value: &Value) -> usize {
    let is_label = |key: &str| ["type", "role", "id", "signature", "stop_reason", "finish_reason"].contains(&key);
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(map) => map.iter().filter(|(key, _)| !is_label(key)).map(|(_, value)| text_bytes(value)).sum(),
        _ => 0,
    }
}

/// Whether an event, or an answer with the status 200, reports a failure.
pub(super) fn is_failure(answer: &Value) -> bool {
    !answer["error"].is_null() || answer["type"] == "error" || answer["type"] == "response.failed"
}
