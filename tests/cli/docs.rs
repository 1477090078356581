//! The docs name what exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root().join(folder)).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn the_module_map_lists_every_module_and_each_uses_only_those_above_it() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let listed = captures(r"(?m)^\| `([a-z_]+)` \|", page.split("## Decisions").next().unwrap());
    let declared = captures(r"(?m)^(?:pub )?mod (\w+);", &fs::read_to_string(root().join("src/lib.rs")).unwrap());
    assert_eq!(BTreeSet::from_iter(&listed), BTreeSet::from_iter(&declared));

    for file in files_in("src").iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let top = file.strip_prefix(root().join("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        let Some(place) = listed.iter().position(|module| module == top.trim_end_matches(".rs")) else { continue };
        for used in captures(r"crate::\{?([a-z_]+)", &fs::read_to_string(file).unwrap()) {
            assert!(!listed[place + 1..].contains(&used), "{} uses `{used}`, which is below it", file.display());
        }
    }
}

#[test]
fn the_readme_links_every_page_and_every_link_leads_to_a_file() {
    let readme = root().join("README.md");
    for page in files_in("docs") {
        let link = format!("({})", page.strip_prefix(root()).unwrap().display());
        assert!(fs::read_to_string(&readme).unwrap().contains(&link), "the README lacks {link}");
    }
    for page in files_in("docs").into_iter().chain([readme]) {
        for link in captures(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", &fs::read_to_string(&page).unwrap()) {
            assert!(page.parent().unwrap().join(&link).exists(), "{} links to {link}", page.display());
        }
    }
}
