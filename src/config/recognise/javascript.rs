//! JavaScript and TypeScript: the package manager, and the runner made to write a report.

use serde_json::Value;

use super::package_script::{Invocation, Runner};
use super::recipe::{Recipe, Toolchain, shell_word, strings};
use super::survey::Survey;
use crate::config::ReportFormat;

#[rustfmt::skip]
const HIDDEN: &[&str] = &[
    "test/**", "tests/**", "spec/**", "**/__tests__/**", "**/test/**", "**/tests/**", "**/*.test.*", "**/*.spec.*",
    "**/*.test-d.*", "**/test.{js,cjs,mjs,ts}", "**/*[-_]test.*", "**/test-*.{js,cjs,mjs,ts}", "**/__snapshots__/**",
    "**/__fixtures__/**", "**/__mocks__/**", "tap-snapshots/**",
];
#[rustfmt::skip]
const INPUTS: &[&str] = &[
    "package.json", "**/package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml",
    "pnpm-workspace.yaml", "yarn.lock", ".yarnrc.yml", "patches/**",
];
/// Takes what orbi needs and the project does not declare.
const TOOLS: &str = ".tools";
/// Gets past a lock file that is out of step, peers that conflict, and scripts whose downloads are gone.
const LENIENT_INSTALL: &str = "npm install --no-audit --no-save --force --ignore-scripts";
const SAMPLED_TESTS: usize = 5;

pub fn recipes(survey: &Survey) -> Option<Vec<Recipe>> {
    let package: Value = serde_json::from_str(&survey.text("package.json")?).ok()?;
    let hidden = survey.in_use(HIDDEN);
    let invocation = Invocation::find(&package, || imported_runner(survey))?;
    let (runner, (run, report)) = (invocation.runner, reporting(&invocation, &package));

    let loads_sources = matches!(runner, Runner::Jest | Runner::Vitest)
        || !survey.matching(&["**/*.{test,spec}.ts", "{test,tests}/**/*.ts"]).is_empty();
    let main_is_built =
        package["main"].as_str().is_some_and(|main| !survey.has(main) && !survey.has(&format!("{main}.js")));
    let usual_build: Vec<_> =
        package["scripts"]["build"].as_str().map(|_| "npm run build".into()).into_iter().collect();
    let (builds, other_builds) = match invocation.builds {
        builds if !builds.is_empty() => (builds, Vec::new()),
        _ if main_is_built && !loads_sources => (usual_build, Vec::new()),
        _ => (Vec::new(), usual_build),
    };

    let recipe = |manner: &str, tool: &Option<String>, install: &str, builds: &[String]| {
        let tools: Vec<_> =
            tool.as_deref().into_iter().chain((runner == Runner::Jest).then_some("jest-junit@16")).collect();
        let mut setup = vec![install.to_owned()];
        if !tools.is_empty() {
            setup.insert(0, format!("npm install --no-save --no-audit --prefix {TOOLS} {}", tools.join(" ")));
        }
        let mut path = strings(&["node_modules/.bin"]);
        path.extend(tool.as_ref().map(|_| format!("{TOOLS}/node_modules/.bin")));
        // stdout may be the report.
        let check: Vec<_> = builds.iter().map(|build| format!("{build} >&2")).chain([run.clone()]).collect();
        Recipe {
            name: format!("{} with {manner}", runner.name()),
            toolchain: Toolchain::Node,
            setup,
            inputs: survey.in_use(INPUTS),
            path,
            hidden: hidden.clone(),
            check: check.join("\n"),
            report,
            ignore: Vec::new(),
        }
    };
    let (manager, tool, install) = manager(survey, &package);
    let other = format!("{manager}, {} a build", if other_builds.is_empty() { "without" } else { "after" });
    Some(vec![
        recipe(manager, &tool, &install, &builds),
        recipe(&other, &tool, &install, &other_builds),
        recipe("npm, without install scripts", &None, LENIENT_INSTALL, &builds),
    ])
}

