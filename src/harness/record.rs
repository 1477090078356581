//! The record that a run leaves. It is a stored format: `schemas/record.schema.json` is generated from here.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::gateway::Tokens;
pub use crate::config::Budget;
use crate::guard::ClassCounts;

pub const RECORD_VERSION: u32 = 1;

/// What came of one harness on one task, once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// The version of this format.
    pub version: u32,
    /// Unique across machines. The record's file is `<id>.json`, and its other files are in `<id>.files/`.
    pub id: String,
    pub kind: Kind,
    /// The task's name, or the issue of a delivery.
    pub task: String,
    pub harness: String,
    /// From 1.
    pub repeat: u32,
    pub outcome: Outcome,
    /// Why the run is void, or why it failed when no failed test says so.
    pub reason: Option<String>,
    /// The hidden tests that failed.
    pub failed: Vec<String>,
    /// The required tests that were skipped or not reported.
    pub missing: Vec<String>,
    /// The reviewer's verdict on the final tree. Null if no reviewer saw that tree.
    pub review: Option<Verdict>,
    /// What stood against the final tree, and the reviewer's remarks on it.
    pub findings: Vec<Finding>,
    /// Null if the run had no guard.
    pub guard: Option<GuardRecord>,
    /// How many times the implementer ran, in the attempt that was kept.
    pub rounds: u32,
    pub stop: Stop,
    /// What `stop` alone does not say, such as how an agent failed.
    pub detail: Option<String>,
    /// The loop's time, without calibration and scoring.
    pub seconds: f64,
    /// Of every role and attempt.
    pub tokens: Tokens,
    /// In US dollars. Null if a model that was used has no price, or if the tokens are partly counted.
    pub cost: Option<f64>,
    /// The run was cut off while a model call may have been under way, so it may have spent more than `tokens`.
    #[serde(default)]
    pub partly_counted: bool,
    /// By role: `enrich`, `tester`, `implement`, `review`.
    pub roles: BTreeMap<String, RoleUsage>,
    /// The task's group in reports.
    pub set: String,
    /// The task's `repo`. Null for the project's own.
    pub repo: Option<String>,
    /// The commit that the agent started from.
    pub base: String,
    /// The harness that this one is compared with.
    pub parent: Option<String>,
    pub hypothesis: Option<String>,
    pub prediction: Option<String>,
    pub budget: Budget,
    pub digests: Digests,
    /// Null for a delivery.
    pub written: Option<Written>,
    /// False if the agents could read the machine, and so the fix.
    pub sealed: bool,
    /// Whether an agent could reach more than the model gateway.
    pub network: bool,
    #[schemars(with = "String")]
    pub started: Timestamp,
    /// When this record was last written. Of two copies with one id, the later one counts.
    #[schemars(with = "String")]
    pub updated: Timestamp,
    /// The version of orbi that ran the loop.
    pub orbi: String,
    /// The name of the file with the final tree as a patch on the base. Null if the loop left no tree.
    pub patch: Option<String>,
    /// The names of the files with the agents' output, in the order that they ran.
    pub transcripts: Vec<String>,
    /// Earlier tries of this run that were void. What they spent is not in `tokens` or `cost`.
    pub voided: Vec<Voided>,
}

impl Record {
    /// A record that began just now, under a new id. The rest is for the caller to fill in.
    pub fn new(kind: Kind, task: &str, harness: &str, repeat: u32) -> Self {
        let legible = |name: &str| -> String {
            name.chars().take(60).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
        };
        let unique = uuid::Uuid::new_v4().simple().to_string();
        let now = Timestamp::now();
        Self {
            version: RECORD_VERSION,
            id: format!("{}.{}.{repeat}.{}", legible(task), legible(harness), &unique[16..]),
            kind,
            task: task.to_owned(),
            harness: harness.to_owned(),
            repeat,
            started: now,
            updated: now,
            orbi: env!("CARGO_PKG_VERSION").to_owned(),
            ..Self::default()
        }
    }

    /// What progress lines and notes call it.
    pub fn label(&self) -> String {
        format!("{}/{}/{}", self.task, self.harness, self.repeat)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A task, scored by its hidden grader.
    #[default]
    Run,
    /// Real work. It has no grader, so `pass` says only that the loop's own gates passed.
    Delivery,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    /// No evidence about the harness, such as after a provider's outage.
    #[default]
    Void,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Findings,
    /// A person must decide.
    Ask,
    /// The reviewer left no verdict that could be read.
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    /// Untrusted text.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Blocker,
    Major,
    /// Does not stop a pass.
    Minor,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Blocker => "blocker",
            Self::Major => "major",
            Self::Minor => "minor",
        }
    }
}

/// Why the loop ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// Every gate of the harness passed.
    Done,
    /// Findings were left after the last round.
    Rounds,
    /// The reviewer asked for a person.
    Ask,
    /// The declared tokens or minutes were spent.
    Budget,
    /// An agent gave up, crashed or left nothing usable.
    Agent,
    /// The model's provider failed or refused.
    Provider,
    /// The machine failed, an agent's program could not be started, or orbi was stopped.
    #[default]
    Runner,
}

impl Stop {
    /// Whether the work says nothing of the harness.
    pub fn is_void(self) -> bool {
        matches!(self, Self::Provider | Self::Runner)
    }
}

/// The guard of a run, and what it found on the final tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GuardRecord {
    /// The name of the folder with the guard, among the record's files.
    pub folder: String,
    /// SHA-256, of the files in that folder.
    pub digest: String,
    /// It was there before the run, so no tester wrote it.
    pub reused: bool,
    /// Gives the inputs of `classes` again. Null if the final tree was not compared.
    pub seed: Option<u32>,
    pub classes: Vec<ClassCounts>,
    /// By class, the oracle that the reviewer believes on disputed inputs.
    pub believes: BTreeMap<String, String>,
}

/// What all sessions of one role spent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RoleUsage {
    pub agent: String,
    pub agent_version: Option<String>,
    pub model: Option<String>,
    pub sessions: u32,
    /// Requests that the provider answered.
    #[serde(default)]
    pub calls: u32,
    /// Those of them for which it gave no final count, so that `tokens` holds an estimate.
    #[serde(default)]
    pub estimated_calls: u32,
    pub seconds: f64,
    pub tokens: Tokens,
    pub cost: Option<f64>,
}

/// SHA-256 digests. Records that differ in one of them measure different things.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Digests {
    /// Of what the agent was asked: the issue and the base's files.
    pub task: String,
    /// Of the grader that gave the outcome. Null for a delivery.
    pub grader: Option<String>,
    /// Of the whole harness: steps, prompts, skills, scripts, models and agent versions.
    pub harness: String,
}

/// SHA-256 digests of what `.orbi/` said. They show, without an agent or a fetch, whether it still does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Written {
    pub issue: String,
    pub harness: String,
}

/// Its fields mean what those of a record do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Voided {
    pub reason: Option<String>,
    pub tokens: Tokens,
    pub cost: Option<f64>,
    #[serde(default)]
    pub partly_counted: bool,
    #[serde(default)]
    pub roles: BTreeMap<String, RoleUsage>,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_record_is_among_the_published_schemas() {
        let settings = schemars::generate::SchemaSettings::draft07();
        crate::config::tests::assert_published(
            "record",
            &settings.into_generator().into_root_schema_for::<super::Record>(),
        );
    }
}
