//! Checks and reads what a file refers to: revisions, patches, issue files and folders.

use std::path::Path;

use super::checker::Checker;
use super::paths::{self, Fault, Found};
use super::yaml::{Spanned, Text, TextOr, nearest, quoted};
use super::{Limit, OverlayFile, Revision, Source, written};

impl Checker<'_> {
    pub fn revision(&mut self, entry: TextOr<written::Revision>) -> Option<Revision> {
        match entry {
            TextOr::Text(name) => self.commit(name),
            TextOr::Map(map) => self.commit_or_patch(&map, map.value.rev.clone(), map.value.patch.clone()),
        }
    }

    pub fn commit_or_patch<T>(&mut self, map: &Spanned<T>, rev: Option<Text>, patch: Option<Text>) -> Option<Revision> {
        match (rev, patch) {
            (Some(name), None) => return self.commit(name),
            (None, Some(path)) => return self.patch(path),
            (Some(_), Some(path)) => {
                let suggestion = "Keep one. A patch always applies to the task's base.";
                self.report(&path.span, "a revision has both `rev` and `patch`", suggestion);
            }
            (None, None) if map.refused("rev") || map.refused("patch") => {}
            (None, None) => self.report(&map.span, "a revision has neither `rev` nor `patch`", "Add one of them."),
        }
        None
    }

    pub fn commit(&mut self, name: Text) -> Option<Revision> {
        let like_a_patch = name.value.ends_with(".patch") || name.value.ends_with(".diff");
        if like_a_patch && paths::find(self.files, self.folder, &name.value).is_ok() {
            let suggestion = format!("Write {}.", quoted(&format!("{{patch: {}}}", name.value)));
            return self.refuse(&name, "revision", "is a file", &suggestion);
        }
        let name = self.git_argument(name, "revision")?;
        Some(Revision { name: name.value, source: Source::Commit, at: name.at })
    }

    fn patch(&mut self, path: Text) -> Option<Revision> {
        let bytes = self.find(&path)?.bytes(self.files, Limit::DATA);
        let source = Source::Patch(self.or_report(bytes, &path)?.into());
        Some(Revision { at: self.at(&path.span), name: path.value, source })
    }

    pub fn text_file(&mut self, path: Text) -> Option<String> {
        let text = self.find(&path)?.text(self.files);
        let text = self.or_report(text, &path)?;
        if text.trim().is_empty() {
            return self.refuse(&path, "file", "is empty", "Write the text in it.");
        }
        Some(text)
    }

    pub fn overlay(&mut self, folder: Text) -> Option<Vec<OverlayFile>> {
        match self.find(&folder)?.overlay(self.files) {
            Ok(files) if files.is_empty() => {
                self.refuse(&folder, "folder", "holds no files", "Add the grader's files, or remove the key.")
            }
            Ok(files) => Some(files),
            Err((path, fault)) => self.or_report(Err(fault), &Text { value: path, span: folder.span }),
        }
    }

    /// It need not exist today: the task's revisions decide that.
    pub fn working_folder(&mut self, path: Text) -> Option<String> {
        let folder = match paths::find(self.files, "", &path.value) {
            Err(Fault::Outside) => Err(Fault::Outside),
            _ => paths::join("", &path.value),
        };
        self.or_report(folder, &path)
    }

    pub(super) fn find(&mut self, path: &Text) -> Option<Found> {
        match paths::find(self.files, self.folder, &path.value) {
            Err(Fault::Missing) => {
                let mut mistake = Fault::Missing.mistake(self.at(&path.span), &path.value);
                mistake.suggestion = match self.near_path(&path.value) {
                    Some(near) => format!("Did you mean {}?", quoted(&near)),
                    None => format!("Create it, or correct the path. It starts in {}.", quoted(self.folder)),
                };
                self.mistakes.push(mistake);
                None
            }
            found => self.or_report(found, path),
        }
    }

    fn near_path(&self, path: &str) -> Option<String> {
        let path = path.trim_end_matches('/');
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let names = self.files.list(&paths::find(self.files, self.folder, folder).ok()?.path).ok()?;
        let same_kind = |other: &&str| Path::new(other).extension() == Path::new(name).extension();
        Some(format!("{folder}{}", nearest(name, names.iter().map(String::as_str).filter(same_kind))?))
    }

    pub(super) fn or_report<T>(&mut self, result: Result<T, Fault>, path: &Text) -> Option<T> {
        result.map_err(|fault| self.mistakes.push(fault.mistake(self.at(&path.span), &path.value))).ok()
    }
}
