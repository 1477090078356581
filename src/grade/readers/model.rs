//! What one check said about its tests, whatever the format.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestReport {
    /// In the order reported. Tests that share an id each have an entry.
    pub tests: Vec<TestResult>,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResult {
    pub id: String,
    pub status: Status,
    /// The format shows that this test lives in the documentation of the code under test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doctest: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// Skipped, ignored or expected to fail: neither a pass nor evidence of a failure.
    Skipped,
}

/// How far the runner got. Each text is a clause for a person, such as "the plan promised 5 tests and 3 ran".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Every test that the runner found is listed, which may be none.
    Complete,
    /// Well-formed, but the runner gave up after a failure, so later tests may be absent.
    StoppedAtFailure,
    /// Some test code did not compile or import, so its tests are absent.
    DidNotLoad(String),
    /// The runner stopped half-way, or the report is malformed or over a limit.
    CutOff(String),
    /// There is no sign of a report in this format.
    Missing(String),
}
