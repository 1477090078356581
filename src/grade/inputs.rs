//! What a setup depends on in a tree: its `inputs`, less a version number that it cannot install.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::Value;

use super::Key;
use crate::config::Setup;
use crate::git::{ByteSlice, Store, Tree};

const MANIFEST: &str = "package.json";
/// The files that repeat the version of the project.
const LOCKS: [&str; 2] = ["package-lock.json", "npm-shrinkwrap.json"];

/// Equal for the trees that may share a run of `setup` in `cwd`. Reads the tree, so it blocks.
pub(super) fn digest(store: &Store, tree: Tree, setup: &Setup, cwd: &str) -> Result<String> {
    let mut files = match &setup.inputs {
        None => return Ok(tree.to_string()),
        Some(globs) if globs.is_empty() => return Ok(String::new()),
        Some(globs) => store.select(tree, Some(globs), Clone::clone)?,
    };
    let mut unversioned = Vec::new();
    if cwd.is_empty() && only_installs_packages(&setup.run) && installs_nothing_of_its_own(store, tree)? {
        for name in [MANIFEST].into_iter().chain(LOCKS) {
            let text = files.get(name.as_bytes()).filter(|it| it.is_file()).map(|it| store.read(*it)).transpose()?;
            if let Some(rest) = text.as_deref().and_then(without_version) {
                unversioned.push((name, Key::of(rest)));
                files.remove(name.as_bytes());
            }
        }
    }
    Ok(format!("{files:?}{unversioned:?}"))
}

/// Whether each line has npm, pnpm or Yarn install dependencies, and names no path through which it could take the project.
fn only_installs_packages(script: &str) -> bool {
    static INSTALL: LazyLock<Regex> = LazyLock::new(|| {
        let argument = r"--prefix \.\w+|--[a-z-]+|(@[\w-]+/)?[\w-]+@[\d.]+";
        let command = format!(r"\A(\w+=[\w-]+ )*(npm ci|(npm|pnpm|yarn) install)( ({argument}))*\z");
        Regex::new(&command).expect("the pattern is fixed")
    });
    script.lines().all(|line| INSTALL.is_match(line)) && !script.contains("--global")
}

/// Whether an install runs no script of the project, and links or copies none of its folders.
fn installs_nothing_of_its_own(store: &Store, tree: Tree) -> Result<bool> {
    let text = store.read_file(tree, MANIFEST)?.unwrap_or_default();
    let Ok(manifest) = serde_json::from_slice::<Value>(&text) else { return Ok(false) };
    let is_hook = |name: &String| {
        let name = name.to_lowercase();
        name == "prepublish" || ["install", "prepare", "dependencies"].iter().any(|end| name.ends_with(end))
    };
    let is_local =
        |range: &str| ["file:", "link:", "portal:", "workspace:", ".", "/"].iter().any(|it| range.starts_with(it));
    let lists = manifest.as_object().into_iter().flatten().filter(|(key, _)| key.ends_with("ependencies"));
    let mut ranges = lists.filter_map(|(_, list)| list.as_object()).flat_map(|list| list.values());
    Ok(manifest["scripts"].as_object().is_none_or(|scripts| !scripts.keys().any(is_hook))
        && !ranges.any(|range| range.as_str().is_some_and(is_local))
        && manifest["workspaces"].is_null()
        && store.read_file(tree, "pnpm-workspace.yaml")?.is_none_or(|text| !text.contains_str("packages"))
        && store.entry(tree, "binding.gyp")?.is_none())
}

/// A manifest or lock file without the project's own version. `None` unless that is a plain one, which no tool refuses.
fn without_version(json: &[u8]) -> Option<Value> {
    let mut document: Value = serde_json::from_slice(json).ok()?;
    let version = document.get_mut("version")?.take();
    if let Some(repeated) = document.pointer_mut("/packages//version").filter(|it| **it == version) {
        repeated.take();
    }
    let numbers: Vec<_> = version.as_str()?.split('.').collect();
    let is_number = |text: &&str| text.parse::<u32>().is_ok_and(|number| number.to_string() == *text);
    (numbers.len() == 3 && numbers.iter().all(is_number)).then_some(document)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_install_is_blind_to_the_version() {
        let berry =
            "npm install --no-save --prefix .tools @yarnpkg/cli-dist@4\nYARN_NODE_LINKER=node-modules yarn install";
        for script in ["npm ci --no-audit", "pnpm install --frozen-lockfile\n", berry] {
            assert!(only_installs_packages(script), "{script}");
        }
        for script in
            ["npm ci\nnpm run build", "npm ci && cp package.json dist", "npm install .", "npm install --global"]
        {
            assert!(!only_installs_packages(script), "{script}");
        }
    }

    #[test]
    fn a_lock_file_loses_the_version_of_the_project_and_of_nothing_else() {
        let lock = |own: &str, other: &str| {
            let packages = serde_json::json!({"": {"version": own}, "node_modules/a": {"version": other}});
            without_version(serde_json::json!({"version": own, "packages": packages}).to_string().as_bytes())
        };
        assert_eq!(lock("1.0.0", "1.0.0").unwrap(), lock("2.0.10", "1.0.0").unwrap());
        assert_ne!(lock("1.0.0", "1.0.0"), lock("1.0.0", "1.0.1"));
        assert_eq!((lock("1.0", "1.0.0"), lock("1.0.01", "1.0.0")), (None, None));
    }
}
