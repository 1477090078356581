//! What is left of a file without what no test can be asked to notice: comments, blank space and version strings.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use tree_sitter::Node;

use crate::config::PathGlobs;
use crate::git::{ByteSlice, as_path};
use crate::grade::syntax::Language;

#[rustfmt::skip]
const DOCUMENTATION: &[&str] = &[
    "**/*.{md,mdx,markdown,rst,adoc}", "{doc,docs}", "{changes,changelog,changelog.d,news,newsfragments,.changeset}",
    "**/{README,CHANGELOG,CHANGES,ChangeLog,HISTORY,NEWS,AUTHORS,CONTRIBUTORS,LICENSE,COPYING,NOTICE}{,.txt,-[A-Z]*}",
];

/// Files about the project, which the code under test does not read.
#[rustfmt::skip]
const HOUSEKEEPING: &[&str] = &[
    ".github", ".circleci", ".gitlab-ci.yml", ".travis.yml", ".pre-commit-config.yaml", ".readthedocs.{yml,yaml}",
    "mkdocs.yml", "**/.{gitignore,gitattributes,editorconfig,mailmap,npmignore}", "**/*.lock", "**/package-lock.json",
    "**/pnpm-lock.yaml", "**/go.sum", "**/VERSION{,.txt}", "**/version.txt",
];

fn globs(patterns: &[&str]) -> PathGlobs {
    // An empty alternative is not a glob, so `{,a}` is spelled out.
    let spelled = patterns.iter().flat_map(|pattern| match pattern.split_once("{,") {
        Some((stem, endings)) => vec![stem.to_owned(), format!("{stem}{{{endings}")],
        None => vec![pattern.to_string()],
    });
    PathGlobs::new(spelled).expect("the patterns are fixed")
}

pub fn is_documentation(path: impl AsRef<[u8]>) -> bool {
    static GLOBS: LazyLock<PathGlobs> = LazyLock::new(|| globs(DOCUMENTATION));
    GLOBS.matches(as_path(path.as_ref()))
}

pub fn is_housekeeping(path: &[u8]) -> bool {
    static GLOBS: LazyLock<PathGlobs> = LazyLock::new(|| globs(HOUSEKEEPING));
    GLOBS.matches(as_path(path))
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the patterns are fixed")
}

/// Equal for two versions of the file at `path` that differ in nothing that counts.
pub fn essence(path: &Path, source: &[u8]) -> Vec<u8> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        let name =
            r#"\b(?:_*(?i:version)_*|_*version_info_*|current_version|html_root_url)["']?\s*(?::[^=\n"']+=|:=|[:=>])"#;
        pattern(&format!(r#"({name}\s*["'(]?(?:https:[^"\s]*/)?v?)\d+(?:(?:\.|,\s*)\d+)+[\w.+-]*"#))
    });
    let source = VERSION.replace_all(source, &b"${1}0"[..]);
    match Language::of(path) {
        Some(language) => tokens(language, &source),
        None => plain_lines(path, &source),
    }
}

/// The syntax tree in brackets, so that Python's indentation counts and its line breaks do not.
fn tokens(language: Language, source: &[u8]) -> Vec<u8> {
    let tree = language.parse(source);
    let (mut cursor, mut tokens) = (tree.walk(), Vec::new());
    loop {
        let node = cursor.node();
        let is_text = node.kind().contains("string") || node.kind() == "regex";
        if !is_remark(node) {
            if !is_text && cursor.goto_first_child() {
                tokens.push(b'(');
                continue;
            }
            tokens.extend(source[node.byte_range()].iter().filter(|_| node.parent().is_some()).chain(b"\0"));
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return if tokens.iter().all(|byte| b"(\0)".contains(byte)) { Vec::new() } else { tokens };
            }
            tokens.push(b')');
        }
    }
}

fn is_remark(node: Node) -> bool {
    // JavaScript's "use strict" is a statement of one `string` too, but that has no `string_start`.
    let is_docstring = node.kind() == "expression_statement"
        && node.child_count() == 1
        && node.child(0).and_then(|string| string.child(0)).is_some_and(|start| start.kind() == "string_start");
    node.kind().ends_with("comment") || is_docstring
}

