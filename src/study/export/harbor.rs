//! A task for Harbor, with a verifier of its own that gets only the agent's patch.

use anyhow::Result;
use toml_edit::{ArrayOfTables, DocumentMut, Table, table, value};

use super::{Files, Parcel, json_line};
use crate::config::Task;

const USER: &str = "agent";

pub(super) fn files(Parcel { plan, grader, image, solution }: &Parcel) -> Result<Files> {
    let mut files = image.set_up("environment", Some(USER), "");
    files.extend(image.bare("tests", Some(USER), "COPY orbi grader.json test.sh /tests/\nRUN /tests/orbi --version\n"));
    let own: [(&str, Vec<u8>); 6] = [
        ("task.toml", settings(&plan.task, &plan.base().commit.to_string(), &image.commit).into()),
        ("instruction.md", plan.task.issue.clone().into()),
        ("tests/grader.json", json_line(grader)?.into()),
        ("tests/test.sh", include_str!("test.sh").into()),
        ("solution/solve.sh", include_str!("solve.sh").into()),
        ("solution/fix.patch", solution.clone()),
    ];
    files.extend(own.map(|(path, content)| (path.into(), content)));
    Ok(files)
}

/// `base` is the real commit, and `start` stands for it in the image.
fn settings(task: &Task, base: &str, start: &str) -> String {
    let setup = task.environment.setup.as_ref().map_or(0.0, |setup| setup.timeout.as_secs_f64());
    // The base, each known-good and the candidate may each need a setup and a trial, and be tried again.
    let grading = (setup + task.grader.timeout.as_secs_f64()) * 2.0 * (task.good.len() + 2) as f64;
    let mut collect = Table::new();
    collect["command"] = value(format!(
        "git -C \"${{TESTBED:-/testbed}}\" add --all && git -C \"${{TESTBED:-/testbed}}\" diff-index --cached --patch \
         --binary {start} >\"${{LOGS:-/logs}}/artifacts/candidate.patch\""
    ));
    collect["user"] = value(USER);

    let mut toml = DocumentMut::new();
    toml["schema_version"] = value("1.4");
    for name in ["task", "metadata", "agent", "verifier", "environment"] {
        toml[name] = table();
    }
    toml["task"]["name"] = value(format!("orbi/{}", task.name));
    toml["metadata"]["base_commit"] = value(base);
    toml["metadata"]["set"] = value(&task.set);
    toml["metadata"]["calibrated_by"] = value(concat!("orbi ", env!("CARGO_PKG_VERSION")));
    toml["agent"]["user"] = value(USER);
    toml["verifier"]["environment_mode"] = value("separate");
    toml["verifier"]["timeout_sec"] = value(grading);
    toml["verifier"]["collect"] = ArrayOfTables::from_iter([collect]).into();
    toml["environment"]["build_timeout_sec"] = value(setup + 600.0);
    toml.to_string()
}
