//! Whether two tasks, or two whole configurations, are the same in all that can change a verdict.

use anyhow::Result;

use crate::config::{self, Environment, FOLDER, Grader, Revision, Source, Task};
use crate::git::{Store, Tree, TreeFiles};
use crate::grade::Key;

/// The same for two tasks that differ only in their names and their prose.
pub(super) fn of_task(task: &Task) -> Key {
    let Task { name: _, at: _, issue: _, set: _, repo, base, good, bad, environment, grader } = task;
    let bad: Vec<_> = [base]
        .into_iter()
        .chain(bad)
        .map(|bad| {
            (of_revision(&bad.revision), bad.expect.passes.patterns(), bad.expect.fails.patterns(), bad.expect.timeout)
        })
        .collect();
    let good: Vec<_> = good.iter().map(of_revision).collect();
    Key::of((repo.as_ref().map(|repo| &repo.value), bad, good, of_environment(environment), of_grader(grader)))
}

/// Changes whenever `.orbi/` does, or a file that it names elsewhere. Reads trees, so it blocks.
pub(super) fn fingerprint(store: &Store, tree: Tree) -> Result<Key> {
    let project = config::load(&TreeFiles { store, tree }).project;
    let tasks: Vec<_> = project.tasks.iter().map(|task| (&task.name, of_task(task))).collect();
    let defaults = (of_environment(&project.defaults.environment), project.defaults.grader.as_ref().map(of_grader));
    let rest = format!("{:?}", (store.entry(tree, FOLDER)?, project.calibration, project.check));
    Ok(Key::of((tasks, defaults, rest)))
}

/// Whether the task follows the code, so that one definition means other trees on the base.
pub(super) fn names_head(task: &Task) -> bool {
    task.repo.is_none() && task.revisions().chain(&task.grader.from).any(|revision| revision.name == "HEAD")
}

pub(super) fn of_revision(revision: &Revision) -> Key {
    match &revision.source {
        Source::Commit => Key::of(&revision.name),
        Source::Patch(patch) => Key::of_bytes(patch),
    }
}

fn of_environment(Environment { setup, path, env, cwd }: &Environment) -> Key {
    let setup = setup.as_ref().map(|setup| {
        (&setup.run, setup.inputs.as_ref().map(|inputs| inputs.patterns()), &setup.pass_env, setup.timeout)
    });
    Key::of((setup, path, env, cwd))
}

fn of_grader(grader: &Grader) -> Key {
    let Grader { hidden, protect, from, files, checks, ignore, timeout, network, pass_env, serial } = grader;
    let files: Vec<_> = files.iter().map(|file| (&file.path, file.kind as u8, Key::of_bytes(&file.content))).collect();
    let checks: Vec<_> = checks.iter().map(|check| (&check.run, check.report)).collect();
    let globs = (hidden.as_ref().map(|hidden| hidden.value.patterns()), protect.patterns(), ignore.patterns());
    Key::of((globs, from.as_ref().map(of_revision), files, checks, timeout, network, pass_env, serial))
}
