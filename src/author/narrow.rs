//! Narrows a check to the test files that a commit touches, where the runner takes their names.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::config::{Check, Task};
use crate::grade::quoted;

struct Runner {
    /// A command that runs everything. The targets replace its group `all`.
    command: Regex,
    /// The files that it takes for tests.
    is_test: Regex,
    /// The arguments that run one of them.
    target: fn(&str) -> String,
}

static RUNNERS: LazyLock<[Runner; 5]> = LazyLock::new(|| {
    let runner = |command: &str, is_test: &str, target| {
        // Builds that `init` wrote may come first.
        let patterns = [&format!(r"\A(.* >&2\n)*(\w+=\S+ )*{command}\z"), is_test];
        let [command, is_test] = patterns.map(|text| Regex::new(text).expect("the pattern is fixed"));
        Runner { command, is_test, target }
    };
    [
        runner(r"(\S*python3? -m |uv run |\S*/)?pytest( -\S+)*(?<all>)", r"(\A|/)(test_[^/]*|[^/]*_test)\.py\z", file),
        runner(r"(jest|vitest run)(?<all>)( --\S+)*", r"\.(test|spec)\.[cm]?[jt]sx?\z", file),
        runner(r"tap(?<all>)( --\S+)*", r"\Atest/[^/]*\.[cm]?[jt]s\z", file),
        runner(r"go test( -\S+)*(?<all> \./\.\.\.)", r"_test\.go\z", go_package),
        runner(
            r"cargo test(?<all>)( --(workspace|offline|locked|all-features|no-fail-fast))*",
            r"\A(([^/]+/)*src/.*|([^/]+/)*tests/[^/]+)\.rs\z",
            cargo_target,
        ),
    ]
});

fn file(path: &str) -> String {
    quoted(&format!("./{path}"))
}

fn go_package(path: &str) -> String {
    file(path.rsplit_once('/').unwrap_or_default().0)
}

fn cargo_target(path: &str) -> String {
    let (folders, name) = path.rsplit_once('/').unwrap_or_default();
    match folders.split('/').any(|folder| folder == "src") {
        true => "--lib --bins".to_owned(),
        false => format!("--test {}", quoted(name.trim_end_matches(".rs"))),
    }
}

/// `task` with its check narrowed, and whether that runs all of `tests`. A helper or a fixture may serve any test.
pub(super) fn narrowed(task: &Task, tests: &[String]) -> Option<(Task, bool)> {
    narrowed_to(task, tests, |_| false)
}

/// The same, where some files are known to hold tests whatever their names.
pub(super) fn narrowed_to(task: &Task, tests: &[String], is_known: impl Fn(&str) -> bool) -> Option<(Task, bool)> {
    let ([check], "") = (task.grader.checks.as_slice(), task.environment.cwd.as_str()) else { return None };
    let (run, all) = command(check.run.trim(), tests, is_known)?;
    let mut task = task.clone();
    task.grader.checks = vec![Check { name: run.clone(), run, report: check.report }];
    Some((task, all))
}

fn command(run: &str, tests: &[String], is_known: impl Fn(&str) -> bool) -> Option<(String, bool)> {
    let (runner, all) = RUNNERS.iter().find_map(|it| Some((it, it.command.captures(run)?.name("all")?)))?;
    let files: Vec<_> = tests.iter().filter(|path| runner.is_test.is_match(path) || is_known(path)).collect();
    let targets: BTreeSet<_> = files.iter().map(|path| format!(" {}", (runner.target)(path))).collect();
    let narrow = format!("{}{}{}", &run[..all.start()], String::from_iter(targets), &run[all.end()..]);
    (!files.is_empty()).then_some((narrow, files.len() == tests.len()))
}

#[cfg(test)]
mod tests {
    fn command(run: &str, tests: &[&str]) -> Option<(String, bool)> {
        super::command(run, &tests.iter().map(|&test| test.to_owned()).collect::<Vec<_>>(), |_| false)
    }

    #[test]
    fn a_runner_gets_the_files_that_it_can_run() {
        let pytest = command("pytest -q", &["tests/test_a b.py", "tests/data.json"]);
        assert_eq!(pytest, Some(("pytest -q './tests/test_a b.py'".into(), false)));
        let go = command("go test -json ./...", &["a_test.go", "b/c_test.go", "b/d_test.go"]);
        assert_eq!(go, Some(("go test -json ./ ./b".into(), true)));
        let vitest = command("npm run build >&2\nTZ=UTC vitest run --typecheck", &["a.spec.ts"]);
        assert_eq!(vitest, Some(("npm run build >&2\nTZ=UTC vitest run ./a.spec.ts --typecheck".into(), true)));
        let cargo = command("cargo test --offline", &["src/a.rs", "src/tests/b.rs", "tests/c.rs", "tests/util/mod.rs"]);
        assert_eq!(cargo, Some(("cargo test --lib --bins --test c --offline".into(), false)));
    }

    #[test]
    fn other_commands_stay_whole() {
        for run in ["pytest tests", "pytest -q | tee log", "make build\npytest", "cargo test --doc"] {
            assert_eq!(command(run, &["tests/test_a.py"]), None, "{run}");
        }
        assert_eq!(command("pytest", &["tests/data.json"]), None);
    }
}
