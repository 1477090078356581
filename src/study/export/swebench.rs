//! A SWE-bench task repository, and the same tasks as rows.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Files, Parcel, json_line};
use crate::Unusable;
use crate::author::create;
use crate::author::import::{VERDICT, one_word};

const DATASET: &str = "orbi";
/// The fields of a row that have a file of their own.
const TEXTS: [(&str, &str); 4] = [
    ("patch", "gold.patch"),
    ("test_patch", "test.patch"),
    ("problem_statement", "problem_statement.md"),
    ("eval_script", "eval.sh"),
];

pub(super) fn files(Parcel { plan, grader, image, solution }: &Parcel) -> Result<Files> {
    let (name, base) = (&plan.task.name, plan.base());
    let test_patch = plan.store.patch(base.own, base.tree)?;
    for patch in [solution, &test_patch] {
        let advice = "SWE-bench holds patches as text. Export this task for Harbor.";
        std::str::from_utf8(patch).map_err(|_| Unusable::new("it changes a text file that is not UTF-8", advice))?;
    }
    // An address with no owner has its login in that place.
    let repo = plan.store.remote_name().filter(|repo| !repo.contains('@'));
    let described = json!({
        "instance_id": name,
        "repo": repo.unwrap_or_else(|| format!("{DATASET}/{name}")),
        "base_commit": base.commit.to_string(),
        "version": "0",
        "split": "test",
        "datasets": [DATASET],
        "image": format!("swebench/sweb.eval.x86_64.{}:latest", name.to_lowercase().replace("__", "_1776_")),
        "log_parser": "parse_log_pytest",
        "eval_type": "pass_and_fail",
    });
    // Quoted, because YAML 1.1 would read some names and commit ids as numbers or booleans.
    let described: String =
        described.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}\n")).collect();
    let tests = json!({
        "FAIL_TO_PASS": grader.fail_to_pass.iter().map(|id| one_word(id)).chain([VERDICT.into()]).collect::<Value>(),
        "PASS_TO_PASS": grader.pass_to_pass.iter().map(|id| one_word(id)).collect::<Value>(),
    });
    // The harness looks for its markers in every line of the script, and they all start with `>`.
    let script = format!(
        "#!/bin/bash\nset +x\ncd \"${{TESTBED:-/testbed}}\" || exit\necho '>>>>> Start Test Output'\n\
         orbi export grade - --statuses 2>&1 <<'GRADER'\n{}GRADER\necho '>>>>> End Test Output'\n",
        json_line(grader)?.replace('>', r"\u003e")
    );

    let mut files = image.set_up("", None, "COPY orbi /usr/local/bin/orbi\nRUN orbi --version\n");
    let texts = [solution.clone(), test_patch, plan.task.issue.clone().into(), script.into()];
    files.extend(TEXTS.iter().map(|(_, file)| file.into()).zip(texts));
    files.insert("task.yaml".into(), described.into());
    files.insert("tests.json".into(), format!("{tests:#}\n").into());
    Ok(files)
}

/// Writes `sweb.yaml`, and `instances.jsonl` with a row for each task's folder.
pub(super) fn write_index(folder: &Path, names: &[&str]) -> Result<()> {
    let mut rows = String::new();
    for name in names {
        let read = |file: &str| fs::read_to_string(folder.join("tasks").join(name).join(file));
        let mut row: Map<String, Value> = serde_yaml::from_str(&read("task.yaml")?)?;
        row.extend(serde_json::from_str::<Map<_, _>>(&read("tests.json")?)?);
        for (field, file) in TEXTS {
            row.insert(field.into(), read(file)?.into());
        }
        row.insert("hints_text".into(), "".into());
        rows += &json_line(&row)?;
    }
    create(&folder.join("instances.jsonl"), rows.as_bytes())?;
    create(&folder.join("sweb.yaml"), format!("datasets: [{DATASET}]\nsplits: [test]\n").as_bytes()).map(drop)
}
