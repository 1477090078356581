//! A change between two versions as a task. `check`, `add` and `mine` all start here.

mod paths;

use anyhow::Result;

pub use paths::conventional_tests;

use self::paths::{Sorted, Sorter};
use crate::Unusable;
use crate::config::{Defaults, Expectation, FOLDER, Grader, KnownBad, Located, Location, Revision, Source, Task};
use crate::git::{Entry, Store, Version};
use crate::grade::{essence, is_housekeeping};

/// The name of the task that a change makes.
pub const NAME: &str = "(change)";

#[derive(Debug)]
pub enum Change {
    /// Nothing differs outside `.orbi/`.
    Nothing,
    DocsOnly,
    /// Tests, or what configures their runner, and no code.
    TestsOnly,
    /// Code, and no test added or edited.
    NoTests,
    Fix(Box<Fix>),
}

/// A change to code that comes with tests.
#[derive(Debug)]
pub struct Fix {
    /// Named [`NAME`], with no issue text and no file. A revision is a full commit id, or else a patch on the base.
    pub task: Task,
    /// The files whose tests were added or edited. A Rust file can be among the `code` too.
    pub tests: Vec<String>,
    pub code: Vec<String>,
    /// The first new Rust file with both code and tests. The base does not compile it, so they do not run there.
    pub new_module: Option<String>,
}

impl Change {
    /// `base` is a commit as it is. Reads trees, so it blocks. A fix with no checks to run is an [`Unusable`].
    pub fn between(store: &Store, base: Version, head: Version, defaults: &Defaults) -> Result<Self> {
        let sorter = Sorter::new(store, defaults.grader.as_ref());
        let Sorted { tests, code, new_module, touches_tests, touches_docs } = sorter.sort(base.tree, head.tree)?;
        Ok(match (code.is_empty(), tests.is_empty()) {
            (true, _) if touches_tests => Self::TestsOnly,
            (true, _) if touches_docs => Self::DocsOnly,
            (true, _) => Self::Nothing,
            (false, true) => Self::NoTests,
            (false, false) => {
                Self::Fix(Box::new(Fix { task: task(store, base, head, defaults)?, tests, code, new_module }))
            }
        })
    }

    /// What it is, as the end of a sentence that starts with its name.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Nothing => "changes no code, test or documentation",
            Self::DocsOnly => "changes only documentation",
            Self::TestsOnly => "changes tests and no code",
            Self::NoTests => "changes code and adds or edits no test",
            Self::Fix(_) => "changes code and its tests",
        }
    }
}

/// What a change does for which [`is_upkeep`] holds, as the end of a sentence that starts with its name.
pub const UPKEEP: &str =
    "changes no code but comments, layout, version strings or files about the project, such as CI and lock files";

/// Whether the code differs only in what no test can be asked to notice. Parses files, so it blocks.
pub fn is_upkeep(store: &Store, base: Version, head: Version, defaults: &Defaults) -> Result<bool> {
    for path in Sorter::new(store, defaults.grader.as_ref()).sort(base.tree, head.tree)?.code {
        let essence_in = |tree| anyhow::Ok(store.read_file(tree, &path)?.map(|text| essence(path.as_ref(), &text)));
        let is_executable = |tree| anyhow::Ok(store.entry(tree, &path)?.map(Entry::is_executable));
        let is_the_same = || {
            let before = essence_in(base.tree)?;
            anyhow::Ok(
                before.is_some()
                    && before == essence_in(head.tree)?
                    && is_executable(base.tree)? == is_executable(head.tree)?,
            )
        };
        if !is_housekeeping(path.as_bytes()) && !is_the_same()? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The task of [`Fix`], whatever the versions differ in.
pub fn task(store: &Store, base: Version, head: Version, defaults: &Defaults) -> Result<Task> {
    let advice = format!("Run `orbi init`, or write `grader.checks` in {FOLDER}/config.yml.");
    let no_checks = || Unusable::new("no command is known that runs this project's tests", advice);
    let grader = defaults.grader.clone().ok_or_else(no_checks)?;
    let at = Location::nowhere();
    let hidden = Sorter::new(store, Some(&grader)).hidden(head.tree)?.map(|value| Located { value, at: at.clone() });
    Ok(Task {
        name: NAME.to_owned(),
        issue: String::new(),
        set: "default".to_owned(),
        repo: None,
        base: KnownBad { revision: commit(base, &at), why: None, expect: Expectation::default() },
        good: vec![head_revision(store, base, head, &at)?],
        bad: Vec::new(),
        environment: defaults.environment.clone(),
        grader: Grader { hidden, from: None, ..grader },
        at,
    })
}

fn commit(version: Version, at: &Location) -> Revision {
    Revision { name: version.commit.to_string(), source: Source::Commit, at: at.clone() }
}

fn head_revision(store: &Store, base: Version, head: Version, at: &Location) -> Result<Revision> {
    let committed = commit(head, at);
    if store.resolve(&committed.name)? == head {
        return Ok(committed);
    }
    let source = Source::Patch(store.patch(base.tree, head.tree)?.into());
    Ok(Revision { name: "working tree".to_owned(), source, ..committed })
}
