//! The agent's side of the gateway: connections in, replies out.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::stream::{self, FuturesUnordered, StreamExt};
use http::{HeaderMap, Request, Response, StatusCode};
use http_body_util::StreamBody;
use http_body_util::combinators::BoxBody;
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::Gateway;
use crate::sandbox::Port;

const MOST_CONNECTIONS: usize = 64;
/// Also the most calls by which a session can overshoot its budget.
const MOST_CALLS_AT_ONCE: usize = 8;
/// How long the counts of calls that are under way are waited for, once the agent is gone.
const GRACE: Duration = Duration::from_secs(2);

type Body = BoxBody<Bytes, Infallible>;

/// The way back to the agent, which may have hung up.
pub(super) struct Reply(oneshot::Sender<Response<Body>>);

impl Reply {
    pub fn whole(self, status: StatusCode, headers: HeaderMap, body: impl Into<Bytes>) {
        self.send(status, headers, BoxBody::new(http_body_util::Full::new(body.into())));
    }

    /// The body ends when the sender is dropped.
    pub fn streamed(self, headers: HeaderMap) -> mpsc::UnboundedSender<String> {
        let (sender, mut pieces) = mpsc::unbounded_channel::<String>();
        let frames = stream::poll_fn(move |context| pieces.poll_recv(context)).map(|it| Ok(Frame::data(it.into())));
        self.send(StatusCode::OK, headers, BoxBody::new(StreamBody::new(frames)));
        sender
    }

    /// The gateway's own error, in a form that clients of all three protocols read.
    pub fn error(self, status: StatusCode, message: &str) {
        let kind = if status.is_server_error() { "api_error" } else { "invalid_request_error" };
        let body = serde_json::json!({"type": "error", "error": {"type": kind, "message": format!("orbi: {message}")}});
        let json = (http::header::CONTENT_TYPE, http::HeaderValue::from_static("application/json"));
        let mut headers = HeaderMap::from_iter([json]);
        if status.is_client_error() {
            // Claude Code would try a refused key for three minutes.
            headers.insert("x-should-retry", http::HeaderValue::from_static("false"));
        }
        self.whole(status, headers, body.to_string());
    }

    fn send(self, status: StatusCode, headers: HeaderMap, body: Body) {
        let mut response = Response::new(body);
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        let _hung_up = self.0.send(response);
    }
}

impl Gateway<'_> {
    /// Answers on `port` for as long as `agent` runs.
    ///
    /// A call is no part of its connection: when the agent hangs up, the answer is still read for its counts.
    pub async fn serve<T>(&self, port: Port, agent: impl Future<Output = Result<T>>) -> Result<T> {
        let (sender, mut requests) = mpsc::unbounded_channel();
        let mut accepting = pin!(accept(port, sender));
        let mut agent = pin!(agent);
        let mut calls = FuturesUnordered::new();
        let ended = loop {
            tokio::select! {
                ended = &mut agent => break ended,
                Err(error) = &mut accepting => return Err(error).context("the gateway cannot take connections"),
                Some((request, reply)) = requests.recv(), if calls.len() < MOST_CALLS_AT_ONCE => {
                    calls.push(self.call(request, reply));
                }
                Some(()) = calls.next() => {}
            }
        };
        let _cut_short = tokio::time::timeout(GRACE, calls.count()).await;
        ended
    }
}

type Requests = mpsc::UnboundedSender<(Request<Incoming>, Reply)>;

async fn accept(port: Port, requests: Requests) -> std::io::Result<Infallible> {
    let listener = port.listener().await?;
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(connections.spawn(converse(stream, requests.clone()))),
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
                Err(error) => return Err(error),
            },
            Some(_) = connections.join_next() => {}
        }
    }
}

async fn converse(stream: TcpStream, requests: Requests) -> Result<()> {
    stream.set_nodelay(true)?;
    let service = hyper::service::service_fn(|request| {
        let (reply, response) = oneshot::channel();
        let _session_over = requests.send((request, Reply(reply)));
        response
    });
    Ok(http1::Builder::new().half_close(true).serve_connection(TokioIo::new(stream), service).await?)
}
