//! Studies: what many runs say about harnesses, where their records are kept, and how their work is split.

mod decision;
mod shard;
pub mod statistics;

pub use decision::{Decision, Evidence, Means, weigh};
pub use shard::{MOST_SHARDS, Shard, fitting_count, shares};
