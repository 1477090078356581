//! A small project on the fake GitHub, with a labelled issue and scripted agents.

use std::cell::Cell;
use std::fs;

use serde_json::json;

use super::github::{BOT, Ci, FakeGitHub, MAINTAINER, Remote};
use super::{Isolation, Orbi, Output, Repo};

pub const ISSUE: u64 = 1;
pub const PULL: u64 = 2;
pub const BRANCH: &str = "orbi/issue-1";

pub const FIX: &str = r#"echo 'old new' | tee code.sh > tests/words; echo 'Add the word, @all.' > "$ORBI_OUT/plan.md""#;
pub const APPROVE: &str = r#"echo '{"verdict": "pass"}' > "$ORBI_OUT/review.json""#;

/// Each word of `tests/words` is a test, which passes if `code.sh` has it.
const RUNNER: &str = r#"for word in $(<tests/words); do
  [[ " $(<code.sh) " == *" $word "* ]] || { printf 'not '; status=1; }
  echo "ok $((++count)) - $word"
done
echo "1..$count"
exit ${status:-0}
"#;

pub struct Project {
    pub github: FakeGitHub,
    pub remote: Remote,
    /// The maintainer's own checkout.
    pub repo: Repo,
    attempts: Cell<u32>,
}

impl Project {
    /// With merging on, green CI, and agents that do their work well.
    pub fn new() -> Self {
        Self::with(FIX, APPROVE)
    }

    pub fn with(implementer: &str, reviewer: &str) -> Self {
        Self::configured(Isolation::Copy, "merge: true", implementer, reviewer)
    }

    /// `deliver` is more keys of that section. On copies, `$NOTES` is a folder that outlasts the agents.
    pub fn configured(isolation: Isolation, deliver: &str, implementer: &str, reviewer: &str) -> Self {
        let repo = Repo::new(isolation);
        fs::create_dir(repo.outside("notes")).unwrap();
        let step = |script| {
            let keep = r#"{ echo "== $ORBI_ROLE"; echo *; echo "$(<"$ORBI_PROMPT")"; } 2>&- >>"$NOTES/sessions""#;
            json!({"agent": "command", "run": format!("NOTES={}\n{keep} || true\n{script}", repo.outside("notes").display())})
        };
        repo.write("code.sh", "old\n").write("tests/words", "old\n").write("tests/run.sh", RUNNER);
        repo.write(
            ".orbi/harnesses/h.yml",
            json!({"implement": step(implementer), "review": step(reviewer)}).to_string(),
        );
        repo.config(&format!(
            "calibration: {{repeat: 1, probes: off}}\n\
             grader: {{hidden: ['tests/**'], checks: [{{run: bash tests/run.sh, report: tap}}]}}\n\
             deliver: {{harness: h, {deliver}}}"
        ));
        let (github, remote) = (FakeGitHub::start(), Remote::create(&repo.outside("remote.git")));
        repo.commit_config().git(&["push", "--quiet", &remote.url(), "main"]);
        let mut world = github.world();
        (world.remote, world.ci) = (Some(remote.clone()), Ci::Green);
        world.open_issue("reporter", "A word is missing", "The word `new` should be there.");
        world.label(ISSUE, MAINTAINER, "ai-ready");
        drop(world);
        Self { github, remote, repo, attempts: Cell::new(0) }
    }

    /// A new runner: a shallow checkout, and an empty cache.
    pub fn runner(&self) -> Repo {
        let runner = Repo::without_git(self.repo.isolation);
        runner.git(&["clone", "--quiet", "--template=", "--depth=1", &self.remote.url(), "."]);
        runner
    }

    /// `orbi deliver`, as the next attempt of one workflow run.
    pub fn command(&self, runner: &Repo) -> Orbi {
        self.attempts.update(|count| count + 1);
        let orbi = runner.judge("deliver").args(&["--unsealed"]).on(&self.github);
        orbi.env("GITHUB_RUN_ID", "1").env("GITHUB_RUN_ATTEMPT", self.attempts.get().to_string())
    }

    /// A job that does not wait.
    pub fn deliver(&self) -> Output {
        self.command(&self.runner()).args(&["--issue", "1", "--wait", "0s"]).run()
    }

    /// The issue's labels, with a space between them.
    pub fn labels(&self) -> String {
        Vec::from_iter(self.github.world().issue(ISSUE).labels.clone()).join(" ")
    }

    /// orbi's only comment.
    #[track_caller]
    pub fn comment(&self) -> String {
        let own: Vec<_> = self.github.world().comments.iter().filter(|it| it.author == BOT).cloned().collect();
        assert_eq!(own.len(), 1, "{own:?}");
        own[0].body.clone()
    }

    pub fn is_merged(&self) -> bool {
        self.remote.file("main:code.sh").is_some_and(|code| code.contains("new"))
    }

    /// For each session of a role, the names in its workspace and then its prompt.
    pub fn sessions(&self, role: &str) -> Vec<String> {
        let all = format!("\n{}", fs::read_to_string(self.repo.outside("notes/sessions")).unwrap_or_default());
        all.split("\n== ").filter_map(|session| Some(session.strip_prefix(role)?.trim().to_owned())).collect()
    }
}

impl Output {
    /// Asserts the state of the only delivery, and the exit code that goes with it.
    #[track_caller]
    pub fn delivery(self, state: &str) -> Self {
        assert_eq!(self.json()["deliveries"][0]["state"], state);
        self.exits(match state {
            "blocked" => 1,
            "error" => 3,
            _ => 0,
        })
    }
}
