//! Projects, and the commands that they are recognised to need.

use crate::config::{Memory, Recipe, recognise, recognitions};

fn project(files: &[(&str, &str)]) -> Memory {
    files.iter().fold(Memory::default(), |files, (path, text)| files.with(path, text.as_bytes()))
}

fn recipe(files: &[(&str, &str)]) -> Option<Recipe> {
    let found = recognise(&project(files))?;
    assert_eq!(found.defaults.grader.unwrap().checks[0].run, found.recipe.check);
    assert_eq!(found.defaults.environment.setup.unwrap().run, found.recipe.setup.join("\n"));
    Some(found.recipe)
}

fn python(files: &[(&str, &str)]) -> Recipe {
    recipe(&[files, &[("tests/test_a.py", "")]].concat()).unwrap()
}

#[test]
fn python_test_dependencies_are_found_where_they_hide() {
    let cases: [(&[(&str, &str)], &str); 8] = [
        (
            &[("pyproject.toml", "[project.optional-dependencies]\ntests = ['pytest>=8']\ndev = ['ruff']")],
            "-e '.[tests]'",
        ),
        (&[("pyproject.toml", "[project]\n[dependency-groups]\ntest = ['pytest-mock']")], "-e . --group test pytest"),
        (&[("setup.py", ""), ("setup.cfg", "[options.extras_require]\ntesting =\n  pytest\n")], "-e '.[testing]'"),
        (&[("setup.py", ""), ("requirements/dev.txt", "pytest==8\n")], "-e . -r requirements/dev.txt"),
        (&[("setup.py", ""), ("tox.ini", "[testenv]\ndeps =\n  six>1\n  py27: mock\nx = y\n")], "-e . 'six>1' pytest"),
        (
            &[("requirements.txt", ""), ("pytest.ini", "[pytest]\naddopts = --cov")],
            "-r requirements.txt pytest pytest-cov",
        ),
        (
            &[("uv.lock", ""), ("pyproject.toml", "[dependency-groups]\ndev = ['pytest']")],
            "--frozen --compile-bytecode",
        ),
        (&[("pyproject.toml", "[tool.poetry.group.test.dependencies]\npytest = '*'")], "--compile --with test"),
    ];
    for (files, ending) in cases {
        let setup = python(files).setup.join("\n");
        assert!(setup.ends_with(ending), "{files:?}: {setup}");
    }
}

#[test]
fn pytest_runs_every_test_whatever_the_project_sets() {
    let eager = python(&[("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-x --cov=a'")]);
    assert!(eager.check.ends_with("--no-cov --maxfail=0"));
    assert!(recipe(&[("setup.py", ""), ("tests.py", "")]).unwrap().check.ends_with("python_files='test*.py'"));
}

