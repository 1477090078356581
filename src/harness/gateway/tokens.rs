//! Counts of tokens, their cost, and the budget of a run.

use std::cell::Cell;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::config::Price;

/// No token is in two of these counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    /// Input that was neither read from the provider's cache nor written to it.
    pub input: u64,
    /// Reasoning included.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Tokens {
    pub fn total(self) -> u64 {
        [self.input, self.output, self.cache_read, self.cache_write].into_iter().fold(0, u64::saturating_add)
    }

    /// In US dollars. `None` when a kind of token that was used has no price.
    pub fn cost(self, price: Price) -> Option<f64> {
        Some(self.used(price).try_fold(0.0, |sum, (_, count, price)| Some(sum + count as f64 * price?))? / 1e6)
    }

    /// The kinds of token that were used and have no price.
    pub fn unpriced(self, price: Price) -> impl Iterator<Item = &'static str> {
        self.used(price).filter_map(|(kind, _, price)| price.is_none().then_some(kind))
    }

    fn used(self, price: Price) -> impl Iterator<Item = (&'static str, u64, Option<f64>)> {
        let kinds = [
            ("input", self.input, price.input),
            ("output", self.output, price.output),
            ("cache_read", self.cache_read, price.cache_read),
            ("cache_write", self.cache_write, price.cache_write),
        ];
        kinds.into_iter().filter(|&(_, count, _)| count > 0)
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

/// The tokens of one run so far, shared by all its sessions. It moves with every model call.
#[derive(Debug, Default)]
pub struct Meter {
    used: Cell<Tokens>,
    budget: Option<u64>,
    /// The present session's tokens, and its calls that are not counted yet.
    session: Cell<Tokens>,
    open_calls: Cell<u32>,
    moved: Notify,
}

impl Meter {
    /// `budget` is for tokens of all four kinds together.
    pub fn new(budget: Option<u64>) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn is_spent(&self) -> bool {
        self.budget.is_some_and(|budget| self.used.get().total() >= budget)
    }

    pub(super) fn add(&self, tokens: Tokens) {
        self.used.update(|used| used + tokens);
        self.session.update(|used| used + tokens);
    }

    pub fn begin_session(&self) {
        self.session.take();
        self.open_calls.take();
    }

    pub fn session_tokens(&self) -> Tokens {
        self.session.get()
    }

    pub fn has_open_calls(&self) -> bool {
        self.open_calls.get() > 0
    }

    /// Returns once a call has begun or ended since it last returned.
    pub async fn moved(&self) {
        self.moved.notified().await;
    }

    pub(super) fn open_call(&self) {
        self.open_calls.update(|calls| calls + 1);
        self.moved.notify_one();
    }

    pub(super) fn close_call(&self) {
        self.open_calls.update(|calls| calls - 1);
        self.moved.notify_one();
    }
}
