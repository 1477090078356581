//! What one harness's runs on one set of tasks come to.

use serde::{Deserialize, Serialize};

use super::is_scored;
use super::selection::grouped;
use super::statistics::{Tally, mean, median, wilson};
use crate::harness::record::{Outcome, Record, Tokens, Verdict};

/// Void runs count only in `void`. A figure that the runs do not give is null.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figures {
    /// The tasks with a scored run.
    pub tasks: usize,
    pub passes: usize,
    pub runs: usize,
    /// The mean of the tasks' pass rates, and its 95% interval.
    pub rate: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub k: usize,
    /// The tasks with at least `k` scored runs, which the next two are over.
    pub k_tasks: usize,
    pub pass_at_k: Option<f64>,
    pub pass_all_k: Option<f64>,
    pub median_tokens: Option<f64>,
    pub cache_read_share: Option<f64>,
    /// In US dollars. Null if any run has no price.
    pub median_cost: Option<f64>,
    pub cost_per_pass: Option<f64>,
    pub median_minutes: Option<f64>,
    pub median_rounds: Option<f64>,
    pub void: usize,
    /// Void tries that were run again.
    pub retried: usize,
    /// The runs that a reviewer saw and the grader failed, and those of them that the reviewer approved.
    pub reviewed_failures: usize,
    pub approved_failures: usize,
}

pub fn tally(records: &[&Record]) -> Tally {
    let with = |outcome| records.iter().filter(|record| record.outcome == outcome).count();
    Tally { passes: with(Outcome::Pass), runs: with(Outcome::Pass) + with(Outcome::Fail) }
}

impl Figures {
    pub fn of(records: &[&Record], k: usize) -> Self {
        let scored: Vec<_> = records.iter().copied().filter(|record| is_scored(record)).collect();
        let tasks: Vec<_> = grouped(&scored, |record| &record.task).values().map(|runs| tally(runs)).collect();
        let (Tally { passes, runs }, rate) = (tally(&scored), mean(tasks.iter().filter_map(|task| task.rate())));
        let interval = rate.map(|rate| wilson(rate, tasks.len()));
        let median_of = |value: fn(&Record) -> f64| median(scored.iter().map(|record| value(record)));
        let tokens: Tokens = scored.iter().map(|record| record.tokens).sum();
        let costs: Option<Vec<_>> = scored.iter().map(|record| record.cost).collect();
        let reviews = scored.iter().filter(|record| record.outcome == Outcome::Fail).filter_map(|record| record.review);
        Self {
            tasks: tasks.len(),
            passes,
            runs,
            rate,
            low: interval.map(|interval| interval.low),
            high: interval.map(|interval| interval.high),
            k,
            k_tasks: tasks.iter().filter(|task| task.runs >= k).count(),
            pass_at_k: mean(tasks.iter().filter_map(|task| task.pass_at(k))),
            pass_all_k: mean(tasks.iter().filter_map(|task| task.pass_all(k))),
            median_tokens: median_of(|record| record.tokens.total() as f64),
            cache_read_share: (tokens.total() > 0).then(|| tokens.cache_read as f64 / tokens.total() as f64),
            cost_per_pass: costs.as_ref().filter(|_| passes > 0).map(|costs| costs.iter().sum::<f64>() / passes as f64),
            median_cost: costs.and_then(median),
            median_minutes: median_of(|record| record.seconds / 60.0),
            median_rounds: median_of(|record| record.rounds.into()),
            void: records.len() - runs,
            retried: records.iter().map(|record| record.voided.len()).sum(),
            reviewed_failures: reviews.clone().count(),
            approved_failures: reviews.filter(|verdict| *verdict == Verdict::Pass).count(),
        }
    }
}
