//! What a commit's message says: an issue text, a name, and how likely it is a fix.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Candidate;
use crate::config::pattern;
use crate::git::{ByteSlice, Logged, Store, Version};
use crate::grade::{Code, Finding};

const LONGEST_SLUG: usize = 40;
/// Shorter lines, such as `return None`, turn up in a text by chance.
const SHORTEST_TELLING_LINE: usize = 16;

static MERGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\AMerge (pull request|branch|remote-tracking branch) .*"));
static PULL_REQUEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?:Merge pull request #(\d+)|.*\(#(\d+)\)(?:\n|\z))"));
static BOOKKEEPING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?mi)^([a-z-]+-by|change-id|reviewed-on|pr-url): .*\n?|^\(cherry picked from .*\n?|^-{9}$| \(#\d+\)$")
});
static FIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(fix|bug|regress|crash|panic|incorrect|wrong|broken|correct|prevent|avoid|handle|resolve|closes)")
});
static CHORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(revert|refactor|renam|bump|release|upgrade|migrat|lint|clippy|typos?|style|chore|docs?|ci|pre-commit)\w{0,3}\b",
    )
});

/// The message without what git and forges add to it. Empty for a merge that says nothing of its own.
pub(super) fn from_message(message: &str) -> String {
    BOOKKEEPING.replace_all(&MERGE.replace(&message.replace("\r\n", "\n"), ""), "").trim().to_owned()
}

pub(super) fn subject(logged: &Logged) -> String {
    let text = from_message(&logged.message);
    text.lines().chain(logged.message.lines()).next().unwrap_or_default().trim().to_owned()
}

/// The first words of `issue`, then the short id.
pub(super) fn task_name(issue: &str, logged: &Logged) -> String {
    let title = issue.lines().next().unwrap_or_default().to_lowercase();
    let mut name = String::new();
    for word in title.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if name.len() + word.len() > LONGEST_SLUG {
            break;
        }
        name += &format!("{word}-");
    }
    format!("{name}{:.7}", logged.commit.to_string())
}

/// Lower for a commit that is more likely a fix.
pub(super) fn rank(logged: &Logged) -> u8 {
    match subject(logged) {
        subject if CHORE.is_match(&subject) => 3,
        subject if FIX.is_match(&subject) => 0,
        _ if FIX.is_match(&logged.message) => 1,
        _ => 2,
    }
}

/// A warning if `issue` holds the fix's id, a link to it, or a line of its code. Reads trees, so it blocks.
pub(super) fn gives_away(store: &Store, candidate: &Candidate, issue: &str) -> Result<Option<Finding>> {
    let logged = &candidate.logged;
    let ids =
        [&logged.commit].into_iter().chain(logged.parents.iter().skip(1)).map(|id| format!("{:.7}", id.to_string()));
    let lowered = issue.to_lowercase();
    let mut found: Vec<_> = ids.filter(|id| lowered.contains(id)).map(|id| format!("its id `{id}`")).collect();

    let number = PULL_REQUEST.captures(&logged.message).and_then(|found| found.get(1).or(found.get(2)));
    let link = number.and_then(|number| pattern(&format!(r"(/pull/|#){}\b", number.as_str())).find(issue));
    found.extend(link.map(|link| format!("a link to its pull request, `{}`", link.as_str())));

    let added = added_lines(store, candidate.base, candidate.head, &candidate.fixes[0].code)?;
    let line = added.iter().find(|line| line.len() >= SHORTEST_TELLING_LINE && issue.contains(*line));
    found.extend(line.map(|line| format!("its added line `{line}`")));

    let message = format!("The issue text gives the fix away: it has {}.", found.join(" and "));
    let next = "Rewrite `issue` so that it describes only the fault.";
    Ok((!found.is_empty()).then(|| Finding::new(Code::GivesAway, message, next)))
}

/// The lines, trimmed, that these files have only with the fix.
pub(super) fn added_lines(store: &Store, base: Version, head: Version, files: &[String]) -> Result<Vec<String>> {
    let mut added = Vec::new();
    for file in files {
        let before = store.read_file(base.tree, file)?.unwrap_or_default();
        let before: HashSet<_> = before.lines().map(|line| line.trim()).collect();
        let after = store.read_file(head.tree, file)?.unwrap_or_default();
        let new = after.lines().map(|line| line.trim()).filter(|line| !before.contains(line));
        added.extend(new.map(|line| line.to_str_lossy().into_owned()));
    }
    Ok(added)
}

#[cfg(test)]
mod tests {
    use super::from_message;

    #[test]
    fn bookkeeping_is_no_part_of_an_issue() {
        let squashed = "Keep quotes (#12)\n\nThey were lost.\n\n---------\n\nCo-authored-by: Test <test@example.com>\n";
        assert_eq!(from_message(squashed), "Keep quotes\n\nThey were lost.");
        assert_eq!(from_message("Merge pull request #3 from a/b\n\nKeep quotes\n"), "Keep quotes");
        assert_eq!(from_message("Merge branch 'a'\n"), "");
        assert_eq!(from_message("Merge two lists in order\n"), "Merge two lists in order");
    }
}