#[test]
fn the_javascript_runner_is_found_among_other_scripts() {
    let cases = [
        (
            r#"{"test": "eslint . && TZ=UTC nyc mocha -R spec --bail 'test/**/*.js'"}"#,
            "TZ=UTC mocha ",
            " 'test/**/*.js'",
        ),
        (
            r#"{"test": "run-s lint test:*", "test:unit": "vitest run --coverage src"}"#,
            "vitest run --reporter",
            "=false src",
        ),
        (
            r#"{"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"}"#,
            "JEST_JUNIT",
            "--coverage=false",
        ),
        (
            r#"{"test": "c8 node --import tsx --test --test-reporter spec a.ts"}"#,
            "node --test --test-reporter=tap",
            "tsx a.ts",
        ),
        (
            r#"{"pretest": "pnpm build", "build": "tsc", "test": "tape t.js | faucet"}"#,
            "npm run build >&2\n",
            "tape t.js",
        ),
        (
            r#"{"test": "TZ=UTC jest zones && jest"}"#,
            "JEST_JUNIT",
            "true jest --reporters=default --reporters=\"$PWD/.tools/node_modules/jest-junit\" --coverage=false",
        ),
        (r#"{"test": "tsc --noEmit && tsc -p test && node --test out"}"#, "tsc -p test >&2\nnode --test", " out"),
        (r#"{"test": "run-s lint unit", "lint": "tsc", "unit": "tap --100"}"#, "tap --reporter=tap", "empty-coverage"),
    ];
    for (scripts, start, end) in cases {
        let check = recipe(&[("package.json", &format!(r#"{{"scripts": {scripts}}}"#))]).unwrap().check;
        assert!(check.starts_with(start) && check.ends_with(end), "{scripts}: {check}");
    }
    assert_eq!(recipe(&[("package.json", r#"{"scripts": {"test": "npm test && eslint --env mocha"}}"#)]), None);
}

#[test]
fn a_package_manager_comes_at_the_version_of_its_lock_file() {
    for (lock, text, tool) in [
        ("pnpm-lock.yaml", "lockfileVersion: '6.0'", "pnpm@8"),
        ("yarn.lock", "# v1", "yarn@1"),
        ("yarn.lock", "#\n__metadata:", "@yarnpkg/cli-dist@4"),
        ("package-lock.json", "{}", "npm ci --no-audit"),
    ] {
        let found = recipe(&[("package.json", r#"{"scripts": {"test": "mocha"}}"#), (lock, text)]).unwrap();
        assert!(found.setup[0].ends_with(tool) && found.inputs.contains(&lock.into()), "{found:?}");
    }
}

#[test]
fn the_main_language_wins_and_installed_files_do_not_count() {
    let files =
        [("go.mod", ""), ("a.go", ""), ("b.go", ""), ("tools/test_a.py", ""), ("venv/a.py", ""), (".tox/b.py", "")];
    assert_eq!(recipe(&files).unwrap().name, "Go");
    assert!(recipe(&[("Cargo.toml", "[workspace]")]).unwrap().check.contains("--workspace"));
    assert!(recipe(&[("pom.xml", ""), ("mvnw", "")]).unwrap().check.starts_with("./mvnw --offline"));
    assert_eq!(recipe(&[("Cargo.toml", "[broken"), ("package.json", "{"), ("a.py", "")]), None);
}

#[test]
fn a_script_that_names_no_runner_is_known_by_its_tests_or_judged_by_its_exit() {
    for (script, test, check, has_report) in [
        ("own-scripts test", "import {it} from 'vitest'", "vitest run ", true),
        ("borp", "require(\"node:test\")", "node --test ", true),
        ("standard && node test.js", "require('tape')", "node test.js", true),
        ("standard && node test.js", "require('assert')", "node test.js", false),
    ] {
        let package = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        let found = recipe(&[("package.json", &package), ("test.js", test)]).unwrap();
        assert!(found.check.starts_with(check) && found.report.is_some() == has_report, "{found:?}");
    }
}

#[test]
fn each_fallback_asks_for_less() {
    let setups = |files: &[(&str, &str)]| -> Vec<String> {
        recognitions(&project(files)).map(|found| found.recipe.setup.last().unwrap().clone()).collect()
    };
    let pip = |arguments| format!(".venv/bin/pip install --quiet {arguments}");
    let groups = "[project]\n[dependency-groups]\ndev = ['pytest']";
    assert_eq!(
        setups(&[("uv.lock", ""), ("pyproject.toml", groups), ("test_a.py", "")])[1..],
        ["-e . --group dev", "-e . pytest", "pytest"].map(pip)
    );
    let poetry = "[build-system]\n[tool.poetry.group.test.dependencies]\npytest = '*'";
    assert_eq!(setups(&[("pyproject.toml", poetry), ("test_a.py", "")])[1..], ["-e . pytest", "pytest"].map(pip));
    assert_eq!(setups(&[("go.mod", ""), ("a_test.go", "")]).len(), 1);
    assert!(setups(&[("go.mod", ""), ("a_test.go", ""), ("b/b.go", "")])[1].ends_with(" ."));
}
