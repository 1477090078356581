//! Finding a name's definitions and references, and printing them within bounds.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::tags::{Span, mentions};
use super::{Answer, clipped, index, shown};
use crate::git::ByteSlice;

const MOST_DEFINITIONS: usize = 15;
const MOST_REFERENCES: usize = 25;
const MOST_ENTITIES: usize = 3;
const MOST_SOURCE_LINES: usize = 200;

#[derive(Default)]
struct Found {
    definitions: Vec<(PathBuf, Span)>,
    references: Vec<(PathBuf, usize)>,
}

/// A qualifier narrows the definitions. Without types, it cannot narrow the references.
fn find(root: &Path, qualified: &str) -> Result<Found> {
    let mut parts = qualified.rsplit(['.', ':']).filter(|part| !part.is_empty());
    let (name, owner) = (parts.next().unwrap_or(qualified), parts.next());
    let mut found = Found::default();
    index::visit(root, name, |path, description| {
        let mut own = mentions(description, name);
        if let Some(owner) = owner.filter(|&owner| path.file_stem().is_none_or(|stem| stem != owner)) {
            let owner = mentions(description, owner);
            let encloses = |span: &Span| {
                owner.definitions.iter().chain(&owner.extensions).any(|it| (it.first..=it.last).contains(&span.line))
            };
            // Go names the receiver on the line of the method.
            own.definitions
                .retain(|span| encloses(span) || span.kind == "method" && owner.references.contains(&span.line));
        }
        found.definitions.extend(own.definitions.into_iter().map(|span| (path.to_owned(), span)));
        found.references.extend(own.references.into_iter().map(|line| (path.to_owned(), line)));
    })?;
    Ok(found)
}

fn nothing(name: &str) -> Answer {
    Answer::Nothing(format!("No definition of {name} found. `search_code` finds any text."))
}

fn line(root: &Path, path: &Path, number: usize) -> String {
    let source = fs::read(path).unwrap_or_default();
    let text = source.lines().nth(number.saturating_sub(1)).unwrap_or_default();
    format!("{}:{number}: {}", shown(root, path), clipped(text.trim_start()))
}

fn listing(title: &str, total: usize, most: usize, lines: impl Iterator<Item = String>) -> String {
    let more = (total > most).then(|| format!("… and {} more", total - most));
    [format!("{title} ({total})")].into_iter().chain(lines.take(most)).chain(more).collect::<Vec<_>>().join("\n")
}

fn definitions(root: &Path, title: &str, found: &[(PathBuf, Span)]) -> String {
    let lines = found.iter().map(|(path, span)| format!("{} [{}]", line(root, path, span.line), span.kind));
    listing(title, found.len(), MOST_DEFINITIONS, lines)
}

pub(super) fn search(root: &Path, name: &str) -> Result<Answer> {
    let found = find(root, name)?;
    if found.definitions.is_empty() && found.references.is_empty() {
        return Ok(nothing(name));
    }
    let references = found.references.iter().map(|(path, number)| line(root, path, *number));
    let references = listing("References", found.references.len(), MOST_REFERENCES, references);
    Ok(Answer::Found(format!("{}\n{references}", definitions(root, "Definitions", &found.definitions))))
}

pub(super) fn read(root: &Path, name: &str, within: &Path) -> Result<Answer> {
    let mut found = find(root, name)?.definitions;
    found.retain(|(path, _)| path.starts_with(within));
    if found.is_empty() {
        return Ok(nothing(name));
    }
    if found.len() > MOST_ENTITIES {
        return Ok(Answer::Found(definitions(root, "Qualify the name or give a path, to choose among these", &found)));
    }
    let mut lines = Vec::new();
    for (path, span) in &found {
        let (source, last) = (fs::read(path)?, span.last.min(span.first + MOST_SOURCE_LINES / found.len() - 1));
        lines.push(format!("{}:{}-{}", shown(root, path), span.first, span.last));
        let numbered = (1..).zip(source.lines()).take(last).skip(span.first - 1);
        lines.extend(numbered.map(|(number, text): (usize, _)| format!("{number:>5} {}", clipped(text))));
        lines.extend((last < span.last).then(|| format!("… lines {} to {} are not shown", last + 1, span.last)));
    }
    Ok(Answer::Found(lines.join("\n")))
}
