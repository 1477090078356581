//! Finds the test runner in the scripts of `package.json`, among linters, coverage tools and other scripts.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// A word with its quotes, which are kept so that the shell expands what it did before, or an operator.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:[^\s"'&|;\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|[&|;]+"#).expect("the pattern is fixed")
});
const RUN_SCRIPTS: &[&str] = &["npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all"];
/// Options that choose the output, measure coverage, keep running or stop early.
#[rustfmt::skip]
const DROPPED: &[&str] = &[
    "--coverage", "--collectCoverage", "--watch", "--watchAll", "--bail", "-b", "--run", "--ui", "--tap", "--test",
    "--verbose", "--experimental-test-coverage", "--test-coverage-lines", "--test-coverage-branches",
    "--test-coverage-functions", "--update", "--updateSnapshot", "--cov", "--100", "--check-coverage",
];
#[rustfmt::skip]
const DROPPED_WITH_VALUE: &[&str] = &[
    "--reporter", "--reporters", "-R", "--reporter-option", "--reporter-options", "-O", "--outputFile",
    "--test-reporter", "--test-reporter-destination",
];
const COMPILERS: &[&str] = &["tsc", "babel", "rollup", "tsup", "tshy", "unbuild"];
/// Programs that run tests and write no report that orbi reads.
const WITHOUT_REPORT: &[&str] = &["node", "tsx", "uvu", "jasmine", "qunit", "lab", "borp"];
/// In the names of scripts that run no test, and whose compiler only looks for mistakes.
const CHECKS_ONLY: &[&str] = &["lint", "types", "typecheck", "type-check"];
const DEEPEST_SCRIPT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Vitest,
    Jest,
    Mocha,
    Ava,
    Tap,
    Tape,
    Node,
    /// Any other command, which is judged by its exit code.
    Script,
}

impl Runner {
    const PACKAGES: [Self; 6] = [Self::Vitest, Self::Jest, Self::Mocha, Self::Ava, Self::Tap, Self::Tape];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Mocha => "mocha",
            Self::Ava => "ava",
            Self::Tap => "tap",
            Self::Tape => "tape",
            Self::Node => "node --test",
            Self::Script => "a test script",
        }
    }

    pub fn imported_by(source: &str) -> Option<Self> {
        let modules = [("vitest", Self::Vitest), ("node:test", Self::Node), ("tape", Self::Tape)];
        let imports =
            |module: &str| ['"', '\''].iter().any(|quote| source.contains(&format!("{quote}{module}{quote}")));
        modules.into_iter().find(|(module, _)| imports(module)).map(|(_, runner)| runner)
    }

    fn started_by(program: &str, arguments: &[&str]) -> Option<Self> {
        let name = program.rsplit('/').next()?.trim_start_matches('_').trim_end_matches(".js");
        if matches!(name, "node" | "tsx") && arguments.contains(&"--test") {
            return Some(Self::Node);
        }
        Self::PACKAGES.into_iter().find(|runner| runner.name() == name)
    }
}

pub struct Invocation {
    pub runner: Runner,
    /// The program, after the variables that the script sets for it.
    pub command: String,
    pub arguments: String,
    /// Commands that compile what the tests load.
    pub builds: Vec<String>,
}

impl Invocation {
    pub fn find(package: &Value, imported: impl FnOnce() -> Option<Runner>) -> Option<Self> {
        let mut walk =
            Walk { scripts: &package["scripts"], builds: Vec::new(), found: Vec::new(), seen: HashSet::new() };
        for name in ["test", "test:unit", "unit"] {
            if walk.found.iter().all(|found| found.runner == Runner::Script) {
                walk.script(name, 0);
            }
        }
        let (plain, known): (Vec<_>, Vec<_>) = walk.found.into_iter().partition(|it| it.runner == Runner::Script);
        // A script may run a few files in special ways beside the whole suite.
        if let Some(widest) = known.into_iter().min_by_key(|it| (it.names_files(), it.command.contains('='))) {
            return Some(widest);
        }
        let is_declared = |runner: &Runner| package["devDependencies"][runner.name()].is_string();
        let runner = imported().or_else(|| Runner::PACKAGES.into_iter().find(is_declared));
        let plain = plain.into_iter().next();
        let command = match runner {
            None => return plain,
            // Its tests are scripts that print their own report.
            Some(runner @ Runner::Tape) => return Some(Self { runner, ..plain? }),
            Some(Runner::Node) => "node",
            Some(runner) => runner.name(),
        };
        Some(Self { runner: runner?, command: command.into(), arguments: String::new(), builds: walk.builds })
    }

    fn names_files(&self) -> bool {
        self.arguments.split_whitespace().any(|word| !word.starts_with('-'))
    }

