//! The hunks between two versions of a file, and the later version without one of them.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::git::ByteSlice;
use crate::grade::inline_tests;

const LINES_SHOWN: usize = 30;

/// Neighbouring changed lines, as places among the lines of code.
pub struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// Two versions of a file. Rust's inline tests are the grader's, so they are left out of the comparison.
pub struct Texts<'a> {
    old: Vec<&'a [u8]>,
    new: Vec<&'a [u8]>,
    /// For each line in `new`, its place among `all_new`.
    places: Vec<usize>,
    all_new: Vec<&'a [u8]>,
}

impl<'a> Texts<'a> {
    pub fn new(path: &[u8], old: &'a [u8], new: &'a [u8]) -> Self {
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

    pub fn hunks(&self) -> Vec<Hunk> {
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

    pub fn line_of(&self, hunk: &Hunk) -> usize {
        (self.start_of(hunk) + 1).min(self.all_new.len().max(1))
    }

    pub fn without(&self, hunk: &Hunk) -> Vec<u8> {
        let (start, removed) = (self.start_of(hunk), &self.places[hunk.new.clone()]);
        let after = (start..self.all_new.len()).filter(|place| removed.binary_search(place).is_err());
        let lines =
            self.all_new[..start].iter().chain(&self.old[hunk.old.clone()]).chain(after.map(|it| &self.all_new[it]));
        lines.flat_map(|line| line.iter().copied()).collect()
    }

    pub fn show(&self, hunk: &Hunk) -> String {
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
    use super::*;

    #[test]
    fn inline_tests_make_no_hunk_and_stay_in_the_probe() {
        let new = b"#[test]\nfn t() {}\nfn a() -> u8 { 2 }\n";
        let texts = Texts::new(b"lib.rs", b"fn a() -> u8 { 1 }\n", new);
        let [hunk] = &texts.hunks()[..] else { panic!("one hunk") };
        assert_eq!(texts.line_of(hunk), 3);
        assert_eq!(texts.without(hunk), b"#[test]\nfn t() {}\nfn a() -> u8 { 1 }\n");
    }
}
