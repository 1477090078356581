//! The loop that has agents fix an issue, and the records that its runs leave.

pub mod agent;
pub mod code_tools;
pub mod gateway;
pub mod record;
pub mod results;

mod crew;
mod declared;
mod guarding;
mod journal;
mod keep;
mod prompt;
mod review;
mod rounds;
mod runs;
mod schedule;
mod session;
mod tester;
mod vote;

pub use crew::{Crew, require_able_agents, require_seal};
pub use declared::Declared;
pub use journal::{GUARD_RESULT, Journal};
pub use keep::keep_guard;
pub use prompt::{Material, Role};
pub use rounds::{Job, Work};
pub use runs::Runs;
pub use schedule::{History, Need, Slot};
