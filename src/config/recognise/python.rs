//! pytest, installed by uv, Poetry or pip.

use super::python_needs::{Installer, Needs};
use super::recipe::{Recipe, Toolchain, shell_word, strings};
use super::survey::Survey;
use crate::config::ReportFormat;

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];
const FOUND_BY_PYTEST: &[&str] = &["**/test_*.py", "**/*_test.py"];
/// pytest runs these only when it is told their names.
const NAMED_OTHERWISE: &[&str] = &["test*.py", "*/tests.py", "{test,tests}/*.py"];
const HIDDEN: &[&str] =
    &["tests/**", "test/**", "testing/**", "**/tests/**", "**/test_*.py", "**/*_test.py", "**/tests.py", "test.py"];

pub fn recipes(survey: &Survey) -> Option<Vec<Recipe>> {
    let locked = if survey.has("uv.lock") { Installer::Uv } else { Installer::Poetry };
    let (needs, unlocked) = (Needs::of(survey, locked), Needs::of(survey, Installer::Pip));
    let check = check(survey, &needs)?;
    let recipe = |name: &str, toolchain, needs: &Needs, setup| {
        let mut inputs = survey.in_use(&[MANIFESTS, &["uv.lock", "poetry.lock"]].concat());
        inputs.extend(needs.files.iter().map(|file| globset::escape(file)));
        // Extensions are compiled by setup.
        inputs.extend(survey.in_use(&["**/*.{c,cc,cpp,h,pyx,pxd,rs}"]));
        Recipe {
            name: format!("pytest with {name}"),
            toolchain,
            setup,
            inputs,
            path: strings(&[".venv/bin"]),
            hidden: survey.in_use(HIDDEN),
            check: check.clone(),
            report: Some(ReportFormat::Junit),
            ignore: Vec::new(),
        }
    };
    let with_pip = |name, needs: &Needs| recipe(name, Toolchain::Python, needs, pip(needs));

    let mut recipes = Vec::new();
    if locked == Installer::Uv {
        recipes.push(recipe("uv", Toolchain::Uv, &needs, uv(&needs)));
    } else if needs.uses_poetry {
        recipes.push(recipe("Poetry", Toolchain::Python, &needs, poetry(survey, &needs)));
    }
    recipes.push(with_pip("pip", &unlocked));
    recipes.push(with_pip("pip, without the test requirements", &unlocked.least(unlocked.is_package)));
    recipes.push(with_pip("pip, without installing the project", &unlocked.least(false)));
    Some(recipes)
}

/// `None` when no file looks like a test.
fn check(survey: &Survey, needs: &Needs) -> Option<String> {
    let mut check = r#"python -m pytest --junitxml="$ORBI_REPORT""#.to_owned();
    if needs.measures_coverage {
        check += " --no-cov";
    }
    if needs.stops_early {
        check += " --maxfail=0";
    }
    if survey.matching(FOUND_BY_PYTEST).is_empty() && !needs.names_test_files {
        let patterns = survey.in_use(NAMED_OTHERWISE);
        let names: Vec<&str> = patterns.iter().filter_map(|pattern| pattern.rsplit('/').next()).collect();
        check += &match names.as_slice() {
            [] => return None,
            [.., "*.py"] => format!(" -o python_files='*.py' {}", if survey.has("tests") { "tests" } else { "test" }),
            _ => " -o python_files='test*.py'".to_owned(),
        };
    }
    Some(check)
}

fn uv(needs: &Needs) -> Vec<String> {
    let options = options("--extra", &needs.extras) + &options("--group", &needs.groups);
    let mut setup = vec![format!("uv sync --frozen --compile-bytecode{options}")];
    setup.extend(loose(needs).map(|arguments| format!("uv pip install --compile-bytecode{arguments}")));
    setup
}

fn poetry(survey: &Survey, needs: &Needs) -> Vec<String> {
    let is_old = survey.text("poetry.lock").is_some_and(|lock| !lock.contains("lock-version = \"2"));
    let version = if is_old { "'poetry<2'" } else { "poetry" };
    let options = options("--extras", &needs.extras) + &options("--with", &needs.groups);
    let mut setup = vec![
        format!("python3 -m venv ~/poetry && ~/poetry/bin/pip install --quiet {version}"),
        "python3 -m venv .venv && . .venv/bin/activate".into(),
        format!("~/poetry/bin/poetry install --no-interaction --compile{options}"),
    ];
    setup.extend(loose(needs).map(|arguments| format!("pip install --quiet{arguments}")));
    setup
}

fn pip(needs: &Needs) -> Vec<String> {
    let mut setup = strings(&["python3 -m venv .venv"]);
    let mut arguments = String::new();
    if needs.is_package {
        let extras = if needs.extras.is_empty() { String::new() } else { format!("[{}]", needs.extras.join(",")) };
        arguments += &options("-e", &[format!(".{extras}")]);
    }
    if !needs.groups.is_empty() {
        setup.push(".venv/bin/pip install --quiet 'pip>=25.1'".into());
        arguments += &options("--group", &needs.groups);
    }
    setup.push(format!(".venv/bin/pip install --quiet{arguments}{}", loose(needs).unwrap_or_default()));
    setup
}

/// The arguments that install what no manifest declares.
fn loose(needs: &Needs) -> Option<String> {
    let packages: String = needs.packages.iter().map(|package| format!(" {}", shell_word(package))).collect();
    Some(options("-r", &needs.files) + &packages).filter(|arguments| !arguments.is_empty())
}

fn options(name: &str, values: &[String]) -> String {
    values.iter().map(|value| format!(" {name} {}", shell_word(value))).collect()
}
