//! The files of a repository that its configuration depends on: those that are read, and the scripts that are started.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::paths::{self, Found};
use super::{Entry, Environment, FileKind, Files, Project, Step, launches, load};

/// A comment, an escaped character, or a quotation with the `-c` that makes it a command.
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:^|[ \t])#.*|\\(?s:.)|(-[a-z]*c +)?(?:'([^']*)'|"((?:\\(?s:.)|[^"\\])*)")"#));
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(?:cat|tee)\b[^<]*<<-? *['"]?(\w+)[^|]*$"#));
/// What runs the file after it, wherever in a command it stands.
static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:ba|da|z)?sh|source|python[\d.]*|node|ruby|perl|php|tsx|(?:uv|poetry|go|deno|bun) run";
    let flags = r"(?:-[a-z]*o \w+ +|-[A-Za-z]+ +|< *)*";
    pattern(&format!(r"(?m)(?:^|[\s;&|(/`])(?:(?:{name}) +{flags})+|(?:^|[;&|(]|\bthen|\bdo)\s*\. +"))
});
static CD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:cd|pushd) +([\w./@+-]+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Paths from the root, with each symlink on the way. A file that is only a program's argument is not among them.
pub fn named_files(files: &dyn Files) -> BTreeSet<String> {
    let noting = Noting { files, named: RefCell::default() };
    let Project { defaults, agent, harnesses, tasks, guards, .. } = load(&noting).project;

    let own_tasks = tasks.iter().filter(|task| task.repo.is_none()).map(|it| (&it.environment, Some(&it.grader)));
    for (environment, grader) in own_tasks.chain([(&defaults.environment, defaults.grader.as_ref())]) {
        let checks = grader.into_iter().flat_map(|grader| &grader.checks).map(|check| &check.run);
        for run in checks.chain(environment.setup.iter().map(|setup| &setup.run)) {
            noting.note_scripts(run, environment);
        }
    }
    for guard in &guards {
        let oracles = guard.oracles.iter().map(|oracle| &oracle.run);
        for run in oracles.chain(&guard.setup).chain([&guard.generate, &guard.observe]) {
            noting.note_scripts(&run.value, &defaults.environment);
        }
    }
    let steps = harnesses.values().flat_map(|it| it.enrich.iter().chain(&it.tester).chain(&it.review));
    for step in steps.chain(harnesses.values().map(|it| &it.implement)).chain(&agent) {
        noting.note_step(step, &defaults.environment);
    }
    noting.named.into_inner()
}

struct Noting<'a> {
    files: &'a dyn Files,
    named: RefCell<BTreeSet<String>>,
}

impl Noting<'_> {
    /// What an agent's scripts start is part of the agent. What a check's scripts start is the tests and the code.
    fn note_step(&self, step: &Step, environment: &Environment) {
        let kept = step.scripts.iter().map(|script| String::from_utf8_lossy(&script.content).into_owned());
        let (mut pending, mut followed) = (kept.chain(step.run.clone()).collect::<Vec<_>>(), BTreeSet::new());
        while let Some(run) = pending.pop() {
            let new = self.note_scripts(&run, environment).into_iter().filter(|it| followed.insert(it.path.clone()));
            pending.extend(new.filter_map(|script| script.text(self.files).ok()));
        }
    }

    fn note_scripts(&self, run: &str, Environment { cwd, path, .. }: &Environment) -> Vec<Found> {
        let (commands, mut scripts) = (commands_of(run), Vec::new());
        let mut folders = BTreeSet::from([format!("./{cwd}")]);
        let mut last = format!("./{cwd}");
        for entered in CD.captures_iter(&commands) {
            last = format!("{last}/{}", &entered[1]);
            folders.extend([last.clone(), format!("./{cwd}/{}", &entered[1])]);
        }
        let on_path = path.iter().filter(|it| !it.starts_with('/')).map(|it| format!("./{cwd}/{it}")).collect();
        for launch in launches(&commands).filter(|launch| !launch.word.starts_with('/')) {
            let places = if launch.is_interpreted || launch.word.contains('/') { &folders } else { &on_path };
            let found = places.iter().filter_map(|it| paths::find(self, "", &format!("{it}/{}", launch.word)).ok());
            scripts.extend(found.filter(|found| found.entry != Entry::Folder));
        }
        self.named.borrow_mut().extend(scripts.iter().map(|script| script.path.clone()));
        scripts
    }
}

impl Files for Noting<'_> {
    fn entry(&self, path: &str) -> io::Result<Option<Entry>> {
        self.files.entry(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.files.list(folder)
    }

    fn read(&self, path: &str, kind: FileKind) -> io::Result<Vec<u8>> {
        self.named.borrow_mut().insert(path.to_owned());
        self.files.read(path, kind)
    }
}

/// `run` in the plain form that [`launches`] reads, without the text that it only prints or writes.
fn commands_of(run: &str) -> String {
    let (mut lines, mut code) = (run.lines(), String::new());
    while let Some(line) = lines.next() {
        code.extend([line, "\n"]);
        if let Some(document) = DOCUMENT.captures(line) {
            lines.find(|line| line.trim() == &document[1]);
        }
    }
    let unquoted = QUOTED.replace_all(&code, |found: &Captures| match (found.get(1), found.get(2).or(found.get(3))) {
        (Some(_), Some(command)) => format!("; {};", command.as_str()),
        (_, Some(text)) if !text.as_str().contains(char::is_whitespace) => text.as_str().to_owned(),
        (_, Some(text)) if found.get(3).is_some() && text.as_str().contains("$(") => text.as_str().to_owned(),
        _ => " ".to_owned(),
    });
    let relative =
        ["$PWD/", "${PWD}/", "$(pwd)/"].iter().fold(unquoted.into_owned(), |it, here| it.replace(here, "./"));
    RUNNER.replace_all(&relative, ";sh ").into_owned()
}

#[test]
fn a_script_is_named_however_it_is_started_and_an_argument_is_not() {
    let is_named = |run: &str| {
        let config = serde_json::json!({"path": ["ci"], "grader": {"checks": [{"name": "c", "run": run}]}});
        let files = super::Memory::default().with(".orbi/config.yml", config.to_string().as_bytes()).with("ci/a", b"");
        named_files(&files).contains("ci/a")
    };
    for run in [
        "a",
        "./ci/a -v",
        "sh 'ci/a'",
        "\"$PWD/ci/a\"",
        "cd ci && ./a",
        "true; . ci/a",
        "source ci/a",
        "/bin/bash -eo pipefail ci/a",
        "uv run python -u ci/a",
        "bash -c 'true && ci/a'",
        "# it's this\nsh ci/a # isn't it",
        "cat > b <<END\ntext\nEND\nsh ci/a",
    ] {
        assert!(is_named(run), "{run}");
    }
    for run in [
        "pytest ci/a",
        "python -m pytest ci/a",
        "node --test ci/a",
        "sh b.sh ci/a",
        "echo '$(sh ci/a 1)' > b",
        "cat > b <<'END'\nsh ci/a\nEND",
    ] {
        assert!(!is_named(run), "{run}");
    }
}
