//! Black-box tests with real test runners and package registries. A missing tool fails its tests.
//!
//! Run them with `cargo test --features real-tools --test tools`.

#[path = "../support/mod.rs"]
mod support;
