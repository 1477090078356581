//! The GitHub workflow that delivers issues.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::json;

use super::workflow;
use crate::config::{Project, REPOSITORY, Step, Toolchain};

pub const PATH: &str = ".github/workflows/orbi-deliver.yml";
const NAME: &str = "orbi deliver";

/// What a person has to do before the workflow works.
pub fn notes(project: &Project) -> Vec<String> {
    let mut notes: Vec<_> =
        keys(project).iter().map(|key| format!("Add the secret {key} to the repository.")).collect();
    if let Err(error) = project.harness(&project.deliver.harness) {
        notes.push(format!("Before the first delivery: {} Then remove {PATH}, and run this again.", error.suggestion));
    }
    notes.push(
        "Pull requests that the default token opens start no CI unattended. For that, install a GitHub App, and set \
         the variable ORBI_APP_ID and the secret ORBI_APP_KEY."
            .to_owned(),
    );
    notes
}

pub fn text(root: &Path, toolchain: Option<Toolchain>, project: &Project) -> String {
    let (watched, install) = (json!(workflow_names(root)), workflow::steps(toolchain));
    let packages: BTreeSet<_> = steps(project).iter().filter_map(|step| step.agent.package()).collect();
    let agents = match Vec::from_iter(packages).join(" ") {
        packages if packages.is_empty() => packages,
        packages => format!(
            "      - uses: actions/setup-node@v6\n        with: {{node-version: 24, package-manager-cache: false}}\n      \
             - run: npm install --global {packages}\n"
        ),
    };
    let keys: String = keys(project).iter().map(|key| format!("          {key}: ${{{{ secrets.{key} }}}}\n")).collect();
    let env = if keys.is_empty() { keys } else { format!("        env:\n{keys}") };
    include_str!("deliver-workflow.yml.in")
        .replace("%NAME%", NAME)
        .replace("%ACTION%", REPOSITORY)
        .replace("%INSTALL%\n", &format!("{install}{agents}"))
        .replace("%ENV%\n", &env)
        .replace("%WATCHED%", &watched.to_string())
}

fn steps(project: &Project) -> Vec<Step> {
    let Ok(harness) = project.harness(&project.deliver.harness) else { return Vec::new() };
    [harness.enrich, harness.tester, Some(harness.implement), harness.review].into_iter().flatten().collect()
}

/// The variables that hold the keys of the harness's providers.
fn keys(project: &Project) -> BTreeSet<String> {
    let key = |step: Step| project.providers.get(&step.model?.provider)?.key_env.clone();
    steps(project).into_iter().filter_map(key).collect()
}

/// Those of the workflows whose end can let a merge through. One without a name is known by its path.
fn workflow_names(root: &Path) -> BTreeSet<String> {
    let name = |file: fs::DirEntry| {
        file.path().extension().filter(|extension| ["yml", "yaml"].iter().any(|it| extension == it))?;
        let workflow: serde_yaml::Value = serde_yaml::from_slice(&fs::read(file.path()).ok()?).ok()?;
        let path = || format!(".github/workflows/{}", file.file_name().display());
        Some(workflow["name"].as_str().map_or_else(path, str::to_owned))
    };
    let files = fs::read_dir(root.join(".github/workflows")).into_iter().flatten().flatten();
    // The list holds patterns.
    let escaped =
        |name: String| ["+", "*", "?", "[", "!"].iter().fold(name, |name, it| name.replace(it, &format!("\\{it}")));
    files.filter_map(name).filter(|name| name != NAME).map(escaped).collect()
}
