//! Readers that turn a test runner's output into a [`TestReport`].

mod model;

pub use model::*;
