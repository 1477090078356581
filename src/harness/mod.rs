//! The loop that has agents fix an issue, and the records that its runs leave.

pub mod agent;
pub mod gateway;
pub mod record;
pub mod results;
