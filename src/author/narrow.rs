//! Narrows a check to the test files that a commit touches, where the runner takes their names.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::config::{Check, Task};
use crate::grade::quoted;

/// A runner's command with nothing but options, and the files that it takes for tests.
static RUNNERS: LazyLock<[(Regex, Regex); 3]> = LazyLock::new(|| {
    [
        (r"\A(\S*python3? -m |uv run |\S*/)?pytest( -\S+)*\z", r"(\A|/)(test_[^/]*|[^/]*_test)\.py\z"),
        (r"\A(\w+=\S+ )*(jest|vitest run)( --\S+=\S+)*\z", r"\.(test|spec)\.[cm]?[jt]sx?\z"),
        (r"\Ago test( -\S+)* \./\.\.\.\z", r"_test\.go\z"),
    ]
    .map(|patterns| <[&str; 2]>::from(patterns).map(|text| Regex::new(text).expect("the pattern is fixed")).into())
});

/// `task` with its check narrowed, and whether that runs all of `tests`. A helper or a fixture may serve any test.
pub(super) fn narrowed(task: &Task, tests: &[String]) -> Option<(Task, bool)> {
    let ([check], "") = (task.grader.checks.as_slice(), task.environment.cwd.as_str()) else { return None };
    let (run, all) = command(check.run.trim(), tests)?;
    let mut task = task.clone();
    task.grader.checks = vec![Check { name: run.clone(), run, report: check.report }];
    Some((task, all))
}

fn command(run: &str, tests: &[String]) -> Option<(String, bool)> {
    let (_, is_test) = RUNNERS.iter().find(|(runner, _)| runner.is_match(run))?;
    let files: Vec<_> = tests.iter().filter(|path| is_test.is_match(path)).collect();
    let (start, targets): (_, BTreeSet<_>) = match run.strip_suffix(" ./...") {
        Some(start) => {
            (start, files.iter().map(|path| format!("./{}", path.rsplit_once('/').unwrap_or_default().0)).collect())
        }
        None => (run, files.iter().map(|path| format!("./{path}")).collect()),
    };
    let targets: Vec<_> = targets.iter().map(|target| quoted(target)).collect();
    (!files.is_empty()).then(|| (format!("{start} {}", targets.join(" ")), files.len() == tests.len()))
}

#[cfg(test)]
mod tests {
    fn command(run: &str, tests: &[&str]) -> Option<(String, bool)> {
        super::command(run, &tests.iter().map(|&test| test.to_owned()).collect::<Vec<_>>())
    }

    #[test]
    fn a_runner_gets_the_files_that_it_can_run() {
        let pytest = command("pytest -q", &["tests/test_a b.py", "tests/data.json"]);
        assert_eq!(pytest, Some(("pytest -q './tests/test_a b.py'".into(), false)));
        let go = command("go test -json ./...", &["a_test.go", "b/c_test.go", "b/d_test.go"]);
        assert_eq!(go, Some(("go test -json ./ ./b".into(), true)));
        assert_eq!(command("vitest run --a=b", &["a.spec.ts"]), Some(("vitest run --a=b ./a.spec.ts".into(), true)));
    }

    #[test]
    fn other_commands_stay_whole() {
        for run in ["pytest tests", "pytest -q | tee log", "make build\npytest", "cargo test"] {
            assert_eq!(command(run, &["tests/test_a.py"]), None, "{run}");
        }
        assert_eq!(command("pytest", &["tests/data.json"]), None);
    }
}
