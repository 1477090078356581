//! The files of `.orbi/` as people write them. The comments here are the descriptions in `schemas/`.

use std::collections::HashMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use super::providers::WrittenProviders;
use super::step::WrittenStep;
use super::study::{Compare, WrittenSets};
use super::yaml::{Nullable, OneOrMany, Spanned, Text, TextOr};
use super::{Mode, ReportFormat};

pub type Variables = HashMap<Spanned<String>, String>;

/// `.orbi/config.yml`: the project's settings, and the defaults of every task.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "orbi configuration")]
pub struct ConfigFile {
    /// The version of this format: 1.
    pub version: Option<Spanned<i64>>,
    /// Installs dependencies, with the network.
    pub setup: Option<Nullable<Spanned<Setup>>>,
    /// Folders to put first on PATH, relative to `cwd` unless absolute.
    pub path: Option<Vec<Text>>,
    /// Variables for setup and checks. Each value is text, as written.
    pub env: Option<Variables>,
    /// The folder that setup and checks start in, from the repository's root.
    pub cwd: Option<Text>,
    /// Hidden test files, and the checks that run them.
    pub grader: Option<Spanned<Grader>>,
    /// How graders are proven.
    pub calibration: Option<Calibration>,
    /// What `orbi check` blocks.
    pub check: Option<Gate>,
    /// Marks sets of tasks, by name, as `tuning` or `held-out`.
    pub sets: Option<WrittenSets>,
    /// How `orbi compare` decides.
    pub compare: Option<Compare>,
    /// How `orbi deliver` takes an issue to a merge.
    pub deliver: Option<super::deliver::Deliver>,
    /// The agent and model of the built-in harnesses.
    pub agent: Option<Spanned<WrittenStep>>,
    /// Servers that run models, by name. `anthropic`, `openai` and `deepseek` are built in, and overridden key by key.
    pub providers: Option<WrittenProviders>,
}

/// `.orbi/tasks/<name>.yml`: an issue, the revisions that prove its grader, and what differs from `config.yml`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "orbi task")]
pub struct TaskFile {
    /// What the agent is told. Give this or `issue_file`.
    pub issue: Option<Text>,
    /// A file that holds the issue, relative to this file.
    pub issue_file: Option<Text>,
    /// The task's group in reports. Default: "default".
    pub set: Option<Text>,
    /// A URL, or a path from this repository's root, when the code lives in another repository.
    pub repo: Option<Text>,
    /// The revision before the fix: it must fail, agents start from it, and patches apply to it.
    #[schemars(required)]
    pub base: Option<TextOr<KnownBad>>,
    /// One or more revisions that must pass.
    #[schemars(required)]
    pub good: Option<OneOrMany<TextOr<Revision>, 1>>,
    /// Wrong or incomplete fixes, which must fail.
    pub bad: Option<OneOrMany<TextOr<KnownBad>, 0>>,
    /// Overrides the setup of `config.yml` key by key; `null` for no setup.
    pub setup: Option<Nullable<Spanned<Setup>>>,
    /// Replaces the folders that `config.yml` puts first on PATH.
    pub path: Option<Vec<Text>>,
    /// Overrides the variables of `config.yml` name by name.
    pub env: Option<Variables>,
    /// The folder that setup and checks start in, from the repository's root.
    pub cwd: Option<Text>,
    /// Overrides the grader of `config.yml` key by key.
    pub grader: Option<Spanned<Grader>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// A script for `bash -eo pipefail`.
    pub run: Option<Text>,
    /// Globs of the files that setup depends on. Trees that agree on them may share one setup. Default: every file.
    pub inputs: Option<Spanned<Vec<Text>>>,
    /// Variables that setup takes from the caller.
    pub pass_env: Option<Vec<Text>>,
    /// How long setup may take. Default: 30m.
    pub timeout: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grader {
    /// Globs of the files that every trial takes from `from`: added, overwritten or deleted.
    pub hidden: Option<Spanned<Vec<Text>>>,
    /// Globs of more files that configure the test runner, and are reset like hidden files.
    pub protect: Option<Spanned<Vec<Text>>>,
    /// The revision that supplies the hidden files. Default: the first known-good.
    pub from: Option<TextOr<Revision>>,
    /// A folder, relative to this file, whose files are laid over the tree last.
    pub files: Option<Text>,
    /// The commands that judge a tree. All of them run, in order.
    #[schemars(length(min = 1))]
    pub checks: Option<Vec<Check>>,
    /// Globs of test ids to leave out of every verdict. Only `*` and `?` are special.
    pub ignore: Option<Vec<Text>>,
    /// How long the checks of one trial may take together. Default: 10m.
    pub timeout: Option<Text>,
    /// Whether checks have the network. Default: false.
    pub network: Option<bool>,
    /// Variables that checks take from the caller.
    pub pass_env: Option<Vec<Text>>,
    /// Whether trials run one at a time, as for a shared database. Default: false.
    pub serial: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// What results call this check. Default: the first line of `run`.
    pub name: Option<Text>,
    /// A script for `bash -eo pipefail`.
    #[schemars(required)]
    pub run: Option<Text>,
    /// The format of the check's test results. Without it, only the exit code counts.
    pub report: Option<ReportFormat>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    /// A commit id, tag or branch. Give this or `patch`.
    pub rev: Option<Text>,
    /// A patch on the task's base, relative to this file.
    pub patch: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownBad {
    /// A commit id, tag or branch. Give this or `patch`.
    pub rev: Option<Text>,
    /// A patch on the task's base, relative to this file. The base itself cannot be one.
    pub patch: Option<Text>,
    /// What is wrong with this revision.
    pub why: Option<Text>,
    /// Globs of test ids that must pass on this revision.
    pub passes: Option<Vec<Text>>,
    /// Globs of test ids that must fail on this revision.
    pub fails: Option<Vec<Text>>,
    /// `timeout` when this revision fails by running out of time.
    pub expect: Option<Expect>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Timeout,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// How many times each revision is tried. Default: 2.
    #[schemars(range(max = 1000))]
    pub repeat: Option<NonZeroU32>,
    /// What follows when the grader passes a known-good with part of its fix undone. Default: warn.
    pub probes: Option<Mode>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// What follows from findings about the change's own tests. Default: warn.
    pub change: Option<Mode>,
    /// What follows from problems that the base branch has too. Default: block.
    pub existing: Option<Mode>,
    /// How long the probes of the change's own tests may take. Default: 2m.
    pub budget: Option<Text>,
}
