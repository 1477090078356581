//! Black-box tests with real test runners and package registries. A missing tool fails its tests.
//!
//! Run them with `cargo test --test tools`, or with `.ci/run tools`, which installs the tools first.

#[path = "../support/mod.rs"]
mod support;

mod act;
mod action;
mod agents;
mod authoring;
mod browser;
mod cargo;
mod corpus;
mod deliver;
mod deliver_faults;
mod formats;
mod go;
mod graphql;
mod guards;
mod lfs;
mod node;
mod openapi;
mod page;
mod pull_request;
mod pytest;
mod runs;
mod shards;
