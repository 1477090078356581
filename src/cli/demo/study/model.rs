//! A stand-in for a model on loopback, so that the scripted agents' tokens pass through the real gateway.

use anyhow::Result;
use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// Gives its URL. It answers until orbi ends.
pub async fn start() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)));
        }
    });
    Ok(url)
}

/// Says nothing, and charges for all the tokens that the request allows.
async fn answer(request: Request<Incoming>) -> Result<Response<Full<Bytes>>> {
    let request: Value = serde_json::from_slice(&request.collect().await?.to_bytes())?;
    let output = request["max_tokens"].as_u64().unwrap_or_default();
    let answer = json!({
        "choices": [{"message": {"role": "assistant", "content": ""}, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": output * 40,
            "prompt_tokens_details": {"cached_tokens": output * 32},
            "completion_tokens": output,
        },
    });
    Ok(Response::builder().header(CONTENT_TYPE, "application/json").body(answer.to_string().into())?)
}
