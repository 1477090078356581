//! One model call: admitted, sent on, relayed back and counted.

use std::pin::pin;

use bytes::Bytes;
use eventsource_stream::Eventsource;
use futures_util::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{Method, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Incoming};
use serde_json::Value;

use super::admit::{admit, endpoint};
use super::collapse::collapse;
use super::fault::interruption;
use super::server::Reply;
use super::upstream::headers_for_agent;
use super::usage::{Reading, is_failure};
use super::{Fault, Gateway};
use crate::config::Protocol;
use crate::git::ByteSlice;

const MOST_BYTES: usize = 64 << 20;
const END_OF_CHAT: &str = "[DONE]";
const KEEP_ALIVE: &str = ": keep-alive\n\n";

impl Gateway<'_> {
    pub(super) async fn call(&self, request: Request<Incoming>, reply: Reply) {
        let (head, body) = request.into_parts();
        let Some(path) = head.uri.path().strip_prefix(&self.prefix) else {
            return self.not_found(reply, "this is not the URL of a session");
        };
        let protocol = endpoint(path).filter(|&protocol| head.method == Method::POST && self.upstream.speaks(protocol));
        let Some(protocol) = protocol else {
            let paths: Vec<_> = self.upstream.provider.urls.keys().map(|protocol| protocol.path()).collect();
            return self.not_found(reply, &format!("only POST to {} passes", paths.join(" or ")));
        };
        let admitted = match whole(body).await {
            Ok(body) => admit(&body, &self.upstream.model.name),
            Err(error) => Err(format!("the body cannot be read: {error}")),
        };
        match admitted {
            Err(reason) => {
                self.tally.borrow_mut().refuse(&reason);
                reply.error(StatusCode::BAD_REQUEST, &reason);
            }
            Ok(_) if self.meter.is_spent() => {
                self.tally.borrow_mut().budget_spent = true;
                self.out_of_budget.notify_one();
                reply.error(StatusCode::BAD_REQUEST, "the run's budget of tokens is spent");
            }
            Ok(request) => self.send_on(protocol, head, request, reply).await,
        }
    }

    /// It is no fault yet, since agents try endpoints that they can do without.
    fn not_found(&self, reply: Reply, reason: &str) {
        self.tally.borrow_mut().note_refusal(reason);
        reply.error(StatusCode::NOT_FOUND, reason);
    }

    async fn send_on(&self, protocol: Protocol, head: Parts, mut request: Value, reply: Reply) {
        if let Some(keep) = self.collapse_observations {
            collapse(&mut request, protocol, keep);
        }
        // A streamed chat has no counts unless they are asked for.
        let hides_usage = protocol == Protocol::Chat
            && request["stream"] == true
            && request["stream_options"]["include_usage"] != true;
        if hides_usage {
            request["stream_options"] = serde_json::json!({"include_usage": true});
        }
        let number = {
            let mut tally = self.tally.borrow_mut();
            tally.sent += 1;
            tally.sent
        };
        self.meter.open_call();
        let response = match protocol {
            Protocol::Messages if self.collapse_observations.is_some() => self.send_collapsed(head, &mut request).await,
            _ => self.upstream.send(protocol, &head, &request).await,
        };
        let mut call = Call { gateway: self, reading: Reading::new(protocol), request, hides_usage };
        let fault = match response {
            Ok(response) if is_stream(&response) => call.relay_events(response, reply).await,
            Ok(response) => call.relay_whole(response, reply).await,
            Err(error) => Some(self.outage(reply, &format!("the provider cannot be reached: {error:#}"))),
        };
        self.tally.borrow_mut().settle(number, fault);
        drop(call);
        self.meter.close_call();
    }

    fn outage(&self, reply: Reply, reason: &str) -> Fault {
        let reason = self.upstream.redact_error(reason);
        reply.error(StatusCode::BAD_GATEWAY, &reason);
        Fault::Provider(reason)
    }
}

pub(super) async fn whole(body: impl Body<Error: std::error::Error + Send + Sync + 'static>) -> anyhow::Result<Bytes> {
    Ok(Limited::new(body, MOST_BYTES).collect().await.map_err(anyhow::Error::from_boxed)?.to_bytes())
}

