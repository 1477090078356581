//! Checks the values that a schema cannot: durations, globs and the names of variables.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::yaml::{Spanned, Text, quoted};
use super::{Files, IdGlobs, Located, Location, Mistake, PathGlobs, SourceFile};

const LONGEST: Duration = Duration::from_hours(30 * 24);

/// Globs by their patterns, since many tasks repeat the same ones.
pub type GlobCache = HashMap<Vec<String>, PathGlobs>;

/// Checks the values of one file. A method that returns `None` has reported a mistake.
pub struct Checker<'a> {
    pub files: &'a dyn Files,
    /// Where the file's paths start, from the repository's root.
    pub folder: &'a str,
    pub file: Arc<SourceFile>,
    pub mistakes: &'a mut Vec<Mistake>,
    pub globs: &'a mut GlobCache,
}

impl Checker<'_> {
    pub fn at(&self, span: &Range<usize>) -> Location {
        Location { file: self.file.clone(), span: span.clone() }
    }

    pub fn report(&mut self, span: &Range<usize>, message: impl Into<String>, suggestion: impl Into<String>) {
        self.mistakes.push(Mistake::new(self.at(span), message, suggestion));
    }

    /// Reports that `text` is not a usable `noun`.
    pub fn refuse<T>(&mut self, text: &Text, noun: &str, cause: &str, suggestion: &str) -> Option<T> {
        self.report(&text.span, format!("the {noun} {} {cause}", quoted(&text.value)), suggestion);
        None
    }

    pub fn duration(&mut self, text: Text) -> Option<Duration> {
        let cause = match humantime::parse_duration(&text.value) {
            Ok(Duration::ZERO) => "leaves no time",
            Ok(duration) if duration > LONGEST => "is longer than 30 days",
            Ok(duration) => return Some(duration),
            Err(_) if text.value.parse::<f64>().is_ok() => "has no unit",
            Err(_) => "cannot be read",
        };
        self.refuse(&text, "duration", cause, "Write a number and a unit, such as `90s`, `10m` or `1h 30m`.")
    }

    pub fn path_globs(&mut self, list: Spanned<Vec<Text>>) -> Option<Located<PathGlobs>> {
        let at = self.at(&list.span);
        let patterns: Vec<String> = list.value.iter().filter_map(|text| self.path_glob(text)).collect();
        if let Some(globs) = self.globs.get(&patterns) {
            return Some(Located { value: globs.clone(), at });
        }
        match PathGlobs::new(&patterns) {
            Ok(globs) => {
                self.globs.insert(patterns, globs.clone());
                Some(Located { value: globs, at })
            }
            Err(error) => {
                self.report(&list.span, format!("these globs cannot be used: {}", error.kind()), "Use fewer globs.");
                None
            }
        }
    }

    fn path_glob(&mut self, text: &Text) -> Option<String> {
        let pattern = &text.value;
        if pattern.starts_with('!') {
            return self.refuse(text, "glob", "is negated, which is not supported", "List only what should match.");
        }
        if pattern.split('/').any(|name| name == "..") {
            return self.refuse(text, "glob", "holds `..`", "Write it from the repository's root.");
        }
        if pattern.contains(['[', '{', '}', '\\'])
            && let Err(error) = globset::Glob::new(pattern)
        {
            let suggestion = "Close each bracket, or put `\\` before one that is part of a name.";
            return self.refuse(text, "glob", &format!("is not valid: {}", error.kind()), suggestion);
        }
        Some(pattern.clone())
    }

    pub fn variable(&mut self, name: Text) -> Option<String> {
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let (cause, suggestion) = match name.value.as_str() {
            "PATH" => ("is set by orbi", "List folders under `path` to put them first on PATH."),
            "HOME" => ("is set by orbi", "Remove it: every trial has a home folder of its own."),
            own if own.starts_with("ORBI_") => ("is reserved for orbi", "Use a name that does not start with `ORBI_`."),
            other if is_name(other) => return Some(name.value),
            _ => ("has no valid name", "Use letters, digits and `_`, and do not start with a digit."),
        };
        self.refuse(&name, "variable", cause, suggestion)
    }

    pub fn variables(&mut self, names: Vec<Text>) -> Vec<String> {
        names.into_iter().filter_map(|name| self.variable(name)).collect()
    }

    pub fn tool_folder(&mut self, folder: Text) -> Option<String> {
        if folder.value.contains(':') {
            return self.refuse(&folder, "folder", "holds `:`", "Give each folder an entry of its own.");
        }
        if folder.value.starts_with(['~', '$']) {
            let suggestion = "Write a relative or absolute path, or extend PATH in the script itself.";
            return self.refuse(&folder, "folder", "would not be expanded", suggestion);
        }
        Some(folder.value)
    }

    /// Text that is safe as an argument of git.
    pub fn git_argument(&mut self, text: Text, noun: &str) -> Option<Located<String>> {
        let value = text.value.trim();
        if value.starts_with('-') {
            return self.refuse(&text, noun, "starts with `-`", "Remove the `-`: git would take it for an option.");
        }
        if value.contains(char::is_control) {
            return self.refuse(&text, noun, "holds a control character", "Write one name, on one line.");
        }
        Some(Located { value: value.to_owned(), at: self.at(&text.span) })
    }
}

pub fn id_globs(patterns: Vec<Text>) -> IdGlobs {
    IdGlobs::new(patterns.iter().map(|pattern| &pattern.value))
}
