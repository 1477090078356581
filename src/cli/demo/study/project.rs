//! The repository, tasks and harnesses of the demo's study.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::config::FOLDER;
use crate::git;

/// The first is the parent of the others.
pub const HARNESSES: [&str; 3] = ["scripted", "scripted-long", "scripted-review"];

#[derive(Deserialize)]
struct Bug {
    name: String,
    issue: String,
    buggy: String,
    half: String,
    fixed: String,
    cases: Vec<String>,
    /// Whether the grader asks for what no agent could know.
    #[serde(default)]
    unfair: bool,
}

pub fn build(folder: &Path, model_url: &str) -> Result<()> {
    let bugs: Vec<Bug> = serde_yaml::from_str(include_str!("bugs.yml"))?;
    commit(folder, &bugs)?;
    let write = |name: String, content: Value| {
        let path = folder.join(FOLDER).join(name + ".yml");
        fs::create_dir_all(path.parent().expect("it is in a folder"))?;
        anyhow::Ok(fs::write(path, serde_yaml::to_string(&content)?)?)
    };
    let prices = json!({"dice": {"input": 3, "output": 15, "cache_read": 0.3}});
    let config = json!({
        "version": 1,
        "grader": {"hidden": ["tests/**"], "checks": [{"run": "cat lib/*.sh | bash -n"}]},
        "calibration": {"repeat": 1, "probes": "off"},
        "sets": {"one-liners": "held-out"},
        "providers": {"scripted": {"url": model_url, "prices": prices}},
    });
    write("config".into(), config)?;
    for Bug { name, issue, .. } in &bugs {
        let grader = json!({"checks": [{"run": format!("bash tests/cases.sh {name}"), "report": "tap"}]});
        let task = json!({
            "issue": issue, "set": "one-liners", "base": "buggy", "bad": ["half-fixed"], "good": "fixed", "grader": grader,
        });
        write(format!("tasks/{name}"), task)?;
    }
    HARNESSES.iter().zip(harnesses(&bugs)).try_for_each(|(name, harness)| write(format!("harnesses/{name}"), harness))
}

fn commit(folder: &Path, bugs: &[Bug]) -> Result<()> {
    let library = |code: fn(&Bug) -> &String| -> Vec<_> {
        bugs.iter().map(|bug| (format!("lib/{}.sh", bug.name), format!("{}\n", code(bug)))).collect()
    };
    let mut fixed = library(|bug| &bug.fixed);
    fixed.push(("tests/cases.sh".into(), include_str!("cases.sh").into()));
    fixed.extend(bugs.iter().map(|bug| (format!("tests/{}", bug.name), bug.cases.join("\n") + "\n")));
    let versions = [library(|bug| &bug.buggy), library(|bug| &bug.half), fixed];
    let [buggy, half, fixed] =
        versions.each_ref().map(|files| files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    git::create_repository(folder, &[("buggy", &buggy), ("half-fixed", &half), ("fixed", &fixed)])
}

fn harnesses(bugs: &[Bug]) -> [Value; HARNESSES.len()] {
    let answers = bugs.iter().map(|Bug { name, half, fixed, unfair, .. }| {
        let best = if *unfair { half } else { fixed };
        format!("    {name}/best) echo '{best}' ;;\n    {name}/half) echo '{half}' ;;\n")
    });
    let answer = format!("answer() {{\n  case $1/$2 in\n{}  esac\n}}", answers.collect::<String>());
    let step = |skill: u32, words: u32| {
        let run = format!("skill={skill} words={words}\n{answer}\n{}", include_str!("agent.sh"));
        json!({"agent": "command", "model": "scripted/dice", "run": run})
    };
    [
        json!({"implement": step(50, 1500)}),
        json!({
            "parent": HARNESSES[0],
            "hypothesis": "A longer prompt has the agent think of more than the issue's example.",
            "prediction": "+10 points",
            "implement": step(60, 2400),
        }),
        json!({
            "parent": HARNESSES[0],
            "hypothesis": "A reviewer catches the fixes that mend only the issue's example.",
            "prediction": "+25 points, for twice the tokens",
            "review": step(90, 700),
        }),
    ]
}
