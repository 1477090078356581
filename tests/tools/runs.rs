//! The loop on real projects, with scripted agents that hand in known fixes.

use serde_json::{Value, json};

use crate::corpus::built;
use crate::guards::project;
use crate::support::{Isolation, Repo};

const APPROVE: &str = r#"echo '{"verdict": "pass", "findings": []}' > "$ORBI_OUT/review.json""#;

/// A script that takes a workspace from the tag `from` to the tag `to`.
fn applying(repo: &Repo, from: &str, to: &str) -> String {
    format!("git apply <<'END'\n{}END\n", repo.git(&["diff", from, to]))
}

fn only_run(repo: &Repo, task: &str, harness: &Value) -> Value {
    repo.write(".orbi/harnesses/h.yml", harness.to_string());
    let run = repo.judge("run").args(&[task, "--harness", "h", "--unsealed", "--repeat", "1", "--probes", "off"]);
    run.run().exits(0).json()["runs"][0].clone()
}

fn command(script: &str) -> Value {
    json!({"agent": "command", "run": script})
}

#[test]
fn half_a_fix_that_the_reviewer_approves_is_recorded_as_a_failure() {
    let repo = Repo::without_git(Isolation::Auto);
    repo.git(&["clone", "--quiet", built("dotenv").to_str().unwrap(), "."]);
    for (fix, outcome, failed) in [("writer-only", "fail", 4), ("v1.2.3", "pass", 0)] {
        let implement = command(&applying(&repo, "before-backslash", fix));
        let run = only_run(&repo, "backslash", &json!({"implement": implement, "review": command(APPROVE)}));
        assert_eq!(json!([run["review"], run["stop"], run["outcome"]]), json!(["pass", "done", outcome]), "{run}");
        assert_eq!(run["failed"].as_array().unwrap().len(), failed, "{run}");
    }
}

#[test]
fn a_testers_guard_turns_a_fix_that_leaks_a_password_into_one_that_does_not() {
    let repo = project("redaction", Isolation::Auto);
    let hidden = r#"python3 -c 'from redactor import redact; assert "ab" not in redact(r"ab\n", r"ab\n") + redact("ab\nc", r"ab\nc")'"#;
    repo.task("leak", &format!("base: base\ngood: good\nbad: [bad]\ngrader: {}", json!({"checks": [{"run": hidden}]})));
    let mut tester = r#"mkdir -p "$ORBI_OUT/guard"; cd "$ORBI_OUT/guard""#.to_owned();
    for name in ["guard.yml", "inputs.py", "observe.py", "by_construction.py", "by_regex.py"] {
        tester += &format!("\ncat > {name} <<'END'\n{}END", repo.read(&format!(".orbi/guards/redaction/{name}")));
    }
    let (bad, good) = (applying(&repo, "base", "bad"), applying(&repo, "bad", "good"));
    let implement =
        format!(r#"if grep -q 'regressed in trailing-backslash-n' "$ORBI_PROMPT"; then {good} else {bad} fi"#);
    for (guard, expected) in [(false, json!(["pass", 1, "fail"])), (true, json!(["pass", 2, "pass"]))] {
        let [tester, implement, review] = [tester.as_str(), &implement, APPROVE].map(command);
        let run = only_run(
            &repo,
            "leak",
            &json!({"guard": guard, "tester": tester, "implement": implement, "review": review}),
        );
        assert_eq!(json!([run["review"], run["rounds"], run["outcome"]]), expected, "{run}");
    }
}
