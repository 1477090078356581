//! Keeps a collapsed conversation going where the model's thinking is bound to all that came before it.
//!
//! Newer Claude models refuse thinking that follows a changed tool result, unless they are told to drop it. Other
//! models and servers refuse that very setting, so it is sent only once the provider has asked for it.

use anyhow::Result;
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use serde_json::{Value, json};

use super::Gateway;
use crate::config::Protocol::Messages;
use crate::git::ByteSlice;

const SETTING: &str = "prefix_mismatch_behavior";
const BETA: &str = "thinking-binding-controls-2026-08-01";

impl Gateway<'_> {
    pub(super) async fn send_collapsed(&self, mut head: Parts, request: &mut Value) -> Result<reqwest::Response> {
        if !self.drops_thinking.get() {
            let response = self.upstream.send(Messages, &head, request).await?;
            if response.status() != StatusCode::BAD_REQUEST {
                return Ok(response);
            }
            let (parts, body) = http::Response::<reqwest::Body>::from(response).into_parts();
            let body = super::call::whole(body).await?;
            if !body.contains_str(SETTING) {
                return Ok(http::Response::from_parts(parts, body).into());
            }
            self.drops_thinking.set(true);
        }
        if !request["thinking"].is_object() {
            // These models think by default.
            request["thinking"] = json!({"type": "adaptive"});
        }
        request["thinking"]["block_binding"] = json!({SETTING: "drop_block"});
        let betas = head.headers.get_all("anthropic-beta").iter().filter_map(|value| value.to_str().ok());
        let betas: Vec<_> = betas.flat_map(|it| it.split(',')).filter(|it| it.trim() != BETA).chain([BETA]).collect();
        let betas = HeaderValue::try_from(betas.join(","))?;
        head.headers.insert("anthropic-beta", betas);
        self.upstream.send(Messages, &head, request).await
    }
}
