//! How often one harness passes.

use serde::{Deserialize, Serialize};

use super::{Interval, Z};

/// Scored runs, and how many of them passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub passes: usize,
    pub runs: usize,
}

impl Tally {
    pub fn rate(self) -> Option<f64> {
        (self.runs > 0).then(|| self.passes as f64 / self.runs as f64)
    }

    /// The chance that at least one of `k` of these runs passed.
    pub fn pass_at(self, k: usize) -> Option<f64> {
        Self { passes: self.runs - self.passes, ..self }.pass_all(k).map(|all_fail| 1.0 - all_fail)
    }

    /// The chance that each of `k` of these runs passed.
    pub fn pass_all(self, k: usize) -> Option<f64> {
        let draw = |drawn: usize| self.passes.saturating_sub(drawn) as f64 / (self.runs - drawn) as f64;
        (k <= self.runs).then(|| (0..k).map(draw).product())
    }
}

/// Wilson's interval for the mean of the tasks' pass rates.
///
/// A task's rate varies at most as much as one coin does, so each task counts as one, however often it ran.
pub fn wilson(rate: f64, tasks: usize) -> Interval {
    let (tasks, square) = (tasks as f64, Z * Z);
    let centre = (rate * tasks + square / 2.0) / (tasks + square);
    let reach = Z * (rate * (1.0 - rate) * tasks + square / 4.0).sqrt() / (tasks + square);
    Interval { low: (centre - reach).clamp(0.0, rate), high: (centre + reach).clamp(rate, 1.0) }
}
