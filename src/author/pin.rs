//! Adding a fix without one of its parts to the known-bads of its task.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde_json::json;

use super::create_patch;
use crate::Unusable;
use crate::config::{self, Disk, Source};
use crate::grade::Plan;

/// `place` is a part's `PATH:LINE`. Gives the name of the patch, which is written beside the task.
pub fn pin(root: &Path, plan: &Plan, place: &str) -> Result<String> {
    let (task, patch) = (&plan.task, plan.fix_without(place)?);
    if let Some(known) = task.revisions().find(|it| matches!(&it.source, Source::Patch(known) if **known == patch)) {
        bail!(Unusable::new(format!("the task has this already, as `{}`", known.name), "Add a test that fails on it."));
    }

    let file = root.join(&task.at.file.path);
    let words: Vec<_> = place.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = format!("{}-without-{}.patch", task.name, words[words.len().saturating_sub(3)..].join("-"));
    let patch_file = file.with_file_name(&name);
    let taken = Unusable::new(format!("{} exists already", patch_file.display()), "Move that file away.");
    ensure!(create_patch(&patch_file, &patch)?, taken);

    let entry = format!("{{patch: {}, why: {}}}", json!(name), json!(format!("it lacks the change at {place}")));
    let original = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    replace(&file, &with_known_bad(&original, &entry))?;
    let tasks = config::load(&Disk::new(root)).project.tasks;
    if !tasks.iter().any(|it| it.name == task.name && it.bad.len() == task.bad.len() + 1) {
        replace(&file, &original)?;
        let message = format!("wrote {name}, but cannot edit {} as it is laid out", task.at.file.path);
        bail!(Unusable::new(message, format!("Add this to its `bad` list: {entry}")));
    }
    Ok(name)
}

/// All of the text or none, whenever orbi is stopped.
fn replace(file: &Path, text: &str) -> Result<()> {
    let file = file.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
    draft.write_all(text.as_bytes())?;
    fs::set_permissions(&draft, file.metadata()?.permissions())?;
    Ok(draft.persist(file).map(drop)?)
}

/// The task's text with `entry` first in `bad`. Its comments and layout stay.
fn with_known_bad(text: &str, entry: &str) -> String {
    let find = |pattern| Regex::new(pattern).expect("the pattern is fixed").captures(text);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (at, insertion) = if let Some(found) = find(r"(?m)^bad:\s*\[()\s*(\])?") {
        (found.get(1).map_or(0, |at| at.start()), format!("{entry}{}", if found.get(2).is_some() { "" } else { ", " }))
    } else if let Some(indent) = find(r"(?m)^bad:(?:\s*(?:#.*)?\n)+( *)-").and_then(|found| found.get(1)) {
        (indent.start(), format!("{}- {entry}{newline}", indent.as_str()))
    } else {
        (text.len(), format!("{}bad:{newline}  - {entry}{newline}", if text.ends_with('\n') { "" } else { newline }))
    };
    [&text[..at], &insertion, &text[at..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_joins_the_list_however_it_is_written() {
        for (before, after) in [
            ("base: a", "base: a\nbad:\n  - E\n"),
            ("bad: [] # none\n", "bad: [E] # none\n"),
            ("bad: [a, b]\ngood: c\n", "bad: [E, a, b]\ngood: c\n"),
            ("bad: # why\r\n# old\r\n- a\r\n", "bad: # why\r\n# old\r\n- E\r\n- a\r\n"),
            ("issue: |\n  bad: [x]\nbad:\n    - a\n", "issue: |\n  bad: [x]\nbad:\n    - E\n    - a\n"),
        ] {
            assert_eq!(with_known_bad(before, "E"), after);
        }
    }
}
