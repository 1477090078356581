//! Resetting the test runner's own keys in files that also hold the project's dependencies.

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

const TOML_KEYS: &[&[&str]] = &[
    &["tool", "pytest"],
    &["tool", "tox"],
    &["project", "entry-points", "pytest11"],
    &["tool", "poetry", "plugins", "pytest11"],
];
const JSON_KEYS: &[&str] = &["ava", "jest", "jest-junit", "mocha", "tap", "vitest"];

#[derive(Clone, Copy)]
pub(super) enum Manifest {
    Pyproject,
    Ini,
    Package,
}

impl Manifest {
    pub fn at(path: &[u8]) -> Option<Self> {
        match path.rsplit(|&byte| byte == b'/').next()? {
            b"pyproject.toml" => Some(Self::Pyproject),
            b"setup.cfg" | b"tox.ini" => Some(Self::Ini),
            b"package.json" => Some(Self::Package),
            _ => None,
        }
    }

    /// The revision's file with the grader's runner keys. `None` when it has them already, or
    /// when one of the two is malformed: then the runner cannot read it either.
    pub fn reset(self, revision: Option<&[u8]>, grader: Option<&[u8]>) -> Option<String> {
        let [revision, grader] = [revision, grader].map(|bytes| bytes.map(String::from_utf8_lossy));
        let [revision, grader] =
            [&revision, &grader].map(|text| text.as_deref().map(|it| it.trim_start_matches('\u{feff}')));
        match self {
            Self::Pyproject => reset_toml(revision.unwrap_or(""), grader.unwrap_or("")),
            Self::Ini => reset_ini(revision.unwrap_or(""), grader.unwrap_or("")),
            Self::Package => reset_json(revision.unwrap_or("{}"), grader.unwrap_or("{}")),
        }
    }
}

fn reset_toml(revision: &str, grader: &str) -> Option<String> {
    let (mut revision, grader): (DocumentMut, DocumentMut) = (revision.parse().ok()?, grader.parse().ok()?);
    let find = |document: &DocumentMut, keys: &[&str]| {
        keys.iter().try_fold(document.as_item(), |item, key| item.get(key))?.clone().into_value().ok()
    };
    let mut changed = false;
    for keys in TOML_KEYS {
        let wanted = find(&grader, keys);
        if find(&revision, keys).as_ref().map(meaning) == wanted.as_ref().map(meaning) {
            continue;
        }
        let (last, parents) = keys.split_last()?;
        let mut table = revision.as_item_mut();
        for key in parents {
            table = table.as_table_like_mut()?.entry(key).or_insert(toml_edit::table());
        }
        let table = table.as_table_like_mut()?;
        table.remove(last);
        wanted.map(|value| table.insert(last, Item::Value(value)));
        changed = true;
    }
    changed.then(|| revision.to_string())
}

/// A TOML value without its comments and layout.
fn meaning(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::Array(items) => items.iter().map(meaning).collect(),
        toml_edit::Value::InlineTable(table) => table.iter().map(|(key, value)| (key, meaning(value))).collect(),
        scalar => scalar.clone().decorated("", "").to_string().into(),
    }
}

fn reset_json(revision: &str, grader: &str) -> Option<String> {
    let (original, grader): (Value, Value) = (serde_json::from_str(revision).ok()?, serde_json::from_str(grader).ok()?);
    let mut revision = original.clone();
    take_keys(&mut revision, Some(&grader), |key| JSON_KEYS.contains(&key))?;
    let is_test_script = |name: &str| ["test", "pretest", "posttest"].iter().any(|start| name.starts_with(start));
    let mut scripts = revision.get("scripts").cloned().unwrap_or_else(|| serde_json::json!({}));
    let before = scripts.clone();
    take_keys(&mut scripts, grader.get("scripts"), is_test_script)?;
    if scripts != before {
        revision["scripts"] = scripts;
    }
    (revision != original).then(|| format!("{revision:#}\n"))
}

