//! Splitting a fix into the parts that a probe can undo.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::MOST_PROBES;
use super::essence::{essence, is_documentation, is_housekeeping};
use super::hunks::{Hunk, Texts};
use crate::git::{ByteSlice, Change, Entry, Version, as_path};
use crate::grade::{Plan, Subject, inline_tests};

/// A larger file is undone only as a whole.
const LARGEST_SPLIT: usize = 1 << 20;

/// What the fix changes in one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FileFix {
    pub whole: Part,
    /// Empty when the whole is the only part.
    pub hunks: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub path: Vec<u8>,
    /// Its place among the file's hunks; `None` for the whole file.
    pub hunk: Option<usize>,
    /// In the known-good, from 1.
    pub line: usize,
    pub diff: String,
}

impl FileFix {
    pub fn finest(&self) -> &[Part] {
        if self.hunks.is_empty() { std::slice::from_ref(&self.whole) } else { &self.hunks }
    }
}

impl Part {
    pub fn place(&self) -> String {
        format!("{}:{}", self.path.as_bstr(), self.line)
    }

    /// The known-good without this part.
    pub fn undone(&self, plan: &Plan) -> Result<Subject> {
        let (store, good) = (&plan.store, plan.good());
        let entry = |tree| store.entry(tree, &self.path).map(|entry| entry.filter(|entry| entry.as_tree().is_none()));
        let undone = match (self.hunk, entry(plan.base().tree)?, entry(good.tree)?) {
            (Some(index), Some(before), Some(after)) => {
                let (old, new) = (store.read(before)?, store.read(after)?);
                let texts = Texts::new(&self.path, &old, &new);
                Some(store.write(after.kind, &texts.without(&texts.hunks()[index]))?)
            }
            (_, before, _) => before,
        };
        let tree = store.edit(good.own, &[(self.path.clone().into(), undone)])?;
        plan.subject(&format!("{} without {}", good.name, self.place()), Version { commit: good.commit, tree })
    }
}

/// The files in which the first known-good differs from the base in something that a test could notice.
pub(super) fn split(plan: &Plan) -> Result<Vec<FileFix>> {
    let changes = plan.store.changes(plan.base().tree, plan.good().tree)?;
    let moved_away = |gone: &Change| {
        gone.after.is_none() && changes.iter().any(|new| new.before.is_none() && new.after == gone.before)
    };
    let code = changes.iter().filter(|it| !is_documentation(&it.path) && !is_housekeeping(&it.path) && !moved_away(it));
    code.filter_map(|change| split_file(plan, change).transpose()).collect()
}

fn split_file(plan: &Plan, Change { path, before, after }: &Change) -> Result<Option<FileFix>> {
    let read = |entry: &Option<Entry>| entry.filter(|it| it.is_file()).map_or(Ok(Vec::new()), |it| plan.store.read(it));
    let (old, new) = (read(before)?, read(after)?);
    let whole = |line, diff| Part { path: path.to_vec(), hunk: None, line, diff };
    let is_text = |text: &[u8]| text.len() <= LARGEST_SPLIT && !text.contains(&0);
    let kinds: Vec<_> = [before, after].into_iter().flatten().collect();
    if !is_text(&old) || !is_text(&new) || kinds.iter().any(|entry| !entry.is_file() || entry.kind != kinds[0].kind) {
        return Ok(Some(FileFix { whole: whole(1, String::new()), hunks: Vec::new() }));
    }

    let texts = Texts::new(path, &old, &new);
    let essence = |text: &[u8]| match path.ends_with(b".rs") {
        true => essence(as_path(path), &inline_tests::without_tests(text)),
        false => essence(as_path(path), text),
    };
    let fixed = essence(&new);
    if essence(&old) == fixed {
        return Ok(None);
    }
    let hunks = texts.hunks();
    // Telling which hunks count takes a parse for each, which is wasted on a file with more than can be tried.
    let counts =
        |hunk: &Hunk| hunks.len() == 1 || hunks.len() > 4 * MOST_PROBES || essence(&texts.without(hunk)) != fixed;
    let part = |(index, hunk)| Part { hunk: Some(index), ..whole(texts.line_of(hunk), texts.show(hunk)) };
    let mut parts: Vec<_> = hunks.iter().enumerate().filter(|(_, hunk)| counts(hunk)).map(part).collect();
    let diffs: Vec<_> = parts.iter().take(2).map(|part| part.diff.as_str()).collect();
    let whole = whole(parts.first().map_or(1, |part| part.line), diffs.join("\n"));
    if parts.len() == 1 || kinds.len() == 1 {
        parts.clear();
    }
    Ok(Some(FileFix { whole, hunks: parts }))
}
