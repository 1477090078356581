//! Go, Cargo and Maven. Their setups compile, so that a trial builds only what differs.

use super::recipe::{Recipe, Toolchain, strings};
use super::survey::Survey;
use crate::config::ReportFormat;

pub fn go(survey: &Survey) -> Option<Vec<Recipe>> {
    // A newer vet refuses older code, and its findings are no test results.
    let recipe = |name: &str, packages: &str| Recipe {
        name: name.into(),
        toolchain: Toolchain::Go,
        setup: vec![format!("go test -vet=off -run '^$' {packages}")],
        inputs: strings(&["go.mod", "go.sum"]),
        path: Vec::new(),
        hidden: strings(&["**/*_test.go", "**/testdata/**"]),
        check: format!("go test -vet=off -count=1 -json {packages}"),
        report: Some(ReportFormat::Go),
        ignore: Vec::new(),
    };
    let mut recipes = vec![recipe("Go", "./...")];
    if !survey.matching(&["*_test.go"]).is_empty() && !survey.matching(&["*/**/*.go"]).is_empty() {
        recipes.push(recipe("Go, the root package alone", "."));
    }
    survey.has("go.mod").then_some(recipes)
}

pub fn cargo(survey: &Survey) -> Option<Vec<Recipe>> {
    let manifest = survey.toml("Cargo.toml")?;
    let recipe = |name: &str, test: &str| Recipe {
        name: name.into(),
        toolchain: Toolchain::Rust,
        setup: vec![format!("{test} --no-run")],
        inputs: strings(&["**/Cargo.toml", "Cargo.lock"]),
        path: Vec::new(),
        hidden: survey.in_use(&["tests/**", "**/tests/**", "**/tests.rs", "**/testdata/**", "**/*.snap"]),
        check: format!("{test} --offline --no-fail-fast"),
        report: Some(ReportFormat::Libtest),
        ignore: Vec::new(),
    };
    // A newer compiler denies what older code does, and examples and benchmarks may need a nightly one.
    let lenient = "RUSTFLAGS=--cap-lints=warn cargo test --tests";
    Some(match (manifest.contains_key("workspace"), manifest.contains_key("package")) {
        (true, true) => vec![
            recipe("Cargo", "cargo test --workspace"),
            recipe("Cargo, the root package's tests alone, with lints as warnings", lenient),
        ],
        (is_workspace, _) => {
            let scope = if is_workspace { " --workspace" } else { "" };
            vec![
                recipe("Cargo", &format!("cargo test{scope}")),
                recipe("Cargo, without examples and doctests, with lints as warnings", &format!("{lenient}{scope}")),
            ]
        }
    })
}

pub fn maven(survey: &Survey) -> Option<Vec<Recipe>> {
    // Surefire fetches its provider only when it runs a test, so setup runs them all.
    let maven = if survey.has("mvnw") { "./mvnw" } else { "mvn" };
    let test = "--batch-mode test -Dmaven.test.failure.ignore";
    let collect = r#"mkdir "$ORBI_REPORT"
find . -path '*/target/surefire-reports/TEST-*.xml' | while read -r file; do mv "$file" "$ORBI_REPORT/${file//\//_}"; done"#;
    let recipe = Recipe {
        name: "Maven".into(),
        toolchain: Toolchain::Maven,
        setup: vec![format!("{maven} {test}"), "find . -type d -path '*/target/*' -prune -exec rm -r {} +".into()],
        inputs: strings(&["**/pom.xml", ".mvn"]),
        path: Vec::new(),
        hidden: strings(&["**/src/test/**"]),
        check: format!("{maven} --offline {test}\n{collect}"),
        report: Some(ReportFormat::Junit),
        ignore: Vec::new(),
    };
    survey.has("pom.xml").then(|| vec![recipe])
}
