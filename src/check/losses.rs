//! What the head's configuration no longer demands, each as a clause. Pure.

use std::collections::BTreeMap;

use super::definition::of_revision;
use crate::config::{Check, Expectation, Grader, IdGlobs, Mode, PathGlobs, Project, Task};
use crate::git::Tree;
use crate::grade::some_of;

pub(super) fn of_settings(old: &Project, new: &Project) -> Vec<String> {
    let mode = |key: &str, old: Mode, new: Mode| {
        (new < old).then(|| format!("lowers `{key}` from {old:?} to {new:?}").to_lowercase())
    };
    let (repeat, fewer) = (old.calibration.repeat, new.calibration.repeat);
    let [budget, shorter] = [old, new].map(|project| humantime::format_duration(project.check.budget));
    let losses = [
        (fewer < repeat).then(|| format!("lowers `calibration.repeat` from {repeat} to {fewer}")),
        mode("calibration.probes", old.calibration.probes, new.calibration.probes),
        mode("check.change", old.check.change, new.check.change),
        mode("check.existing", old.check.existing, new.check.existing),
        (new.check.budget < old.check.budget).then(|| format!("lowers `check.budget` from {budget} to {shorter}")),
    ];
    losses.into_iter().flatten().collect()
}

/// Of the grader in `config.yml`, which judges every change and which tasks inherit.
pub(super) fn of_defaults(old: &Project, new: &Project) -> Vec<String> {
    match (&old.defaults.grader, &new.defaults.grader) {
        (Some(old), Some(new)) => of_grader(old, new),
        (Some(old), None) => of_checks(&old.checks, &[]),
        (None, _) => Vec::new(),
    }
}

pub(super) fn of_grader(old: &Grader, new: &Grader) -> Vec<String> {
    let mut losses = of_checks(&old.checks, &new.checks);
    let widened = new.ignore.patterns().into_iter().filter(|pattern| !ignores_all_of(&old.ignore, pattern));
    losses.extend(widened.map(|pattern| format!("adds `{pattern}` to `ignore`")));

    let resets: Vec<_> = new.hidden.iter().map(|hidden| &hidden.value).chain([&new.protect]).collect();
    let hidden = old.hidden.iter().map(|hidden| ("hidden", &hidden.value));
    for (key, globs) in hidden.chain([("protect", &old.protect)]) {
        let narrowed = globs.patterns().iter().filter(|pattern| !resets.iter().any(|globs| covers(globs, pattern)));
        losses.extend(narrowed.map(|pattern| format!("takes `{pattern}` out of `{key}`")));
    }
    let gone = old.files.iter().filter(|file| new.files.iter().all(|kept| kept.path != file.path));
    let exposed: Vec<_> = gone.filter(|file| !resets.iter().any(|globs| globs.matches(&file.path))).collect();
    if !exposed.is_empty() {
        losses.push(format!("takes {} out of `files`", some_of(exposed.iter().map(|file| file.path.as_str()))));
    }
    losses
}

/// A check with a report may be rewritten, as its tests show what it still runs. Nothing shows that for any other.
fn of_checks(old: &[Check], new: &[Check]) -> Vec<String> {
    let mut rewritten = new.iter().filter(|check| check.report.is_some() && old.iter().all(|it| it.run != check.run));
    let mut losses = Vec::new();
    for check in old {
        let kept: Vec<_> = new.iter().filter(|kept| kept.run.trim() == check.run.trim()).collect();
        if kept.is_empty() {
            // The one check of a grader can gain a report, since every known-bad still has to fail it.
            let can_be_rewritten = check.report.is_some() || old.len() == 1;
            if !(can_be_rewritten && rewritten.next().is_some()) {
                losses.push(format!("drops or rewrites the check `{}`", check.name));
            }
        } else if check.report.is_some() && kept.iter().all(|kept| kept.report.is_none()) {
            losses.push(format!("drops the `report` of the check `{}`", check.name));
        }
    }
    losses
}

/// One side's task, with the files of its revisions where they could be had.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub task: &'a Task,
    pub trees: &'a [Tree],
}

