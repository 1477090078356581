//! Splitting a fix into the parts that a probe can undo.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::MOST_PROBES;
use super::essence::{essence, is_documentation, is_housekeeping};
use crate::git::{ByteSlice, Change, Entry, Version, as_path};
use crate::grade::{Plan, Subject, inline_tests};

/// A larger file is undone only as a whole.
const LARGEST_SPLIT: usize = 1 << 20;
const LINES_SHOWN: usize = 30;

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

/// Neighbouring changed lines, as places among the lines of code.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// Two versions of a file. Rust's inline tests are the grader's, so they are left out of the comparison.
struct Texts<'a> {
    old: Vec<&'a [u8]>,
    new: Vec<&'a [u8]>,
    /// For each line in `new`, its place among `all_new`.
    places: Vec<usize>,
    all_new: Vec<&'a [u8]>,
}

impl<'a> Texts<'a> {
    fn new(path: &[u8], old: &'a [u8], new: &'a [u8]) -> Self {
        let code = |text: &'a [u8]| -> (Vec<usize>, Vec<&'a [u8]>) {
            let tests = if path.ends_with(b".rs") { inline_tests::test_ranges(text) } else { Vec::new() };
            let mut end = 0;
            let is_code = |(_, line): &(usize, &[u8])| {
                end += line.len();
                !tests.iter().any(|test| test.start <= end - line.len() && end <= test.end)
            };
            text.lines_with_terminator().enumerate().filter(is_code).unzip()
        };
        let (places, lines) = code(new);
        Self { old: code(old).1, new: lines, places, all_new: new.lines_with_terminator().collect() }
    }

    fn hunks(&self) -> Vec<Hunk> {
        let groups = group_diff_ops(capture_diff_slices(Algorithm::Patience, &self.old, &self.new), 0);
        let hunk = |ops: Vec<similar::DiffOp>| {
            let changed: Vec<_> = ops.iter().filter(|op| op.tag() != DiffTag::Equal).collect();
            let (first, last) = (changed.first()?, changed.last()?);
            Some(Hunk {
                old: first.old_range().start..last.old_range().end,
                new: first.new_range().start..last.new_range().end,
            })
        };
        groups.into_iter().filter_map(hunk).collect()
    }

    fn start_of(&self, hunk: &Hunk) -> usize {
        self.places.get(hunk.new.start).copied().unwrap_or(self.all_new.len())
    }

    fn line_of(&self, hunk: &Hunk) -> usize {
        (self.start_of(hunk) + 1).min(self.all_new.len().max(1))
    }

    fn without(&self, hunk: &Hunk) -> Vec<u8> {
        let (start, removed) = (self.start_of(hunk), &self.places[hunk.new.clone()]);
        let after = (start..self.all_new.len()).filter(|place| removed.binary_search(place).is_err());
        let lines =
            self.all_new[..start].iter().chain(&self.old[hunk.old.clone()]).chain(after.map(|it| &self.all_new[it]));
        lines.flat_map(|line| line.iter().copied()).collect()
    }

    fn show(&self, hunk: &Hunk) -> String {
        let side = |sign: char, lines: &[&[u8]]| {
            let shown = lines.iter().take(LINES_SHOWN / 2).map(|line| format!("{sign}{}", line.trim_end().as_bstr()));
            let more = lines.len().saturating_sub(LINES_SHOWN / 2);
            shown.chain((more > 0).then(|| format!("{sign}… and {more} more"))).collect::<Vec<_>>()
        };
        [side('-', &self.old[hunk.old.clone()]), side('+', &self.new[hunk.new.clone()])].concat().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::config::tests::chance::seeded())]

        #[test]
        fn undoing_hunks_one_after_another_leads_back_to_the_base(old in "([abc]?\n){0,8}", new in "([abc]?\n){0,8}") {
            let mut text = new.clone().into_bytes();
            let texts = Texts::new(b"a.txt", old.as_bytes(), new.as_bytes());
            // From the last, so that the places of those before it stay right.
            for hunk in texts.hunks().iter().rev() {
                let undone = Texts { old: texts.old.clone(), ..Texts::new(b"a.txt", b"", &text) }.without(hunk);
                prop_assert_ne!(&undone, &text);
                text = undone;
            }
            prop_assert_eq!(text, old.into_bytes());
        }
    }

    #[test]
    fn inline_tests_make_no_hunk_and_stay_in_the_probe() {
        let new = b"#[test]\nfn t() {}\nfn a() -> u8 { 2 }\n";
        let texts = Texts::new(b"lib.rs", b"fn a() -> u8 { 1 }\n", new);
        let [hunk] = &texts.hunks()[..] else { panic!("one hunk") };
        assert_eq!(texts.line_of(hunk), 3);
        assert_eq!(texts.without(hunk), b"#[test]\nfn t() {}\nfn a() -> u8 { 1 }\n");
    }
}
