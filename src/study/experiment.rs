//! The record of one comparison. It is a stored format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::statistics::Tally;
use super::stored::Stamped;
use super::{Decision, Evidence, Figures};
use crate::config::SetUse;
use crate::harness::record::Budget;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Experiment {
    pub version: u32,
    /// The same for the same runs and settings.
    pub id: String,
    /// When its last run was recorded.
    pub updated: Timestamp,
    pub a: Arm,
    pub b: Arm,
    pub hypothesis: Option<String>,
    pub prediction: Option<String>,
    /// Those of the set that decides. Null when several do, since sets are not pooled unasked.
    pub delta: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub decision: Decision,
    pub action: Action,
    /// As a share.
    pub margin: Option<f64>,
    pub seed: u64,
    /// Of both arms, void runs and tries included.
    pub spent: Spent,
    pub sets: Vec<SetComparison>,
    pub warnings: Vec<String>,
}

impl Stamped for Experiment {
    const SUFFIX: &str = ".experiment.json";
    const FOLDER: &str = "experiments";

    fn id(&self) -> String {
        self.id.clone()
    }

    fn updated(&self) -> Timestamp {
        self.updated
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arm {
    pub harness: String,
    pub digest: String,
    pub budget: Budget,
}

/// What to do with B.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Keep,
    Revert,
    Wait,
}

impl From<Decision> for Action {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Adopt | Decision::Cheaper => Self::Keep,
            Decision::Reject => Self::Revert,
            Decision::Undecided => Self::Wait,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spent {
    pub runs: usize,
    pub tokens: u64,
    pub cost: Option<f64>,
}

/// On the tasks that both arms have a scored run of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetComparison {
    pub set: String,
    #[serde(rename = "use")]
    pub purpose: Option<SetUse>,
    pub before: Figures,
    pub after: Figures,
    #[serde(flatten)]
    pub evidence: Evidence,
    pub worse: Vec<TaskChange>,
    pub better: Vec<TaskChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskChange {
    pub task: String,
    pub before: Tally,
    pub after: Tally,
}
