//! The variables that `pass_env` takes from the caller, and keeping their values out of every output.

use crate::sandbox::{Variables, from_caller};

/// Shorter values are flags and ports, and hiding them would garble every log.
const SHORTEST_IN_LOG: usize = 4;
/// Globs match test ids, so only what could well be a secret is hidden there.
const SHORTEST_IN_ID: usize = 8;

#[derive(Clone, Default, serde::Serialize)]
pub(super) struct Secrets(pub Variables);

impl Secrets {
    pub fn from_caller(names: &[String]) -> Self {
        Self(from_caller(names.iter().map(String::as_str)))
    }

    pub fn redact_log(&self, log: String) -> String {
        self.redact(log, SHORTEST_IN_LOG)
    }

    pub fn redact_id(&self, id: String) -> String {
        self.redact(id, SHORTEST_IN_ID)
    }

    fn redact(&self, text: String, shortest: usize) -> String {
        let mut values: Vec<_> = self.0.values().flat_map(|value| value.lines()).map(str::trim).collect();
        values.retain(|value| value.len() >= shortest);
        // A value inside another must not leave the rest of that one showing.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.into_iter().fold(text, |text, value| text.replace(value, "***"))
    }
}
