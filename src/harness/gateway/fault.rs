//! Whose fault a failed call is. The provider's makes a run void; the agent's counts against it.

use std::sync::LazyLock;

use http::StatusCode;
use regex::Regex;
use serde_json::Value;

/// Some providers answer these with 400, as if the request were at fault.
static ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let money = "credit balance|insufficient.(balance|credit|fund)|quota|billing|usage limit";
    let access = "api.key|organization|model.not.(found|exist)|(invalid|unknown|not a valid) model";
    Regex::new(&format!("(?i){money}|{access}")).expect("a valid pattern")
});
/// Some providers answer this with 500, or in the middle of a stream.
static TOO_LONG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)context.(length|window|size)|prompt is too long").expect("a valid pattern"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Provider(String),
    Agent(String),
}

impl Fault {
    /// For a failure that came with `status`, which is 200 for one inside a stream. `body` holds no key.
    pub(super) fn of(status: StatusCode, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = [&json["response"]["error"], &json["error"], &json].into_iter().find(|it| !it.is_null());
        // A failed response repeats the request's instructions and tools, whose words must not decide.
        let said = error.map_or_else(|| body.to_owned(), Value::to_string);
        let message = error.and_then(|error| error["message"].as_str().or(error.as_str())).unwrap_or(&said);
        let reason = match status {
            StatusCode::OK => format!("the provider's answer broke off: {message:.300}"),
            _ => format!("the provider answered {}: {message:.300}", status.as_u16()),
        };
        let is_agents = match status.as_u16() {
            400 | 413 | 422 => TOO_LONG.is_match(&said) || !ACCOUNT.is_match(&said),
            200 => TOO_LONG.is_match(&said) || said.contains("\"invalid_") && !ACCOUNT.is_match(&said),
            500 => TOO_LONG.is_match(&said),
            _ => false,
        };
        if is_agents { Self::Agent(reason) } else { Self::Provider(reason) }
    }
}

/// A chat that ends in good form, though its provider broke it off. DeepSeek does so when it is overloaded.
pub(super) fn interruption(answer: &Value) -> Option<Fault> {
    let mut reasons = answer["choices"].as_array()?.iter().filter_map(|choice| choice["finish_reason"].as_str());
    let reason = reasons.find(|reason| ["aborted", "error", "insufficient_system_resource"].contains(reason))?;
    Some(Fault::Provider(format!("the provider's answer broke off: {reason}")))
}
