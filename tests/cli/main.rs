//! Black-box tests of the binary that need only git and bash.

#[path = "../support/mod.rs"]
mod support;

mod add;
mod agent_work;
mod authoring;
mod cache;
mod candidates;
mod change;
mod checkouts;
mod code_tools;
mod commands;
mod comment;
mod compare;
mod confinement;
mod docs;
mod existing;
mod faults;
mod gateway;
mod guarded;
mod guards;
mod hidden_files;
mod init;
mod kept_guards;
mod known_bad;
mod known_good;
mod mine;
mod probes;
mod processes;
mod publish;
mod pull_request;
mod records;
mod repeats;
mod report;
mod rounds;
mod sample;
mod scoring;
mod scripted;
mod seal;
mod setups;
mod shards;
mod test_reports;
mod toolchains;
mod trees;
mod validate;
mod weakening;
