//! A Go module, graded by `go test -json`.

use crate::support::{Repo, in_both_modes, strings};

const TESTS: &str = r#"package calc

import "testing"

func TestAdd(t *testing.T) {
	t.Run("zero", func(t *testing.T) { if Add(0, 0) != 0 { t.Fail() } })
	t.Run("two and three", func(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } })
}
"#;

fn adding(body: &str) -> String {
    format!("package calc\n\nimport \"os\"\n\nvar exit = os.Exit\n\nfunc Add(a, b int) int {{ {body} }}\n")
}

#[test]
fn packages_that_repeat_names_code_that_does_not_build_and_early_exits() {
    in_both_modes(|mode| {
        let repo = Repo::new(mode);
        repo.write("go.mod", "module example.com/calc\n\ngo 1.21\n").write("second/calc.go", adding("return a + b"));
        repo.write("first/calc.go", "package calc\n").commit("unbuildable");
        repo.write("first/calc.go", adding("return a - b")).commit("base");
        repo.write("first/calc_test.go", TESTS).write("second/calc_test.go", TESTS);
        repo.write("first/calc.go", adding("return a + b")).commit("good");
        repo.config(
            "calibration: {repeat: 1, probes: off}
setup: {run: go build testing testing/internal/testdeps, inputs: [go.mod]}
grader:
  hidden: ['**/*_test.go']
  checks: [{run: go test -vet=off -json ./..., report: go}]",
        );
        repo.task("fix", "base: base\ngood: good").task("feature", "base: unbuildable\ngood: good");

        let run = repo.calibrate().calibrated();
        let fail_to_pass = strings(&run.task_named("fix")["fail_to_pass"]);
        assert!(fail_to_pass.iter().all(|id| id.contains("first")));
        assert!(fail_to_pass.iter().any(|id| id.ends_with("TestAdd/two_and_three")));
        assert_eq!(run.codes_of("feature", "warnings"), ["fails-before-tests"]);

        for (code, outcome) in [
            (adding("return b + a"), "pass"),
            (adding("return b - a"), "fail"),
            (adding("panic(a)"), "fail"),
            (adding("return a - b") + "func init() { exit(0) }\n", "fail"),
        ] {
            repo.write("first/calc.go", code);
            for task in ["fix", "feature"] {
                repo.score(task, &["--worktree"]).scored(outcome);
            }
        }
    });
}
