//! How an instance is installed and tested, which its row does not say.

use jiff::civil::{Date, date};

use crate::config::{Defaults, Files, Recipe, Recognised, Toolchain, recognise};
use crate::grade::quoted;

/// Older projects get this day's Python and packages. Those of their own day no longer install.
const EARLIEST: Date = date(2021, 1, 1);
/// A day whose setuptools makes editable installs, and does not yet warn of `pkg_resources`, which fails strict tests.
const SETUPTOOLS: Date = date(2023, 1, 1);

/// What `files` are recognised as, with the Python and the packages of `day` where nothing is locked.
pub(super) fn of_its_time(files: &dyn Files, day: Option<Date>, python: Option<&str>) -> Option<Defaults> {
    let Recognised { recipe, defaults, .. } = recognise(files)?;
    match dated_setup(&recipe, day, python) {
        Some(setup) => Some(Recognised::new(Recipe { setup, ..recipe })?.defaults),
        None => Some(defaults),
    }
}

fn dated_setup(recipe: &Recipe, day: Option<Date>, python: Option<&str>) -> Option<Vec<String>> {
    let last = recipe.setup.last().filter(|_| recipe.toolchain == Toolchain::Python)?;
    let arguments = last.strip_prefix(".venv/bin/pip install")?;
    let day = day.map(|day| day.max(EARLIEST));
    // Python 3.9 came out late in 2020, and one version has followed each year.
    let python = python.map(quoted).or_else(|| day.map(|day| format!("3.{}", day.year() - 2012)))?;
    let limit = day.map(|day| {
        let setuptools = day.max(SETUPTOOLS);
        format!(" --exclude-newer {day}T23:59:59Z --exclude-newer-package setuptools={setuptools}T23:59:59Z")
    });
    Some(vec![
        format!("uv venv --quiet --python {python} .venv"),
        // Projects of that time take setuptools for granted.
        format!("uv pip install --python .venv --compile-bytecode{}{arguments} setuptools", limit.unwrap_or_default()),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Memory;

    fn setup(more: &str, day: Option<Date>, python: Option<&str>) -> String {
        let files = Memory::default().with("setup.py", b"").with("tests/test_a.py", b"").with(more, b"");
        of_its_time(&files, day, python).unwrap().environment.setup.unwrap().run
    }

    #[test]
    fn an_unlocked_project_gets_the_python_and_packages_of_its_day() {
        let recent = setup("a.py", Some(date(2023, 2, 22)), None);
        assert!(recent.contains("--python 3.11 ") && recent.contains("--exclude-newer 2023-02-22T"), "{recent}");
        assert!(recent.contains(" -e . pytest"), "{recent}");
        let old = setup("a.py", Some(date(2016, 7, 15)), None);
        assert!(old.contains("--python 3.9 ") && old.contains("--exclude-newer 2021-01-01T"), "{old}");
        assert!(setup("a.py", Some(date(2016, 7, 15)), Some("3.8")).contains("--python 3.8 "));
    }

    #[test]
    fn a_locked_or_undated_project_is_installed_as_init_would() {
        assert!(setup("uv.lock", Some(date(2024, 9, 1)), None).starts_with("uv sync --frozen"));
        assert!(setup("a.py", None, None).starts_with("python3 -m venv"));
    }
}
