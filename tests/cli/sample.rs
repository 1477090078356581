//! A sample project whose `code.sh` says how each test turns out, under a hidden runner that prints TAP.

use crate::support::{Isolation, Output, Repo};

pub const BROKEN: &str = "pass old; fail new";
pub const FIXED: &str = "pass old; pass new";

/// Grades by `tests/run.sh`, once for each revision.
pub const CONFIG: &str = "\
calibration: {repeat: 1, probes: off}
grader:
  hidden: ['tests/**']
  checks: [{run: bash tests/run.sh, report: tap}]";

pub const RUNNER: &str = r#"count=0 status=0
pass() { printf 'ok %s - %s\n' $((++count)) "$1"; }
fail() { printf 'not ok %s - %s\n' $((++count)) "$1"; status=1; }
skip() { pass "$1 # SKIP"; }
check() { if eval "$2" >&2; then pass "$1"; else fail "$1"; fi; }
. "${1:-./code.sh}"
echo "1..$count"
exit $status
"#;

impl Repo {
    /// The tags `base` and `good`, which is checked out, and the sound task `fix` on them.
    pub fn sample(isolation: Isolation) -> Self {
        Self::sample_of(isolation, BROKEN, FIXED)
    }

    pub fn sample_of(isolation: Isolation, base: &str, good: &str) -> Self {
        let repo = Self::uncommitted_sample(isolation);
        repo.commit_code("base", base).commit_code("good", good);
        repo
    }

    /// The runner and the task, for a test that makes `base` and `good` itself.
    pub fn uncommitted_sample(isolation: Isolation) -> Self {
        let repo = Self::new(isolation);
        repo.config(CONFIG).declare("").write("tests/run.sh", RUNNER);
        repo
    }

    /// Rewrites the task `fix` with more keys.
    pub fn declare(&self, yaml: &str) -> &Self {
        self.task("fix", &format!("base: base\ngood: good\n{yaml}"))
    }

    pub fn code(&self, code: &str) -> &Self {
        self.write("code.sh", format!("{code}\n"))
    }

    pub fn commit_code(&self, tag: &str, code: &str) -> &Self {
        self.code(code).commit(tag)
    }

    /// Commits `base` and `good`, which both run `tests` before the usual two.
    pub fn commit_both(&self, tests: &str) -> &Self {
        self.commit_code("base", &format!("{tests}\n{BROKEN}")).commit_code("good", &format!("{tests}\n{FIXED}"))
    }

    pub fn score_worktree(&self) -> Output {
        self.score("fix", &["--worktree"])
    }

    pub fn score_code(&self, code: &str) -> Output {
        self.code(code).score_worktree()
    }
}
