//! Finds the test runner in the scripts of `package.json`, among linters, coverage tools and other scripts.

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
    "--test-coverage-functions", "--update", "--updateSnapshot",
];
#[rustfmt::skip]
const DROPPED_WITH_VALUE: &[&str] = &[
    "--reporter", "--reporters", "-R", "--reporter-option", "--reporter-options", "-O", "--outputFile",
    "--test-reporter", "--test-reporter-destination",
];
const DEEPEST_SCRIPT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Vitest,
    Jest,
    Mocha,
    Ava,
    Tape,
    Node,
}

impl Runner {
    const PACKAGES: [Self; 5] = [Self::Vitest, Self::Jest, Self::Mocha, Self::Ava, Self::Tape];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Mocha => "mocha",
            Self::Ava => "ava",
            Self::Tape => "tape",
            Self::Node => "node --test",
        }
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
    pub fn find(package: &Value) -> Option<Self> {
        let mut builds = Vec::new();
        let scripts = &package["scripts"];
        let in_scripts = ["test", "test:unit", "unit"].iter().find_map(|name| in_script(scripts, name, &mut builds, 0));
        in_scripts.or_else(|| {
            let is_declared = |runner: &Runner| package["devDependencies"][runner.name()].is_string();
            let runner = Runner::PACKAGES.into_iter().filter(|&runner| runner != Runner::Tape).find(is_declared)?;
            Some(Self { runner, command: runner.name().into(), arguments: String::new(), builds })
        })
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

fn in_script(scripts: &Value, name: &str, builds: &mut Vec<String>, depth: usize) -> Option<Invocation> {
    let text = scripts[name].as_str().filter(|_| depth < DEEPEST_SCRIPT)?;
    let text = format!("{} ; {text}", scripts[format!("pre{name}")].as_str().unwrap_or_default());
    let words: Vec<&str> = WORD.find_iter(&text).map(|word| word.as_str()).collect();
    for command in words.split(|word| word.starts_with(['&', '|', ';'])) {
        if let Some(found) = Invocation::in_command(command, builds) {
            return Some(found);
        }
        let called =
            command.iter().skip_while(|word| !RUN_SCRIPTS.contains(word)).map(|word| word.trim_matches(['"', '\'']));
        for called in called.flat_map(|called| named(scripts, called)) {
            if called.starts_with("build") || called.starts_with("compile") {
                builds.push(format!("npm run {}", super::recipe::shell_word(called)));
            } else if let Some(found) = in_script(scripts, called, builds, depth + 1) {
                return Some(found);
            }
        }
    }
    None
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
