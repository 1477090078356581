//! Finds what a Python project's tests need: in extras, dependency groups, requirements files or `tox.ini`.

use toml_edit::{DocumentMut, Item};

use super::survey::Survey;
use crate::config::pattern;

const FOR_TESTS: &[&str] = &["test", "tests", "testing"];
/// These bring linters and more, so they are the last resort.
const FOR_DEVELOPMENT: &[&str] = &["dev", "develop", "development"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Installer {
    Uv,
    Poetry,
    Pip,
}

#[derive(Default)]
pub struct Needs {
    pub is_package: bool,
    pub uses_poetry: bool,
    pub extras: Vec<String>,
    pub groups: Vec<String>,
    /// Requirements files.
    pub files: Vec<String>,
    /// Requirements that only this list names.
    pub packages: Vec<String>,
    pub measures_coverage: bool,
    pub stops_early: bool,
    pub names_test_files: bool,
    /// The text of all that the above install.
    declared: String,
}

impl Needs {
    pub fn of(survey: &Survey, installer: Installer) -> Self {
        let pyproject = survey.toml("pyproject.toml").unwrap_or_default();
        let has = |keys: &[&str]| at(&pyproject, keys).is_some();
        let mut needs = Self {
            is_package: survey.has("setup.py") || has(&["project"]) || has(&["build-system"]),
            uses_poetry: installer == Installer::Poetry && has(&["tool", "poetry"]),
            ..Self::default()
        };
        let is_locked = installer == Installer::Uv || needs.uses_poetry;
        if is_locked {
            // uv and Poetry install these unasked.
            for keys in [&["dependency-groups", "dev"][..], &["tool", "uv"], &["tool", "poetry", "dev-dependencies"]] {
                needs.declared.extend(at(&pyproject, keys).map(Item::to_string));
            }
        }
        if !needs.take_named(survey, &pyproject, FOR_TESTS) && !needs.declares("pytest") && !needs.take_tox(survey) {
            needs.take_named(survey, &pyproject, FOR_DEVELOPMENT);
        }
        if !needs.is_package && !is_locked {
            needs.take_file(survey, "requirements.txt");
        }

        let settings = pytest_settings(survey, &pyproject);
        needs.measures_coverage = settings.contains("--cov");
        needs.stops_early = pattern(r#"[\s"'](-x|--exitfirst|--maxfail)\b"#).is_match(&settings);
        needs.names_test_files = settings.contains("python_files");
        needs.with_runner()
    }

    /// No more than it takes to start pytest.
    pub fn least(&self, is_package: bool) -> Self {
        Self { is_package, measures_coverage: self.measures_coverage, ..Self::default() }.with_runner()
    }

    fn with_runner(mut self) -> Self {
        for (package, is_needed) in [("pytest", true), ("pytest-cov", self.measures_coverage)] {
            if is_needed && !self.declares(package) {
                self.packages.push(package.into());
            }
        }
        self
    }

    fn declares(&self, package: &str) -> bool {
        pattern(&format!(r#"(?m)(^\s*|["']){package}([^\w.-]|$)"#)).is_match(&self.declared)
    }

    /// Takes every extra, group and requirements file that has one of `names`, and says whether there was any.
    fn take_named(&mut self, survey: &Survey, pyproject: &DocumentMut, names: &[&str]) -> bool {
        let setup_py = survey.text("setup.py").unwrap_or_default();
        let setup_cfg = survey.text("setup.cfg").unwrap_or_default();
        for &name in names {
            let declared = |tables: &[&[&str]]| {
                let table = tables.iter().find_map(|keys| at(pyproject, keys)?.get(name))?;
                Some(table.get("dependencies").unwrap_or(table).to_string())
            };
            let in_setup_py = pattern(&format!(r#"(?s)extras_require.*["']{name}["']\s*:"#)).is_match(&setup_py);
            let extra = declared(&[&["project", "optional-dependencies"], &["tool", "poetry", "extras"]])
                .or_else(|| Some(ini_values(&setup_cfg, "options.extras_require", name)?.join("\n")))
                .or_else(|| in_setup_py.then(String::new));
            let of_poetry = || declared(&[&["tool", "poetry", "group"]]).filter(|_| self.uses_poetry);
            let group = declared(&[&["dependency-groups"]]).or_else(of_poetry);
            for (found, list) in [(extra, &mut self.extras), (group, &mut self.groups)] {
                if let Some(text) = found {
                    list.push(name.into());
                    self.declared += &format!("\n{text}");
                }
            }
            let files = format!(
                "{{requirements[-_.]{name},{name}[-_]requirements,requirements/{name},{name}/requirements}}.txt"
            );
            for file in survey.matching(&[&files]) {
                self.take_file(survey, file);
            }
        }
        !(self.extras.is_empty() && self.groups.is_empty() && self.files.is_empty())
    }

    fn take_file(&mut self, survey: &Survey, path: &str) {
        if let Some(text) = survey.text(path).filter(|_| self.files.iter().all(|file| file != path)) {
            self.files.push(path.into());
            self.declared += &format!("\n{text}");
        }
    }

    /// Takes what every tox environment gets, and says whether there was any.
    fn take_tox(&mut self, survey: &Survey) -> bool {
        let tox = survey.text("tox.ini").unwrap_or_default();
        let values = |key| {
            let lines = ini_values(&tox, "testenv", key).unwrap_or_default().into_iter();
            // The rest hold for some environments only, or refer to other sections.
            lines.map(|line| line.replace("{toxinidir}/", "")).filter(|line| !line.contains([':', '{']))
        };
        self.extras
            .extend(values("extras").flat_map(|line| line.split(',').map(|it| it.trim().into()).collect::<Vec<_>>()));
        for line in values("deps") {
            match line.strip_prefix("-r") {
                Some(file) => self.take_file(survey, file.trim()),
                None if line.starts_with(['-', '.']) => {}
                None => {
                    self.declared += &format!("\n{line}");
                    self.packages.push(line);
                }
            }
        }
        !(self.extras.is_empty() && self.files.is_empty() && self.packages.is_empty())
    }
}

fn pytest_settings(survey: &Survey, pyproject: &DocumentMut) -> String {
    let table = at(pyproject, &["tool", "pytest", "ini_options"]).or_else(|| at(pyproject, &["tool", "pytest"]));
    let mut settings = table.map(Item::to_string).unwrap_or_default();
    for (file, section) in [("pytest.ini", "pytest"), ("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")] {
        settings.extend(ini_section(&survey.text(file).unwrap_or_default(), section).flat_map(|line| ["\n", line]));
    }
    settings.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

fn at<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

fn ini_section<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let heading = format!("[{name}]");
    text.lines().skip_while(move |line| line.trim_end() != heading).skip(1).take_while(|line| !line.starts_with('['))
}

/// The lines of a key's value, without comments.
fn ini_values(text: &str, section: &str, key: &str) -> Option<Vec<String>> {
    let mut lines = ini_section(text, section);
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))?;
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#']));
    let values = [first].into_iter().chain(rest).filter_map(|line| line.split('#').next()).map(str::trim);
    Some(values.filter(|value| !value.is_empty()).map(str::to_owned).collect())
}
