//! The files that a step keeps in `.orbi/`.

use std::path::Path;

use super::checker::Checker;
use super::paths::{self, Found};
use super::yaml::Text;
use super::{Entry, FOLDER, FileKind, Launch, Limit, OverlayFile, launches};

/// The folders of `.orbi/` that give a fix away.
const WITHHELD: [&str; 3] = ["tasks", "guards", "results"];

impl Checker<'_> {
    /// `run`, changed to start its scripts from `ORBI_FILES`, and those scripts.
    pub(super) fn scripts(&mut self, run: &Text) -> (String, Vec<OverlayFile>) {
        let (mut text, mut copied, mut scripts) = (String::new(), 0, Vec::new());
        for Launch { word, bare, .. } in launches(&run.value) {
            let Some(range) = bare else { continue };
            let path = Text { value: word.clone(), span: run.span.clone() };
            let folder = match word.trim_start_matches("./").split_once('/') {
                Some((FOLDER, _)) => "",
                _ if word.starts_with("./") => self.folder,
                _ => continue,
            };
            // What is not here may be in the task's base.
            let Ok(found) = paths::find(self.files, folder, &word) else { continue };
            if found.entry != Entry::Folder && self.keep(&path, &found, &mut scripts).is_some() {
                text += &format!("{}\"$ORBI_FILES\"/{}", &run.value[copied..range.start], name_of(&word));
                copied = range.end;
            }
        }
        scripts.iter_mut().for_each(|script| script.kind = FileKind::Executable);
        (text + &run.value[copied..], scripts)
    }

    /// What the key `files` names.
    pub(super) fn kept_files(&mut self, paths: &[Text]) -> Vec<OverlayFile> {
        let mut kept = Vec::new();
        for path in paths {
            if let Some(found) = self.find(path) {
                self.keep(path, &found, &mut kept);
            }
        }
        kept
    }

    /// Adds a file, or a folder's files, under the last name in `path`.
    fn keep(&mut self, path: &Text, found: &Found, kept: &mut Vec<OverlayFile>) -> Option<()> {
        let real = |path: &str| paths::find(self.files, "", path).map_or_else(|_| path.to_owned(), |it| it.path);
        let (place, name) = (Path::new(&found.path), name_of(&path.value));
        let mut withheld = WITHHELD.iter().map(|name| real(&format!("{FOLDER}/{name}")));
        if name.is_empty()
            || !place.starts_with(real(FOLDER))
            || withheld.any(|it| place.starts_with(&it) || Path::new(&it).starts_with(place))
        {
            let advice = "Name a file or folder in .orbi/, apart from its tasks, guards and results.";
            return self.refuse(path, "path", "cannot be given to an agent", advice);
        }
        let files = match found.entry {
            Entry::File { kind, .. } => {
                let content = self.or_report(found.bytes(self.files, Limit::DATA), path)?.into();
                vec![OverlayFile { path: name.to_owned(), kind, content }]
            }
            Entry::Folder => {
                let files = self.or_report(found.overlay(self.files).map_err(|(_, fault)| fault), path)?;
                files.into_iter().map(|file| OverlayFile { path: format!("{name}/{}", file.path), ..file }).collect()
            }
        };
        let mut namesakes = kept.iter().filter(|file| Path::new(&file.path).starts_with(name)).peekable();
        if namesakes.peek().is_none() {
            kept.extend(files);
        } else if !namesakes.map(|it| (&it.path, &it.content)).eq(files.iter().map(|it| (&it.path, &it.content))) {
            return self.refuse(path, "path", "has the name of another that the step keeps", "Rename one of them.");
        }
        Some(())
    }
}

fn name_of(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
