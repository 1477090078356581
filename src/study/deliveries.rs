//! What each harness has cost on real work.

use serde::Serialize;

use super::Archive;
use super::selection::grouped;
use super::statistics::median;
use crate::harness::record::{Kind, Outcome, Record};

/// The medians are over issues, each with all of its loops.
#[derive(Debug, Serialize)]
pub struct Deliveries<'a> {
    pub harness: &'a str,
    pub issues: usize,
    /// The issues whose last loop passed its own gates. No grader has a say in that.
    pub passed: usize,
    pub loops: usize,
    pub median_tokens: Option<f64>,
    pub median_minutes: Option<f64>,
    /// Null, like `cost`, if a model that was used has no price.
    pub median_cost: Option<f64>,
    pub cost: Option<f64>,
}

pub fn deliveries(archive: &Archive) -> Vec<Deliveries<'_>> {
    let records: Vec<_> = archive.runs.iter().map(|run| &run.record).filter(|it| it.kind == Kind::Delivery).collect();
    let by_harness = grouped(&records, |record| record.harness.as_str()).into_iter().map(|(harness, loops)| {
        let issues: Vec<_> = grouped(&loops, |record| &record.task).into_values().collect();
        let typical = |part: fn(&Record) -> f64| median(issues.iter().map(|it| it.iter().copied().map(part).sum()));
        let last_loops = issues.iter().filter_map(|loops| loops.iter().max_by_key(|record| record.started));
        let cost = loops.iter().map(|record| record.cost).sum::<Option<f64>>();
        Deliveries {
            harness,
            issues: issues.len(),
            passed: last_loops.filter(|record| record.outcome == Outcome::Pass).count(),
            loops: loops.len(),
            median_tokens: typical(|record| record.tokens.total() as f64),
            median_minutes: typical(|record| record.seconds / 60.0),
            median_cost: cost.and(typical(|record| record.cost.unwrap_or_default())),
            cost,
        }
    });
    by_harness.collect()
}
