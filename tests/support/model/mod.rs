//! A model server on loopback that follows a script, in all three protocols, streamed or not.

mod wire;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// The provider's key, which no agent may see.
pub const KEY: &str = "dummy-key-5f0c1b7e92d4";
pub const KEY_VARIABLE: &str = "SCRIPTED_KEY";

/// The answer to one request.
#[derive(Clone, Debug)]
pub enum Turn {
    Say(String),
    /// A tool's name and its arguments.
    Call(&'static str, Value),
    /// A status, and the error's message.
    Fail(u16, String),
    /// A stream that ends after this text, before its counts.
    Cut(String),
    /// No answer, on a connection that stays open.
    Silence,
}

impl Turn {
    pub fn say(text: &str) -> Self {
        Self::Say(text.into())
    }
}

#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Default)]
struct State {
    script: Vec<Turn>,
    received: Vec<Received>,
    sent: Vec<wire::Usage>,
    waiting: Vec<TcpStream>,
}

pub struct Model {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    /// The last turn answers every later request too.
    pub fn start(script: impl Into<Vec<Turn>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { script: script.into(), ..State::default() }));
        let shared = state.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = answer(&stream, &shared)));
        Self { url, state }
    }

    /// The line of `config.yml` that declares this server as the provider `name`.
    pub fn provider(&self, name: &str, protocols: &str) -> String {
        let prices = "{m: {input: 1, output: 10, cache_read: 0.1, cache_write: 2}}";
        let keys = format!("url: '{}', protocols: [{protocols}], key_env: {KEY_VARIABLE}, prices: {prices}", self.url);
        format!("providers: {{{name}: {{{keys}}}}}\n")
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.lock().unwrap().received.clone()
    }

    /// The sum of the counts that it has sent, as a record has them.
    pub fn tokens(&self) -> Value {
        let state = self.state.lock().unwrap();
        let sum = |kind: fn(&wire::Usage) -> u64| state.sent.iter().map(kind).sum::<u64>();
        json!({
            "input": sum(|usage| usage.input),
            "output": sum(|usage| usage.output),
            "cache_read": sum(|usage| usage.cache_read),
            "cache_write": sum(|usage| usage.cache_write),
        })
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let request = read_request(stream)?;
    let mut state = state.lock().unwrap();
    let number = state.received.len();
    let turn = state.script[number.min(state.script.len() - 1)].clone();
    if matches!(turn, Turn::Silence) {
        state.waiting.push(stream.try_clone().ok()?);
        state.received.push(request);
        return None;
    }
    let usage = wire::Usage { input: 100 + number as u64, output: 7, cache_read: 1000, cache_write: 30 };
    let (status, kind, body) = match &turn {
        Turn::Fail(status, message) => {
            (*status, "application/json", json!({"type": "error", "error": {"message": message}}).to_string())
        }
        _ if request.body["stream"] == true => (200, "text/event-stream", wire::stream(&request, &turn, number, usage)),
        _ => (200, "application/json", wire::whole(&request, &turn, number, usage).to_string()),
    };
    state.sent.extend(matches!(turn, Turn::Say(_) | Turn::Call(..)).then_some(usage));
    state.received.push(request);
    stream.set_nodelay(true).ok()?;
    write!(stream, "HTTP/1.1 {status} Scripted\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n").ok()?;
    // Pieces that end in the middle of events and of characters.
    body.as_bytes().chunks(61).try_for_each(|piece| stream.write_all(piece)).ok()
}

fn read_request(stream: &TcpStream) -> Option<Received> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Received { path, headers, body: serde_json::from_slice(&body).ok()? })
}
