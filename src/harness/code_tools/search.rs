//! Finding the lines that match a pattern, with ripgrep's engine.

use std::path::Path;

use anyhow::{Context, Result};
use grep_regex::RegexMatcherBuilder;
use grep_searcher::sinks::Bytes;
use grep_searcher::{BinaryDetection, SearcherBuilder};

use super::{Answer, clipped, files, shown};
use crate::git::ByteSlice;

const MOST_LINES: usize = 50;

pub(super) fn lines(root: &Path, within: &Path, pattern: &str, fixed: bool, ignore_case: bool) -> Result<Answer> {
    let mut matcher = RegexMatcherBuilder::new();
    let matcher = matcher
        .fixed_strings(fixed)
        .case_insensitive(ignore_case)
        .crlf(true)
        .line_terminator(Some(b'\n'))
        .build(pattern);
    let matcher = matcher.context("the pattern is no regular expression; `-F` takes it as plain text")?;
    let mut searcher = SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).build();
    let (mut lines, mut total) = (Vec::new(), 0);
    for file in files(within) {
        let sink = Bytes(|number, line| {
            total += 1;
            if total <= MOST_LINES {
                lines.push(format!("{}:{number}: {}", shown(root, file.path()), clipped(line.trim_start())));
            }
            Ok(true)
        });
        let _unreadable = searcher.search_path(&matcher, file.path(), sink);
    }
    lines.extend(
        (total > MOST_LINES).then(|| format!("… and {} more; narrow the pattern or give a path", total - MOST_LINES)),
    );
    Ok(if total == 0 { Answer::Nothing("No line matches.".into()) } else { Answer::Found(lines.join("\n")) })
}