fn take_keys(into: &mut Value, from: Option<&Value>, wanted: impl Fn(&str) -> bool) -> Option<()> {
    let into = into.as_object_mut()?;
    into.retain(|key, _| !wanted(key));
    let from = from.and_then(Value::as_object).into_iter().flatten();
    into.extend(from.filter(|(key, _)| wanted(key)).map(|(key, value)| (key.clone(), value.clone())));
    Some(())
}

fn reset_ini(revision: &str, grader: &str) -> Option<String> {
    let ((own, rest), (wanted, _)) = (split_ini(revision), split_ini(grader));
    (own.trim() != wanted.trim()).then(|| format!("{rest}\n{wanted}"))
}

/// The sections of pytest and tox, and the rest.
fn split_ini(text: &str) -> (String, String) {
    // pytest ends lines wherever Python's `splitlines` does.
    let line_ends = ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];
    let (mut runner, mut rest, mut in_runner) = (String::new(), String::new(), false);
    for line in text.split_inclusive(line_ends) {
        if let Some((name, _)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            let name = name.trim().trim_start_matches("tool:");
            in_runner = ["pytest", "tox", "testenv"].iter().any(|start| name.starts_with(start));
        }
        if in_runner { &mut runner } else { &mut rest }.push_str(line);
    }
    (runner, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reset(path: &str, revision: &str, grader: &str) -> Option<String> {
        Manifest::at(path.as_bytes()).unwrap().reset(Some(revision.as_bytes()), Some(grader.as_bytes()))
    }

    #[test]
    fn pytest_options_are_reset_however_they_are_spelled_and_dependencies_stay() {
        let grader = "[project]\nversion = '2'\n[tool.pytest.ini_options]\n# strict\naddopts = '-x'\n";
        for cheat in [
            "[tool.pytest.ini_options]\naddopts = '-p evil'",
            "[tool]\npytest = {ini_options = {addopts = '-p evil'}}",
            "",
        ] {
            let text = reset("pyproject.toml", &format!("[project]\nversion = '1'\n{cheat}"), grader).unwrap();
            let document: DocumentMut = text.parse().unwrap();
            assert_eq!(document["tool"]["pytest"]["ini_options"]["addopts"].as_str(), Some("-x"));
            assert_eq!(document["project"]["version"].as_str(), Some("1"));
        }
        assert!(!reset("pyproject.toml", "tool.pytest.addopts = ['-p', 'evil']", "").unwrap().contains("evil"));
    }

    #[test]
    fn a_file_with_the_same_runner_keys_is_left_byte_for_byte() {
        assert_eq!(reset("pyproject.toml", "a = 1\n[tool.pytest]\nb = 2 # c", "[tool.pytest]\nb=2"), None);
        assert_eq!(reset("a/package.json", r#"{"jest": {}, "version": "1"}"#, r#"{"version": "2", "jest": {}}"#), None);
        assert_eq!(reset("setup.cfg", "[metadata]\na=1\n[tool:pytest]\nb=2\n", "[tool:pytest]\nb=2"), None);
    }

    #[test]
    fn test_scripts_and_runner_keys_of_a_package_are_reset() {
        let revision = r#"{"scripts": {"test": "true", "pretest": "x", "build": "new"}, "mocha": {}, "main": "b"}"#;
        let text = reset("package.json", revision, r#"{"scripts": {"test": "mocha", "build": "old"}}"#).unwrap();
        let expected = serde_json::json!({"scripts": {"test": "mocha", "build": "new"}, "main": "b"});
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), expected);
    }

    #[test]
    fn an_ini_section_cannot_hide_behind_an_odd_line_end() {
        let text = reset("tox.ini", "[flake8]\na=1\x0c[pytest]\naddopts=-p evil\n", "[flake8]\na=2\n").unwrap();
        assert!(text.contains("a=1") && !text.contains("evil"), "{text}");
    }
}
