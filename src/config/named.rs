//! The files of a repository that its configuration depends on: those that are read, and the scripts that are started.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;

use super::paths::{self, Found};
use super::{Entry, Environment, FileKind, Files, Project, Step, launches, load};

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
        let (launches, mut scripts) = (launches(run), Vec::new());
        let mut folders = BTreeSet::from([format!("./{cwd}")]);
        let mut last = format!("./{cwd}");
        let moves = launches.iter().filter(|launch| matches!(launch.word.as_str(), "cd" | "pushd"));
        for entered in moves.filter_map(|launch| launch.argument.as_ref()) {
            last = format!("{last}/{entered}");
            folders.extend([last.clone(), format!("./{cwd}/{entered}")]);
        }
        let on_path = path.iter().filter(|it| !it.starts_with('/')).map(|it| format!("./{cwd}/{it}")).collect();
        for launch in launches.iter().filter(|launch| !launch.word.starts_with('/')) {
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
        "a=\"$(sh ci/a 1)\"",
        "$(pwd)/ci/a",
        "sh < ci/a",
        "sh -c ci/a",
        "{ cd ci; ! ./a; }",
        "xvfb-run -a sh ci/a",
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
        "pytest -c ci/a",
        "sh b.sh ci/a",
        "echo '$(sh ci/a 1)' > b",
        "cat > b <<'END'\nsh ci/a\nEND",
    ] {
        assert!(!is_named(run), "{run}");
    }
}
