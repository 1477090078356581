//! Counts of tokens, their cost, and the budget of a run.

use std::cell::Cell;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
        let kinds = [
            (self.input, price.input),
            (self.output, price.output),
            (self.cache_read, price.cache_read),
            (self.cache_write, price.cache_write),
        ];
        let mut used = kinds.into_iter().filter(|&(count, _)| count > 0);
        Some(used.try_fold(0.0, |sum, (count, price)| Some(sum + count as f64 * price?))? / 1e6)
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
}

impl Meter {
    /// `budget` is for tokens of all four kinds together.
    pub fn new(budget: Option<u64>) -> Self {
        Self { used: Cell::default(), budget }
    }

    pub fn tokens(&self) -> Tokens {
        self.used.get()
    }

    pub fn is_spent(&self) -> bool {
        self.budget.is_some_and(|budget| self.tokens().total() >= budget)
    }

    pub fn add(&self, tokens: Tokens) {
        self.used.update(|used| used + tokens);
    }
}