/// For the languages that orbi cannot parse. Strings are matched first, so that nothing in one is taken for a comment.
fn plain_lines(path: &Path, source: &[u8]) -> Vec<u8> {
    const STRING: &str = r#"("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"#;
    static SLASHES: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"{STRING}|//[^\n]*|(?s:/\*.*?\*/)")));
    static HASHES: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"{STRING}|(?m:^|[ \t])#(?:[^!\n][^\n]*|(?m:$))")));
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s:<!--.*?-->)"));

    let kind = path.extension().or(path.file_name()).unwrap_or_default().to_str().unwrap_or_default();
    let comments = match kind {
        "c" | "cc" | "cpp" | "cs" | "dart" | "gradle" | "h" | "hpp" | "java" | "kt" | "php" | "scala" | "swift" => {
            Some(&SLASHES)
        }
        "bash" | "cfg" | "cmake" | "ex" | "ini" | "pl" | "rb" | "sh" | "toml" | "yaml" | "yml" | "Makefile" => {
            Some(&HASHES)
        }
        "html" | "xml" => Some(&MARKUP),
        _ => source.starts_with(b"#!").then_some(&HASHES),
    };
    let keep_strings = |found: &Captures| found.get(1).map_or(Vec::new(), |string| string.as_bytes().to_owned());
    let code = comments.map_or(source.into(), |comments| comments.replace_all(source, keep_strings));
    let indentation_counts = matches!(kind, "yaml" | "yml" | "Makefile");
    let lines = code.lines().map(|line| if indentation_counts { line.trim_end() } else { line.trim() });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(&b'\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(path: &str, a: &str, b: &str) -> bool {
        essence(Path::new(path), a.as_bytes()) == essence(Path::new(path), b.as_bytes())
    }

    #[test]
    fn comments_blank_space_and_version_strings_do_not_count() {
        for (path, a, b) in [
            ("a.py", "def f(a,b):\n  return 1\n", "# Why.\ndef f(a, b):\n    '''What.'''\n\n    return 1  # one\n"),
            ("a.py", "__version__ = '1.2.3'", "__version__ = '1.3.0rc1'"),
            ("a.py", "", "# Only a remark.\n"),
            ("a.rs", "fn f() {}", "/// Doc.\nfn f() {\n  /* none */\n}"),
            ("a.rs", "const VERSION: &str = \"1.0\";", "const VERSION: &str = \"1.1\";"),
            ("a.ts", "let a: number = 1;", "/** A. */\nlet a:number=1;"),
            (
                "a.go",
                "package a\nconst Version = \"v1.0.0\"\n",
                "// Package a.\npackage a\nconst Version = \"v1.0.1\"\n",
            ),
            ("package.json", "{\"version\": \"1.2.1\"}", "{\"version\": \"1.2.6\"}"),
            ("pom.xml", "<version>1.0</version>", "<!-- a -->\n<version>1.1-SNAPSHOT</version>"),
            ("a.sh", "echo a\n", "# Says a.\n\n  echo a # here\n"),
            ("A.java", "int a;", "/**\n * A.\n */\nint a; // b"),
        ] {
            assert!(same(path, a, b), "{path}: {b}");
        }
    }

    #[test]
    fn what_only_looks_like_them_counts() {
        for (path, a, b) in [
            ("a.py", "x = '# a'", "x = '# b'"),
            ("a.py", "x = 'a b\\n'", "x = 'a  b\\n'"),
            ("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"),
            ("a.py", "if version >= 3.9: pass", "if version >= 3.10: pass"),
            ("a.py", "limit = 1.5", "limit = 2.5"),
            ("a.js", "f()", "'use strict'; f()"),
            ("a.js", "u = `//a ${b}`", "u = `//c ${b}`"),
            ("a.sh", "echo \"a # b\" ${#c}", "echo \"a # b\" ${#d}"),
            ("a.yml", "a:\n  b: 1", "a:\nb: 1"),
            ("data.txt", "# a", "# b"),
        ] {
            assert!(!same(path, a, b), "{path}: {b}");
        }
    }

    #[test]
    fn documentation_is_told_from_code_of_a_like_name() {
        assert!(
            ["README", "a/CHANGES.txt", "LICENSE-MIT", "docs/conf.py", "readme.markdown"].iter().all(is_documentation)
        );
        assert!(!["src/docs/a.py", "src/license.py", "requirements.txt", "HISTORY.py"].iter().any(is_documentation));
    }
}