    fn in_command(words: &[&str], builds: &[String]) -> Option<Self> {
        let (at, runner) = (0..words.len()).find_map(|at| {
            // `eslint jest` and `--env mocha` start no runner.
            let is_program = words[..at].iter().all(|word| is_assignment(word)) || wraps(&words[..at]);
            Some((at, Runner::started_by(words[at], &words[at + 1..]).filter(|_| is_program)?))
        })?;
        let is_started_by_node = words[..at].contains(&"node");
        let mut command: Vec<&str> = words[..at].iter().copied().filter(|word| is_assignment(word)).collect();
        match runner {
            Runner::Node => command.push(words[at]),
            _ if is_started_by_node => command.extend(words[..=at].iter().skip_while(|&&word| word != "node")),
            _ => command.push(runner.name()),
        }
        let mut arguments = Vec::new();
        let mut rest = words[at + 1..].iter().copied();
        while let Some(word) = rest.next() {
            let option = word.split(['=', '.']).next().unwrap_or(word);
            if DROPPED_WITH_VALUE.contains(&word) {
                rest.next();
            } else if !(DROPPED.contains(&option)
                || DROPPED_WITH_VALUE.contains(&option)
                || word == "--"
                || (runner == Runner::Vitest && matches!(word, "run" | "watch" | "dev")))
            {
                arguments.push(word);
            }
        }
        Some(Self { runner, command: command.join(" "), arguments: arguments.join(" "), builds: builds.to_vec() })
    }
}

/// Follows scripts into those that they call.
struct Walk<'a> {
    scripts: &'a Value,
    /// Those met so far.
    builds: Vec<String>,
    found: Vec<Invocation>,
    seen: HashSet<String>,
}

impl Walk<'_> {
    fn script(&mut self, name: &str, depth: usize) {
        let Some(text) = self.scripts[name].as_str().filter(|_| depth < DEEPEST_SCRIPT) else { return };
        if !self.seen.insert(name.to_owned()) {
            return;
        }
        let text = format!("{} ; {text}", self.scripts[format!("pre{name}")].as_str().unwrap_or_default());
        let words: Vec<&str> = WORD.find_iter(&text).map(|word| word.as_str()).collect();
        for command in words.split(|word| word.starts_with(['&', '|', ';'])) {
            self.command(command, depth);
        }
    }

    fn command(&mut self, words: &[&str], depth: usize) {
        let program = words.iter().copied().find(|word| !is_assignment(word)).unwrap_or_default();
        if let Some(found) = Invocation::in_command(words, &self.builds) {
            self.found.push(found);
        } else if COMPILERS.contains(&program) && !words.iter().any(|word| word.eq_ignore_ascii_case("--noEmit")) {
            self.build(words.join(" "));
        } else if WITHOUT_REPORT.contains(&program) {
            let (command, builds) = (words.join(" "), self.builds.clone());
            self.found.push(Invocation { runner: Runner::Script, command, arguments: String::new(), builds });
        } else {
            let called = words.iter().skip_while(|word| !RUN_SCRIPTS.contains(word));
            for called in called.flat_map(|called| named(self.scripts, called.trim_matches(['"', '\'']))) {
                if called.starts_with("build") || called.starts_with("compile") {
                    self.build(format!("npm run {}", super::recipe::shell_word(called)));
                } else if !CHECKS_ONLY.iter().any(|kind| called.contains(kind)) {
                    self.script(called, depth + 1);
                }
            }
        }
    }

    fn build(&mut self, command: String) {
        if !self.builds.contains(&command) {
            self.builds.push(command);
        }
    }
}

/// The scripts that a name, or a pattern such as `test:*`, stands for.
fn named<'a>(scripts: &'a Value, pattern: &str) -> Vec<&'a str> {
    let pattern = wildmatch::WildMatch::new(pattern);
    scripts
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys())
        .map(String::as_str)
        .filter(|name| pattern.matches(name))
        .collect()
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'))
}

/// Whether these words run the program that follows them.
fn wraps(words: &[&str]) -> bool {
    const WRAPPERS: &[&str] = &["nyc", "c8", "istanbul", "cross-env", "env", "npx", "node", "pnpm", "yarn"];
    let program = words.iter().find(|word| !is_assignment(word)).and_then(|word| word.rsplit('/').next());
    program.is_some_and(|program| WRAPPERS.contains(&program))
}

#[test]
fn scripts_that_all_call_each_other_are_each_read_once() {
    let mut scripts: Value = (0..100).map(|number| (format!("test:{number}"), "run-s test:*")).collect();
    scripts["test"] = "run-s test:* && jest".into();
    assert_eq!(Invocation::find(&serde_json::json!({"scripts": scripts}), || None).unwrap().runner, Runner::Jest);
}
