//! Makes a test's name into an id that is the same in every trial.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lines::uncoloured;

/// The id of a test that its runner counts but does not name.
pub const UNNAMED: &str = "(unnamed)";

/// What comes before an absolute path. After a word, a slash only continues it: `example.com/tmp/x`.
const START: &str = r"(^|[^\w.~-])";
const WORD: &str = r#"[^/\s\[\](){}<>'"`,:;=]+"#;

static WORKSPACE: LazyLock<Regex> = LazyLock::new(|| {
    let root = format!("(?:/orbi/work|(?:/{WORD}(?: {WORD})*)*/orbi-work)");
    Regex::new(&format!(r"{START}{root}(/|$|[^\w.-])")).expect("the pattern is valid")
});

static SCRATCH: LazyLock<Regex> = LazyLock::new(|| {
    let root = format!("(?:(?:/{WORD}(?: {WORD})*)*/orbi-tmp|/tmp)");
    Regex::new(&format!(r"{START}{root}/(?:pytest-of-{WORD}/pytest-\d+|{WORD})")).expect("the pattern is valid")
});

/// Paths in the workspace become relative, and a folder or file directly in the temporary folder becomes `<tmp>`.
pub fn stable(name: &str) -> String {
    let name = uncoloured(name);
    if !name.contains("/orbi") && !name.contains("/tmp/") {
        return name.into_owned();
    }
    // The workspace goes first, since it may itself lie in the temporary folder.
    let relative = WORKSPACE.replace_all(&name, |found: &Captures| match &found[2] {
        "/" => found[1].to_owned(),
        next => format!("{}.{next}", &found[1]),
    });
    SCRATCH.replace_all(&relative, "${1}<tmp>").into_owned()
}

/// `group::name`, or only the name where there is no group.
pub fn qualified(group: &str, name: &str) -> String {
    if group.is_empty() { name.to_owned() } else { format!("{group}::{name}") }
}

/// A name made fit to quote in a clause.
pub fn quoted(name: &str) -> String {
    let name = stable(name);
    match name.char_indices().nth(200) {
        Some((end, _)) => format!("`{}…`", &name[..end]),
        None => format!("`{name}`"),
    }
}
