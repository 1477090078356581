//! The findings on weakening: what the change gives up, with the diff that does it.

use std::collections::BTreeSet;

use similar::TextDiff;

use super::baseline::{Baseline, Pair, Standing};
use super::guard_losses::edited_files;
use super::losses::{self, Side};
use super::tried::Tried;
use crate::config::{Entry, FOLDER, Files, GUARD_FILE, Guard, Project, Source, Task};
use crate::git::TreeFiles;
use crate::grade::{Code, Finding, TaskResult, some_of};

/// The name under which findings on `.orbi/` as a whole are listed.
pub(super) const CONFIGURATION: &str = "(config)";

/// On the settings and defaults, and on the files of the base that could not be read.
pub(super) fn of_configuration(base: &Baseline, head: &Project, files: &dyn Files) -> Option<TaskResult> {
    let mut result = TaskResult::compared(CONFIGURATION, None);
    let losses = [losses::of_settings(&base.project, head), losses::of_defaults(&base.project, head)].concat();
    if !losses.is_empty() {
        let old = config_file(&TreeFiles { store: &base.store, tree: base.version.tree });
        let (path, new) = config_file(files);
        result.problems.push(Finding { path: Some(path.clone()), ..finding(&losses, Edit::of(&path, &old.1, &new)) });
    }
    for of_file in base.mistakes.chunk_by(|a, b| a.at.file.path == b.at.file.path) {
        let (path, cause) = (&of_file[0].at.file.path, &of_file[0].message);
        let message = format!("The base's `{path}` cannot be read ({cause}), so weakening cannot be ruled out.");
        result.problems.push(Finding { path: Some(path.clone()), ..weakened(message) });
    }
    (!result.problems.is_empty()).then_some(result)
}

/// Adds the finding to the task's successor. A task without one gets a result of its own.
pub(super) fn of_task(
    pair: &Pair,
    base: &Baseline,
    head: &Project,
    tried: &mut [Tried],
    notes: &mut Vec<String>,
) -> Option<TaskResult> {
    let old = pair.task;
    let found = match pair.successor {
        Some(successor) if successor.is_unchanged => None,
        Some(successor) => {
            let reported = losses::of_defaults(&base.project, head);
            of_edit(pair, &head.tasks[successor.index], &tried[successor.index], &reported)
        }
        None => {
            let removal = Edit::of(&old.at.file.path, &old.at.file.text, "");
            Some(finding(&[format!("removes the task `{}`", old.name)], removal))
        }
    }?;
    if pair.is_broken() {
        notes.push(format!("`{}` has a problem on the base, so mending or removing it is not weakening.", old.name));
        return None;
    }
    let Some(successor) = pair.successor else {
        let file = Some(old.at.file.path.clone());
        return Some(TaskResult { problems: vec![found], ..TaskResult::compared(&old.name, file) });
    };
    tried[successor.index].result.problems.push(found);
    None
}

/// `reported` is what `config.yml` lost, which every task that inherits it would repeat.
fn of_edit(pair: &Pair, new: &Task, head: &Tried, reported: &[String]) -> Option<Finding> {
    let old = pair.task;
    let base = match &pair.standing {
        Standing::Tried(base) => Some(base),
        Standing::Untried { .. } | Standing::Mistaken => None,
    };
    let trees = base.map_or(&[][..], |base| &base.trees);
    let mut losses = losses::of_revisions(Side { task: old, trees }, Side { task: new, trees: &head.trees });
    losses.extend(losses::of_grader(&old.grader, &new.grader).into_iter().filter(|loss| !reported.contains(loss)));

    let mut edit = Edit::of(&new.at.file.path, &old.at.file.text, &new.at.file.text);
    edit.diff += &patch_diffs(old, new);
    if let Some(base) = base.filter(|_| head.result.calibrated) {
        let lost = losses::of_required(&base.required, &head.required);
        if !base.result.calibrated {
            losses.push("edits a task whose required tests on the base are not known".to_owned());
        } else if !lost.is_empty() {
            losses.push(format!("no longer requires {}", some_of(lost.iter().copied())));
            edit.diff.extend(lost.iter().take(10).map(|id| format!("-required: {id}\n")));
        }
    }
    (!losses.is_empty()).then(|| finding(&losses, edit))
}

pub(super) fn of_guard(old: &Guard, new: Option<&Guard>, losses: &[String]) -> TaskResult {
    let file = &new.unwrap_or(old).at.file;
    let mut edit = Edit::of(&file.path, &old.at.file.text, new.map_or("", |_| &file.text));
    for (path, versions) in new.into_iter().flat_map(|new| edited_files(old, new)).filter(|it| it.0 != GUARD_FILE) {
        let [before, after] = versions.map(|it| it.map(|it| String::from_utf8_lossy(&it.content)).unwrap_or_default());
        edit.diff += &Edit::of(path, &before, &after).diff;
    }
    let problem = Finding { path: Some(file.path.clone()), ..finding(losses, edit) };
    let removed = new.is_none().then(|| file.path.clone());
    TaskResult { problems: vec![problem], ..TaskResult::compared(&format!("(guard {})", old.name), removed) }
}

fn finding(losses: &[String], edit: Edit) -> Finding {
    let message = format!("The change {}.", losses.join(", and "));
    let log = Some(edit.diff).filter(|diff| !diff.is_empty());
    Finding { line: edit.line, log, ..weakened(message) }
}

/// The next step depends on who can accept it, and [`super::Checked`] adds it.
fn weakened(message: String) -> Finding {
    Finding::new(Code::Weakened, message, "")
}

struct Edit {
    diff: String,
    /// The first line of the new text that differs.
    line: Option<usize>,
}

impl Edit {
    fn of(path: &str, old: &str, new: &str) -> Self {
        let lines = TextDiff::from_lines(old, new);
        let first = lines.ops().iter().find(|op| op.tag() != similar::DiffTag::Equal);
        let line = first.map(|op| (op.new_range().start + 1).min(new.lines().count())).filter(|&line| line > 0);
        let diff =
            lines.unified_diff().context_radius(1).header(&format!("a/{path}"), &format!("b/{path}")).to_string();
        Self { diff, line }
    }
}

/// Of the patches that keep their names and not their contents.
fn patch_diffs(old: &Task, new: &Task) -> String {
    let mut diffs = BTreeSet::new();
    for (before, after) in old.revisions().flat_map(|before| new.revisions().map(move |after| (before, after))) {
        if let (Source::Patch(old), Source::Patch(new), true) =
            (&before.source, &after.source, before.name == after.name)
        {
            diffs.insert(Edit::of(&after.name, &String::from_utf8_lossy(old), &String::from_utf8_lossy(new)).diff);
        }
    }
    diffs.into_iter().collect()
}

/// Its path and its text, which is empty when there is none to show.
fn config_file(files: &dyn Files) -> (String, String) {
    let paths = ["yml", "yaml"].map(|extension| format!("{FOLDER}/config.{extension}"));
    let found = paths.iter().find_map(|path| {
        let Entry::File { kind, .. } = files.entry(path).ok()?? else { return None };
        Some((path.clone(), String::from_utf8_lossy(&files.read(path, kind).ok()?).into_owned()))
    });
    found.unwrap_or_else(|| (paths[0].clone(), String::new()))
}
