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
    "**/__fixtures__/**", "**/__mocks__/**",
];
#[rustfmt::skip]
const INPUTS: &[&str] = &[
    "package.json", "**/package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml",
    "pnpm-workspace.yaml", "yarn.lock", ".yarnrc.yml", "patches/**",
];
/// Takes what orbi needs and the project does not declare.
const TOOLS: &str = ".tools";

pub fn recipe(survey: &Survey) -> Option<Recipe> {
    let package: Value = serde_json::from_str(&survey.text("package.json")?).ok()?;
    let Invocation { runner, command, arguments, mut builds } = Invocation::find(&package)?;
    let (manager, tool, install) = manager(survey, &package);

    let hidden = survey.in_use(HIDDEN);
    let loads_sources = matches!(runner, Runner::Jest | Runner::Vitest)
        || !survey.matching(&["**/*.{test,spec}.ts", "{test,tests}/**/*.ts"]).is_empty();
    let main_is_built =
        package["main"].as_str().is_some_and(|main| !survey.has(main) && !survey.has(&format!("{main}.js")));
    if builds.is_empty() && main_is_built && !loads_sources && package["scripts"]["build"].is_string() {
        builds.push("npm run build".into());
    }
    let (before, options, report) = match runner {
        Runner::Jest => (
            r#"JEST_JUNIT_OUTPUT_FILE="$ORBI_REPORT" JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true "#,
            format!(r#"--reporters=default --reporters="$PWD/{TOOLS}/node_modules/jest-junit" --coverage=false"#),
            ReportFormat::Junit,
        ),
        Runner::Vitest => (
            "",
            r#"run --reporter=default --reporter=junit --outputFile="$ORBI_REPORT" --coverage.enabled=false"#.into(),
            ReportFormat::Junit,
        ),
        Runner::Mocha => {
            ("", r#"--reporter xunit --reporter-options output="$ORBI_REPORT""#.into(), ReportFormat::Junit)
        }
        Runner::Node => ("", "--test --test-reporter=tap".into(), ReportFormat::Tap),
        Runner::Ava => ("", "--tap".into(), ReportFormat::Tap),
        Runner::Tape => ("", String::new(), ReportFormat::Tap),
    };
    let run = [format!("{before}{command}"), options, arguments].into_iter().filter(|part| !part.is_empty());
    // stdout may be the report.
    let mut check: Vec<String> = builds.iter().map(|build| format!("{build} >&2")).collect();
    check.push(run.collect::<Vec<_>>().join(" "));

    let tools: Vec<String> =
        tool.iter().cloned().chain((runner == Runner::Jest).then(|| "jest-junit@16".into())).collect();
    let mut setup = vec![install];
    if !tools.is_empty() {
        setup.insert(0, format!("npm install --no-save --no-audit --prefix {TOOLS} {}", tools.join(" ")));
    }
    let mut path = strings(&["node_modules/.bin"]);
    path.extend(tool.map(|_| format!("{TOOLS}/node_modules/.bin")));
    Some(Recipe {
        name: format!("{} with {manager}", runner.name()),
        toolchain: Toolchain::Node,
        setup,
        inputs: survey.in_use(INPUTS),
        path,
        hidden,
        check: check.join("\n"),
        report,
        ignore: Vec::new(),
    })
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