fn is_stream(response: &reqwest::Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    response.status().is_success() && kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
}

/// Counts its tokens when it is dropped, so also when the session ends in the middle of it.
struct Call<'a> {
    gateway: &'a Gateway<'a>,
    reading: Reading,
    request: Value,
    /// Whether the gateway asked for a closing event that the agent does not expect.
    hides_usage: bool,
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let Some((tokens, is_estimate)) = self.reading.tokens(|| self.request.to_string().len()) else { return };
        self.gateway.meter.add(tokens);
        let mut tally = self.gateway.tally.borrow_mut();
        tally.tokens += tokens;
        tally.calls += 1;
        tally.estimated_calls += u32::from(is_estimate);
    }
}

impl Call<'_> {
    async fn relay_whole(&mut self, response: reqwest::Response, reply: Reply) -> Option<Fault> {
        let Gateway { upstream, .. } = self.gateway;
        let (status, headers) = (response.status(), headers_for_agent(&response));
        let body = match whole(reqwest::Body::from(response)).await {
            Ok(body) => String::from_utf8_lossy(&body).into_owned(),
            Err(error) => {
                return Some(self.gateway.outage(reply, &format!("the provider's answer broke off: {error}")));
            }
        };
        if status == StatusCode::UNAUTHORIZED {
            // The provider's own words may quote a part of the key.
            let variable = upstream.provider.key_env.as_deref().unwrap_or("`key_env`, which is not declared");
            let reason = format!("the provider answered 401: it does not accept the key in {variable}");
            reply.error(status, &reason);
            return Some(Fault::Provider(reason));
        }
        let answer: Value = serde_json::from_str(&body).unwrap_or_default();
        if status.is_client_error() || status.is_server_error() || is_failure(&answer) {
            let body = upstream.redact_error(&body);
            let fault = Fault::of(status, &body);
            reply.whole(status, headers, body);
            return Some(fault);
        }
        if !status.is_success() || !answer.is_object() {
            let reason = format!("the provider answered {} without a model's answer; check its `url`", status.as_u16());
            return Some(self.gateway.outage(reply, &reason));
        }
        self.reading.whole(&answer);
        reply.whole(status, headers, upstream.redact(body));
        interruption(&answer)
    }

    async fn relay_events(&mut self, response: reqwest::Response, reply: Reply) -> Option<Fault> {
        let Gateway { upstream, .. } = self.gateway;
        let agent = reply.streamed(headers_for_agent(&response));
        // The parser drops the comments by which a busy provider keeps its clients from giving up.
        let bytes = response.bytes_stream().inspect(|piece| {
            if piece.as_ref().is_ok_and(|piece| piece.lines().any(|line| line.starts_with(b":"))) {
                let _hung_up = agent.send(KEEP_ALIVE.into());
            }
        });
        // Some servers leave their last event open.
        let bytes = bytes.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]));
        let mut events = pin!(bytes.eventsource());
        let mut fault = None;
        while let Some(Ok(event)) = events.next().await {
            let json: Value = serde_json::from_str(&event.data).unwrap_or_default();
            self.reading.event(&json);
            fault = fault.or_else(|| interruption(&json));
            let is_end = event.data == END_OF_CHAT;
            self.reading.is_complete |= is_end;
            let data = if is_failure(&json) {
                let data = upstream.redact_error(&event.data);
                fault.get_or_insert_with(|| Fault::of(StatusCode::OK, &data));
                data
            } else if !is_end && json.is_null() || self.hides_usage && json["choices"] == Value::Array(Vec::new()) {
                continue;
            } else {
                upstream.redact(event.data)
            };
            let name = if event.event == "message" { String::new() } else { format!("event: {}\n", event.event) };
            let _hung_up = agent.send(format!("{name}data: {}\n\n", data.replace('\n', "\ndata: ")));
            // Whatever the agent sends next must find this call counted.
            if is_end || self.reading.is_complete && json["type"].is_string() {
                break;
            }
        }
        fault.or_else(|| (!self.reading.is_complete).then(|| Fault::Provider("the provider's answer broke off".into())))
    }
}
