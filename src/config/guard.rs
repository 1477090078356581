//! A guard's folder to a checked guard.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, io};

use schemars::JsonSchema;
use serde::Deserialize;

use super::checker::{Checker, GlobCache};
use super::paths::{self, Fault};
use super::yaml::{Format, Spanned, Text, quoted};
use super::{Entry, FOLDER, Files, Located, Location, Mistake, OverlayFile, PathGlobs, SourceFile};

pub const GUARD_FILE: &str = "guard.yml";
const TIMEOUT: Duration = Duration::from_mins(10);
const INPUT_TIMEOUT: Duration = Duration::from_secs(10);

static FORMAT: LazyLock<Format<GuardFile>> = LazyLock::new(Format::default);

/// `.orbi/guards/<name>/guard.yml`: how to compare two revisions on generated inputs. Each command is a script for
/// `bash -eo pipefail`, finds this folder in `$ORBI_GUARD`, and reads and prints one JSON value a line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "orbi guard")]
pub(super) struct GuardFile {
    /// Prints `{"class": NAME, "input": VALUE}` for each input, seeded by `$ORBI_SEED`.
    #[schemars(required)]
    generate: Option<Text>,
    /// Reads each input and prints what the code gives for it. Runs on the base and on the head.
    #[schemars(required)]
    observe: Option<Text>,
    /// By name. Each reads each input and prints `{"expect": VALUE}`, or `{}` when it cannot say. They run on the base.
    oracles: Option<HashMap<Spanned<String>, Text>>,
    /// The classes that the head has to get right.
    must_fix: Option<Vec<Text>>,
    /// Globs of the files whose change makes `orbi check` run this guard. Default: every file.
    paths: Option<Spanned<Vec<Text>>>,
    /// Installs what `generate` and the oracles need, with the network. `observe` never sees it.
    setup: Option<Text>,
    /// How long one command may take for all inputs on one tree. Default: 10m.
    timeout: Option<Text>,
    /// After how long on one input a command counts as hanging. Default: 10s.
    input_timeout: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub name: String,
    /// The start of its file.
    pub at: Location,
    pub setup: Option<Located<String>>,
    pub generate: Located<String>,
    pub observe: Located<String>,
    /// Sorted by name.
    pub oracles: Vec<Oracle>,
    pub must_fix: Vec<Located<String>>,
    /// `None` when every file counts.
    pub paths: Option<PathGlobs>,
    pub timeout: Duration,
    pub input_timeout: Duration,
    /// All that its folder holds, by paths from there. Sorted by path.
    pub files: Vec<OverlayFile>,
}

#[derive(Clone, Debug)]
pub struct Oracle {
    pub name: String,
    pub run: Located<String>,
}

impl Guard {
    /// Where a guard of this name is kept, from the repository's root.
    pub fn folder_of(name: &str) -> String {
        format!("{FOLDER}/guards/{name}")
    }

    /// Makes `folder`, which must not exist, whole or not at all.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        let parent = folder.parent().expect("a guard's folder is in another");
        fs::create_dir_all(parent)?;
        let scratch = tempfile::tempdir_in(parent)?;
        let draft = scratch.path().join("guard");
        self.files.iter().try_for_each(|file| file.write_in(&draft))?;
        fs::rename(draft, folder)
    }

    /// Reads the guard in `folder`. `None` always comes with a mistake.
    pub fn load(files: &dyn Files, folder: &str, name: &str, mistakes: &mut Vec<Mistake>) -> Option<Self> {
        let (known, path) = (mistakes.len(), format!("{folder}/{GUARD_FILE}"));
        let text = paths::find(files, "", &path).and_then(|found| found.text(files));
        let text = text.map_err(|fault| mistakes.push(fault.mistake_in(&path))).ok()?;
        let contents = paths::find(files, "", folder).map_err(|fault| (folder.to_owned(), fault));
        let contents = contents.and_then(|found| found.overlay(files));
        let contents = contents.map_err(|(path, fault)| mistakes.push(fault.mistake_in(&path))).ok()?;

        let file = Arc::new(SourceFile { path, text });
        let written = FORMAT.parse(&file, mistakes)?;
        let guard =
            Checker { files, folder, file, mistakes, globs: &mut GlobCache::new() }.guard(name, written, contents);
        guard.filter(|_| mistakes.len() == known)
    }
}

/// The guards without mistakes, sorted by name.
pub(super) fn load_all(files: &dyn Files, mistakes: &mut Vec<Mistake>) -> Vec<Guard> {
    let parent = format!("{FOLDER}/guards");
    let names = paths::find(files, "", &parent).and_then(|found| match found.entry {
        Entry::Folder => Ok(files.list(&found.path)?),
        Entry::File { .. } => Err(Fault::NotAFolder),
    });
    let mut names = names.unwrap_or_else(|fault| {
        mistakes.extend((!matches!(fault, Fault::Missing)).then(|| fault.mistake_in(&parent)));
        Vec::new()
    });
    names.retain(|name| !name.starts_with('.'));
    names.sort();

    let mut guards = Vec::new();
    for name in names {
        let folder = Guard::folder_of(&name);
        if !paths::find(files, "", &folder).is_ok_and(|found| found.entry != Entry::Folder) {
            guards.extend(Guard::load(files, &folder, &name, mistakes));
        } else if let Some(stem) = super::load::stem(&name) {
            let suggestion = format!("Move it to {}.", quoted(&format!("{}/{GUARD_FILE}", Guard::folder_of(stem))));
            mistakes.push(Mistake { suggestion, ..Fault::NotAFolder.mistake_in(&folder) });
        }
    }
    guards
}

impl Checker<'_> {
    fn guard(&mut self, name: &str, written: Spanned<GuardFile>, files: Vec<OverlayFile>) -> Option<Guard> {
        let oracles_refused = written.refused("oracles");
        let GuardFile { generate, observe, oracles, must_fix, paths, setup, timeout, input_timeout } = written.value;
        let timeout = timeout.and_then(|text| self.duration(text)).unwrap_or(TIMEOUT);
        let input_timeout = input_timeout.and_then(|text| self.duration(text)).unwrap_or(INPUT_TIMEOUT);
        if let Some(paths) = paths.as_ref().filter(|paths| paths.value.is_empty()) {
            self.report(&paths.span, "`paths` is empty, so the guard would never run", "List globs, or remove it.");
        }
        let paths = paths.and_then(|globs| self.path_globs(globs)).map(|globs| globs.value);
        if let Some(class) = must_fix.iter().flatten().next().filter(|_| oracles.is_none() && !oracles_refused) {
            self.report(&class.span, "without an oracle, no class can be shown to be right", "Add `oracles`.");
        }

        let located = |text: Text| Located { at: self.at(&text.span), value: text.value };
        let oracle = |(name, run): (Spanned<String>, Text)| Oracle { name: name.value, run: located(run) };
        let mut oracles: Vec<_> = oracles.into_iter().flatten().map(oracle).collect();
        oracles.sort_by(|a, b| a.name.cmp(&b.name));
        Some(Guard {
            name: name.to_owned(),
            at: Location::first_line(&self.file),
            setup: setup.map(located),
            generate: located(generate?),
            observe: located(observe?),
            oracles,
            must_fix: must_fix.into_iter().flatten().map(located).collect(),
            paths,
            timeout,
            input_timeout,
            files,
        })
    }
}