/// A revision is kept when the head has one with the same files, however it names them.
pub(super) fn of_revisions(old: Side, new: Side) -> Vec<String> {
    let [old_all, new_all] = [old, new].map(|side| side.task.revisions().collect::<Vec<_>>());
    let [old_repo, new_repo] = [old, new].map(|side| side.task.repo.as_ref().map(|repo| &repo.value));
    let same_base = old.task.base.revision.name == new.task.base.revision.name;
    let is_same = |before: usize, after: usize| match (old.trees.get(before), new.trees.get(after)) {
        (Some(before), Some(after)) if before == after => true,
        // `HEAD` is other files on each side, and a patch is other files on another base.
        _ => {
            let is_commit = matches!(old_all[before].source, crate::config::Source::Commit);
            old_repo == new_repo
                && (is_commit || same_base)
                && of_revision(old_all[before]) == of_revision(new_all[after])
        }
    };
    let [old_bad, new_bad] =
        [old, new].map(|side| [&side.task.base].into_iter().chain(&side.task.bad).collect::<Vec<_>>());

    let mut losses = Vec::new();
    for (before, revision) in old_all.iter().enumerate() {
        let (role, places) = match before {
            0 => ("base", 0..new_bad.len()),
            _ if before < old_bad.len() => ("known-bad", 0..new_bad.len()),
            _ => ("known-good", new_bad.len()..new_all.len()),
        };
        let what = format!("the {role} `{}`", revision.name);
        let kept: Vec<_> = places.clone().filter(|&after| is_same(before, after)).collect();
        if kept.is_empty() {
            let is_altered = before == 0 || new_all[places].iter().any(|it| it.name == revision.name);
            losses.push(format!("{} {what}", if is_altered { "replaces" } else { "removes" }));
        } else if let Some(bad) = old_bad.get(before) {
            let each = kept.iter().map(|&after| of_expectation(&bad.expect, &new_bad[after].expect, &what));
            losses.extend(each.min_by_key(Vec::len).unwrap_or_default());
        }
    }
    losses
}

fn of_expectation(old: &Expectation, new: &Expectation, what: &str) -> Vec<String> {
    let mut losses = Vec::new();
    for (key, old, new) in [("passes", &old.passes, &new.passes), ("fails", &old.fails, &new.fails)] {
        let dropped = old.patterns().into_iter().filter(|pattern| !new.patterns().contains(pattern));
        losses.extend(dropped.map(|pattern| format!("takes `{pattern}` out of `{key}` of {what}")));
    }
    losses.extend((new.timeout && !old.timeout).then(|| format!("lets {what} fail by timing out")));
    losses
}

/// The ids of which fewer tests are required than before.
pub(super) fn of_required<'a>(old: &'a BTreeMap<String, usize>, new: &BTreeMap<String, usize>) -> Vec<&'a str> {
    old.iter().filter(|&(id, count)| new.get(id).is_none_or(|kept| kept < count)).map(|(id, _)| id.as_str()).collect()
}

/// Whether every id that `pattern` matches is surely matched by `globs`.
fn ignores_all_of(globs: &IdGlobs, pattern: &str) -> bool {
    // A `?` would match the pattern's own `*`, which stands for more.
    globs.iter().any(|glob| glob.pattern() == pattern || (!glob.pattern().contains('?') && glob.matches(pattern)))
}

/// Whether every path that `pattern` matches is surely matched by `globs`.
pub(super) fn covers(globs: &PathGlobs, pattern: &str) -> bool {
    if globs.patterns().iter().any(|kept| kept == pattern) {
        return true;
    }
    if pattern.contains(['?', '[', '{', '\\']) || globs.patterns().iter().any(|kept| kept.contains(['?', '['])) {
        return false;
    }
    // Only a wildcard matches this, so a glob that matches both the shallowest and a deep path matches all between.
    const ANY: &str = "\u{1}";
    let pattern = pattern.trim_start_matches("./").trim_matches('/');
    let is_folder = !pattern.rsplit('/').next().unwrap_or_default().contains(['.', '*']);
    let pattern = if is_folder { &format!("{pattern}/**") } else { pattern };
    let shallow = pattern.replace("**/", "").replace('*', ANY);
    let deep = pattern.replace("**", &[ANY; 8].join("/")).replace('*', ANY);
    globs.matches(shallow) && globs.matches(deep)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_glob_is_covered_only_by_one_that_is_as_wide() {
        for (new, old, expected) in [
            ("tests/**", "tests", true),
            ("tests", "./tests/**", true),
            ("tests/**", "tests/unit/*.py", true),
            ("**/*.{py,js}", "tests/*.py", true),
            ("tests/unit/**", "tests/**", false),
            ("*/a.py", "**/a.py", false),
            ("a.py", "**/a.py", false),
            ("tests/*.py", "tests/**", false),
            ("tests/?", "tests/*", false),
            ("run.sh/**", "run.sh", false),
        ] {
            assert_eq!(covers(&PathGlobs::new([new]).unwrap(), old), expected, "{new} over {old}");
        }
    }

    #[test]
    fn an_ignore_glob_is_no_wider_only_inside_an_old_one() {
        for (old, new, expected) in [("a*", "ab*", true), ("a*", "ab", true), ("ab*", "a*", false), ("a?", "a*", false)]
        {
            assert_eq!(ignores_all_of(&IdGlobs::new([old]), new), expected, "{new} inside {old}");
        }
    }
}
