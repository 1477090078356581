//! What a guard found: the plain data that every output is drawn from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grade::{Conclusion, Finding};

#[derive(Clone, Debug, Default, Serialize)]
pub struct GuardResult {
    pub guard: String,
    pub base: String,
    pub head: String,
    /// Gives the same inputs again.
    pub seed: u32,
    /// How many of the inputs differ from each other.
    pub distinct: usize,
    /// In the generator's order. Empty when the inputs could not be judged.
    pub classes: Vec<Class>,
    pub oracles: Vec<OracleResult>,
    /// These block, or keep the guard from deciding.
    pub problems: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// The head could not be set up or observed, where the base could.
    #[serde(skip)]
    pub head_is_broken: bool,
}

impl GuardResult {
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::of(&self.problems)
    }

    pub fn inputs(&self) -> usize {
        self.classes.iter().map(|class| class.counts.inputs).sum()
    }

    pub fn total(&self, standing: Standing) -> usize {
        self.classes.iter().map(|class| class.counts.of(standing)).sum()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Class {
    #[serde(flatten)]
    pub counts: ClassCounts,
    /// The shortest few of each standing that needs a look, the gravest first.
    pub examples: Vec<Example>,
    /// Each oracle that answers a disputed input, with the shortest that would block if it alone were right.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub disputants: BTreeMap<String, Option<Example>>,
}

/// How the inputs of one class stand. Each is counted once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClassCounts {
    pub name: String,
    pub must_fix: bool,
    /// No oracle answers any of its inputs.
    pub uncovered: bool,
    pub inputs: usize,
    pub right: usize,
    pub fixed: usize,
    pub regressed: usize,
    pub still_wrong: usize,
    pub disputed: usize,
    pub unexplained: usize,
    pub unchecked: usize,
    pub unstable: usize,
    pub skipped: usize,
}

impl ClassCounts {
    pub fn of(&self, standing: Standing) -> usize {
        match standing {
            Standing::Regressed => self.regressed,
            Standing::StillWrong => self.still_wrong,
            Standing::Disputed => self.disputed,
            Standing::Unexplained => self.unexplained,
            Standing::Unstable => self.unstable,
            Standing::Fixed => self.fixed,
            Standing::Right => self.right,
            Standing::Unchecked => self.unchecked,
            Standing::Skipped => self.skipped,
        }
    }

    pub fn blocks(&self, standing: Standing) -> bool {
        standing == Standing::Regressed || (standing == Standing::StillWrong && self.must_fix)
    }
}

/// How one input stands, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The base matches some oracle and the head none, or the head newly crashes.
    Regressed,
    /// The oracles agree, and neither tree matches them.
    StillWrong,
    /// The oracles disagree.
    Disputed,
    /// No oracle answers, and the output changed.
    Unexplained,
    /// Two runs on the base gave different output.
    Unstable,
    /// The oracles agree, and only the head matches them.
    Fixed,
    /// The oracles agree, and both trees match them.
    Right,
    /// No oracle answers, and the output is the same.
    Unchecked,
    /// Not tried on the head, which had crashed on too many others.
    Skipped,
}

impl Standing {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::StillWrong => "still wrong",
            Self::Disputed => "disputed",
            Self::Unexplained => "unexplained",
            Self::Unstable => "unstable",
            Self::Fixed => "fixed",
            Self::Right => "right",
            Self::Unchecked => "unchecked",
            Self::Skipped => "skipped",
        }
    }
}

/// One input. Values are JSON texts with unseen characters escaped, and are untrusted.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub standing: Standing,
    pub input: String,
    pub base: Seen,
    /// What the second run on the base gave, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_again: Option<Seen>,
    pub head: Seen,
    /// By the name of each oracle that answers.
    pub expected: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Seen {
    Value(String),
    /// Such as "exited with 1: KeyError" or "hung".
    Crash(String),
}

#[derive(Clone, Debug, Serialize)]
pub struct OracleResult {
    pub name: String,
    /// For how many inputs it has an expectation.
    pub answers: usize,
    /// How many of those the base does not meet.
    pub against_base: usize,
}