/// The runner that the first few test files import.
fn imported_runner(survey: &Survey) -> Option<Runner> {
    let tests = survey.matching(&["**/*.{test,spec}.*", "{test,tests}/*.{js,cjs,mjs,ts}", "test.{js,cjs,mjs,ts}"]);
    tests.into_iter().take(SAMPLED_TESTS).find_map(|path| Runner::imported_by(&survey.text(path)?))
}

/// The command, with the options that make it write a report.
fn reporting(invocation: &Invocation, package: &Value) -> (String, Option<ReportFormat>) {
    let (junit, tap) = (Some(ReportFormat::Junit), Some(ReportFormat::Tap));
    let (before, options, report) = match invocation.runner {
        Runner::Jest => (
            r#"JEST_JUNIT_OUTPUT_FILE="$ORBI_REPORT" JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true "#,
            format!(r#"--reporters=default --reporters="$PWD/{TOOLS}/node_modules/jest-junit" --coverage=false"#),
            junit,
        ),
        Runner::Vitest => (
            "",
            r#"run --reporter=default --reporter=junit --outputFile="$ORBI_REPORT" --coverage.enabled=false"#.into(),
            junit,
        ),
        Runner::Mocha => ("", r#"--reporter xunit --reporter-options output="$ORBI_REPORT""#.into(), junit),
        Runner::Node => ("", "--test --test-reporter=tap".into(), tap),
        Runner::Ava => ("", "--tap".into(), tap),
        Runner::Tap => ("", format!("--reporter=tap {}", without_tap_coverage(package)), tap),
        Runner::Tape => ("", String::new(), tap),
        Runner::Script => ("", String::new(), None),
    };
    let parts = [format!("{before}{}", invocation.command), options, invocation.arguments.clone()];
    (parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "), report)
}

/// tap fails a run that does not cover everything, and its releases differ in how that is turned off.
fn without_tap_coverage(package: &Value) -> &'static str {
    let range = package["devDependencies"]["tap"].as_str().unwrap_or_default();
    match range.split(|it: char| !it.is_ascii_digit()).find_map(|number| number.parse::<u32>().ok()) {
        Some(..15) => "--no-coverage",
        Some(15..18) => "--no-coverage --no-check-coverage",
        _ => "--disable-coverage --allow-empty-coverage",
    }
}

/// Its name, the package that has it at the version that wrote the lock file, and the command that installs.
fn manager(survey: &Survey, package: &Value) -> (&'static str, Option<String>, String) {
    let declared = |name: &str| {
        let version = package["packageManager"].as_str()?.strip_prefix(name)?.strip_prefix('@')?;
        version.split('+').next().map(|version| shell_word(version).into_owned())
    };
    if let Some(lock) = survey.text("pnpm-lock.yaml") {
        let format =
            lock.split_once("lockfileVersion:").map_or("", |(_, rest)| rest.trim_start_matches([' ', '\'', '"']));
        let by_format = [("5.4", "7"), ("5", "6"), ("6", "8")].into_iter().find(|(start, _)| format.starts_with(start));
        let version = declared("pnpm").unwrap_or_else(|| by_format.map_or("10", |(_, version)| version).into());
        return ("pnpm", Some(format!("pnpm@{version}")), "pnpm install --frozen-lockfile".into());
    }
    match survey.text("yarn.lock") {
        Some(lock) if lock.contains("\n__metadata:") => {
            let tool = format!("@yarnpkg/cli-dist@{}", declared("yarn").unwrap_or_else(|| "4".into()));
            ("Yarn", Some(tool), "YARN_NODE_LINKER=node-modules yarn install --no-immutable".into())
        }
        Some(_) => ("Yarn", Some("yarn@1".into()), "yarn install --pure-lockfile --ignore-engines".into()),
        None if survey.has("package-lock.json") || survey.has("npm-shrinkwrap.json") => {
            ("npm", None, "npm ci --no-audit".into())
        }
        // Without a lock file, today's versions may have peers that conflict.
        None => ("npm", None, "npm install --no-audit --no-package-lock --force".into()),
    }
}
