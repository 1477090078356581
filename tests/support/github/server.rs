//! The HTTP side of the fake: it reads a request, lets the hook step in, and records the exchange.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{REPOSITORY, TOKEN, World, ci_routes, routes};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As GitHub's API description has it, such as `/repos/acme/widgets/issues/1`.
    pub path: String,
    pub query: HashMap<String, String>,
    pub body: Value,
}

impl Request {
    /// The path under the repository, such as `issues/1`.
    pub fn route(&self) -> &str {
        self.path.strip_prefix(&format!("/repos/{REPOSITORY}")).unwrap_or(&self.path).trim_start_matches('/')
    }

    /// Such as `GET issues/1`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.route())
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET" && self.path != "/graphql"
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"message": message, "documentation_url": "https://docs.github.com/rest"}))
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

pub enum Fault {
    /// The request has no effect, and gets this reply.
    Instead(Reply),
    /// The request takes effect, and gets a 502.
    LostReply,
}

#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Request,
    pub reply: Reply,
    /// The reply came from a [`Fault`].
    pub injected: bool,
}

/// The server stops when this is dropped.
pub struct Running {
    pub address: SocketAddr,
    _stop: oneshot::Sender<()>,
}

pub fn start(world: Arc<Mutex<World>>) -> Running {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    let (stop, stopped) = oneshot::channel();
    let accept = async move {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        while let Ok((stream, _)) = listener.accept().await {
            let world = world.clone();
            let service = hyper::service::service_fn(move |request| serve(world.clone(), request));
            tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    };
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.spawn(accept);
        let _dropped = runtime.block_on(stopped);
    });
    Running { address, _stop: stop }
}

async fn serve(world: Arc<Mutex<World>>, http: http::Request<Incoming>) -> hyper::Result<http::Response<Full<Bytes>>> {
    let (head, body) = http.into_parts();
    let body = body.collect().await?.to_bytes();
    let url = reqwest::Url::parse(&format!("http://fake{}", head.uri)).unwrap();
    let has_login = |login: String| {
        head.headers.get("authorization").is_some_and(|it| *it == login) && !world.lock().unwrap().token_has_expired
    };
    if url.path() == "/log" {
        return Ok(http::Response::new(ci_routes::LOG.into()));
    }
    if let Some(path) = url.path().strip_prefix("/git") {
        if !has_login(format!("Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}")))) {
            return Ok(http::Response::builder().status(403).body("Bad credentials".into()).unwrap());
        }
        let mut world = world.lock().unwrap();
        world.git_contacts += usize::from(path == "/info/refs");
        return Ok(world.remote().serve(&head, path, &body));
    }
    let path = match url.path() {
        "/api/graphql" => "/graphql",
        path => path.strip_prefix("/api/v3").filter(|rest| rest.starts_with("/repos/")).unwrap_or("/unknown"),
    };
    let request = Request {
        method: head.method.to_string(),
        path: path.to_owned(),
        query: url.query_pairs().into_owned().collect(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    };
    let authorised = has_login(format!("Bearer {TOKEN}"));
    let reply =
        if authorised { answer(&mut world.lock().unwrap(), request) } else { Reply::error(401, "Bad credentials") };

    let mut response = http::Response::builder().status(reply.status).header("content-type", "application/json");
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    Ok(response.body(reply.body.to_string().into()).unwrap())
}

fn answer(world: &mut World, request: Request) -> Reply {
    let mut hook = world.hook.take();
    let fault = hook.as_mut().and_then(|hook| hook(&request, world));
    world.hook = hook;
    let injected = fault.is_some();
    let reply = match fault {
        None => routes::answer(world, &request),
        Some(Fault::Instead(reply)) => reply,
        Some(Fault::LostReply) => {
            routes::answer(world, &request);
            Reply::error(502, "Server Error")
        }
    };
    world.exchanges.push(Exchange { request, reply: reply.clone(), injected });
    reply
}
