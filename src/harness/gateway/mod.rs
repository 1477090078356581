//! A workspace's only way out: a loopback proxy to one model, which holds the key and counts the tokens.

mod admit;
mod call;
mod collapse;
mod fault;
mod server;
#[cfg(test)]
mod tests;
mod thinking;
mod tokens;
mod upstream;
mod usage;

use std::cell::{Cell, RefCell};
use std::num::NonZeroU32;

use anyhow::Result;
pub use fault::Fault;
pub use tokens::{Meter, Tokens};
use tokio::sync::Notify;
pub use upstream::Upstream;

use crate::sandbox::Port;

/// Serves one session.
pub struct Gateway<'a> {
    /// What the agent takes for its provider's URL, with or without `/v1` after it.
    pub url: String,
    /// What every request's path starts with. On a port that other processes can reach, it is a secret.
    prefix: String,
    upstream: &'a Upstream,
    meter: &'a Meter,
    collapse_observations: Option<NonZeroU32>,
    /// Whether the provider has refused thinking because of a collapse.
    drops_thinking: Cell<bool>,
    tally: RefCell<Tally>,
    out_of_budget: Notify,
}

/// What a session's calls came to.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub tokens: Tokens,
    /// Requests that were sent on to the provider.
    pub sent: u32,
    /// Those that came to an end, good or bad, while the agent ran or just after.
    pub settled: u32,
    /// Those that it answered in full or in part.
    pub calls: u32,
    /// Those for which it gave no final count.
    pub estimated_calls: u32,
    /// What went wrong last, unless a call that began later went well.
    pub fault: Option<Fault>,
    /// Why the gateway last refused a request, even if the agent then went on.
    pub refusal: Option<String>,
    /// How many requests had been sent by the time of that fault.
    sent_at_fault: u32,
    /// Whether a call was refused for the budget.
    pub budget_spent: bool,
}

impl Tally {
    /// Notes how the request with the given number, counted from 1, ended.
    fn settle(&mut self, number: u32, fault: Option<Fault>) {
        self.settled += 1;
        // Only a request that was sent after an outage shows that the outage is over.
        if number > self.sent_at_fault || matches!(fault, Some(Fault::Provider(_))) {
            self.sent_at_fault = if fault.is_some() { self.sent } else { self.sent_at_fault };
            self.fault = fault;
        }
    }

    fn note_refusal(&mut self, reason: &str) {
        self.refusal = Some(format!("the gateway refused a request: {reason}"));
    }

    fn refuse(&mut self, reason: &str) {
        self.note_refusal(reason);
        if !matches!(self.fault, Some(Fault::Provider(_))) {
            self.fault = self.refusal.clone().map(Fault::Agent);
        }
    }
}

impl<'a> Gateway<'a> {
    pub fn new(
        port: &Port,
        upstream: &'a Upstream,
        meter: &'a Meter,
        collapse_observations: Option<NonZeroU32>,
    ) -> Result<Self> {
        let prefix = match port {
            Port::Private { .. } => String::new(),
            Port::Shared(_) => format!("/{}", uuid::Uuid::new_v4().simple()),
        };
        let url = format!("http://{}{prefix}", port.address()?);
        let (drops_thinking, tally, out_of_budget) = Default::default();
        Ok(Self { url, prefix, upstream, meter, collapse_observations, drops_thinking, tally, out_of_budget })
    }

    /// Returns once a call has been refused for the budget.
    pub async fn out_of_budget(&self) {
        self.out_of_budget.notified().await;
    }

    pub fn into_tally(self) -> Tally {
        self.tally.into_inner()
    }
}
