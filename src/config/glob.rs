//! The two kinds of glob that configuration holds: over paths and over test ids.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use wildmatch::WildMatch;

const SPECIAL: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// Globs over paths from the repository's root. `*` stays within a folder, `**` crosses
/// folders, and a glob that matches a folder matches all that is in it.
#[derive(Clone, Debug, Default)]
pub struct PathGlobs(Arc<Compiled>);

#[derive(Debug, Default)]
struct Compiled {
    patterns: Vec<String>,
    /// Plain paths stay out of `set`, which is costly to build for each of a thousand tasks.
    literals: HashSet<PathBuf>,
    set: GlobSet,
}

impl PathGlobs {
    pub fn new(patterns: impl IntoIterator<Item: Into<String>>) -> Result<Self, globset::Error> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let mut literals = HashSet::new();
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            let bare = pattern.trim_start_matches("./").trim_matches('/');
            let bare = if matches!(bare, "" | ".") { "**" } else { bare };
            if bare.contains(SPECIAL) {
                for glob in [bare, &format!("{bare}/**")] {
                    set.add(GlobBuilder::new(glob).literal_separator(true).build()?);
                }
            } else {
                literals.insert(bare.into());
            }
        }
        Ok(Self(Arc::new(Compiled { patterns, literals, set: set.build()? })))
    }

    /// The glob for this path alone.
    pub fn literal(path: &str) -> String {
        globset::escape(&path.replace('\\', "\\\\"))
    }

    pub fn matches(&self, path: impl AsRef<Path>) -> bool {
        let Compiled { literals, set, .. } = &*self.0;
        let path = path.as_ref();
        set.is_match(path) || (!literals.is_empty() && path.ancestors().any(|part| literals.contains(part)))
    }

    pub fn patterns(&self) -> &[String] {
        &self.0.patterns
    }

    /// The plain path that each glob starts with, where it has one.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.patterns().iter().filter_map(|pattern| {
            let bare = pattern.trim_start_matches("./").trim_matches('/');
            bare.find(SPECIAL).map_or(Some(bare), |special| Some(bare[..special].rsplit_once('/')?.0))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.patterns.is_empty()
    }
}

/// Globs over test ids. Only `*` and `?` are special, because ids are full of brackets.
#[derive(Clone, Debug, Default)]
pub struct IdGlobs(Vec<WildMatch>);

impl IdGlobs {
    pub fn new(patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new(pattern.as_ref())).collect())
    }

    pub fn matches(&self, id: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(id))
    }

    pub fn iter(&self) -> impl Iterator<Item = &WildMatch> {
        self.0.iter()
    }

    pub fn patterns(&self) -> Vec<String> {
        self.0.iter().map(WildMatch::pattern).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_matches_its_contents_however_it_is_spelled() {
        for pattern in ["tests", "tests/", "./tests", "/tests", "tests/**"] {
            let globs = PathGlobs::new([pattern]).unwrap();
            assert!(globs.matches("tests/unit/a.py"), "{pattern}");
            assert!(!globs.matches("src/tests/a.py"), "{pattern}");
            assert!(!globs.matches("tests2/a.py"), "{pattern}");
        }
    }

    #[test]
    fn a_glob_starts_in_its_last_plain_folder() {
        let globs = PathGlobs::new(["./tests/", "src/test/**", "a/b*/c", "**/*_test.go"]).unwrap();
        assert_eq!(globs.folders().collect::<Vec<_>>(), ["tests", "src/test", "a"]);
    }

    #[test]
    fn one_star_stays_within_a_folder() {
        assert!(!PathGlobs::new(["*_test.go"]).unwrap().matches("a/b_test.go"));
        assert!(PathGlobs::new(["**/*_test.go"]).unwrap().matches("b_test.go"));
    }

    #[test]
    fn brackets_in_an_id_glob_are_plain_text() {
        let globs = IdGlobs::new(["*test_x[a-c]"]);
        assert!(globs.matches("tests/a.py::test_x[a-c]"));
        assert!(!globs.matches("tests/a.py::test_xb"));
    }
}
