//! Go, Cargo and Maven. Their setups compile, so that a trial builds only what differs.

use super::recipe::{Recipe, Toolchain, strings};
use super::survey::Survey;
use crate::config::ReportFormat;

pub fn go(survey: &Survey) -> Option<Recipe> {
    // A newer vet refuses older code, and its findings are no test results.
    survey.has("go.mod").then(|| Recipe {
        name: "Go".into(),
        toolchain: Toolchain::Go,
        setup: strings(&["go test -vet=off -run '^$' ./..."]),
        inputs: strings(&["go.mod", "go.sum"]),
        path: Vec::new(),
        hidden: strings(&["**/*_test.go", "**/testdata/**"]),
        check: "go test -vet=off -count=1 -json ./...".into(),
        report: ReportFormat::Go,
        ignore: Vec::new(),
    })
}

pub fn cargo(survey: &Survey) -> Option<Recipe> {
    let scope = if survey.toml("Cargo.toml")?.contains_key("workspace") { " --workspace" } else { "" };
    Some(Recipe {
        name: "Cargo".into(),
        toolchain: Toolchain::Rust,
        setup: vec![format!("cargo test{scope} --no-run")],
        inputs: strings(&["**/Cargo.toml", "Cargo.lock"]),
        path: Vec::new(),
        hidden: survey.in_use(&["tests/**", "**/tests/**", "**/tests.rs", "**/testdata/**", "**/*.snap"]),
        check: format!("cargo test{scope} --offline --no-fail-fast"),
        report: ReportFormat::Libtest,
        ignore: Vec::new(),
    })
}

pub fn maven(survey: &Survey) -> Option<Recipe> {
    // Surefire fetches its provider only when it runs a test, so setup runs them all.
    let maven = if survey.has("mvnw") { "./mvnw" } else { "mvn" };
    let test = "--batch-mode test -Dmaven.test.failure.ignore";
    let collect = r#"mkdir "$ORBI_REPORT"
find . -path '*/target/surefire-reports/TEST-*.xml' | while read -r file; do mv "$file" "$ORBI_REPORT/${file//\//_}"; done"#;
    survey.has("pom.xml").then(|| Recipe {
        name: "Maven".into(),
        toolchain: Toolchain::Maven,
        setup: vec![format!("{maven} {test}"), "find . -type d -path '*/target/*' -prune -exec rm -r {} +".into()],
        inputs: strings(&["**/pom.xml", ".mvn"]),
        path: Vec::new(),
        hidden: strings(&["**/src/test/**"]),
        check: format!("{maven} --offline {test}\n{collect}"),
        report: ReportFormat::Junit,
        ignore: Vec::new(),
    })
}
