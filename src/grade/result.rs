//! What calibration and scoring found: the plain data that every output is drawn from.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskResult {
    pub name: String,
    #[serde(default, skip_serializing_if = "Kind::is_pinned")]
    pub kind: Kind,
    /// The task's file, from the repository's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub calibrated: bool,
    /// These block.
    pub problems: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub fail_to_pass: Vec<String>,
    /// How many tests a candidate has to pass.
    pub required: usize,
    pub revisions: Vec<RevisionResult>,
    /// `None` when no probe was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probes: Option<ProbeSummary>,
}

impl TaskResult {
    /// Whether `fail_to_pass` names tests only because the base gave no result for them.
    pub fn fails_before_tests(&self) -> bool {
        self.warnings.iter().any(|warning| warning.code == Code::FailsBeforeTests)
    }
}

/// What became of the parts of a fix. The lists hold `PATH:LINE`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProbeSummary {
    pub pinned: usize,
    pub unpinned: usize,
    pub timed_out: Vec<String>,
    /// Their trials gave no evidence.
    pub undecided: Vec<String>,
    /// Past the cap or the budget.
    pub untried: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevisionResult {
    pub name: String,
    pub role: Role,
    pub outcome: Outcome,
    /// One entry for each failed test, so a shared id may repeat.
    pub failed: Vec<String>,
    pub passed: usize,
    /// Why it did not pass when no failed test says so, such as "timed out after 10m".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub cached: bool,
    /// The time that the checks of one trial took when they ran.
    pub seconds: f64,
}

/// What a result is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A task in `.orbi/`.
    #[default]
    Pinned,
    /// A pull request's own tests.
    Change,
    /// A removed task, or the configuration, which is compared with the base's and never run.
    Compared,
}

impl Kind {
    pub fn is_pinned(&self) -> bool {
        *self == Self::Pinned
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Base,
    Bad,
    Good,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    /// No evidence about the code.
    Error,
}

/// A problem or a warning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    /// The cause, as a sentence.
    pub message: String,
    /// What a person should do, as a sentence.
    pub next: String,
    /// The file to annotate, from the repository's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The end of the output that shows the cause. Untrusted text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// The base branch has this problem too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub existing: bool,
    /// This machine or a remote is at fault, and not the task.
    #[serde(skip)]
    pub is_outage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    BadPasses,
    GoodFails,
    WrongFailure,
    Flaky,
    NoTests,
    Regressed,
    StillWrong,
    Disputed,
    Unexplained,
    Uncovered,
    OneOracle,
    UnstableOutput,
    Error,
    Weakened,
    NoEvidence,
    ExitCodeOnly,
    FailsBeforeTests,
    UnstableTest,
    Unpinned,
    GivesAway,
    UnlikePublished,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::BadPasses => "bad-passes",
            Self::GoodFails => "good-fails",
            Self::WrongFailure => "wrong-failure",
            Self::Flaky => "flaky",
            Self::NoTests => "no-tests",
            Self::Regressed => "regressed",
            Self::StillWrong => "still-wrong",
            Self::Disputed => "disputed",
            Self::Unexplained => "unexplained",
            Self::Uncovered => "uncovered",
            Self::OneOracle => "one-oracle",
            Self::UnstableOutput => "unstable-output",
            Self::Error => "error",
            Self::NoEvidence => "no-evidence",
            Self::Weakened => "weakened",
            Self::ExitCodeOnly => "exit-code-only",
            Self::FailsBeforeTests => "fails-before-tests",
            Self::UnstableTest => "unstable-test",
            Self::Unpinned => "unpinned",
            Self::GivesAway => "gives-away",
            Self::UnlikePublished => "unlike-published",
        }
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// The verdict on a whole command, which is also its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Held = 0,
    Against = 1,
    BadUsage = 2,
    Undecided = 3,
}

impl Conclusion {
    /// An uncalibrated task never holds, unless the base branch has its problems too and those only warn.
    pub fn of_tasks(tasks: &[TaskResult]) -> Self {
        let is_excused = |task: &TaskResult| !task.kind.is_pinned() || task.warnings.iter().any(|it| it.existing);
        match Self::of(tasks.iter().flat_map(|task| &task.problems)) {
            Self::Held if tasks.iter().any(|task| !task.calibrated && !is_excused(task)) => Self::Undecided,
            conclusion => conclusion,
        }
    }

    /// Of two parts of one result.
    pub fn and(self, other: Self) -> Self {
        if self == Self::Held || other == Self::Against { other } else { self }
    }

    /// A verdict against outweighs an error elsewhere.
    pub fn of<'a>(problems: impl IntoIterator<Item = &'a Finding>) -> Self {
        problems.into_iter().fold(Self::Held, |so_far, problem| match (so_far, problem.code) {
            (Self::Held | Self::Undecided, Code::Error) => Self::Undecided,
            _ => Self::Against,
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ScoreResult {
    pub task: String,
    pub candidate: String,
    pub outcome: ScoreOutcome,
    pub failed: Vec<String>,
    /// Required tests that were skipped or not reported.
    pub missing: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Files of the candidate that the grader replaced or dropped.
    pub overridden: Vec<String>,
    /// The end of the output, unless the candidate passed. Untrusted text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    pub cached: bool,
    pub calibration: TaskResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScoreOutcome {
    Pass,
    Fail,
    Error,
    /// The grader is not calibrated, so the candidate was not tried.
    Unscored,
}

impl ScoreOutcome {
    pub fn conclusion(self) -> Conclusion {
        match self {
            Self::Pass => Conclusion::Held,
            Self::Fail => Conclusion::Against,
            Self::Error | Self::Unscored => Conclusion::Undecided,
        }
    }
}
