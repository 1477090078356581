//! Studies: what many runs say about harnesses, where their records are kept, and how their work is split.

mod archive;
mod compare;
mod decision;
mod deliveries;
mod experiment;
pub mod export;
mod figures;
mod predictions;
mod publish;
mod receipt;
mod selection;
mod shard;
pub mod statistics;
mod stored;
mod summary;

pub use archive::{Archive, BRANCH, Run};
pub use compare::{Question, compare};
pub use decision::{Decision, Evidence, Means, weigh};
pub use deliveries::Deliveries;
pub use experiment::{Action, Experiment, SetComparison};
pub use figures::{Figures, tally};
pub use predictions::{Offer, Prediction, PredictionScore, read_predictions};
pub use publish::{Published, Transcripts, publish};
pub use receipt::{Receipt, Work, calibrations};
pub use selection::{Scope, Selection, versioned};
pub use shard::{MOST_SHARDS, Shard, fitting_count, shares};
pub use stored::Stamped;
pub use summary::{RunLine, Score, SetSummary, Summary};

use crate::harness::record::{Outcome, Record};

/// How often each task is meant to be run.
pub const REPEATS: usize = 3;

fn is_scored(record: &Record) -> bool {
    record.outcome != Outcome::Void
}
